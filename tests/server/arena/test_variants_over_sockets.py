"""Each form of Euchre through the whole product: arena.toml, the SDK, ratings, export, verify."""

import json
import signal
import subprocess

import pytest

from tests.harness import EUCHRE, ArenaProcess, wait_until

LADDERS = {
    "two": 'rules = "two-handed"\nset = { target = 2, joker = true, deck = 28 }',
    "three": 'rules = "three-handed"\nset = { target = 2 }',
    "house-rules": 'rules = "classic"\nset = { target = 2, defend_alone = true, '
    'canadian_loner = true, stick_the_dealer = true, loner_lead = "left_of_loner" }',
}


def euchre(*arguments):
    command = [*EUCHRE, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


@pytest.mark.parametrize("ladder", LADDERS)
def test_a_ladder_rates_an_unchanged_bot_and_its_export_gives_the_same_standings(ladder, tmp_path):
    settings = f"[ladders.{ladder}]\nallowance = 120\nhouse_games = 60\n{LADDERS[ladder]}"
    with ArenaProcess(tmp_path, settings=settings) as arena:
        bot = arena.start_bot(arena.register("zoë").token, "-m", "euchre_sdk.example")
        # It forfeits every game, so that stand-ins and forfeits are rated too.
        quitter = arena.dial(arena.register("quitter").token)
        quitter.play(lambda turn: {"turn_id": turn.id})
        arena.rated("zoë", games=20)
        bot.signal(signal.SIGINT)
        assert bot.wait() == 0 and "Fault" not in bot.err
        quitter.leave()
        assert arena.stop() == 0
        arena.start()
        arena.wait_until_settled()

        log = tmp_path / "export.jsonl.gz"
        euchre("export", "--out", log, "--server", arena.address)
        verified = json.loads(euchre("verify", log, "--json"))
        assert len(verified["games"]) == len(arena.games())
        again = {row["name"]: row for row in verified["standings"][ladder]}
        wait_until(lambda: all(s.games == again[s.name]["games"] for s in arena.standings()), "fit")
        # The arena lists last those with too few games for a rank, and the quitter may be one.
        assert [s.name for s in sorted(arena.standings(), key=lambda s: -s.bound)] == list(again)
        for standing in arena.standings():
            row = again[standing.name]
            published = (standing.elo, standing.low, standing.high, standing.wins)
            assert published == pytest.approx((row["elo"], row["low"], row["high"], row["wins"]))
        assert again["house:expert"]["elo"] > again["house:random"]["elo"]
        assert "Trick 5" in euchre("replay", "--bot", "zoë", "--server", arena.address)
