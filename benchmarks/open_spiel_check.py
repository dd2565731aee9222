"""Plays random hands in our engine and in OpenSpiel, and fails where they disagree.

    python -m benchmarks.open_spiel_check --hands 100000

Before every move, both must name the same seat and the same legal moves, and at the end the same
score. The only exceptions are the members of `Difference`. Each is checked to be exactly what it
says, and counted.
"""

import argparse
import sys
from collections import Counter
from enum import Enum
from importlib.metadata import version
from itertools import product
from random import Random
from typing import Any

import pyspiel  # type: ignore[import-not-found, import-untyped, unused-ignore]
from rich.console import Console
from rich.progress import track

from euchre_engine.actions import PASS, Action, DefendAlone, Discard, NameTrump, OrderUp, Play
from euchre_engine.cards import Suit
from euchre_engine.dealing import SECRET_BYTES, Dealing
from euchre_engine.dealt_hand import DealtHand
from euchre_engine.hand import Phase
from euchre_engine.rules import HAND_SIZE, STANDARD, Rules
from euchre_engine.scoring import TRICKS_TO_MAKE
from euchre_engine.trump import left_bower


class Difference(Enum):
    """Where OpenSpiel is known to play another game."""

    ALONE_ASKED_LATER = "it asks about going alone after the call and the discard"
    UPCARD_KEPT = "its dealer may not discard the upcard"
    DEALER_OUT_DISCARDS = "its dealer discards even when sitting out"
    DEFENCE_AGAINST_PARTNERS = "its defenders may go alone against a partnership"


class Situation(Enum):
    """What a run has to reach for its agreement to mean something."""

    THROWN_IN = "a hand thrown in"
    STUCK_DEALER = "a stuck dealer"
    SECOND_ROUND = "trump named in the second round"
    LONER = "a lone maker"
    DEALER_OUT = "a dealer who sits out"
    LONE_DEFENDER = "a lone defender"
    LEFT_BOWER_LED = "the left bower led"
    MARCH = "a march with a partner"
    LONE_MARCH = "a march alone"
    LONE_EUCHRE = "a euchre by a lone defender"
    NO_TRICK = "makers who take no trick"


class Disagreement(Exception):
    """A difference that is not one of the known ones."""


Counts = Counter[Difference | Situation]

# With `discard_upcard` off, our discard has to match OpenSpiel's with no allowance at all.
VARIANTS = [
    Rules(stick_the_dealer=stick, defend_alone=defend, discard_upcard=discard)
    for stick, defend, discard in product((False, True), repeat=3)
]
# Choosing evenly among legal calls would throw in one hand in 194,481.
PASS_CHANCE = 0.7

# OpenSpiel's numbers for its actions.
_CARDS = sorted(STANDARD.cards, key=lambda card: (card.rank, card.suit))
_PASS, _ALONE, _WITH_PARTNER = 24, 29, 30
_SUITS = {25: Suit.CLUBS, 26: Suit.DIAMONDS, 27: Suit.HEARTS, 28: Suit.SPADES}
_NUMBER_OF_CARD = {card: number for number, card in enumerate(_CARDS)}
_NUMBER_OF_SUIT = {suit: number for number, suit in _SUITS.items()}
_Phase = pyspiel.euchre.Phase


def open_spiel_game(rules: Rules) -> Any:
    options = {
        "stick_the_dealer": rules.stick_the_dealer,
        "allow_lone_defender": rules.defend_alone,
    }
    return pyspiel.load_game("euchre", options)


class TwinHands:
    """One deal, played move for move in both engines."""

    def __init__(self, game: Any, ours: DealtHand) -> None:
        self.ours, self.public = ours, ours.public
        self.differences: set[Difference] = set()
        self.theirs = game.new_initial_state()
        dealer = self.public.dealer
        self.theirs.apply_action(dealer)
        # It deals one card at a time, starting with the dealer.
        for index, step in product(range(HAND_SIZE), range(4)):
            card = ours.deal.holdings[(dealer + step) % 4][index]
            self.theirs.apply_action(_NUMBER_OF_CARD[card])
        self.theirs.apply_action(_NUMBER_OF_CARD[ours.deal.upcard])

    def shared_moves(self) -> list[Action]:
        """The legal moves, once both engines have agreed on them."""
        self._agree("the seat to act", self.public.to_act, self.theirs.current_player())
        ours = list(self.ours.legal_actions)
        theirs = self._their_moves()
        if self.public.phase is Phase.DISCARD and self.public.rules.discard_upcard:
            self.differences.add(Difference.UPCARD_KEPT)
            upcard = Discard(self.public.upcard)
            self._agree("the legal moves", _words(ours), _words([*theirs, upcard]))
            ours.remove(upcard)
        self._agree("the legal moves", _words(ours), _words(theirs))
        return ours

    def push(self, action: Action) -> None:
        self.ours.push(action)
        if isinstance(action, Play | Discard):
            self.theirs.apply_action(_NUMBER_OF_CARD[action.card])
        elif isinstance(action, OrderUp):
            self.theirs.apply_action(_NUMBER_OF_SUIT[self.public.upcard.suit])
        elif isinstance(action, NameTrump):
            self.theirs.apply_action(_NUMBER_OF_SUIT[action.suit])
        elif isinstance(action, DefendAlone):
            self.theirs.apply_action(_ALONE)
        else:
            bidding = self.theirs.current_phase() == _Phase.BIDDING
            self.theirs.apply_action(_PASS if bidding else _WITH_PARTNER)
        made_trump = isinstance(action, OrderUp | NameTrump | Discard)
        if made_trump and self.public.phase is not Phase.DISCARD:
            self._answer_extra_questions(action)

    def compare_scores(self) -> None:
        self._agree("whether the hand is over", self.public.over, self.theirs.is_terminal())
        # It pays each seat its side's points, and charges them to the other side.
        theirs = [max(0, paid) for paid in self.theirs.returns()]
        self._agree("each seat's points", [*self.public.points] * 2, theirs)

    def _their_moves(self) -> list[Action]:
        """OpenSpiel's legal actions as ours, worked out from its state alone."""
        phase, numbers = self.theirs.current_phase(), self.theirs.legal_actions()
        if phase == _Phase.BIDDING:
            return [call for number in numbers for call in self._their_calls(number)]
        if phase == _Phase.GO_ALONE:
            return [{_ALONE: DefendAlone(), _WITH_PARTNER: PASS}[number] for number in numbers]
        kind = Discard if phase == _Phase.DISCARD else Play
        return [kind(_CARDS[number]) for number in numbers]

    def _their_calls(self, number: int) -> list[Action]:
        """Our calls include "alone", so look ahead in a copy to what it would offer the maker."""
        if number == _PASS:
            return [PASS]
        ahead = self.theirs.child(number)
        ordered_up = ahead.current_phase() == _Phase.DISCARD
        if ordered_up:
            self._agree("the suit ordered up", self.public.upcard.suit, _SUITS[number])
            ahead.apply_action(ahead.legal_actions()[0])
        choices = [{_ALONE: True, _WITH_PARTNER: False}[n] for n in ahead.legal_actions()]
        return [OrderUp(a) if ordered_up else NameTrump(_SUITS[number], a) for a in choices]

    def _answer_extra_questions(self, last: Action) -> None:
        """Take OpenSpiel through the steps between making trump and play that we do not have."""
        public, theirs = self.public, self.theirs
        assert public.maker is not None
        if isinstance(last, OrderUp) and last.alone and public.maker == (public.dealer + 2) % 4:
            self.differences.add(Difference.DEALER_OUT_DISCARDS)
            self._answer(_Phase.DISCARD, public.dealer, theirs.legal_actions()[0])
        self.differences.add(Difference.ALONE_ASKED_LATER)
        self._answer(_Phase.GO_ALONE, public.maker, _ALONE if public.alone else _WITH_PARTNER)
        if public.rules.defend_alone and not public.alone:
            self.differences.add(Difference.DEFENCE_AGAINST_PARTNERS)
            for seat in ((public.dealer + step) % 4 for step in range(1, 5)):
                if seat % 2 != public.maker % 2:
                    self._answer(_Phase.GO_ALONE, seat, _WITH_PARTNER)

    def _answer(self, phase: Any, seat: int, number: int) -> None:
        asked = self.theirs.current_phase(), self.theirs.current_player()
        self._agree("what comes after making trump", (phase, seat), asked)
        self.theirs.apply_action_with_legality_check(number)

    def _agree(self, what: str, ours: object, theirs: object) -> None:
        if ours == theirs:
            return
        public = self.public
        moves = zip(self.ours.seats, self.ours.moves, strict=True)
        holdings = (" ".join(map(str, holding)) for holding in self.ours.deal.holdings)
        raise Disagreement(
            f"the engines disagree on {what}\n"
            f"  ours:      {ours}\n"
            f"  OpenSpiel: {theirs}\n"
            f"  rules:     {public.rules}\n"
            f"  deal:      {' / '.join(holdings)}, upcard {public.upcard}, dealer {public.dealer}\n"
            f"  moves:     {', '.join(f'{seat}: {move}' for seat, move in moves)}"
        )


def _words(actions: list[Action]) -> list[str]:
    return sorted(map(str, actions))


def situations(hand: DealtHand) -> list[Situation]:
    """What arose in a finished hand."""
    public = hand.public
    if public.trump is None:
        return [Situation.THROWN_IN]
    passes = next(index for index, move in enumerate(hand.moves) if move is not PASS)
    leads = [trick.cards[0].card for trick in public.tricks]
    defended_alone, tricks = public.lone_defender is not None, public.makers_tricks
    arose = {
        Situation.STUCK_DEALER: passes == 7 and public.dealer_stuck,
        Situation.SECOND_ROUND: passes >= 4,
        Situation.LONER: public.alone,
        Situation.DEALER_OUT: public.dealer in public.sitting_out,
        Situation.LONE_DEFENDER: defended_alone,
        Situation.LEFT_BOWER_LED: left_bower(public.trump) in leads,
        Situation.MARCH: tricks == HAND_SIZE and not public.alone,
        Situation.LONE_MARCH: tricks == HAND_SIZE and public.alone,
        Situation.LONE_EUCHRE: tricks < TRICKS_TO_MAKE and defended_alone,
        Situation.NO_TRICK: tricks == 0,
    }
    return [situation for situation, happened in arose.items() if happened]


def cross_check(hands: int, seed: int) -> Counts:
    """Count the hands in which each difference and situation arose, or raise Disagreement."""
    random = Random(seed)
    games = {rules: open_spiel_game(rules) for rules in VARIANTS}
    counts = Counts()
    console = Console(stderr=True)
    numbers = track(
        range(hands), "Comparing", console=console, transient=True, disable=not console.is_terminal
    )
    for number in numbers:
        rules, dealer = VARIANTS[number % len(VARIANTS)], random.randrange(4)
        deal = Dealing(rules, random.randbytes(SECRET_BYTES)).deal(1, dealer)
        twins = TwinHands(games[rules], DealtHand(rules, dealer, deal))
        while twins.ours.legal_actions:
            moves = twins.shared_moves()
            passing = PASS in moves and random.random() < PASS_CHANCE
            twins.push(PASS if passing else random.choice([m for m in moves if m is not PASS]))
        twins.compare_scores()
        counts.update([*twins.differences, *situations(twins.ours)])
    return counts


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Compare our engine with OpenSpiel.")
    parser.add_argument("--hands", type=int, default=100_000, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=1, help="default: %(default)s")
    options = parser.parse_args(arguments)
    if options.hands < 1:
        parser.error(f"--hands must be at least 1, not {options.hands}")
    try:
        counts = cross_check(options.hands, options.seed)
    except Disagreement as disagreement:
        sys.exit(f"With seed {options.seed}, {disagreement}")
    print(f"{options.hands:,} hands agree with OpenSpiel {version('open-spiel')}.")
    for heading, kinds in ("Known differences", Difference), ("Situations", Situation):
        print(f"\n{heading}, in hands:")
        for kind in kinds:
            print(f"{counts[kind]:>9,}  {kind.name:<25} {kind.value}")
    if missed := [situation.value for situation in Situation if not counts[situation]]:
        sys.exit(f"Too few hands: the run never reached {'; '.join(missed)}. Raise --hands.")


if __name__ == "__main__":
    main()
