"""An arbiter that is frozen, and a wall clock that jumps."""

import os
import signal
import time
from datetime import timedelta
from itertools import dropwhile
from pathlib import Path

import pytest

from tests.faults.innocents import Innocents, settings
from tests.harness import ArenaProcess

pytestmark = pytest.mark.slow

YEAR = timedelta(days=365)


def test_a_freeze_for_longer_than_the_clock_voids_and_forfeits_nothing(tmp_path):
    arena = ArenaProcess(tmp_path, settings=settings(allowance=3, bank=1))
    with arena, Innocents(arena, tmp_path) as innocents:
        for seconds in (0.5, 4.5):
            arena.process.signal(signal.SIGSTOP)
            time.sleep(seconds)
            arena.process.signal(signal.SIGCONT)
            innocents.play_on()
        innocents.check()
        assert {game.result.reason for game in arena.games()} == {""}


def test_a_wall_clock_that_jumps_both_ways_costs_no_game_rank_or_call(tmp_path, monkeypatch):
    def shift(by):
        (tmp_path / "draft").write_text(str(by.total_seconds()))
        (tmp_path / "draft").replace(tmp_path / "shift")

    shift(timedelta())
    monkeypatch.setenv("CLOCK_SHIFT", str(tmp_path / "shift"))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("clock")), prepend=os.pathsep)
    arena = ArenaProcess(tmp_path, settings=settings() + "keep_replays_days = 30\n")
    with arena, Innocents(arena, tmp_path) as innocents:
        innocents.play_on(20)
        for by in (YEAR, -YEAR, timedelta()):
            shift(by)
            innocents.play_on()
            assert (
                "in the last" not in arena.rated("ada", games=len(innocents.told("ada"))).unranked
            )
        innocents.check()
        games = arena.games()
        ended = [game.ended.ToDatetime() for game in games]
        assert max(ended) - min(ended) > 1.99 * YEAR
        assert {(game.result.reason, game.pruned) for game in games} == {("", False)}
        # Before that it may warn of the machine, such as of its limit on open files.
        running = dropwhile(lambda entry: entry["event"] != "arena ready", arena.log())
        assert {entry["level"] for entry in running} == {"info"}
