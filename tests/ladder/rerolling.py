"""An owner who uploads the same bot again until it looks lucky, among equally strong rivals."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from euchre_ladder.results import Z95, Rating

RIVALS, GAMES = 19, 4000
_ELO = 400 / math.log(10)

Ranking = Callable[[Iterable[tuple[str, Rating]]], dict[int, float]]


class Scheme(NamedTuple):
    """Look at each try after `look` games. Stop at one that is `lucky` standard errors too high.

    Then the luckiest is made current. It plays on until the owner has played `GAMES` in all, or, if
    `patient`, until it alone has. One that `sits` plays no more.
    """

    tries: int
    look: int
    lucky: float = math.inf
    patient: bool = False
    sits: bool = False


HONEST = Scheme(1, GAMES)


def rating(version: int, games: int, wins: int) -> Rating:
    """What a fit makes of many games against the anchor."""
    elo = 1000 + _ELO * math.log(wins / (games - wins))
    margin = Z95 * _ELO * math.sqrt(1 / wins + 1 / (games - wins))
    return Rating(version, elo, elo - margin, elo + margin, games, wins)


def by_low(owned: Iterable[tuple[str, Rating]]) -> dict[int, float]:
    return {each.version_id: each.low for _, each in owned}


def mean_rank(scheme: Scheme, ranking: Ranking, runs: int) -> float:
    """Of 20. An honest owner's is 10.5."""
    chance = np.random.default_rng(1)
    rivals = np.sort([rating(0, GAMES, won).low for won in chance.binomial(GAMES, 0.5, 5000)])
    figures = []
    for draws in chance.binomial(scheme.look, 0.5, (runs, scheme.tries)).tolist():
        tried = []
        for version, wins in enumerate(draws):
            tried.append(rating(version, scheme.look, wins))
            if 2 * wins - scheme.look > scheme.lucky * math.sqrt(scheme.look):
                break
        best = max(tried, key=lambda each: each.wins)
        spent = scheme.look * (1 if scheme.patient else len(tried))
        more = 0 if scheme.sits else max(GAMES - spent, 0)
        wins = best.wins + chance.binomial(more, 0.5)
        tried[best.version_id] = rating(best.version_id, best.games + more, wins)
        figures.append(ranking(("cheat", each) for each in tried)[best.version_id])
    behind = (np.searchsorted(rivals, figures) + np.searchsorted(rivals, figures, "right")) / 2
    return float(1 + RIVALS * (1 - behind.mean() / len(rivals)))
