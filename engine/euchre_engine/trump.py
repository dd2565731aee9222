"""What trump does to a card's suit and strength."""

from euchre_engine.cards import Card, Rank, Suit

_TRUMP_BONUS = 20


def right_bower(trump: Suit) -> Card:
    return Card.of(Rank.JACK, trump)


def left_bower(trump: Suit) -> Card:
    return Card.of(Rank.JACK, trump.next)


def suit_of(card: Card, trump: Suit | None) -> Suit:
    """The suit that a card follows: trump for the left bower and the joker."""
    return card.suit if trump is None else SUIT_UNDER[trump][card]


def strength(card: Card, trump: Suit | None, led: Suit | None = None) -> int:
    """A number that orders cards, with every trump above every other card.

    Given the suit led, a card that neither follows nor trumps is 0, as it cannot win the trick.
    """
    if trump is not None and suit_of(card, trump) is trump:
        highest = (left_bower(trump), right_bower(trump), Card.JOKER)
        rank = Rank.ACE + 1 + highest.index(card) if card in highest else card.rank
        return _TRUMP_BONUS + rank
    return int(card.rank) if led is None or card.suit is led else 0


SUIT_UNDER = {
    trump: {card: card.suit for card in Card} | {left_bower(trump): trump, Card.JOKER: trump}
    for trump in Suit
}
# STRENGTH_IN_TRICK[trump][led][card]: `strength`, looked up because every play needs it.
STRENGTH_IN_TRICK = {
    trump: {led: {card: strength(card, trump, led) for card in Card} for led in Suit}
    for trump in Suit
}
