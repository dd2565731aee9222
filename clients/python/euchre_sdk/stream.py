"""One Play call, with methods that block.

It uses grpc.aio, whose round trips cost less than the threaded client's. The event loop runs only
inside these methods, so a bot's code runs outside it and may start a loop of its own.
"""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, Self, TypeVar

import grpc

from euchre_arena.v1.arbiter_pb2 import PlayRequest, PlayResponse
from euchre_arena.v1.arbiter_pb2_grpc import ArbiterServiceStub
from euchre_sdk.channel import open_async_channel

_Value = TypeVar("_Value")
# The most that a call which is over may take to finish its tasks. They need no network.
_SETTLING_SECONDS = 1.0


class Stream:
    """Open within a `with` block. It must have the loop to itself."""

    def __init__(self, loop: asyncio.AbstractEventLoop, server: str, token: str) -> None:
        self._loop = loop
        self._server = server
        self._token = token
        self._writing = asyncio.Lock()
        self._sent_soon: list[asyncio.Task[None]] = []
        self._step: asyncio.Task[Any] | None = None
        # A read that `arrived` began. Cancelling it would lose a response.
        self._reading: asyncio.Task[PlayResponse | None] | None = None
        self._status = grpc.StatusCode.INTERNAL, ""
        self._interruption: BaseException | None = None

    def __enter__(self) -> Self:
        self._wait(self._dial())
        return self

    def __exit__(self, *_: object) -> None:
        self._wait(self._hang_up())

    def send(self, request: PlayRequest) -> None:
        self._wait(self._write(request))

    def send_soon(self, request: PlayRequest) -> None:
        """As `send`, from a signal handler, which may have interrupted any of these methods."""
        self._loop.call_soon_threadsafe(
            lambda: self._sent_soon.append(self._loop.create_task(self._write(request)))
        )

    def interrupt(self, error: BaseException) -> None:
        """Raise this from a signal handler, but not inside the loop, which it would corrupt."""
        if self._step is None:
            raise error
        self._interruption = error
        self._loop.call_soon_threadsafe(self._step.cancel)

    def exchange(self, request: PlayRequest | None) -> PlayResponse | None:
        """Send a request, if any, and wait for a response. None is the stream's end with OK.

        Raises grpc.RpcError for any other end.
        """
        return self._wait(self._exchange(request))

    def arrived(self, seconds: float) -> PlayResponse | None:
        """The next response, if it can be read in this time. `exchange` tells of the end."""
        return self._wait(self._arrived(seconds))

    def _wait(self, step: Coroutine[None, None, _Value]) -> _Value:
        self._step = task = self._loop.create_task(step)
        try:
            return self._loop.run_until_complete(task)
        finally:
            self._step = None
            if error := self._interruption:
                self._interruption = None
                raise error from None

    async def _dial(self) -> None:
        self._channel = open_async_channel(self._server)
        metadata = (("authorization", f"Bearer {self._token}"),)
        self._call = ArbiterServiceStub(self._channel).Play(metadata=metadata)
        # Not read(), which drops the responses that are waiting once a write has failed.
        self._responses = aiter(self._call)
        self._call.add_done_callback(self._note_status_at_once)

    async def _hang_up(self) -> None:
        await self._channel.close()
        await _settle()

    async def _exchange(self, request: PlayRequest | None) -> PlayResponse | None:
        if request is not None:
            await self._write(request)
        reading, self._reading = self._reading, None
        if (response := await (reading or self._read())) is not None:
            return response
        await _settle()
        await self._note_status()
        code, details = self._status
        if code is grpc.StatusCode.OK:
            return None
        raise grpc.aio.AioRpcError(code, grpc.aio.Metadata(), grpc.aio.Metadata(), details, None)

    async def _arrived(self, seconds: float) -> PlayResponse | None:
        reading = self._reading = self._reading or asyncio.create_task(self._read())
        await asyncio.wait([reading], timeout=seconds)
        if not reading.done() or reading.result() is None:
            return None
        self._reading = None
        return reading.result()

    async def _read(self) -> PlayResponse | None:
        with suppress(grpc.RpcError, StopAsyncIteration):
            return await anext(self._responses)
        return None

    async def _note_status(self) -> None:
        """Keep the arbiter's status, which a failed write replaces with INTERNAL.

        Either may come first. Believing the write would have a bot dial again when told not to.
        """
        if self._status[0] is grpc.StatusCode.INTERNAL:
            self._status = await self._call.code(), await self._call.details()

    def _note_status_at_once(self, _call: object) -> None:
        # A task would run too late. The call is done, so the coroutine has nothing to wait for.
        with suppress(StopIteration):
            self._note_status().send(None)

    async def _write(self, request: PlayRequest) -> None:
        # If the call is over, the next read says why.
        with suppress(grpc.RpcError, asyncio.InvalidStateError):
            async with self._writing:
                await self._call.write(request)


async def _settle() -> None:
    if others := asyncio.all_tasks() - {asyncio.current_task()}:
        await asyncio.wait(others, timeout=_SETTLING_SECONDS)
