"""A real arena with a pace. What it asserts holds however slow the machine is."""

import time

import pytest

from euchre_arena.v1 import arena_pb2, game_pb2
from euchre_server.records.verifying import verify_record
from tests.harness import ArenaProcess

LADDER = '[ladders.slow]\nrules = "two-handed"\nhouse_games = 0\npace = 0.1\n'


@pytest.mark.slow
def test_a_silent_bot_is_played_for_on_time_and_then_forfeits(tmp_path):
    with ArenaProcess(tmp_path, settings=LADDER) as arena:
        clock = game_pb2.Clock(allowance_ms=50, pace_ms=100)
        assert arena.service.ListLadders(arena_pb2.ListLaddersRequest()).ladders[0].clock == clock
        token, began = arena.register("silent").token, time.monotonic()
        bot = arena.dial(token, max_tables=2)
        welcome = bot.next("welcome")
        assert (welcome.clock, welcome.limits.tables) == (clock, 2)
        record = arena.game(bot.next("game_ended").game_id)
        assert time.monotonic() - began > 0.1 * sum(len(hand.moves) for hand in record.hands)
    assert record.clock == clock and record.result.ending == game_pb2.ENDING_FORFEIT
    assert [fault.kind for fault in record.faults] == [game_pb2.FAULT_KIND_LATE] * 3
    verify_record(record)
