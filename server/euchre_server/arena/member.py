"""A registered bot as the arena knows it while running."""

import math
import time

import structlog

from euchre_arena.v1 import arbiter_pb2
from euchre_arena.v1.record_pb2 import GameRecord
from euchre_ladder.accounts import Version
from euchre_server.arbiter.contestant import Contestant
from euchre_server.arena.bench import FORFEITS_TO_BENCH, Bench

log = structlog.get_logger()


class Member(Contestant):
    def __init__(self, version: Version) -> None:
        super().__init__(version.bot.name)
        # Of its latest connection. Games that are running keep the version that began them.
        self.version = version
        self.ladder = ""
        self.bench = Bench()
        self.waiting_since: float | None = None

    def enter(self, version: Version, ladder: str) -> None:
        """A new version starts off the bench, as it may be the one that mends the fault."""
        if version != self.version:
            self.bench = Bench()
        self.version, self.ladder = version, ladder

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

    def tell_if_benched(self) -> None:
        left = self.bench.until - time.monotonic()
        if left > 0 and self.outbox:
            self.outbox.notice(
                arbiter_pb2.NOTICE_KIND_BENCHED,
                f"{self.name} forfeited {FORFEITS_TO_BENCH} or more games in a row, so it gets no "
                f"new game for {math.ceil(left)} s. Its faults say why. "
                "A new version plays at once.",
            )
