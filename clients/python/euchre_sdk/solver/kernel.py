"""The compiled search. It checks nothing, and other compiled code may call it.

A position is four values:

- `hands`: four ranked masks, by seat, as they were when this trick began. A seat that sits out
  or does not exist has 0, and the others hold equally many cards.
- `makers`: a bit for each seat whose tricks count for the maker.
- `leader`: the seat that leads, or has led, this trick.
- `table`: the cards of `hands` that are already in this trick, or 0. To learn what a card is
  worth, add it to these.
"""

import numpy as np

from euchre_engine.rules import HAND_SIZE
from euchre_engine.scoring import TRICKS_TO_MAKE
from euchre_sdk.solver.compiling import compiled
from euchre_sdk.solver.masks import EACH_LANE, LANE, TRUMPS, Masks, count, highest, lane_of, lowest

EUCHRED, MADE, MARCH = 0, 1, 2
_ALL_LANES = LANE * EACH_LANE
_DEEPEST = 4 * HAND_SIZE


@compiled
def makers_tricks(hands: Masks, makers: int, leader: int, table: int) -> int:
    """How many of the tricks that are left, this one included, the makers take."""
    least, most = 0, count(hands[leader])
    while least < most:
        need = (least + most + 1) // 2
        if can_take(hands, makers, leader, table, need):
            least = need
        else:
            most = need - 1
    return least


@compiled
def makers_result(hands: Masks, makers: int, leader: int, table: int, taken: int) -> int:
    """EUCHRED, MADE or MARCH, for makers who have `taken` tricks so far: all that points need."""
    if not can_take(hands, makers, leader, table, TRICKS_TO_MAKE - taken):
        return EUCHRED
    return MARCH if can_take(hands, makers, leader, table, HAND_SIZE - taken) else MADE


@compiled
def distinct(cards: int, live: int) -> int:
    """The lowest of each run of `cards` that no other card of `live` comes between."""
    gaps = _ALL_LANES & ~(live | cards)
    # Adding carries each card up through the gaps, onto the next live card of its suit.
    return cards & ~((cards << 1) + gaps)


@compiled
def _sure_tricks(hand: int, against: int) -> int:
    """Tricks that a hand's side cannot lose: each higher trump against it stops only one trump."""
    sure, trumps = 0, hand & TRUMPS
    while trumps:
        sure = max(sure, count(trumps) - count(against & -lowest(trumps)))
        trumps &= trumps - 1
    return sure


@compiled
def can_take(hands: Masks, makers: int, leader: int, table: int, need: int) -> bool:
    """Whether the makers can take `need` of the tricks that are left, whatever the others do."""
    ours = theirs = players = 0
    for seat in range(4):
        players += hands[seat] != 0
        if makers >> seat & 1:
            ours |= hands[seat]
        else:
            theirs |= hands[seat]
    stack = np.empty((_DEEPEST, 8), np.int64)
    left, seat, depth = ours | theirs, leader, 0
    led = best = winner = waiting = 0
    while True:
        untried, made = 0, False
        if waiting == 0:
            tricks = count(hands[seat] & left)
            sure = lost = 0
            for other in range(4):
                if makers >> other & 1:
                    sure = max(sure, _sure_tricks(hands[other] & left, theirs & left))
                else:
                    lost = max(lost, _sure_tricks(hands[other] & left, ours & left))
            made = sure >= need
            if not made and tricks - lost >= need:
                led, best, waiting = 0, 0, players
        if waiting:
            hand = hands[seat] & left
            untried = hand & table or distinct(hand & led or hand, left | best)
        while not untried:
            if depth == 0:
                return made
            depth -= 1
            seat = stack[depth, 1]
            if made != bool(makers >> seat & 1):
                untried = stack[depth, 0]
                left, led, best = stack[depth, 2], stack[depth, 3], stack[depth, 4]
                winner, waiting, need = stack[depth, 5], stack[depth, 6], stack[depth, 7]
        beating = untried & (led | TRUMPS) & -best
        if not led:
            card = highest(untried)
        elif beating and (makers >> seat ^ makers >> winner) & 1:
            card = lowest(beating)
        else:
            card = lowest(untried)
        stack[depth, 0], stack[depth, 1] = untried ^ card, seat
        stack[depth, 2], stack[depth, 3], stack[depth, 4] = left, led, best
        stack[depth, 5], stack[depth, 6], stack[depth, 7] = winner, waiting, need
        depth += 1
        left ^= card
        if not led:
            led, best, winner = lane_of(card), card, seat
        elif card & beating:
            best, winner = card, seat
        waiting -= 1
        if waiting:
            seat = (seat + 1) & 3
            while not hands[seat]:
                seat = (seat + 1) & 3
        else:
            seat = winner
            need -= makers >> winner & 1
