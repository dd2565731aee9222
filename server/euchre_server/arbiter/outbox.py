"""The events that wait for one stream's writer."""

import asyncio

import grpc

from euchre_arena.v1 import arbiter_pb2
from euchre_server.arbiter import wire

# Half of what a gRPC client accepts by default, so that all that waits fits in one message.
MOST_BYTES = 2 * 1024 * 1024


class Outbox:
    """Bounded, so that a bot that stops reading costs a fixed amount of memory."""

    def __init__(self) -> None:
        self._events: list[bytes] = []
        self._bytes = 0
        self._ready = asyncio.Event()
        self.closed = asyncio.Event()
        self.status = (grpc.StatusCode.OK, "")

    def put(self, events: bytes) -> None:
        if self.closed.is_set():
            return
        self._bytes += len(events)
        if self._bytes > MOST_BYTES:
            self._events.clear()
            self.close(
                grpc.StatusCode.RESOURCE_EXHAUSTED,
                f"Over {MOST_BYTES >> 20} MB of events were waiting for this bot. "
                "Keep reading the stream, and answer only open turns.",
            )
        else:
            self._events.append(events)
            self._ready.set()

    def notice(self, kind: arbiter_pb2.NoticeKind.ValueType, text: str) -> None:
        self.put(wire.encode(arbiter_pb2.Event(notice=arbiter_pb2.Notice(kind=kind, text=text))))

    def close(self, code: grpc.StatusCode, sentence: str) -> None:
        """End the stream with this status, after the events that wait. The first call counts."""
        if not self.closed.is_set():
            self.status = (code, sentence)
            self.closed.set()
            self._ready.set()

    async def take(self) -> bytes:
        """All that waits, as one PlayResponse. Empty once closed and drained."""
        if not self.closed.is_set():
            await self._ready.wait()
            self._ready.clear()
        events, self._events, self._bytes = self._events, [], 0
        return b"".join(events)
