"""Seeded results of mirrored deals whose true mean is known."""

import numpy as np

from euchre_ladder.head_to_head import win_rate

LEADS = np.array([-4, -2, -1, 0, 1, 2, 4])
# About what the house bots score in a hand.
_CHANCES = np.array([0.02, 0.15, 0.32, 0.02, 0.32, 0.15, 0.02])


def shares(seed, elo, luck, shape, sides=2):
    """The share of each deal's games won. With chance `luck` the cards decide, and all win one."""
    rng = np.random.default_rng(seed)
    by_skill = (win_rate(elo, sides) - luck / sides) / (1 - luck)
    return np.where(rng.random(shape) < luck, 1, rng.binomial(sides, by_skill, shape)) / sides


def boards(seed, lead, alike, shape):
    """Each deal's lead over its two boards. With chance `alike` both are played the same way."""
    rng = np.random.default_rng(seed)
    chances = _CHANCES * (1 + LEADS * lead / (1 - alike) / (_CHANCES @ LEADS**2))
    return rng.choice(LEADS, (2, *shape), p=chances).sum(axis=0) * (rng.random(shape) >= alike)
