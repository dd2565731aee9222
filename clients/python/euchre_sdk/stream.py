"""One Play call, with methods that block.

It uses grpc.aio, whose round trips cost less than the threaded client's. The event loop runs only
inside these methods, so a bot's code runs outside it and may start a loop of its own.
"""

import asyncio
from contextlib import suppress
from typing import Self

import grpc

from euchre_arena.v1.arbiter_pb2 import PlayRequest, PlayResponse
from euchre_arena.v1.arbiter_pb2_grpc import ArbiterServiceStub
from euchre_sdk.channel import open_async_channel


class Stream:
    def __init__(self, loop: asyncio.AbstractEventLoop, server: str, token: str) -> None:
        self._loop = loop
        self._writing = asyncio.Lock()
        self._sent_soon: list[asyncio.Task[None]] = []
        loop.run_until_complete(self._dial(server, token))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.run_until_complete(self._hang_up())

    def send(self, request: PlayRequest) -> None:
        self._loop.run_until_complete(self._write(request))

    def send_soon(self, request: PlayRequest) -> None:
        """As `send`, from a signal handler, which may have interrupted any of these methods."""
        self._loop.call_soon_threadsafe(
            lambda: self._sent_soon.append(self._loop.create_task(self._write(request)))
        )

    def exchange(self, request: PlayRequest | None) -> PlayResponse | None:
        """Send a request, if any, and wait for a response. None is the stream's end with OK.

        Raises grpc.RpcError for any other end.
        """
        return self._loop.run_until_complete(self._exchange(request))

    async def _dial(self, server: str, token: str) -> None:
        self._channel = open_async_channel(server)
        metadata = (("authorization", f"Bearer {token}"),)
        self._call = ArbiterServiceStub(self._channel).Play(metadata=metadata)

    async def _hang_up(self) -> None:
        await self._channel.close()
        await asyncio.gather(*self._sent_soon, return_exceptions=True)

    async def _exchange(self, request: PlayRequest | None) -> PlayResponse | None:
        if request is not None:
            await self._write(request)
        response = await self._call.read()
        return response if isinstance(response, PlayResponse) else None

    async def _write(self, request: PlayRequest) -> None:
        # If the call is over, the next read says why.
        with suppress(grpc.RpcError, asyncio.InvalidStateError):
            async with self._writing:
                await self._call.write(request)
