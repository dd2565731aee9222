"""The arithmetic of a final: who meets in each heat, what a budget buys, and the ranks."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import permutations
from random import Random
from typing import NamedTuple

import numpy as np

from euchre_ladder.results import Rating

_Z95 = 1.959964
_ELO = 400 / math.log(10)
_ROUNDS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48)
# More rounds bring more opponents, which is worth this much of the precision.
_FOR_VARIETY = 1.03
_DRAWS_TRIED = 30

Meetings = Counter[tuple[int, int]]


class Speed(NamedTuple):
    """The seconds for which a heat holds its sandboxes, while as many run as can."""

    overhead: float
    # For one more deal of every entry in it.
    deal: float


class Shape(NamedTuple):
    entries: int
    sides: int
    # The most entries in a heat.
    group: int
    heats_at_once: int

    @property
    def heats(self) -> int:
        """In a round."""
        return math.ceil(self.entries / self.group)

    def deals_in(self, seconds: float, rounds: int, speed: Speed) -> int:
        """The deals that each entry can play in each of these rounds."""
        waves = math.ceil(rounds * self.heats / self.heats_at_once)
        return max(0, int((seconds / waves - speed.overhead) / speed.deal))


class Forecast(NamedTuple):
    rounds: int
    deals: int
    margin: float


def draw(entries: Sequence[int], shape: Shape, met: Meetings, random: Random) -> list[list[int]]:
    """A round's heats, which bring together those who have met least, and are added to `met`.

    Every entry is in one heat. Only where a heat would lack a side does an entry play in a second.
    """

    def one() -> list[list[int]]:
        order = random.sample(entries, len(entries))
        count = math.ceil(len(order) / shape.group)
        heats = [order[place::count] for place in range(count)]
        for heat in heats:
            heat += [e for e in order if e not in heat][: max(0, shape.sides - len(heat))]
        return heats

    def pairs(heats: list[list[int]]) -> list[tuple[int, int]]:
        return [pair for heat in heats for pair in permutations(heat, 2)]

    draws = (one() for _ in range(_DRAWS_TRIED if met else 1))
    best = min(draws, key=lambda heats: sum(met[pair] for pair in pairs(heats)))
    met.update(pairs(best))
    return best


def forecast(shape: Shape, seconds: float, speed: Speed) -> Forecast | None:
    """The best use of the time, or None if it cannot link every entry with every other."""
    choices = []
    met, random = Meetings(), Random(0)
    # How much one deal a round tells of each difference, as the Laplacian of who meets whom.
    told = np.zeros((shape.entries, shape.entries))
    for rounds in range(1, _ROUNDS[-1] + 1):
        deals = shape.deals_in(seconds, rounds, speed)
        if not deals:
            break
        for heat in draw(range(shape.entries), shape, met, random):
            # A deal is `sides` games, and an even game tells this of one side's log-odds.
            information = (shape.sides - 1) / shape.sides
            laplacian = len(heat) * np.eye(len(heat)) - 1
            told[np.ix_(heat, heat)] += information / (len(heat) - 1) * laplacian
        if rounds in _ROUNDS and (spectrum := np.linalg.eigvalsh(told)[1:]).min() > 1e-9:
            variance = (1 / spectrum).sum() / shape.entries / deals
            choices.append(Forecast(rounds, deals, _Z95 * _ELO * math.sqrt(variance)))
    if not choices:
        return None
    best = min(choice.margin for choice in choices)
    return max(choice for choice in choices if choice.margin <= best * _FOR_VARIETY)


def rank_range(rating: Rating, field: Sequence[Rating]) -> tuple[int, int]:
    """The best and worst rank that it may deserve: below all clearly stronger, and so on."""

    def clearly_above(one: Rating, other: Rating) -> bool:
        return one.elo - other.elo > math.hypot(one.high - one.elo, other.high - other.elo)

    return (
        1 + sum(clearly_above(other, rating) for other in field),
        len(field) - sum(clearly_above(rating, other) for other in field),
    )
