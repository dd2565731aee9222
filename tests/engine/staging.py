"""Hands and games set up from a few words, for the engine's tests."""

from euchre_engine.actions import PASS, DefendAlone, Discard, NameTrump, OrderUp, Play
from euchre_engine.cards import Card, Suit, parse_cards
from euchre_engine.dealing import Cut, Deal, Dealing
from euchre_engine.game import Game
from euchre_engine.rules import Rules

# With hearts as trump seat 0 takes every trick. With spades seat 1 does, with clubs seat 3.
HOLDINGS = ("Jh Jd Ah Kh Qh", "Js As Ks Qs Ts", "Ad Kd Qd Td Th", "Jc Ac Kc Qc 9d")

WORDS = {
    "pass": PASS,
    "order": OrderUp(),
    "order!": OrderUp(alone=True),
    "defend!": DefendAlone(),
    **{suit.word: NameTrump(suit) for suit in Suit},
    **{f"{suit.word}!": NameTrump(suit, alone=True) for suit in Suit},
}


def moves(text):
    """Read `pass order -9h Jh`: "!" goes alone, "-" discards, and a bare card is played."""
    return [
        WORDS.get(word) or (Discard if word[0] == "-" else Play)(Card.parse(word.lstrip("-")))
        for word in text.split()
    ]


def secret(number):
    return number.to_bytes(32)


class StackedDealing(Dealing):
    """Deals the same cards in every hand."""

    def __init__(self, rules, holdings, upcard, dealer):
        super().__init__(rules, secret(0))
        self.cut = Cut((), (dealer,))
        held = tuple(tuple(sorted(parse_cards(cards))) for cards in holdings[: rules.players])
        self.stacked = Deal(held, Card.parse(upcard))
        dealt = {self.stacked.upcard}.union(*held)
        assert len(dealt) == 5 * rules.players + 1 and dealt <= set(rules.cards)

    def deal(self, hand_number, dealer):
        return self.stacked


def staged(text="", *, holdings=HOLDINGS, upcard="9h", dealer=None, **options):
    """A game after these moves. The last seat deals first, so seat 0 is the eldest."""
    rules = Rules(**options)
    dealer = rules.players - 1 if dealer is None else dealer
    game = Game(StackedDealing(rules, holdings, upcard, dealer))
    for action in moves(text):
        game.push(action)
    return game


def play_out(game):
    """Finish the hand with each seat's first legal move, and return it."""
    hand = game.hand
    while hand.legal_actions:
        game.push(hand.legal_actions[0])
    return hand.public
