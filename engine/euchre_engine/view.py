"""All that one seat may know, and what follows from it at a glance."""

from dataclasses import dataclass

from euchre_engine.actions import Action, Discard, OrderUp, Play
from euchre_engine.cards import Card, Suit
from euchre_engine.hand import Call, Phase
from euchre_engine.rules import Rules
from euchre_engine.trick import PlayedCard, Trick, winning
from euchre_engine.trump import strength, suit_of


@dataclass(kw_only=True)
class View:
    """A seat's knowledge at one moment. It shares nothing changeable with the game."""

    rules: Rules
    seat: int
    score: tuple[int, ...] = (0, 0)  # by side, before this hand
    hand_number: int = 1  # from 1
    thrown_in: int = 0  # hands in a row, just before this one
    dealer: int
    phase: Phase
    hand: tuple[Card, ...]  # with the upcard when discarding
    upcard: Card
    calls: tuple[Call, ...] = ()
    trump: Suit | None = None
    maker: int | None = None
    alone: bool = False
    sitting_out: tuple[int, ...] = ()
    tricks: tuple[Trick, ...] = ()  # finished ones
    trick: tuple[PlayedCard, ...] = ()  # the one being played
    discard: Card | None = None  # this seat's own
    legal_actions: tuple[Action, ...]  # empty unless this seat is to act

    @property
    def side(self) -> int:
        """This seat's index in `score`."""
        return self.rules.side_of(self.seat)

    @property
    def partner(self) -> int | None:
        return self.rules.partner_of(self.seat)

    def is_ally(self, seat: int) -> bool:
        """Whether a seat's tricks count for this one: itself, its partner, or a fellow defender."""
        if self.rules.players == 3 and self.maker is not None:
            return (seat == self.maker) == (self.seat == self.maker)
        return self.rules.side_of(seat) == self.side

    @property
    def legal_cards(self) -> tuple[Card, ...]:
        """The cards that may be played or discarded now."""
        return tuple(a.card for a in self.legal_actions if isinstance(a, Play | Discard))

    def suit_of(self, card: Card) -> Suit:
        """The suit that a card follows in this hand."""
        return suit_of(card, self.trump)

    def strength(self, card: Card) -> int:
        """A key that sorts cards from weak to strong, trumps last."""
        return strength(card, self.trump)

    def trumps(self, suit: Suit) -> tuple[Card, ...]:
        """The held cards that are trumps if `suit` is trump."""
        return tuple(card for card in self.hand if suit_of(card, suit) is suit)

    @property
    def led(self) -> Suit | None:
        """The suit to follow, or None on lead."""
        return self.suit_of(self.trick[0].card) if self.trick else None

    @property
    def winning(self) -> PlayedCard | None:
        """The card that holds the trick so far, or None on lead."""
        return winning(self.trick, self.trump) if self.trick and self.trump else None

    def would_win(self, card: Card) -> bool:
        """Whether a card beats all those in the trick so far."""
        played = PlayedCard(self.seat, card)
        return self.trump is not None and winning((*self.trick, played), self.trump) is played

    @property
    def upcard_taken(self) -> bool:
        """Whether the dealer picked up the upcard (and so may still hold it)."""
        ordered = any(isinstance(call.action, OrderUp) for call in self.calls)
        return ordered and not (self.maker == self.rules.partner_of(self.dealer) and self.alone)

    @property
    def played(self) -> tuple[PlayedCard, ...]:
        """Every card played in this hand, in order."""
        return (*(played for trick in self.tricks for played in trick.cards), *self.trick)

    @property
    def unseen(self) -> tuple[Card, ...]:
        """The cards that this seat has not seen: not held, played, discarded by it or turned up."""
        seen = {*self.hand, self.upcard, self.discard, *(played.card for played in self.played)}
        return tuple(card for card in self.rules.cards if card not in seen)

    def voids(self, seat: int) -> frozenset[Suit]:
        """The suits that a seat has failed to follow in this hand."""
        return frozenset(
            self.suit_of(cards[0].card)
            for cards in (*(trick.cards for trick in self.tricks), self.trick)
            for played in cards
            if played.seat == seat and self.suit_of(played.card) is not self.suit_of(cards[0].card)
        )
