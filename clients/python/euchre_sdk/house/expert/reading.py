"""What a seat can work out during play: the cards still out, the voids, and the boss cards."""

from euchre_engine.trump import STRENGTH_IN_TRICK, SUIT_UNDER
from euchre_sdk import Card, Suit, Turn


class Reading:
    """One turn's deductions, made once because every habit consults them."""

    def __init__(self, turn: Turn) -> None:
        assert turn.trump is not None and turn.maker is not None
        self.turn = turn
        self.trump = trump = turn.trump
        self.suit_of = suit_of = SUIT_UNDER[trump]
        self.making = turn.is_ally(turn.maker)
        others = [
            seat
            for seat in range(turn.rules.players)
            if seat != turn.seat and seat not in turn.sitting_out
        ]
        self.allies = [seat for seat in others if turn.is_ally(seat)]
        self.opponents = [seat for seat in others if seat not in self.allies]
        self.trump_leads = sum(suit_of[trick.cards[0].card] is trump for trick in turn.tricks)

        # Every list of cards here runs from low to high.
        self.hand = sorted(turn.hand, key=_STRENGTH[trump].__getitem__)
        self.trumps = [card for card in self.hand if suit_of[card] is trump]
        self.plain = self.hand[: len(self.hand) - len(self.trumps)]

        self._gone = gone = {*turn.hand, turn.discard}
        if not turn.upcard_taken or turn.dealer not in others:
            gone.add(turn.upcard)
        self._voids: set[tuple[int, Suit]] = set()
        for cards in (*(trick.cards for trick in turn.tricks), turn.trick):
            for seat, card in cards:
                gone.add(card)
                if suit_of[card] is not suit_of[cards[0].card]:
                    self._voids.add((seat, suit_of[cards[0].card]))
        self._out: dict[Suit, list[Card]] = {}

    def out(self, suit: Suit) -> list[Card]:
        """The cards of a suit that another seat may hold."""
        if suit not in self._out:
            rules = self.turn.rules
            cards = _SUITS[self.trump][suit][(32 - rules.deck) // 4 :]
            if suit is self.trump and not rules.joker:
                cards = cards[:-1]
            self._out[suit] = [card for card in cards if card not in self._gone]
        return self._out[suit]

    def above(self, card: Card) -> int:
        """How many higher cards of its suit are out."""
        strengths = _STRENGTH[self.trump]
        return sum(strengths[other] > strengths[card] for other in self.out(self.suit_of[card]))

    def boss(self, card: Card) -> bool:
        """Whether no higher card of its suit is out."""
        out, strengths = self.out(self.suit_of[card]), _STRENGTH[self.trump]
        return not out or strengths[out[-1]] < strengths[card]

    def guards(self, card: Card) -> bool:
        """Whether it is one of a doubleton whose top card will be boss after one round."""
        holding = self.holding(self.suit_of[card])
        return len(holding) == 2 and self.above(holding[-1]) == 1

    def void(self, seat: int, suit: Suit) -> bool:
        return (seat, suit) in self._voids or not self.out(suit)

    def may_trump(self, seats: list[int], suit: Suit) -> bool:
        """Whether one of these seats is out of a suit and may still hold a trump."""
        return any(self.void(seat, suit) and not self.void(seat, self.trump) for seat in seats)

    def holding(self, suit: Suit) -> list[Card]:
        return [card for card in self.hand if self.suit_of[card] is suit]


_STRENGTH = {
    trump: {card: STRENGTH_IN_TRICK[trump][card.suit][card] for card in Card} for trump in Suit
}
# _SUITS[trump][suit]: the suit's cards in the largest deck, from the seven up.
_SUITS = {
    trump: {
        suit: sorted(
            (card for card in Card if SUIT_UNDER[trump][card] is suit),
            key=_STRENGTH[trump].__getitem__,
        )
        for suit in Suit
    }
    for trump in Suit
}
