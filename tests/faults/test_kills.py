"""`kill -9`, fifty times over, at moments that a seed picks."""

import signal
import sqlite3
import time
from contextlib import closing
from random import Random

import pytest

from tests.faults.innocents import Innocents, settings
from tests.harness import EUCHRE, ArenaProcess, Process

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1200)]

WHILE_MAKING_THE_DATABASE = 4
LATER = ["starting"] * 14 + ["just ready"] * 10 + ["playing"] * 22


def kill_while_starting(arena, seconds):
    """The seconds count from its taking the folder: until then it has only been importing."""
    lock = arena.data / "arena.lock"
    lock.unlink(missing_ok=True)
    command = [*EUCHRE, "serve", "--data", arena.data, "--port", arena.port, "--web-port", 0]
    with Process(command, arena.folder) as process:
        process.until(lock.exists, "its taking the folder")
        time.sleep(seconds)
        assert process.running and "Traceback" not in process.err, process


def test_fifty_kills_lose_no_game_and_count_none_twice(tmp_path):
    assert WHILE_MAKING_THE_DATABASE + len(LATER) == 50
    random, arena = Random(1), ArenaProcess(tmp_path, settings=settings())
    for _ in range(WHILE_MAKING_THE_DATABASE):
        kill_while_starting(arena, random.uniform(0, 0.3))
    with arena, Innocents(arena, tmp_path) as innocents:
        for moment in ["playing", *random.sample(LATER[:-1], len(LATER) - 1)]:
            if moment == "starting":
                kill_while_starting(arena, random.uniform(0, 0.1))
                continue
            if not arena.process.running:
                arena.start()
            if moment == "playing":
                innocents.play_on()
            time.sleep(random.uniform(0, 0.4))
            assert arena.stop(signal.SIGKILL) == -signal.SIGKILL
            assert "Traceback" not in arena.process.err, arena.process.err
        arena.start()
        innocents.check()
        assert any(not game.result.HasField("winner") for game in arena.games())
        assert arena.stop() == 0
    with closing(sqlite3.connect(arena.data / "arena.sqlite")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert database.execute("SELECT * FROM running_games").fetchall() == []
