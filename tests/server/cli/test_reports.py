"""The commands that only read: ladder, games and replay."""

import json

import pytest

from euchre_arena.v1 import game_pb2
from euchre_engine.rules import Rules
from euchre_server.records.log import log_line, read_log
from tests.server.records.sample_games import sample_game


@pytest.fixture
def games(fake_arena):
    """Five games, newest first, of which mybot played the third and the fifth."""
    for seed in (5, 4, 3, 2, 1):
        names = ["mybot" if seed in (3, 1) else "a", "b", "c", "d"]
        fake_arena.games.append(sample_game(seed, names=names, moves=3))
    return fake_arena.games


@pytest.fixture
def log(games, tmp_path):
    (tmp_path / "games.jsonl").write_text("".join(f"{log_line(game)}\n" for game in games))
    return tmp_path / "games.jsonl"


def test_the_ladder_is_a_table_of_text(run_euchre, fake_arena):
    rating = {"elo": 1100.4, "low": 980, "high": 1220, "bound": 975, "games": 1200, "wins": 600}
    fake_arena.standings = [
        {"name": "名前", "version": "[red]\x1b", "online": True, "rank": 1, **rating},
        {"name": "house:novice", "version": "1", "unranked": "needs more", **rating},
    ]
    assert run_euchre("ladder").out.splitlines()[2:5] == [
        "#  Bot           Version     Elo  95% interval  Bound  Games  Won",
        r"1  名前          [red]\x1b  1100   980 to 1220    975  1,200  50%  online",
        "-  house:novice  1          1100   980 to 1220    975  1,200  50%  needs more",
    ]


def test_the_ladders_json_has_every_field_even_at_zero(run_euchre, fake_arena):
    fake_arena.standings = [{"name": name} for name in "abc"]
    reply = json.loads(run_euchre("ladder", "pairs", "--all-versions", "--json").out)
    assert reply["ladder"]["name"] == "pairs"
    expected = {"rank": None, "name": "c", "elo": 0, "low": 0, "high": 0, "games": 0}
    assert reply["standings"][2].items() >= expected.items()


@pytest.mark.parametrize(
    ("args", "seeds"), [([], "54321"), (["--limit", 3], "543"), (["--bot", "mybot"], "31")]
)
def test_games_are_gathered_from_as_many_pages_as_it_takes(run_euchre, games, args, seeds):
    listed = json.loads(run_euchre("games", "--json", *args).out)["games"]
    assert "".join(game["id"][-1] for game in listed) == seeds


def test_a_listed_game_names_its_winner_first(run_euchre, fake_arena):
    fake_arena.games = [sample_game(rules=Rules(players=n), names="abcd") for n in (4, 3, 2)]
    four, three, two = (game.result for game in fake_arena.games)
    four.CopyFrom(game_pb2.Result(ending="ENDING_PLAYED_OUT", score=[4, 10], winner=1))
    three.CopyFrom(game_pb2.Result(ending="ENDING_PLAYED_OUT", score=[1, 2, 10], winner=2))
    two.CopyFrom(game_pb2.Result(ending="ENDING_VOID", reason="Restarted."))
    rows = [" ".join(row.split()[5:]) for row in run_euchre("games").out.splitlines()[1:4]]
    assert rows == ["10–4 b + d beat a + c", "10–1–2 c beat a and b", "void a v b: Restarted."]


def test_replay_shows_your_own_newest_game_with_your_notes(run_euchre, games):
    assert "game00000005" in run_euchre("replay").out
    run_euchre("register", "idle", "--owner", "ada")
    ran = run_euchre("replay")
    assert "game00000005" in ran.out
    assert "No bot of yours" in ran.err
    run_euchre("register", "mybot")
    ran = run_euchre("replay")
    assert "game00000003" in ran.out
    assert "for ada only" in ran.out


def test_a_key_that_the_arena_forgot_costs_only_the_notes(run_euchre, games, fake_arena):
    run_euchre("register", "mybot")
    fake_arena.owners.clear()
    ran = run_euchre("replay")
    assert "game00000003" in ran.out
    assert "no notes" in ran.err


@pytest.mark.parametrize(
    ("args", "seed"),
    [
        ([], 5),
        (["--game", 4], 2),
        (["--game", "game00000004"], 4),
        (["--bot", "mybot"], 3),
        (["--bot", "mybot", "--game", 2], 1),
    ],
)
def test_a_game_is_chosen_alike_from_an_arena_and_a_log(run_euchre, log, args, seed):
    for source in ([], [log]):
        assert json.loads(run_euchre("replay", *source, *args, "--json").out)["id"][-1] == str(seed)


def test_a_replays_json_is_a_log(run_euchre, games, tmp_path):
    (tmp_path / "one.jsonl").write_text(run_euchre("replay", games[1].id, "--json").out)
    assert list(read_log(tmp_path / "one.jsonl")) == [games[1]]


def test_a_game_past_the_end_is_told_how_many_there_are(run_euchre, log):
    assert "only 5" in run_euchre("replay", "--game", 6).err
    assert "has 5 games, and no game 6" in run_euchre("replay", log, "--game", 6).err
    assert "--game N" in run_euchre("replay", log).err


def test_the_whole_games_of_a_cut_off_log_can_be_read(run_euchre, log):
    log.write_bytes(log.read_bytes()[:-50])
    ran = run_euchre("replay", log, "--game", 4)
    assert ran.status == 0
    assert "line 5: the log is cut off" in ran.err


def test_an_impossible_game_is_blamed_on_its_line(run_euchre, log):
    log.write_text(log.read_text().replace("ACTION_KIND_PASS", "ACTION_KIND_DEFEND_ALONE"))
    assert "games.jsonl, line 1: hand 1, seat" in run_euchre("replay", log).err
