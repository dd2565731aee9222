"""One hand as the whole table sees it: a state machine over calls and plays.

It holds nobody's cards, so it also follows records in which some cards are unknown.

    FIRST_ROUND --all pass--> SECOND_ROUND --all pass--> OVER (thrown in)
        | order up                | name trump
        v                         v
     DISCARD ---------------> DEFENCE --> PLAY --five tricks--> OVER

DISCARD is skipped if the dealer sits out, and DEFENCE unless a lone maker may be met alone.
"""

from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from euchre_engine.actions import (
    DISCARDS,
    PASS,
    PLAYS,
    Action,
    DefendAlone,
    Discard,
    NameTrump,
    OrderUp,
    Play,
)
from euchre_engine.cards import Card, Suit
from euchre_engine.rules import HAND_SIZE, MOST_THROWN_IN, LonerLead, Rules
from euchre_engine.scoring import hand_points
from euchre_engine.trick import PLAYED, PlayedCard, Trick
from euchre_engine.trump import STRENGTH_IN_TRICK, SUIT_UNDER


class Phase(IntEnum):
    FIRST_ROUND = 1
    SECOND_ROUND = 2
    DISCARD = 3
    DEFENCE = 4
    PLAY = 5
    OVER = 6


class Call(NamedTuple):
    """Something said aloud: a pass, an order up, a named suit or a lone defence."""

    seat: int
    action: Action


# Reading a member off an enum class is slow, and these are read on every move.
_FIRST_ROUND, _SECOND_ROUND, _DISCARD, _DEFENCE, _PLAY, _OVER = Phase
_ORDER_UP, _ORDER_UP_ALONE, _DEFEND_ALONE = OrderUp(), OrderUp(alone=True), DefendAlone()
# Builds a named tuple in half the time that calling its class takes.
_new = tuple.__new__
# _LEFT_OF[players][seat]
_LEFT_OF = {players: (*range(1, players), 0) for players in (2, 3, 4)}
# _NAMINGS[the suit turned down, whether one may go alone]
_NAMINGS = {
    (down, loners): [
        NameTrump(suit, alone)
        for suit in Suit
        if suit is not down
        for alone in ((False, True) if loners else (False,))
    ]
    for down in Suit
    for loners in (False, True)
}
# _LEADS[trump][the card led]: the cards that follow it, and every card's strength in its trick.
_LEADS = {
    trump: {
        led: ({c for c in Card if suits[c] is suits[led]}, STRENGTH_IN_TRICK[trump][suits[led]])
        for led in Card
    }
    for trump, suits in SUIT_UNDER.items()
}


@cache
def _skipping(out: int, next_in_play: tuple[int, ...]) -> tuple[int, ...]:
    """Who follows each seat, once `out` sits out."""
    return tuple(next_in_play[out] if seat == out else seat for seat in next_in_play)


class Hand:
    """The public state of a hand. `thrown_in` counts the hands thrown in just before it."""

    # Of the trick under way, set by its lead.
    _following: set[Card]
    _strengths: dict[Card, int]
    _winner: int
    _to_beat: int

    def __init__(self, rules: Rules, dealer: int, upcard: Card, thrown_in: int = 0) -> None:
        self.rules = rules
        self.dealer = dealer
        self.upcard = upcard
        self.thrown_in = thrown_in
        self.phase = _FIRST_ROUND
        self._next_in_play = _LEFT_OF[rules.players]
        self._in_play = rules.players
        self.to_act = self._next_in_play[dealer]
        self.calls: list[Call] = []
        self.trump: Suit | None = None
        self.maker: int | None = None
        self.alone = False
        self.lone_defender: int | None = None
        self.sitting_out: tuple[int, ...] = ()
        self.tricks: list[Trick] = []
        self.trick: list[PlayedCard] = []
        # By side, once the hand is over.
        self.points: tuple[int, ...] = ()

    @property
    def over(self) -> bool:
        return self.phase is _OVER

    @property
    def dealer_stuck(self) -> bool:
        return self.rules.stick_the_dealer or self.thrown_in >= MOST_THROWN_IN

    @property
    def makers_tricks(self) -> int:
        if self.maker is None:
            return 0
        sides = self.rules.sides
        makers, taken = self.maker % sides, 0
        for trick in self.tricks:
            if trick.winner % sides == makers:
                taken += 1
        return taken

    def legal_actions(self, held: Sequence[Card]) -> list[Action]:
        """What the seat to act may do if it holds these cards: pass first, cards as given."""
        if self.phase is not _PLAY:
            return self._legal_before_play(held)
        if len(held) == 1:
            return [PLAYS[held[0]]]
        # Over so few cards, Python 3.11 runs a loop much faster than a comprehension.
        legal: list[Action] = []
        if self.trick:
            following = self._following
            for card in held:
                if card in following:
                    legal.append(PLAYS[card])
            if legal:
                return legal
        for card in held:
            legal.append(PLAYS[card])
        return legal

    def _legal_before_play(self, held: Sequence[Card]) -> list[Action]:
        phase, rules = self.phase, self.rules
        if phase is _FIRST_ROUND:
            if not rules.partnerships:
                return [PASS, _ORDER_UP]
            if rules.canadian_loner and self.to_act == rules.partner_of(self.dealer):
                return [PASS, _ORDER_UP_ALONE]
            return [PASS, _ORDER_UP, _ORDER_UP_ALONE]
        if phase is _SECOND_ROUND:
            namings = _NAMINGS[self.upcard.suit, rules.partnerships]
            stuck = self.to_act == self.dealer and self.dealer_stuck
            return [*namings] if stuck else [PASS, *namings]
        if phase is _DISCARD:
            discards: list[Action] = []
            for card in held:
                if card is not self.upcard or rules.discard_upcard:
                    discards.append(DISCARDS[card])
            return discards
        return [PASS, _DEFEND_ALONE] if phase is _DEFENCE else []

    def push(self, action: Action) -> None:
        """Make a move that is known to be legal."""
        if type(action) is Play:
            self.play(action.card)
        elif type(action) is Discard:
            self._open_defence()
        else:
            self.calls.append(_new(Call, (self.to_act, action)))
            if type(action) is OrderUp:
                self._make_trump(self.upcard.suit, action.alone)
            elif type(action) is NameTrump:
                self._make_trump(action.suit, action.alone)
            elif action is _DEFEND_ALONE:
                self.lone_defender = self.to_act
                self._send_out_partner()
                self._open_play()
            else:
                self._pass()

    def play(self, card: Card) -> None:
        """Play a card that is known to be legal."""
        trick, seat = self.trick, self.to_act
        if not trick:
            assert self.trump is not None
            self._following, self._strengths = _LEADS[self.trump][card]
            self._winner, self._to_beat = seat, self._strengths[card]
        elif self._strengths[card] > self._to_beat:
            self._winner, self._to_beat = seat, self._strengths[card]
        trick.append(PLAYED[seat][card])
        if len(trick) < self._in_play:
            self.to_act = self._next_in_play[seat]
            return
        self.to_act = winner = self._winner
        self.tricks.append(_new(Trick, (tuple(trick), winner)))
        self.trick = []
        if len(self.tricks) == HAND_SIZE:
            assert self.maker is not None
            self.phase = _OVER
            self.points = hand_points(
                self.rules,
                self.maker,
                self.makers_tricks,
                alone=self.alone,
                defended_alone=self.lone_defender is not None,
            )

    def _pass(self) -> None:
        seat = self.to_act
        if self.phase is _DEFENCE:
            if seat == self._first_defender():
                self.to_act = (seat + 2) % 4
            else:
                self._open_play()
            return
        self.to_act = self._next_in_play[seat]
        if seat == self.dealer and self.phase is _FIRST_ROUND:
            self.phase = _SECOND_ROUND
        elif seat == self.dealer:
            self.phase = _OVER
            self.points = (0,) * self.rules.sides

    def _make_trump(self, suit: Suit, alone: bool) -> None:
        self.trump, self.maker, self.alone = suit, self.to_act, alone
        if alone:
            self._send_out_partner()
        if self.phase is _FIRST_ROUND and self.dealer not in self.sitting_out:
            self.phase, self.to_act = _DISCARD, self.dealer
        else:
            self._open_defence()

    def _send_out_partner(self) -> None:
        partner = (self.to_act + 2) % 4
        self.sitting_out += (partner,)
        self._in_play -= 1
        self._next_in_play = _skipping(partner, self._next_in_play)

    def _first_defender(self) -> int:
        assert self.maker is not None
        eldest = self.rules.left_of(self.dealer)
        return eldest if eldest % 2 != self.maker % 2 else self.rules.left_of(eldest)

    def _open_defence(self) -> None:
        if self.alone and self.rules.defend_alone:
            self.phase, self.to_act = _DEFENCE, self._first_defender()
        else:
            self._open_play()

    def _open_play(self) -> None:
        assert self.maker is not None
        from_loner = self.alone and self.rules.loner_lead is LonerLead.LEFT_OF_LONER
        self.phase = _PLAY
        self.to_act = self._next_in_play[self.maker if from_loner else self.dealer]
