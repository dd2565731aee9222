from random import Random

import pytest

from euchre_arena.v1 import game_pb2
from euchre_engine.actions import Play
from euchre_engine.dealing import Dealing
from euchre_engine.hand import Phase
from euchre_engine.rules import STANDARD
from euchre_sdk.messages import action_message, read_turn
from euchre_server.arbiter.recording import close_record, open_record
from euchre_server.arbiter.seat import Entrant
from euchre_server.records.log import LogWriter, read_log
from euchre_server.records.replayed import BadRecord
from euchre_server.records.verifying import verify_record
from tests.engine.test_properties import every_rules
from tests.server.arbiter.tables import Watched


def finish(watched, **options):
    record = open_record(watched.table, **options)
    close_record(record, watched.table)
    return record


def rough_game(rules, random):
    """With faults, time-outs and notes, among strangers or between two bots."""
    names = random.choice(["abcd", "abab"] if rules.partnerships else ["abc"])[: rules.players]
    watched = Watched(Dealing(rules, random.randbytes(32)), [Entrant(n, "1") for n in names])
    now = 0.0
    while watched.table.result is None:
        now += random.random() / 100
        luck = random.random()
        if luck < 0.003:
            now += 60
            watched.keep(watched.table.expire(now))
        elif luck < 0.004:
            watched.table.void("stopped")
        elif luck < 0.03:
            watched.send(random.choice([None, game_pb2.Action(kind=99)]), now, note="zoë\n☃")
        else:
            watched.move(random.choice(watched.game.legal_actions), now)
    return finish(watched, partners_by_cut=rules.partnerships)


def test_any_game_under_any_rules_round_trips_through_a_log_and_verifies(tmp_path):
    random = Random(0)
    records = [rough_game(rules, random) for rules in every_rules()]
    with LogWriter(tmp_path / "games.jsonl") as log:
        for record in records:
            log.write(record)
    assert list(read_log(tmp_path / "games.jsonl")) == records
    for record in records:
        verify_record(record)
    assert len({record.result.ending for record in records}) == 3
    assert any(player.stand_in for record in records for player in record.players)


@pytest.fixture
def record():
    """Its first move is a fault, and the rest are legal."""
    watched = Watched()
    watched.send(None)
    watched.play_out(Random(0))
    return finish(watched, partners_by_cut=True)


def swap_cards(record):
    first, second = (record.hands[2].dealt[seat].cards for seat in (1, 2))
    first[0], second[0] = second[0], first[0]


def put(values, index, value):
    values[index] = value


@pytest.mark.parametrize(
    ("forge", "words"),
    [
        (lambda r: setattr(r, "secret", b"x" * 32), "does not hash to the commitment"),
        (lambda r: r.ClearField("secret"), "its secret has 0 bytes"),
        (lambda r: r.ClearField("hands"), "it has no hands"),
        (lambda r: setattr(r.players[1], "cut_place", r.players[0].cut_place), "seat 1: the cut"),
        (lambda r: setattr(r.hands[0], "dealer", r.hands[1].dealer), "hand 1, .*the cut makes"),
        (lambda r: setattr(r.hands[1], "dealer", r.hands[0].dealer), "hand 2, .*moves left"),
        (swap_cards, "hand 3, seat 1: its cards are not those that the secret deals"),
        (lambda r: setattr(r.hands[1], "upcard", 79), "hand 2: the upcard"),
        (lambda r: put(r.hands[1].seats, 0, r.hands[1].dealer), "hand 2, .*move 1 is seat"),
        (lambda r: r.hands[1].think_ms.pop(), "hand 2: .* differ in length"),
        (lambda r: put(r.hands[1].points, 0, 3), r"hand 2, .*is scored \[3"),
        (lambda r: put(r.result.score, 0, 30), "its hands add up to"),
        (lambda r: r.result.ClearField("score"), "no score"),
        (lambda r: setattr(r.result, "winner", 1 - r.result.winner), "won, but its result says"),
        (lambda r: setattr(r.result, "ending", game_pb2.ENDING_FORFEIT), "its ending is not"),
        (lambda r: setattr(r.result, "ending", game_pb2.ENDING_VOID), "nobody won"),
        (lambda r: r.hands.append(r.hands[0]), "dealt after side . had won"),
        (lambda r: setattr(r.players[2], "forfeited", True), "seat 2: its faults and its mark"),
        (lambda r: setattr(r.players[2], "stand_in", "house:novice"), "did not forfeit"),
        (lambda r: setattr(r.faults[0], "move", 1), "hand 1, .*not asked for that move"),
        (lambda r: setattr(r.faults[0].sent, "kind", 1), "what it sent was legal"),
        (lambda r: setattr(r.faults[0], "hand_number", 99), "a hand not dealt"),
    ],
)
def test_a_forgery_is_named_with_its_hand_and_seat(record, forge, words):
    verify_record(record)
    forge(record)
    with pytest.raises(BadRecord, match=words):
        verify_record(record)


def test_the_first_thing_wrong_is_the_one_named_and_a_revoke_names_its_rule():
    watched = Watched(rules=STANDARD)

    def can_revoke():
        view = read_turn(watched.turn)
        return view.phase is Phase.PLAY and len(view.legal_cards) < len(view.hand)

    watched.play_until(can_revoke, Random(0))
    view, move = read_turn(watched.turn), len(watched.game.hand.moves)
    watched.play_out(Random(0))
    record = finish(watched)
    card = min(set(view.hand) - set(view.legal_cards))
    record.hands[view.hand_number - 1].moves[move].CopyFrom(action_message(Play(card)))
    record.hands[-1].upcard = 79
    with pytest.raises(BadRecord) as error:
        verify_record(record)
    assert (error.value.hand, error.value.seat) == (view.hand_number, view.seat)
    assert f"{card} revokes" in error.value.rule
