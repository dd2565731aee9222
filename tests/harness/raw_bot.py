"""A Play stream that sends exactly what it is told to, and keeps all that it hears."""

import threading
from collections import Counter, defaultdict
from queue import SimpleQueue

import grpc

from euchre_arena.v1.arbiter_pb2 import Decision, PlayRequest, PlayResponse
from euchre_sdk.channel import open_channel
from tests.harness.waiting import DEADLINE

_PLAY = "/euchre_arena.v1.ArbiterService/Play"


def first_legal(turn):
    return Decision(turn_id=turn.id, action=turn.legal_actions[0])


class RawBot:
    """Events are named by their field in Event: "turn", "fault", "game_ended" and so on."""

    def __init__(self, server, token, *, reading=True):
        self._requests = SimpleQueue()
        self._changed = threading.Condition()
        self._heard = defaultdict(list)
        self._taken = Counter()
        self._choose = None
        self._ended = False
        self._channel = open_channel(server)
        self._call = self._channel.stream_stream(_PLAY, None, PlayResponse.FromString)(
            iter(self._requests.get, None),
            metadata=[("authorization", f"Bearer {token}")] if token else [],
        )
        if reading:
            self.start_reading()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.drop()

    def start_reading(self):
        threading.Thread(target=self._read, daemon=True).start()

    def send(self, **fields):
        """Send a PlayRequest with these fields."""
        self.send_bytes(PlayRequest(**fields).SerializeToString())

    def send_bytes(self, message):
        self._requests.put(message)

    def play(self, choose=first_legal):
        """Answer with `choose(turn)` each turn that `next` has not given out. None stops that."""
        with self._changed:
            self._choose = choose
            self._answer()

    def heard(self, kind):
        """Every event of this kind so far."""
        with self._changed:
            return list(self._heard[kind])

    def next(self, kind, **fields):
        """Wait for the next event of this kind with these values, passing over any others."""
        with self._changed:

            def found():
                while self._taken[kind] < len(self._heard[kind]):
                    event = self._heard[kind][self._taken[kind]]
                    self._taken[kind] += 1
                    if all(getattr(event, name) == value for name, value in fields.items()):
                        return [event]
                if self._ended:
                    raise ConnectionError(f"no {kind} {fields} came before {self.status()}")
                return None

            if not (events := self._changed.wait_for(found, DEADLINE)):
                raise TimeoutError(f"waited {DEADLINE:g} s for {kind} {fields}")
            return events[0]

    def status(self):
        """Wait for the stream to end, and give its code and sentence."""
        with self._changed:
            if not self._changed.wait_for(lambda: self._ended, DEADLINE):
                raise TimeoutError(f"waited {DEADLINE:g} s for the stream to end")
        return self._call.code(), self._call.details()

    def leave(self):
        """Say that it is leaving, and wait for the status."""
        self.send(leave=True)
        return self.status()

    def close_sending(self):
        self._requests.put(None)

    def drop(self):
        """Break the connection without a word."""
        self._call.cancel()
        self.close_sending()
        self._channel.close()

    def _read(self):
        try:
            for response in self._call:
                with self._changed:
                    for event in response.events:
                        kind = event.WhichOneof("event")
                        self._heard[kind].append(getattr(event, kind))
                    self._answer()
                    self._changed.notify_all()
        except grpc.RpcError:
            pass  # `status` tells of it.
        finally:
            with self._changed:
                self._ended = True
                self._changed.notify_all()

    def _answer(self):
        if self._choose and (turns := self._heard["turn"][self._taken["turn"] :]):
            self._taken["turn"] += len(turns)
            self.send(decisions=[self._choose(turn) for turn in turns])
