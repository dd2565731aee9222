"""Where ratings fall on a drawing, in percent of its width or height."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

_MOST_STEPS = 4


@dataclass(frozen=True)
class Axis:
    """From one round number to another."""

    ticks: range

    @classmethod
    def covering(cls, values: Iterable[float]) -> Self:
        ordered = sorted(values) or [0]
        low, high = ordered[0], ordered[-1]
        least = max(high - low, _MOST_STEPS) / _MOST_STEPS
        power = 10 ** math.floor(math.log10(least))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
        first = math.floor(low / step) * step
        return cls(range(first, max(math.ceil(high / step) * step, first + step) + 1, step))

    def across(self, value: float) -> float:
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)

    def down(self, value: float) -> float:
        return round(100 - self.across(value), 2)


@dataclass(frozen=True)
class RatingPlot:
    """A line and its band, as the `points` of SVG shapes in a box of 100 by 100."""

    axis: Axis
    line: str
    band: str

    @classmethod
    def of(cls, history: Sequence[tuple[float, float, float, float]]) -> Self:
        """From at least one (when, low, rating, high), oldest first."""
        axis = Axis.covering(value for _, *values in history for value in values)
        start, span = history[0][0], history[-1][0] - history[0][0]
        if span <= 0:
            history, start, span = [(at, *history[-1][1:]) for at in (0, 1)], 0, 1
        lows, ratings, highs = (
            [f"{100 * (point[0] - start) / span:.2f},{axis.down(point[at])}" for point in history]
            for at in (1, 2, 3)
        )
        return cls(axis, " ".join(ratings), " ".join(highs + lows[::-1]))
