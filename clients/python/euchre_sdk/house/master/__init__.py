"""house:master, which searches over sampled deals and plays to the score.

Numba is loaded by the first decision, or by `warm_up`, and not by importing this package.
"""

from euchre_sdk import Action, Turn


def decide(turn: Turn) -> Action:
    from euchre_sdk.house.master.choosing import choose

    return choose(turn)


def warm_up() -> None:
    """Compile or load all that a decision needs, so that no clock runs meanwhile."""
    from euchre_sdk.position import parse_position

    decide(parse_position("hand Jd Ah 10h 9c 9s; upcard 9h; calls order it up"))
