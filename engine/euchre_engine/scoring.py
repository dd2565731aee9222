"""What a hand is worth, and when a game is won."""

from collections.abc import Sequence

from euchre_engine.rules import HAND_SIZE, Rules

TRICKS_TO_MAKE = 3


def hand_points(
    rules: Rules, maker: int, makers_tricks: int, *, alone: bool, defended_alone: bool
) -> tuple[int, ...]:
    """Each side's points for a hand that was played out."""
    if makers_tricks < TRICKS_TO_MAKE:
        makers, defenders = 0, 4 if defended_alone else 2
    elif makers_tricks < HAND_SIZE:
        makers, defenders = 1, 0
    else:
        makers, defenders = 4 if alone else 3 if rules.players == 3 else 2, 0
    points = [defenders] * rules.sides
    points[rules.side_of(maker)] = makers
    return tuple(points)


def game_winner(rules: Rules, score: Sequence[int], dealer: int) -> int | None:
    """The side that has won after a hand dealt by `dealer`, if any.

    Two of three players can reach the target at once: then the higher score wins, and between
    equals the first from the eldest.
    """
    best = max(score)
    if best < rules.target:
        return None
    from_eldest = (rules.side_of(dealer + step) for step in range(1, rules.sides + 1))
    return next(side for side in from_eldest if score[side] == best)


def board_winner(points: Sequence[int]) -> int | None:
    """The side that scored most in a single hand, if only one did."""
    most = max(points)
    return points.index(most) if points.count(most) == 1 else None
