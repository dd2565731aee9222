"""The search that the solver is held to. It tries every legal card, and shares no code with it."""

import numpy as np
from numba import njit

from euchre_engine.cards import Card
from euchre_engine.trump import strength, suit_of


def arguments(view, hands, to_act):
    """The arguments of `plain_search` for a position."""
    cards = np.zeros((4, 5, 2), np.int64)
    for seat, hand in enumerate(hands):
        for place, card in enumerate(hand):
            cards[seat, place] = suit_of(card, view.trump), strength(card, view.trump)
    seats = [seat for seat in range(view.rules.players) if seat not in view.sitting_out]
    table = np.zeros((4, 2), np.int64)
    for seat, after in zip(seats, seats[1:] + seats[:1], strict=True):
        table[seat] = after, view.is_ally(seat) == view.is_ally(view.maker)
    winner, card = view.winning or (0, Card.JOKER)
    leader = view.trick[0].seat if view.trick else to_act
    best = strength(card, view.trump) if view.trick else 0
    return cards, table, int(view.trump), to_act, leader, int(view.led or 0), best, winner


@njit
def plain_search(cards, table, trump, seat, leader, led, best, winner):
    """The makers' tricks from here on.

    `cards[seat, place]` is a suit (0 once played) and a strength. `table[seat]` is the next seat,
    and whether this one is a maker.
    """
    can_follow = False
    for place in range(5):
        can_follow |= led != 0 and cards[seat, place, 0] == led
    result = -1
    for place in range(5):
        suit, power = cards[seat, place, 0], cards[seat, place, 1]
        if suit == 0 or (can_follow and suit != led):
            continue
        wins = led == 0 or ((suit == led or suit == trump) and power > best)  # noqa: SIM109
        top, holder = (power, seat) if wins else (best, winner)
        cards[seat, place, 0] = 0
        if table[seat, 0] == leader:
            none = np.int64(0)
            rest = plain_search(cards, table, trump, holder, holder, none, none, none)
            tricks = table[holder, 1] + rest
        else:
            after = table[seat, 0]
            tricks = plain_search(cards, table, trump, after, leader, led or suit, top, holder)
        cards[seat, place, 0] = suit
        if result < 0 or (tricks > result if table[seat, 1] else tricks < result):
            result = tricks
    return max(result, 0)
