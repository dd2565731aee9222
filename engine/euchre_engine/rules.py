"""The options that tell one form of Euchre from another, and the named rule sets."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from difflib import get_close_matches
from enum import StrEnum
from functools import cached_property
from typing import Any

from euchre_engine.cards import Card, Rank

HAND_SIZE = 5
# After this many thrown-in hands in a row the dealer is stuck, so that every game ends.
MOST_THROWN_IN = 12


class RulesError(ValueError):
    """Rules that cannot be played. The message names the option and what it allows."""


class LonerLead(StrEnum):
    LEFT_OF_DEALER = "left_of_dealer"
    LEFT_OF_LONER = "left_of_loner"


_WHOLE_NUMBERS = {
    "players": ((2, 3, 4), "2, 3 or 4"),
    "deck": ((24, 28, 32), "24, 28 or 32"),
    "target": (range(1, 101), "a whole number from 1 to 100"),
}
_SWITCHES = ("joker", "discard_upcard", "stick_the_dealer", "defend_alone", "canadian_loner")


@dataclass(frozen=True, kw_only=True)
class Rules:
    """A form of Euchre. The defaults are the standard game."""

    players: int = 4
    deck: int = 24
    joker: bool = False
    target: int = 10
    discard_upcard: bool = True
    stick_the_dealer: bool = False
    defend_alone: bool = False
    canadian_loner: bool = False
    loner_lead: LonerLead = LonerLead.LEFT_OF_DEALER

    def __post_init__(self) -> None:
        for option, (allowed, words) in _WHOLE_NUMBERS.items():
            value = getattr(self, option)
            if type(value) is not int or value not in allowed:
                raise RulesError(f"{option} must be {words}, not {value!r}")
        for option in _SWITCHES:
            if type(value := getattr(self, option)) is not bool:
                raise RulesError(f"{option} must be true or false, not {value!r}")
        if self.loner_lead not in list(LonerLead):
            raise RulesError(
                f"loner_lead must be {' or '.join(LonerLead)}, not {self.loner_lead!r}"
            )
        object.__setattr__(self, "loner_lead", LonerLead(self.loner_lead))
        for option in ("defend_alone", "canadian_loner", "loner_lead"):
            if not self.partnerships and getattr(self, option) != getattr(Rules, option):
                raise RulesError(
                    f"{option} needs players = 4: with {self.players} players nobody goes alone"
                )

    @staticmethod
    def named(name: str, options: Mapping[str, Any] | None = None) -> "Rules":
        """A named rule set, with some options changed."""
        if name not in RULE_SETS:
            raise RulesError(_unknown("rule set", name, list(RULE_SETS)))
        known = list(asdict(STANDARD))
        for option in options or ():
            if option not in known:
                raise RulesError(_unknown("option", option, known))
        return replace(RULE_SETS[name], **(options or {}))

    @property
    def name(self) -> str | None:
        """The name of the rule set that these rules are, if any."""
        return next((name for name, rules in RULE_SETS.items() if rules == self), None)

    def __str__(self) -> str:
        """The nearest rule set and what differs from it, as in `classic, target=7`."""

        def differences(name: str) -> list[str]:
            base = asdict(RULE_SETS[name])
            return [f"{k}={str(v).lower()}" for k, v in asdict(self).items() if v != base[k]]

        nearest = min(RULE_SETS, key=lambda name: len(differences(name)))
        return ", ".join([nearest, *differences(nearest)])

    @cached_property
    def partnerships(self) -> bool:
        return self.players == 4

    @cached_property
    def sides(self) -> int:
        return 2 if self.partnerships else self.players

    @cached_property
    def cards(self) -> tuple[Card, ...]:
        """The deck, in the order of the cards' numbers."""
        lowest = Rank.ACE + 1 - self.deck // 4
        return tuple(c for c in Card if c.rank >= lowest and (self.joker or c is not Card.JOKER))

    def side_of(self, seat: int) -> int:
        return seat % self.sides

    def partner_of(self, seat: int) -> int | None:
        return (seat + 2) % 4 if self.partnerships else None

    def left_of(self, seat: int) -> int:
        return (seat + 1) % self.players


def _unknown(what: str, name: str, known: list[str]) -> str:
    close = get_close_matches(name.lower(), known, n=1)
    guess = f" (did you mean {close[0]}?)" if close else ""
    return f"there is no {what} {name!r}{guess}; choose from {', '.join(known)}"


STANDARD = Rules()
RULE_SETS = {
    "standard": STANDARD,
    "classic": Rules(deck=32, discard_upcard=False),
    "tournament": Rules(stick_the_dealer=True),
    "two-handed": Rules(players=2),
    "three-handed": Rules(players=3),
}
