"""How a hand ends after a move: played out by habit with the cards hidden, or solved open.

Either way the rest of the auction, and the dealer's discard, go by habit. An ending is a number,
which `ending_points` turns into points.
"""

from functools import cache

import numpy as np

from euchre_engine.rules import HAND_SIZE, Rules
from euchre_engine.scoring import TRICKS_TO_MAKE, hand_points
from euchre_sdk.house.master.call_habits import call, defence
from euchre_sdk.house.master.card_habits import card_to_play, discard
from euchre_sdk.house.master.table import DEFENCE, DISCARD, OVER, PLAY, Table, Tables, play, push
from euchre_sdk.solver.compiling import compiled
from euchre_sdk.solver.kernel import EUCHRED, MADE, MARCH, makers_result
from euchre_sdk.solver.masks import Masks

THROWN_IN = 0
BY_HABIT = -1  # in place of a move


@cache
def ending_points(rules: Rules) -> Masks:
    """Each side's points, by ending."""
    played_out = [
        hand_points(rules, maker, tricks, alone=loners > 0, defended_alone=loners > 1)
        for maker in range(rules.players)
        for loners in range(3)
        for tricks in (0, TRICKS_TO_MAKE, HAND_SIZE)
    ]
    return np.array([(0,) * rules.sides, *played_out], np.int64)


@compiled
def _ending(table: Table, result: int) -> int:
    return int(1 + 9 * table.maker + 3 * table.loners + result)


@compiled
def _reach_play(table: Table, move: int) -> bool:
    """Make a move and finish the auction. False if the hand is thrown in."""
    while True:
        if move != BY_HABIT:
            push(table, move)
        if table.phase >= PLAY:
            return bool(table.phase != OVER)
        if table.phase == DISCARD:
            move = discard(table, table.hands[table.dealer], table.upcard)
        else:
            move = defence(table) if table.phase == DEFENCE else call(table)


@compiled
def play_out(tables: Tables, moves: Masks, spare: Tables, endings: Masks) -> None:
    """Fill `endings[deal, move]`, with every seat playing by habit from what it can see."""
    for deal in range(len(tables)):
        for column in range(len(moves)):
            spare[0] = tables[deal]
            table, endings[deal, column] = spare[0], THROWN_IN
            if not _reach_play(table, moves[column]):
                continue
            while table.lost < TRICKS_TO_MAKE and table.made < (3 if table.lost else HAND_SIZE):
                play(table, card_to_play(table))
            result = EUCHRED if table.made < TRICKS_TO_MAKE else MADE if table.lost else MARCH
            endings[deal, column] = _ending(table, result)


@compiled
def solve_open(tables: Tables, moves: Masks, spare: Tables, endings: Masks) -> None:
    """Fill `endings[deal, move]`, with every seat seeing all the cards and playing perfectly."""
    hands = np.empty(4, np.int64)
    for deal in range(len(tables)):
        for column in range(len(moves)):
            spare[0] = tables[deal]
            table, endings[deal, column] = spare[0], THROWN_IN
            if not _reach_play(table, moves[column]):
                continue
            trick = 0
            for seat in range(4):
                hands[seat] = 0
                if table.in_play >> seat & 1:
                    laid = table.laid[seat] if table.led and not table.waiting >> seat & 1 else 0
                    hands[seat] = table.hands[seat] | laid
                    trick |= laid
            leader = np.int64(table.leader if table.led else table.to_act)
            makers, made = np.int64(table.makers), np.int64(table.made)
            result = makers_result(hands, makers, leader, trick, made)  # type: ignore[arg-type]
            endings[deal, column] = _ending(table, result)
