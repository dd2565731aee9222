"""Which card the dealer puts away."""

from collections.abc import Sequence

from euchre_engine.trump import SUIT_UNDER
from euchre_sdk import Card, Rank, Turn, strength


def discard(turn: Turn, six: Sequence[Card]) -> Card:
    """Keep trumps and aces, and make a void to trump in if that comes cheap."""
    trump = turn.upcard.suit
    suit_of = SUIT_UNDER[trump]
    plain = [card for card in six if suit_of[card] is not trump]
    if not plain:
        free = (card for card in six if turn.rules.discard_upcard or card is not turn.upcard)
        return min(free, key=lambda card: strength(card, trump))
    suits = [card.suit for card in plain]
    aces = [card.suit for card in plain if card.rank is Rank.ACE]
    # Two players leave most of the deck undealt, so a high card is worth more than a void.
    void = 4 if turn.rules.players > 2 else 1

    def worth(card: Card) -> float:
        if card.rank is Rank.ACE:
            return 20 - suits.count(card.suit)
        if suits.count(card.suit) == 1:
            return card.rank - void
        return card.rank + 1.5 * (card.suit in aces)

    return min(plain, key=worth)
