"""What making trump, or going alone, gains with a given hand, in hundredths of a point.

The weights are least-squares fits to deals that were played out once for each choice. They measure
a gain over passing, not strength: an ace or a left bower counts for little, as it would also take
tricks in somebody else's trump.
"""

from operator import mul
from typing import NamedTuple

from euchre_engine.trump import SUIT_UNDER
from euchre_sdk import Card, Phase, Rank, Suit, Turn, left_bower, right_bower
from euchre_sdk.house.expert.discarding import discard


class Features(NamedTuple):
    """How many of each thing a hand has, or what one of each is worth."""

    best_trump: int
    second_trump: int
    third_trump: int
    lower_trump: int
    side_ace: int
    side_king: int
    void: int  # with at least two trumps to use it
    idle_jack: int  # of the other colour: a bower if somebody else names trump
    bower_to_opponent: int  # the upcard
    bower_to_partner: int
    next_against_dealer: int  # who turned that colour down, and so is short of its bowers
    next_with_dealer: int
    extra_rank: int  # in the deck, below the nine
    joker_in_deck: int


class Scale(NamedTuple):
    """The gain from one choice over another: the features' worth, less a par for the seat."""

    weights: Features
    # From the eldest to the dealer.
    first_round_par: tuple[int, ...]
    second_round_par: tuple[int, ...]

    def gain(self, turn: Turn, hand: Features) -> int:
        par = self.first_round_par if turn.phase is Phase.FIRST_ROUND else self.second_round_par
        from_eldest = (turn.seat - turn.dealer - 1) % turn.rules.players
        worth: int = sum(map(mul, self.weights, hand))
        return worth - par[from_eldest]


def features(turn: Turn, trump: Suit) -> Features:
    """The hand as it would be played, so for the dealer after picking up and discarding."""
    rules, cards = turn.rules, list(turn.hand)
    first_round = turn.phase is Phase.FIRST_ROUND
    if first_round and turn.seat == turn.dealer:
        cards.append(turn.upcard)
        cards.remove(discard(turn, cards))
    suit_of = SUIT_UNDER[trump]
    plain = [card for card in cards if suit_of[card] is not trump]
    ranks = [card.rank for card in plain]
    trumps = len(cards) - len(plain)

    top = _TOP_TRUMPS[trump][not rules.joker :]
    if not first_round and turn.upcard in top:
        top.remove(turn.upcard)
    best, second, third = top[0] in cards, top[1] in cards, top[2] in cards
    bower_up = first_round and turn.upcard.rank in (Rank.JACK, Rank.JOKER)
    with_dealer = turn.is_ally(turn.dealer)
    in_next = trump is turn.upcard.suit.next
    return Features(
        best_trump=best,
        second_trump=second,
        third_trump=third,
        lower_trump=trumps - best - second - third,
        side_ace=ranks.count(Rank.ACE),
        side_king=ranks.count(Rank.KING),
        void=3 - len({card.suit for card in plain}) if trumps >= 2 else 0,
        idle_jack=ranks.count(Rank.JACK),
        bower_to_opponent=bower_up and not with_dealer,
        bower_to_partner=bower_up and turn.dealer == turn.partner,
        next_against_dealer=in_next and not with_dealer,
        next_with_dealer=in_next and with_dealer,
        extra_rank=(rules.deck - 24) // 4,
        joker_in_deck=rules.joker,
    )


_TOP_TRUMPS = {
    suit: [
        Card.JOKER,
        right_bower(suit),
        left_bower(suit),
        Card.of(Rank.ACE, suit),
        Card.of(Rank.KING, suit),
    ]
    for suit in Suit
}

# Making trump rather than passing with two, three and four players; then going alone rather than
# taking partner along.
_WEIGHTS = {
    "best_trump": (96, 226, 77, 139),
    "second_trump": (80, 165, 52, 114),
    "third_trump": (81, 146, 45, 83),
    "lower_trump": (73, 121, 58, 68),
    "side_ace": (38, 91, 12, 71),
    "side_king": (30, 38, 5, 31),
    "void": (28, 39, 12, 37),
    "idle_jack": (-37, -5, -36, 5),
    "bower_to_opponent": (-53, -63, -40, -21),
    "bower_to_partner": (30, 30, -3, 6),
    "next_against_dealer": (40, 21, 4, 2),
    "next_with_dealer": (-28, -1, -31, 20),
    "extra_rank": (6, 12, -4, 11),
    "joker_in_deck": (-2, -10, -11, -5),
}
_TWO, _THREE, _FOUR, _ALONE = (
    Features(**{name: row[column] for name, row in _WEIGHTS.items()}) for column in range(4)
)
MAKING = {
    2: Scale(_TWO, (307, 170), (184, 196)),
    3: Scale(_THREE, (559, 594, 509), (488, 510, 488)),
    4: Scale(_FOUR, (205, 114, 188, 140), (131, 114, 116, 76)),
}
GOING_ALONE = Scale(_ALONE, (381, 411, 437, 392), (369, 387, 434, 331))
