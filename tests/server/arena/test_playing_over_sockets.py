"""Well-behaved bots against a real arena: seating, ratings, secrets and what stays hidden."""

import base64
import hashlib
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from euchre_engine.dealing import Dealing
from euchre_engine.game import Game
from euchre_sdk.messages import read_action, read_rules
from tests.harness import first_legal, wait_until
from tests.server.arena.bots import FROM_PROTOS, WITNESS

PROTO = Path(__file__).parents[3] / "proto"


def test_a_function_bot_on_the_sdk_is_rated_on_the_games_that_it_played(arena, new_bot):
    me = new_bot()
    bot = arena.start_bot(me.token, "-m", "euchre_sdk.example", env={"EUCHRE_VERSION": "first"})
    assert arena.rated(me.name).online
    bot.signal(signal.SIGINT)
    assert bot.wait() == 0
    games = arena.games(bot=me.name)
    standing = arena.rated(me.name, games=len(games))
    assert (standing.version, standing.games, standing.online) == ("first", len(games), False)
    assert standing.low < standing.elo < standing.high
    assert re.search(rf"Left after {len(games)} games?, of which it won {standing.wins}\.", bot.err)
    assert "Fault" not in bot.err


def test_a_class_bot_plays_many_tables_on_one_stream_with_an_object_for_each(arena, new_bot):
    bot = arena.start_bot(new_bot().token, WITNESS, 4)

    def most_at_once():
        running = most = 0
        for line in bot.printed():
            running += 1 if line["event"] == "started" else -1
            most = max(most, running)
        return most

    bot.until(lambda: most_at_once() >= 4 and len(bot.printed("ended")) >= 10, "four tables")
    bot.signal(signal.SIGTERM)
    assert bot.wait() == 0
    assert most_at_once() == 4
    assert [line["event"] for line in bot.printed()[:2]] == ["started", "ended"]
    assert len(bot.printed("ended")) == len(bot.printed("started"))
    for ended in bot.printed("ended"):
        record = arena.game(ended["game_id"])
        assert ended["games_seen"] == [record.id]
        assert (ended["hands"], ended["score"]) == (len(record.hands), list(record.result.score))


def test_a_slow_bot_is_kept_at_one_table(arena, new_bot):
    bot = arena.dial(new_bot().token, ladder="blitz", max_tables=8)
    slowed = set()

    def slow_at_first(turn):
        if turn.game_id not in slowed:
            slowed.add(turn.game_id)
            time.sleep(0.1)
        return first_legal(turn)

    bot.play(slow_at_first)
    for _ in range(3):
        bot.next("game_ended")
    bot.leave()
    records = [arena.game(started.game_id) for started in bot.heard("game_started")]
    tables = 1
    for record in records:
        began = record.started.ToNanoseconds()
        running = [
            r for r in records if r.started.ToNanoseconds() <= began < r.ended.ToNanoseconds()
        ]
        assert len(running) <= tables
        # It may have had no turn to be slow at, or have been slow while the arena stalled too.
        slowest = max(took for hand in record.hands for took in [0, *hand.think_ms])
        tables += slowest < 25 and not record.faults


def test_a_bot_built_from_the_proto_files_alone_is_rated(arena, new_bot, tmp_path):
    sources = [f"euchre_arena/v1/{name}.proto" for name in ("arbiter", "cards", "game")]
    outputs = [f"--python_out={tmp_path}", f"--grpc_python_out={tmp_path}"]
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{PROTO}"]
    subprocess.run([*protoc, *outputs, *sources], check=True)
    # Without these, Python would prefer the installed package of the same name.
    (tmp_path / "euchre_arena" / "__init__.py").touch()
    (tmp_path / "euchre_arena" / "v1" / "__init__.py").touch()
    me = new_bot()
    bot = arena.start_bot(me.token, FROM_PROTOS, tmp_path)
    assert bot.wait() == 0, bot.err
    files = bot.printed("imported")[0]["files"]
    assert files and all(Path(file).is_relative_to(tmp_path) for file in files)
    assert not bot.printed("fault") and not bot.printed("notice")
    ended = bot.printed("game_ended")
    assert arena.rated(me.name, games=len(ended)).wins == sum("won" in game for game in ended)


def test_owners_meet_but_none_gets_two_seats_of_a_deal_or_one_deal_twice(arena, new_bot):
    first = new_bot()
    entries = [first, new_bot(first.owner_key), new_bot(first.owner_key)]
    entries += [new_bot() for _ in range(3)]
    bots = {entry.name: arena.dial(entry.token, max_tables=3) for entry in entries}
    for bot in bots.values():
        bot.play()

    def endings():
        return {e.game_id: e for bot in bots.values() for e in bot.heard("game_ended")}.values()

    def authors(ending):
        return [player.owner for player in ending.players if player.name in bots]

    wait_until(
        lambda: len(endings()) >= 15 and any(len(authors(e)) >= 3 for e in endings()),
        "a table of three owners",
    )
    for bot in bots.values():
        bot.send(leave=True)
    assert {bot.status()[0] for bot in bots.values()} == {grpc.StatusCode.OK}
    seen = Counter(
        (entry.owner, started.commitment)
        for entry in entries
        for started in bots[entry.name].heard("game_started")
    )
    assert set(seen.values()) == {1}
    assert len({commitment for _, commitment in seen}) == len(endings())
    for ending in endings():
        assert len(set(authors(ending))) == len(authors(ending))
        assert {p.name for p in ending.players} - set(bots) <= {"house:novice", "house:expert"}
    for name, bot in bots.items():
        seats = {started.game_id: started.seat for started in bot.heard("game_started")}
        assert all(turn.seat == seats[turn.game_id] for turn in bot.heard("turn"))
        assert all(e.players[seats[e.game_id]].name == name for e in bot.heard("game_ended"))


def test_the_secret_matches_its_commitment_and_replays_to_the_stored_game(arena, new_bot):
    bot = arena.dial(new_bot().token)
    bot.play()
    started = bot.next("game_started")
    secret = bot.next("secret_revealed", game_id=started.game_id).secret
    assert len(secret) == 32 and hashlib.sha256(secret).digest() == started.commitment
    record = arena.game(started.game_id)
    game, held = Game(Dealing(read_rules(started.rules), secret)), []
    for hand in record.hands:
        assert [tuple(h.cards) for h in hand.dealt] == list(game.hand.deal.holdings)
        for move in hand.moves:
            if game.to_act == started.seat and len(game.legal_actions) > 1:
                held.append(game.view(started.seat).hand)
            game.push(read_action(move))
    assert (game.winner, list(game.score)) == (record.result.winner, record.result.score)
    assert held == [tuple(t.hand) for t in bot.heard("turn") if t.game_id == record.id]
    assert bot.next("game_ended").result == record.result


def test_notes_reach_only_their_owner(arena, new_bot):
    entries = [new_bot(), new_bot()]
    bots = [arena.dial(entry.token) for entry in entries]
    for entry, bot in zip(entries, bots, strict=True):

        def noting(turn, note=f"née {entry.name} " * 100):
            decision = first_legal(turn)
            decision.note = note
            return decision

        bot.play(noting)
    ended = bots[0].next("game_ended")
    while entries[1].name not in [player.name for player in ended.players]:
        ended = bots[0].next("game_ended")
    assert not arena.game(ended.game_id).notes
    assert not arena.game(ended.game_id, new_bot().owner_key).notes
    for entry in entries:
        notes = arena.game(ended.game_id, entry.owner_key).notes
        assert {note.text for note in notes} == {(f"née {entry.name} " * 100)[:500]}
        assert {ended.players[note.seat].name for note in notes} == {entry.name}
    with pytest.raises(grpc.RpcError, match="That is a bot token"):
        arena.game(ended.game_id, entries[0].token)


def test_nothing_of_a_running_game_is_in_the_service_or_the_log(arena, new_bot):
    me = new_bot()
    bot = arena.dial(me.token)
    started, turn = bot.next("game_started"), bot.next("turn")
    bot.send(decisions=[{"turn_id": turn.id}])
    bot.next("fault")
    refusals = set()
    for game_id in (started.game_id, "000000000000"):
        for key in (None, me.owner_key):
            with pytest.raises(grpc.RpcError) as refusal:
                arena.game(game_id, key)
            refusals.add((refusal.value.code(), refusal.value.details().replace(game_id, "ID")))
    assert [code for code, _ in refusals] == [grpc.StatusCode.NOT_FOUND]
    assert arena.games(bot=me.name) == []
    assert started.game_id not in [game.id for game in arena.games(ladder="open")]
    assert me.name not in [standing.name for standing in arena.standings()]
    output = arena.process.err + arena.process.out
    bot.play()
    secret = bot.next("secret_revealed").secret
    private = [started.game_id, me.token, me.owner_key, secret.hex(), repr(secret)[2:-1], "♠"]
    private += [base64.b64encode(secret).decode(), "CARD_"]
    assert me.name in output
    assert [text for text in private if text in output] == []


def test_health_checks_and_reflection_are_on(arena):
    reflected = ProtoReflectionDescriptorDatabase(arena.channel)
    health = health_pb2_grpc.HealthStub(arena.channel)
    ours = ["euchre_arena.v1.ArbiterService", "euchre_arena.v1.ArenaService"]
    assert {*ours, "grpc.health.v1.Health"} <= set(reflected.get_services())
    assert reflected.FindFileContainingSymbol(ours[0]).service[0].method[0].name == "Play"
    for service in ["", *ours]:
        answer = health.Check(health_pb2.HealthCheckRequest(service=service))
        assert answer.status == answer.SERVING
