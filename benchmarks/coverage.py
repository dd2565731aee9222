"""How often a 95% interval holds the true rating: `python -m benchmarks.coverage model|real`.

Winners are drawn from the model, or from real games among five house bots and blends of them.
For those a long run is played for every line-up, and each simulated ladder draws its games from
that run, whose own fit is the truth. In a field of 100, twenty versions play as each of the five.
"""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations, product
from random import Random
from statistics import mean, stdev

from benchmarks.house_bots import play_game
from euchre_engine.rules import STANDARD
from euchre_ladder.ratings import fit
from euchre_ladder.results import Result, Seat
from euchre_sdk import Action, Turn
from euchre_sdk.bot import Decide
from euchre_sdk.house import EXPERT, NOVICE, RANDOM
from tests.ladder.test_ratings import FIVE, fresh, mirrored, three_handed

Lineup = tuple[int, ...]

_SIDES = (0, 1, 0, 1)
_FIELDS = ((5, 100), (5, 1000), (100, 100))


def blend(usual: Decide, other: Decide, share: float) -> Decide:
    def decide(turn: Turn) -> Action:
        return (other if Random(turn.random_seed).random() < share else usual)(turn)

    return decide


_BOTS = [
    NOVICE.decide,
    EXPERT.decide,
    blend(NOVICE.decide, EXPERT.decide, 0.5),
    blend(NOVICE.decide, RANDOM.decide, 0.1),
    blend(EXPERT.decide, RANDOM.decide, 0.1),
]


def winner(lineup: Lineup, seed: int) -> int:
    def decide(turn: Turn) -> Action:
        return _BOTS[lineup[turn.seat]](turn)

    won = play_game(STANDARD, seed, [decide, decide]).winner
    assert won is not None
    return won


class LongRun:
    """By line-up, the winners of each deal's games: one game, or two if it is mirrored."""

    def __init__(self, games: int, *, paired: bool) -> None:
        self._paired = paired
        lineups = [*product(range(len(_BOTS)), repeat=2 if paired else 4)]
        deals = games // len(lineups) // (1 + paired)
        self._deals = {
            lineup: [
                [winner(table, at * deals + deal) for table in self._tables(lineup)]
                for deal in range(deals)
            ]
            for at, lineup in enumerate(lineups)
        }

    def truth(self, versions: int) -> list[float]:
        """In a field of five, no bot meets itself."""
        size = 2 if self._paired else 4
        lineups = permutations(range(versions), size) if versions == len(_BOTS) else self._deals
        run = ((lineup, won) for lineup in lineups for won in self._deals[lineup])
        elo = {rating.version_id: rating.elo for rating in fit(self._results(run), 0)}
        return [elo[version % len(_BOTS)] for version in range(versions)]

    def ladder(self, random: Random, versions: int, each: int) -> Iterator[Result]:
        size = 2 if self._paired else 4
        lineups = (tuple(random.sample(range(versions), size)) for _ in range(versions * each // 4))
        return self._results(
            (lineup, random.choice(self._deals[tuple(v % len(_BOTS) for v in lineup)]))
            for lineup in lineups
        )

    def _tables(self, lineup: Lineup) -> list[Lineup]:
        return [lineup * 2, lineup[::-1] * 2] if self._paired else [lineup]

    def _results(self, deals: Iterable[tuple[Lineup, list[int]]]) -> Iterator[Result]:
        for deal, (lineup, winners) in enumerate(deals):
            for table, won in zip(self._tables(lineup), winners, strict=True):
                yield Result(tuple(map(Seat, table, _SIDES)), won, deal if self._paired else None)


def coverage(ladders: Iterable[tuple[Sequence[float], Iterable[Result]]]) -> str:
    """With its own 95% margin, for which a ladder is one sample: all share the anchor's luck."""
    shares = [
        mean(r.low <= truth[r.version_id] <= r.high for r in fit(results, 0) if r.version_id)
        for truth, results in ladders
    ]
    return f"{mean(shares):.1%} ± {196 * stdev(shares) / len(shares) ** 0.5:.1f}"


def from_the_model(random: Random, ladders: range) -> None:
    print("| Versions | Games a version | `open` | `pairs` | Three players |")
    for versions, each in _FIELDS:
        truth = FIVE if versions == 5 else [1000, *(random.gauss(1100, 100) for _ in range(99))]
        cells = [
            coverage((truth, play(random, truth, versions * each // seated)) for _ in ladders)
            for play, seated in ((fresh, 4), (mirrored, 2), (three_handed, 3))
        ]
        print(f"| {versions} | {each:,} | {' | '.join(cells)} |", flush=True)


def from_real_games(random: Random, ladders: range, games: int) -> None:
    runs = [LongRun(games, paired=paired) for paired in (False, True)]
    for run in runs:
        print("Real bots are rated", [round(elo) for elo in run.truth(len(_BOTS))])
    print("| Versions | Games a version | `open` | `pairs` |")
    for versions, each in _FIELDS:
        cells = [
            coverage((truth, run.ladder(random, versions, each)) for _ in ladders)
            for run in runs
            for truth in [run.truth(versions)]
        ]
        print(f"| {versions} | {each:,} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", choices=("model", "real"))
    parser.add_argument("--ladders", type=int, default=300, help="for each figure")
    parser.add_argument("--games", type=int, default=5000, help="in each long run")
    arguments = parser.parse_args()
    if arguments.source == "model":
        from_the_model(Random(1), range(arguments.ladders))
    else:
        from_real_games(Random(1), range(arguments.ladders), arguments.games)


if __name__ == "__main__":
    main()
