"""What uploading again until lucky does to a bot's rank: `python -m benchmarks.rerolling`."""

from itertools import product

from euchre_ladder.ranking import bounds
from tests.ladder.rerolling import GAMES, HONEST, Scheme, by_low, mean_rank

_SCHEMES = {
    "One upload": HONEST,
    "Best of 30 tries of 100 games, which then sits": Scheme(30, 100, sits=True),
    "Best of 10 tries of 200 games, which then plays on": Scheme(10, 200),
    "Best of 30 tries of 500 games, played on to 4,000": Scheme(30, 500, patient=True),
    "Tries of 4,000 games, until one is a standard error high": Scheme(30, GAMES, 1, True),
    "Best of 30 tries of 4,000 games": Scheme(30, GAMES, patient=True),
}
_RUNS = 10_000


def main() -> None:
    print("| Scheme | Ranked by `low` | Ranked by `bound` |\n|---|---|---|")
    for name, scheme in _SCHEMES.items():
        ranks = (f"{mean_rank(scheme, ranking, _RUNS):.1f}" for ranking in (by_low, bounds))
        print(f"| {name} | {' | '.join(ranks)} |", flush=True)
    for patient in (False, True):
        grid = product((2, 5, 20), (50, 200, 1000, GAMES), (-1.5, -1, -0.5, 0, 1))
        schemes = [Scheme(*each, patient=patient) for each in grid]
        schemes = [each for each in schemes if patient or each.tries * each.look <= GAMES]
        best = min(schemes, key=lambda scheme: mean_rank(scheme, bounds, _RUNS // 4))
        print(f"The best of {len(schemes)}: {mean_rank(best, bounds, 5 * _RUNS):.1f}, by {best}")


if __name__ == "__main__":
    main()
