"""A first-round turn as the network's input. The bot and its training share this."""

import numpy as np
from numpy.typing import NDArray

from euchre_sdk import OrderUp, Pass, Phase, Rank, Rules, Suit, Turn

_RANKS = 6  # nine to ace
_CARDS = 4 * _RANKS
WIDTH = _CARDS + _RANKS + 4
# What each of the network's outputs stands for.
CALLS = (Pass(), OrderUp(), OrderUp(alone=True))


def covered(turn: Turn) -> bool:
    """Whether the network was fitted to turns like this one."""
    return turn.phase is Phase.FIRST_ROUND and turn.rules == Rules()


def features(turn: Turn) -> NDArray[np.float32]:
    """The cards held, the upcard's rank and the seat's place after the dealer, each as a 1.

    Suits are put in order from the upcard's, so that one lesson serves for all four.
    """
    trump = turn.upcard.suit
    colour = {Suit.CLUBS, Suit.SPADES}
    suits = sorted(Suit, key=lambda s: (s is not trump, (s in colour) != (trump in colour)))
    row = np.zeros(WIDTH, np.float32)
    for card in turn.hand:
        row[suits.index(card.suit) * _RANKS + card.rank - Rank.NINE] = 1
    row[_CARDS + turn.upcard.rank - Rank.NINE] = 1
    row[_CARDS + _RANKS + (turn.seat - turn.dealer) % 4] = 1
    return row
