"""Who sits at the next table of a ladder on which partners are drawn by the cut."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Generic, NamedTuple, TypeVar

from euchre_ladder.results import Rating

_Bot = TypeVar("_Bot")

# How long a bot waits for other owners' busy bots before house bots take their seats. Without a
# wait, bots that finish at different moments would never meet.
PATIENCE = 0.5
# The share of full tables at which a seat is kept for the anchor, which holds the scale together.
_ANCHOR_SHARE = 0.25
_SETTLED_MARGIN = 40
_HOUSE_ROUND = 100


class Waiting(NamedTuple, Generic[_Bot]):
    bot: _Bot
    owner: int
    since: float


class Party(NamedTuple, Generic[_Bot]):
    """The authors' bots for one table. House bots fill the rest."""

    bots: list[_Bot]
    with_anchor: bool


def parties(
    waiting: Sequence[Waiting[_Bot]], owners: int, players: int, now: float, random: Random
) -> Iterator[Party[_Bot]]:
    """The tables to open now, with each waiting bot at one at most and no owner twice at any.

    `owners` counts those with a bot at the ladder, waiting or not. The longest wait is served
    first, and its company is drawn at random.
    """
    unseated = dict.fromkeys(sorted(waiting, key=lambda each: each.since))
    company = random.sample(list(waiting), len(waiting))
    while unseated:
        first = next(iter(unseated))
        with_anchor = random.random() < _ANCHOR_SHARE
        party = {first.owner: first}
        for other in reversed(company):
            if len(party) == players - with_anchor:
                break
            if other in unseated:
                party.setdefault(other.owner, other)
        short = len(party) < min(players - with_anchor, owners)
        if short and now - first.since < PATIENCE:
            return
        for seated in party.values():
            del unseated[seated]
        while company and company[-1] not in unseated:
            company.pop()
        yield Party([seated.bot for seated in party.values()], with_anchor)


def house_games_due(rating: Rating | None, most: int) -> int:
    """How many games a house bot should play against the anchor before its rating is read again."""
    games = rating.games if rating else 0
    narrow = rating is not None and rating.high - rating.low <= 2 * _SETTLED_MARGIN
    if narrow and games >= _HOUSE_ROUND:
        return 0
    return max(0, min(_HOUSE_ROUND, most - games))
