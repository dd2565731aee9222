import json
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from euchre_server.cli.main import main
from tests.harness.arena import ArenaProcess
from tests.harness.waiting import DEADLINE, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def euchre(own_arena, capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("EUCHRE_SERVER", own_arena.address)
    monkeypatch.setenv("EUCHRE_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)

    def euchre(*args, status=0):
        data = ["--data", own_arena.data] if args[0] == "admin" and "--data" not in args else []
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(arg) for arg in (*args, *data)])
        said = capsys.readouterr()
        assert ended.value.code == status, said.err
        return json.loads(said.out) if "--json" in args else said.err

    return euchre


def ratings(arena):
    return {s.name: (s.games, round(s.elo, 2)) for s in arena.standings("blitz")}


def test_void_backup_and_prune_while_the_arena_runs(own_arena, euchre, tmp_path):
    arena = own_arena
    arena.wait_until_settled()
    before, games = ratings(arena), arena.games(ladder="blitz")
    euchre("admin", "void", games[0].id, games[1].id, "--reason", "a misdeal", "--yes")
    after = ratings(arena)
    assert after != before
    assert arena.game(games[0].id).result.reason == "a misdeal"
    euchre("export", "--ladder", "blitz", "--out", "all.jsonl")
    verified = euchre("verify", "all.jsonl", "--json")["standings"]["blitz"]
    assert {s["name"]: (s["games"], pytest.approx(s["elo"], abs=0.1)) for s in verified} == after

    euchre("admin", "backup", "saved.zip")
    euchre("admin", "prune", "--keep-days", 0, "--ladder", "blitz", "--yes")
    assert ratings(arena) == after
    id = games[2].id
    for command in (["replay", id], ["review", id], ["export", id, "--out", "one.jsonl"]):
        assert "was pruned to save space. Its result stands: house:" in euchre(*command, status=1)
    whole = (tmp_path / "all.jsonl").read_bytes()
    assert "is incomplete" in euchre("export", "--ladder", "blitz", "--out", "all.jsonl", status=1)
    assert (tmp_path / "all.jsonl").read_bytes() == whole
    for path in (f"games/{id}", f"api/v1/games/{id}/frames", "api/v1/ladders/blitz/games.jsonl"):
        with pytest.raises(HTTPError) as refused:
            urlopen(f"{arena.web}/{path}", timeout=DEADLINE)
        with refused.value as answer:
            assert answer.code == 410 and b"pruned" in answer.read()

    euchre("admin", "restore", "saved.zip", "--data", tmp_path / "restored")
    with ArenaProcess(tmp_path / "second", copy_of=tmp_path / "restored") as second:
        wait_until(lambda: second.standings("blitz"), "the restored standings")
        assert second.game(id).hands and second.game(games[0].id).result.reason == "a misdeal"
