"""A whole game: hand after hand until a side reaches the target."""

from operator import add

from euchre_engine.actions import Action
from euchre_engine.dealing import Dealing
from euchre_engine.dealt_hand import DealtHand
from euchre_engine.scoring import board_winner, game_winner
from euchre_engine.view import View


class Game:
    """Deals the first hand at once, and each later one as soon as the last is over.

    A `board` ends with its first hand, and may have no winner.
    """

    def __init__(self, dealing: Dealing, *, board: bool = False) -> None:
        self.board = board
        self.dealing = dealing
        self.rules = dealing.rules
        self.score = (0,) * self.rules.sides
        self.winner: int | None = None
        self.hands: list[DealtHand] = []
        self._deal(dealing.cut.dealer, thrown_in=0)

    @property
    def to_act(self) -> int:
        return self.hand.public.to_act

    @property
    def legal_actions(self) -> list[Action]:
        """Empty once the game is over."""
        return self.hand.legal_actions

    def push(self, action: Action) -> None:
        """Make a move for the seat to act, or raise IllegalAction and change nothing."""
        self.hand.push(action)
        if self.hand.legal_actions:
            return
        public = self.hand.public
        self.score = tuple(map(add, self.score, public.points))
        if self.board:
            self.winner = board_winner(self.score)
            return
        self.winner = game_winner(self.rules, self.score, public.dealer)
        if self.winner is None:
            thrown_in = public.thrown_in + 1 if public.trump is None else 0
            self._deal(self.rules.left_of(public.dealer), thrown_in)

    def view(self, seat: int) -> View:
        hand, public = self.hand, self.hand.public
        return View(
            rules=self.rules,
            seat=seat,
            score=self.score,
            hand_number=len(self.hands),
            thrown_in=public.thrown_in,
            dealer=public.dealer,
            phase=public.phase,
            hand=tuple(hand.held[seat]),
            upcard=public.upcard,
            calls=tuple(public.calls),
            trump=public.trump,
            maker=public.maker,
            alone=public.alone,
            sitting_out=public.sitting_out,
            tricks=tuple(public.tricks),
            trick=tuple(public.trick),
            discard=hand.discard if seat == public.dealer else None,
            legal_actions=tuple(hand.legal_actions) if seat == public.to_act else (),
        )

    def _deal(self, dealer: int, thrown_in: int) -> None:
        deal = self.dealing.deal(len(self.hands) + 1, dealer)
        self.hand = DealtHand(self.rules, dealer, deal, thrown_in)
        self.hands.append(self.hand)
