from random import Random

import numpy as np
import pytest

from euchre_arena.v1 import game_pb2
from euchre_engine.dealing import Dealing
from euchre_engine.rules import RULE_SETS, STANDARD
from euchre_sdk.messages import read_turn
from euchre_sdk.training import ACTIONS, encode
from euchre_server.arbiter.recording import close_record, open_record
from euchre_server.records.log import LogWriter
from euchre_server.training import UserError, read_examples
from tests.server.arbiter.tables import Watched


def played(rules=STANDARD, *, clumsy=None, board=False):
    """A record, and each turn that a bot answered well, with its answer."""
    table, random, answered = Watched(Dealing(rules, bytes(32))), Random(1), []
    table.game.board = board
    record = open_record(table.table)
    while table.table.result is None:
        turn = read_turn(table.turn)
        if turn.seat == clumsy and random.random() < 0.3:
            table.send(game_pb2.Action())
        else:
            answered.append((turn, random.choice(turn.legal_actions)))
            table.move(answered[-1][1])
    close_record(record, table.table)
    return record, answered


def log_of(folder, *records):
    with LogWriter(folder / "log.jsonl") as writer:
        for record in records:
            writer.write(record)
    return writer.path


@pytest.mark.parametrize("rules", ["standard", "classic", "three-handed"])
@pytest.mark.parametrize("how", [{}, {"clumsy": 1}, {"board": True}], ids=str)
def test_the_examples_are_the_turns_that_were_sent_and_well_answered(tmp_path, rules, how):
    record, answered = played(RULE_SETS[rules], **how)
    assert record.players[1].forfeited == ("clumsy" in how)
    examples = list(read_examples(log_of(tmp_path, record)))
    for example, (turn, action) in zip(examples, answered, strict=True):
        assert np.array_equal(example.observation, encode(turn))
        assert (ACTIONS[example.action], example.action_mask[example.action]) == (action, 1)
        assert (example.seat, example.player) == (turn.seat, f"bot{turn.seat}")
        winner = record.result.winner if record.result.HasField("winner") else None
        assert example.won == (turn.side == winner)
        points = list(record.hands[turn.hand_number - 1].points)
        own = points.pop(turn.side)
        assert example.reward == own - np.mean(points)


def test_one_bot_can_be_picked_and_a_misspelt_name_is_an_error(tmp_path):
    record, answered = played()
    log = log_of(tmp_path, record)
    seats = [example.seat for example in read_examples(str(log), bot="bot2")]
    assert seats == [turn.seat for turn, _ in answered if turn.seat == 2]
    with pytest.raises(UserError, match=r"no game of 'bot9'. It has bot0, bot1"):
        list(read_examples(log, bot="bot9"))


def test_it_streams_skips_void_games_and_names_a_bad_line(tmp_path):
    (good, answered), (void, _), (forged, _) = played(), played(), played()
    void.result.ending = game_pb2.ENDING_VOID
    forged.secret = bytes(range(32))
    examples = []
    with pytest.raises(UserError, match="line 3: hand 1: it is not the deal"):
        examples.extend(read_examples(log_of(tmp_path, void, good, forged)))
    assert len(examples) == len(answered)
