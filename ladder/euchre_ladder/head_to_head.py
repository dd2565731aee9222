"""How much stronger one bot is than the rest of a match, from its mirrored deals."""

import math
from collections.abc import Mapping
from typing import NamedTuple

_Z95 = 1.959964
_UNKNOWN_ELO = 2000.0

# About the variance of one deal swept by either bot. Counting it in keeps the interval open when
# every deal so far has gone the same way.
_UNSEEN_VARIANCE = 0.5


class Estimate(NamedTuple):
    """An Elo difference and its 95% interval."""

    elo: float
    low: float
    high: float


def estimate(samples: Mapping[tuple[int, int], int], sides: int) -> Estimate:
    """The Elo of the first bot over the rest, counting each deal as one sample.

    `samples` maps (games won by the first bot, games played) of a deal to how many deals went so.
    """
    if sides < 2:
        raise ValueError(f"a match needs at least two sides, not {sides}")
    for (won, played), count in samples.items():
        if not 0 <= won <= played or played < 1 or count < 0:
            raise ValueError(f"{count} deals cannot each have {won} wins in {played} games")
    deals = sum(samples.values())
    if deals == 0:
        return Estimate(0.0, -_UNKNOWN_ELO, _UNKNOWN_ELO)
    wins = sum(won * count for (won, _), count in samples.items())
    games = sum(played * count for (_, played), count in samples.items())

    rate = wins / games
    seen = math.fsum(count * (won - rate * played) ** 2 for (won, played), count in samples.items())
    if_independent = games * rate * (1 - rate)
    inflation = (seen + _UNSEEN_VARIANCE * games / deals) / (if_independent + _UNSEEN_VARIANCE)

    # One more game, shared among the sides, keeps a clean sweep finite. Whole numbers make an
    # even match exactly 0.
    shares_won = sides * wins + 1
    shares_lost = sides * (games - wins) + sides - 1
    elo = 400 * math.log10(shares_won * (sides - 1) / shares_lost)

    # Wilson's interval, which on the log-odds scale is symmetric and has this closed form.
    share = shares_won / (shares_won + shares_lost)
    information = games / inflation * share * (1 - share)
    margin = 400 / math.log(10) * 2 * math.asinh(_Z95 / (2 * math.sqrt(information)))
    return Estimate(elo, elo - margin, elo + margin)
