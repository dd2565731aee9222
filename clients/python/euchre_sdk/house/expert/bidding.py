"""Whether to make trump, go alone or defend alone, given the hand and the score."""

from euchre_sdk import Action, DefendAlone, NameTrump, OrderUp, Pass, Phase, Rank, Suit, Turn
from euchre_sdk.house.expert.valuation import GOING_ALONE, MAKING, Features, features

_PASS = Pass()


def call(turn: Turn) -> Action:
    first_round = turn.phase is Phase.FIRST_ROUND
    down = turn.upcard.suit
    suits = [down] if first_round else [suit for suit in Suit if suit is not down]
    making = MAKING[turn.rules.players]
    hands = {suit: features(turn, suit) for suit in suits}
    trump = max(suits, key=lambda suit: making.gain(turn, hands[suit]))
    hand = hands[trump]
    gain = making.gain(turn, hand) + _boldness(turn)
    if gain <= 0 and _PASS in turn.legal_actions and not _donates(turn, hand):
        return _PASS

    alone = False
    if turn.rules.partnerships:
        lone_gain = GOING_ALONE.gain(turn, hand)
        if first_round and OrderUp() not in turn.legal_actions:
            return OrderUp(alone=True) if gain + lone_gain > 0 else _PASS
        # Within two points of the game a march with partner's help wins it too.
        alone = gain > 0 and lone_gain > 0 and _needs(turn)[0] > 2
    return OrderUp(alone) if first_round else NameTrump(trump, alone)


def defend(turn: Turn) -> Action:
    """Send partner away only with a euchre in hand, and when four points are better than two."""
    assert turn.trump is not None
    hand = features(turn, turn.trump)
    high = hand.best_trump + hand.second_trump + hand.third_trump
    trumps = high + hand.lower_trump
    strong = trumps >= 4 or (trumps == 3 and high + min(hand.side_ace, 1) >= 2)
    return DefendAlone() if strong and _needs(turn)[0] > 2 else _PASS


def _needs(turn: Turn) -> tuple[int, int]:
    """The points that this side needs to win, and the fewest that another side needs."""
    theirs = max(points for side, points in enumerate(turn.score) if side != turn.side)
    return turn.rules.target - turn.score[turn.side], turn.rules.target - theirs


def _boldness(turn: Turn) -> int:
    """What the score adds to a call, in hundredths of a point."""
    _, they_need = _needs(turn)
    if they_need == 1:
        return 30  # a euchre costs no more than letting them make it
    if they_need == 2:
        return -20  # a euchre loses the game, and letting them make it seldom does
    return 0


def _donates(turn: Turn, hand: Features) -> bool:
    """At 9-6 or 9-7 the eldest gives up two points, rather than risk a loner for the game."""
    we_need, they_need = _needs(turn)
    if not (
        turn.rules.partnerships
        and turn.phase is Phase.FIRST_ROUND
        and turn.seat == turn.rules.left_of(turn.dealer)
        and we_need == 1
        and they_need in (3, 4)
    ):
        return False
    trumps = hand.second_trump + hand.third_trump + hand.lower_trump
    stopper = hand.best_trump or trumps >= (2 if hand.second_trump else 3)
    return not stopper and (turn.upcard.rank in (Rank.JACK, Rank.JOKER) or not hand.side_ace)
