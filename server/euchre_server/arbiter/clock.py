"""The time that a seat has."""

from dataclasses import dataclass

from euchre_arena.v1 import game_pb2

LONGEST_SECONDS = 86_400
# How far past empty a bank may go before the forfeit. It spans several heartbeats, so an answer
# that has arrived but is still unread gets read first. It is given once a game, not once a move.
GRACE = 0.06


@dataclass(frozen=True)
class Clock:
    """Seconds for each move, and a bank for the game that pays for any time beyond them.

    A `pace` is the time that every move takes. It sets the other two, whatever was given: there is
    no bank, and the allowance is half the pace, which leaves the rest for the machine's delays.
    """

    allowance: float = 1.0
    bank: float = 10.0
    pace: float = 0.0

    def __post_init__(self) -> None:
        if self.pace:
            object.__setattr__(self, "allowance", self.pace / 2)
            object.__setattr__(self, "bank", 0.0)

    @staticmethod
    def read(message: game_pb2.Clock) -> "Clock":
        return Clock(message.allowance_ms / 1000, message.bank_ms / 1000, message.pace_ms / 1000)

    def message(self) -> game_pb2.Clock:
        return game_pb2.Clock(
            allowance_ms=round(self.allowance * 1000),
            bank_ms=round(self.bank * 1000),
            pace_ms=round(self.pace * 1000),
        )
