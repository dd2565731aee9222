"""The moves that a seat can make."""

from dataclasses import dataclass
from typing import Any

from euchre_engine.cards import Card, Suit


class _Interned(type):
    """Makes equal actions one object, so that comparing and hashing them costs nothing."""

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        # Most calls are `Play(card)`, which need not build anything.
        if len(args) == 1 and type(args[0]) is Card and (known := _ACTIONS.get((cls, *args))):
            return known
        action = super().__call__(*args, **kwargs)
        return _ACTIONS.setdefault((cls, *vars(action).values()), action)


_ACTIONS: dict[tuple[Any, ...], "Action"] = {}


class Action(metaclass=_Interned):
    """A move. Actions are values: `Play(card) == Play(card)`."""

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return type(self), tuple(vars(self).values())


@dataclass(frozen=True, eq=False)
class Pass(Action):
    """Decline to make trump, or to defend alone."""

    def __str__(self) -> str:
        return "pass"


@dataclass(frozen=True, eq=False)
class OrderUp(Action):
    """Make the upcard's suit trump."""

    alone: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "alone", bool(self.alone))

    def __str__(self) -> str:
        return "order it up alone" if self.alone else "order it up"


@dataclass(frozen=True, eq=False)
class NameTrump(Action):
    """Make trump in the second round."""

    suit: Suit
    alone: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "suit", Suit(self.suit))
        object.__setattr__(self, "alone", bool(self.alone))

    def __str__(self) -> str:
        return f"name {self.suit.word}{' alone' if self.alone else ''}"


@dataclass(frozen=True, eq=False)
class DefendAlone(Action):
    """Play without a partner against a lone maker."""

    def __str__(self) -> str:
        return "defend alone"


@dataclass(frozen=True, eq=False)
class _CardAction(Action):
    card: Card

    def __post_init__(self) -> None:
        object.__setattr__(self, "card", Card(self.card))

    def __str__(self) -> str:
        return f"{type(self).__name__.lower()} {self.card}"


class Discard(_CardAction):
    """Put a card away after taking the upcard."""


class Play(_CardAction):
    """Play a card to the trick."""


PASS = Pass()
PLAYS = {card: Play(card) for card in Card}
DISCARDS = {card: Discard(card) for card in Card}
EVERY_ACTION: tuple[Action, ...] = (
    PASS,
    *(OrderUp(alone) for alone in (False, True)),
    *(NameTrump(suit, alone) for suit in Suit for alone in (False, True)),
    DefendAlone(),
    *DISCARDS.values(),
    *PLAYS.values(),
)
