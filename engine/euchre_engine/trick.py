"""Cards on the table, and which of them wins."""

from collections.abc import Sequence
from typing import NamedTuple

from euchre_engine.cards import Card, Suit
from euchre_engine.trump import STRENGTH_IN_TRICK, SUIT_UNDER


class PlayedCard(NamedTuple):
    seat: int
    card: Card


class Trick(NamedTuple):
    """A finished trick: its cards from the lead on, and the seat that took it."""

    cards: tuple[PlayedCard, ...]
    winner: int


def winning(cards: Sequence[PlayedCard], trump: Suit) -> PlayedCard:
    """The card that holds a trick, finished or not."""
    best = cards[0]
    strengths = STRENGTH_IN_TRICK[trump][SUIT_UNDER[trump][best.card]]
    for played in cards:
        if strengths[played.card] > strengths[best.card]:
            best = played
    return best


# PLAYED[seat][card], made once because building a named tuple costs more than the rest of a play.
PLAYED = [{card: PlayedCard(seat, card) for card in Card} for seat in range(4)]
