"""How many tables a bot can bear under a pace, judged while its games run.

A paced game is long, so waiting for each to end, as other ladders do, would take minutes.
"""

import math
from collections import deque

# Paces between judgements. These come at set times, so a bot cannot choose when a game starts.
_ROUND = 6
# Together about a hand, so that a bot is judged on its slowest kind of decision.
_ROUNDS_REMEMBERED = 4
# Shares of the pace.
_PROMPT, _SLOW = 0.25, 0.5


class Promptness:
    def __init__(self) -> None:
        self._slowest: float | None = None
        self._earlier: deque[float] = deque(maxlen=_ROUNDS_REMEMBERED)
        self._round_ends = 0.0

    def answered(self, share: float) -> None:
        """Take in an answer that took this share of the pace."""
        self._slowest = max(share, self._slowest or 0.0)

    def tables(self, allowed: int, in_use: int, pace: float, now: float) -> int:
        """How many tables it should be allowed from now on."""
        if now < self._round_ends:
            return allowed
        self._round_ends = now + _ROUND * pace
        slowest, self._slowest = self._slowest, None
        if slowest is not None:
            self._earlier.append(slowest)
            if slowest > _SLOW:
                # Of those in use: they close slowly, and one bad spell would else halve many times.
                return min(allowed, max(1, in_use // 2))
        worst = max(self._earlier, default=_PROMPT)
        if worst < _PROMPT / 2:
            return max(allowed, 2 * in_use)
        if worst < _PROMPT:
            return max(allowed, in_use + math.ceil(in_use / 4))
        return allowed
