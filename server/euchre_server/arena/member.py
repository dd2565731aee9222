"""A registered bot as the arena knows it while running."""

import math
import time

import structlog

from euchre_arena.v1 import arbiter_pb2
from euchre_arena.v1.record_pb2 import GameRecord
from euchre_ladder.accounts import Version
from euchre_ladder.ration import TRICKLE_SECONDS, Trickle
from euchre_ladder.seating import PATIENCE
from euchre_server.arbiter.contestant import Contestant
from euchre_server.arbiter.table import Table
from euchre_server.arena.bench import FORFEITS_TO_BENCH, Bench

# A bot is slow if a game of at least this long had an answer of its own of at least this long.
_SLOW_GAME, _SLOW_ANSWER = 2.0, 0.1

log = structlog.get_logger()


class Member(Contestant):
    def __init__(self, version: Version, *, brisk: bool = False) -> None:
        super().__init__(version.bot.name, brisk=brisk)
        # Of its latest connection. Games that are running keep the version that began them.
        self.version = version
        self.ladder = ""
        self.bench = Bench()
        self.waiting_since: float | None = None
        # A hosted seat has none, as the rota says when it plays.
        self.trickle: Trickle | None = None
        self.slow = False
        # After a game that another bot made slow, it is kept from slow ones for as long again.
        self.spared_until = -math.inf
        self._seated = -math.inf
        self._game_seconds = 0.0
        self._told_settled = False

    @property
    def most_tables(self) -> int:
        """How many it can bear at present."""
        return self._tables

    def enter(self, version: Version, ladder: str) -> None:
        """A new version starts off the bench, as it may be the one that mends the fault."""
        if version != self.version:
            self.bench = Bench()
        self.version, self.ladder = version, ladder
        self.trickle = self.trickle or Trickle()
        self.trickle.connect(time.monotonic())
        self.waiting_since = None
        self._told_settled = False

    def sit_down(self, now: float) -> None:
        """Take in that it was given a table."""
        self._seated = now
        if self.trickle:
            self.trickle.count(now)
        # With room for more, it has been waiting all along.
        if not self.has_room:
            self.waiting_since = None

    def back_soon(self, now: float) -> bool:
        """Whether it is worth waiting for, if its game takes as long as its last."""
        return abs(self._seated + self._game_seconds - now) < PATIENCE

    def stand_up(self, table: Table, number: int, ending: bytes) -> None:
        now = time.monotonic()
        self._game_seconds = took = now - self._seated if math.isfinite(self._seated) else 0.0
        slow = [took >= _SLOW_GAME and seat.slowest >= _SLOW_ANSWER for seat in table.seats]
        self.slow = slow[number]
        if any(slow) and not self.slow:
            self.spared_until = now + took
        super().stand_up(table, number, ending)

    def printed_since(self, began: float) -> str:
        """What it has printed, if the arena can hear that."""
        return ""

    def count(self, record: GameRecord, seat: int, began: float) -> None:
        """Take in a rated game of its present version."""
        forfeited = record.players[seat].forfeited
        if forfeited:
            log.info("forfeit", bot=self.name, ladder=record.ladder)
        if spell := self.bench.count(forfeited=forfeited, began=began, now=time.monotonic()):
            log.warning("benched", bot=self.name, seconds=spell)
            self.tell_if_benched()

    def tell_settled(self) -> None:
        """Once a connection."""
        if self.outbox and not self._told_settled:
            self._told_settled = True
            self.outbox.notice(
                arbiter_pb2.NOTICE_KIND_SETTLED,
                f"The rating of {self.name} has settled, so it slows to a game every "
                f"{TRICKLE_SECONDS / 60:g} minutes, and any in which a newer bot needs company. "
                "Stay connected to keep its rank. A new version plays at full speed.",
            )

    def tell_if_benched(self) -> None:
        left = self.bench.until - time.monotonic()
        if left > 0 and self.outbox:
            self.outbox.notice(
                arbiter_pb2.NOTICE_KIND_BENCHED,
                f"{self.name} forfeited {FORFEITS_TO_BENCH} or more games in a row, so it gets no "
                f"new game for {math.ceil(left)} s. Its faults say why. "
                "A new version plays at once.",
            )
