"""The running result of a match, in memory that does not grow with it."""

from collections import Counter
from collections.abc import Sequence

from euchre_arena.v1 import record_pb2
from euchre_ladder.head_to_head import Estimate, estimate
from euchre_server.arbiter.recording import won


class Tally:
    """Each list has a number for each bot."""

    def __init__(self, names: Sequence[str]) -> None:
        self.games = 0
        self.wins = [0] * len(names)
        self.faults = [0] * len(names)
        self.forfeits = [0] * len(names)
        self._numbers = {name: number for number, name in enumerate(names)}
        self._samples: Counter[tuple[int, int]] = Counter()

    def add(self, deal: Sequence[record_pb2.GameRecord]) -> None:
        """Count the games of one deal."""
        before = self.wins[0]
        for record in deal:
            bots = [self._numbers[player.name] for player in record.players]
            for bot in {bot for seat, bot in enumerate(bots) if won(record, seat)}:
                self.wins[bot] += 1
            for fault in record.faults:
                self.faults[bots[fault.seat]] += 1
                self.forfeits[bots[fault.seat]] += fault.forfeited
        self.games += len(deal)
        self._samples[self.wins[0] - before, len(deal)] += 1

    def estimate(self) -> Estimate:
        """Of the first bot over the rest."""
        return estimate(self._samples, len(self.wins))
