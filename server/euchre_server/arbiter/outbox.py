"""The events that wait for one stream's writer."""

import asyncio

import grpc

from euchre_arena.v1 import arbiter_pb2
from euchre_server.arbiter import wire

# Half of what a gRPC client accepts by default, so that all that waits fits in one message.
MOST_BYTES = 2 * 1024 * 1024


class Outbox:
    """Bounded, so that a bot that stops reading costs a fixed amount of memory.

    With a `hold`, events gather for up to that many seconds while the bot is at work on earlier
    turns, or if none of them is a turn. A message costs far more than an event in it. A turn for a
    bot that has nothing to do is never held.
    """

    def __init__(self, hold: float = 0.0) -> None:
        self._hold = hold
        self._timer: asyncio.TimerHandle | None = None
        self._has_turn = False
        self._bot_at_work = False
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
            if not self._hold:
                self._ready.set()
            elif not self._timer:
                self._timer = asyncio.get_running_loop().call_later(self._hold, self._ready.set)

    def asked(self) -> None:
        """Note that a turn is among the events."""
        self._has_turn = True
        if not self._bot_at_work:
            self._ready.set()

    def answered(self) -> None:
        """Note that the bot has sent decisions."""
        self._bot_at_work = False
        if self._has_turn:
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
        while not self.closed.is_set():
            await self._ready.wait()
            self._ready.clear()
            if self._events:
                break
        if self._timer:
            self._timer.cancel()
        self._bot_at_work |= self._has_turn
        self._timer, self._has_turn = None, False
        events, self._events, self._bytes = self._events, [], 0
        return b"".join(events)
