"""One hand with everybody's cards, which accepts only legal moves."""

from bisect import insort

from euchre_engine.actions import Action, Discard, Play
from euchre_engine.cards import Card
from euchre_engine.dealing import Deal
from euchre_engine.hand import Hand, Phase
from euchre_engine.illegal import IllegalAction, why_illegal
from euchre_engine.rules import Rules

# Reading a member off an enum class is slow.
_DISCARD = Phase.DISCARD


class DealtHand:
    """The public hand, and beside it what only some seats know."""

    def __init__(self, rules: Rules, dealer: int, deal: Deal, thrown_in: int = 0) -> None:
        self.deal = deal
        self.public = Hand(rules, dealer, deal.upcard, thrown_in)
        self.held = list(map(list, deal.holdings))
        self.discard: Card | None = None
        # Every move so far, and in step with them the seat that made each.
        self.moves: list[Action] = []
        self.seats: list[int] = []
        # Empty once the hand is over.
        self.legal_actions = self.public.legal_actions(self.held[self.public.to_act])

    def push(self, action: Action) -> None:
        """Make a move for the seat to act, or raise IllegalAction and change nothing."""
        public = self.public
        seat = public.to_act
        held = self.held
        if action not in self.legal_actions:
            raise IllegalAction(why_illegal(public, held[seat], action))
        self.moves.append(action)
        self.seats.append(seat)
        if type(action) is Play:
            card = action.card
            held[seat].remove(card)
            public.play(card)
        else:
            public.push(action)
            if type(action) is Discard:
                held[seat].remove(action.card)
                self.discard = action.card
            elif public.phase is _DISCARD:
                insort(held[public.dealer], public.upcard)
        self.legal_actions = public.legal_actions(held[public.to_act])
