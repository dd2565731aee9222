"""Bots that vanish, freeze, flood or stop reading, at the tables of bots that do not."""

import signal

import pytest

from euchre_arena.v1.arbiter_pb2 import PlayRequest
from tests.faults.innocents import INNOCENT, Innocents, settings
from tests.harness import ArenaProcess

pytestmark = pytest.mark.slow

STRAY_ANSWERS = PlayRequest(decisions=[{"turn_id": 1}] * 1000).SerializeToString()


def test_each_pays_for_its_own_fault_and_nobody_else_does(tmp_path):
    arena = ArenaProcess(tmp_path, settings=settings(allowance=3, bank=1))
    with arena, Innocents(arena, tmp_path) as innocents:
        names = {"vanishes", "freezes", "floods", "deaf"}
        tokens = {name: arena.register(name).token for name in names}
        stopping = {"vanishes": signal.SIGKILL, "freezes": signal.SIGSTOP}
        bots = {name: arena.start_bot(tokens[name], INNOCENT) for name in stopping}
        for name, bot in bots.items():
            # By then it is at several tables.
            bot.until(lambda bot=bot: len(bot.printed("ended")) >= 8, "eight games")
            bot.signal(stopping[name])
        deaf = arena.stream(tokens["deaf"], reading=False)
        deaf.send(hello={})
        flooder = arena.dial(tokens["floods"])
        flooder.next("turn")
        for _ in range(3000):
            flooder.send(leave=True)
        for _ in range(200):
            flooder.send_bytes(STRAY_ANSWERS)

        def forfeited():
            return {entry["bot"] for entry in arena.log("forfeit")}

        arena.process.until(lambda: forfeited() >= names - {"vanishes"}, "the forfeits")
        gone = bots["vanishes"]
        begun = {e["game_id"] for e in gone.printed("started")}
        arena.process.until(
            lambda: begun <= {game.id for game in arena.games(bot="vanishes")}, "its games' ends"
        )
        arena.end_bots()
        innocents.check()
        assert forfeited() <= names
        assert len(arena.log("bot leaving")) <= 1 + len(innocents.bots)
        spoilt = [
            game for game in arena.games(bot="ada") + arena.games(bot="bob") if game.result.reason
        ]
        assert spoilt and all(game.result.HasField("winner") for game in spoilt)
