"""Times one fit of a simulated ladder: `python -m benchmarks.ratings [GAMES [VERSIONS]]`."""

import resource
import sys
import time
from collections.abc import Iterator
from random import Random

from euchre_ladder.ratings import fit
from euchre_ladder.results import Result, Seat


def simulated(games: int, versions: int) -> Iterator[Result]:
    """Four versions drawn at random to each game, and a winner drawn from the model."""
    random = Random(1)
    elo = [random.gauss(1100, 100) for _ in range(versions)]
    seats = [[Seat(version, side) for version in range(versions)] for side in (0, 1)]
    for _ in range(games):
        a, b, c, d = random.sample(range(versions), 4)
        lead = (elo[a] + elo[c] - elo[b] - elo[d]) / 2
        winner = int(random.random() > 1 / (1 + 10 ** (-lead / 400)))
        yield Result((seats[0][a], seats[1][b], seats[0][c], seats[1][d]), winner)


def main(games: int = 1_000_000, versions: int = 1000) -> None:
    results = list(simulated(games, versions))
    began = time.process_time()
    fit(results, anchor=0)
    took = time.process_time() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"{games:,} games, {versions:,} versions: {took:.2f} s of CPU, {peak} MB at the peak")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
