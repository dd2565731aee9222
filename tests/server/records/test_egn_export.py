import json
import re
from dataclasses import replace
from itertools import product

import pytest

from euchre_engine.hand import Phase
from euchre_engine.rules import MOST_THROWN_IN, LonerLead, Rules
from euchre_server.records.egn import NotForEgn, egn_text, read_egn
from euchre_server.records.replayed import replayed_hands
from tests.server.records.sample_games import sample_game

SWITCH = (False, True)
EVERY_FORM = [
    Rules(deck=deck, joker=joker, discard_upcard=discard, stick_the_dealer=stick, target=5, **table)
    for deck, joker, discard, stick in product((24, 28, 32), SWITCH, SWITCH, SWITCH)
    for table in [{"players": 2}]
    + [
        {"defend_alone": defend, "canadian_loner": canadian, "loner_lead": lead}
        for defend, canadian, lead in product(SWITCH, SWITCH, LonerLead)
    ]
]
CARD = re.compile("[789TJQKA][cdhs]|B")


@pytest.fixture
def read_back(tmp_path):
    def read(record):
        (tmp_path / "game.egn").write_text(egn_text(record), encoding="ascii")
        return read_egn(tmp_path / "game.egn")

    return read


def facts(hand):
    # EGN has no place for one defender's pass while the other is still to answer.
    asking = hand.public.phase is Phase.DEFENCE
    moves = [move for move in hand.moves if not (asking and move.phase is Phase.DEFENCE)]
    return hand.public.dealer, hand.public.upcard, list(hand.holdings), moves, hand.score


def test_every_form_reads_back_with_the_same_hands_and_score(read_back):
    for seed, rules in enumerate(EVERY_FORM):
        for moves in (10_000, seed % 37):
            record = sample_game(seed, rules, moves=moves)
            game = read_back(record)
            assert game.rules == replace(rules, discard_upcard=True)
            assert list(map(facts, game.hands)) == list(map(facts, replayed_hands(record)))
            assert list(game.score) == record.result.score
            assert game.winner == (record.result.winner if max(game.score) >= 5 else None)


def test_no_legal_game_is_refused_for_having_its_hands_and_discards_left_out(tmp_path):
    for seed, rules in enumerate(EVERY_FORM):
        record = sample_game(seed, rules)
        document = json.loads(egn_text(record))
        for deal in document["deals"]:
            deal["phases"][0].pop("discard", None)
            dealt = deal["initialState"]["playerCards"]
            dealt[:] = [cards[: seed % 6] for cards in dealt]
        (tmp_path / "game.egn").write_text(json.dumps(document))
        assert list(read_egn(tmp_path / "game.egn").score) == record.result.score


def test_thrown_in_hands_and_the_dealer_stuck_after_them_are_kept(read_back):
    record = sample_game(rules=Rules(target=1), passing=1)
    trumps = [hand.public.trump for hand in read_back(record).hands]
    assert trumps[:-1] == [None] * MOST_THROWN_IN and trumps[-1]


def test_an_export_has_the_shape_of_version_1_4():
    record = sample_game(1, Rules(joker=True, defend_alone=True), names=["é" * 99] * 4)
    record.result.reason = "long " * 999
    document = json.loads(egn_text(record))
    assert list(document) == ["fileType", "version", "metadata", "deals"]
    about = document["metadata"]
    assert about["ruleset"]["std"] is False
    assert about["finalScore"] == record.result.score
    assert about["date"] == "2027-01-15T08:01:00Z"
    assert (len(about["players"][0]), len(about["description"])) == (64, 1024)
    for number, deal in enumerate(document["deals"]):
        assert deal["dealNumber"] == number
        dealt = deal["initialState"]["playerCards"]
        assert [len(list(filter(CARD.fullmatch, cards))) for cards in dealt] == [5] * 4
        assert [phase["phaseNumber"] for phase in deal["phases"]] in ([0], [0, 1])
        bidding = deal["phases"][0]
        assert set(bidding["calls"]) <= {"Pass", "Order", *"cdhs"}
        dealer_out = bidding["isAlone"] and len(bidding["calls"]) == 2
        assert ("discard" in bidding) == ("Order" in bidding["calls"] and not dealer_out)


def test_notes_faults_and_stand_ins_become_commentary(read_back):
    record = sample_game(2)
    record.notes.add(hand_number=1, move=0, text="Too weak.")
    record.faults.add(hand_number=1, move=12, seat=3, reason="out of time", forfeited=True)
    record.players[3].stand_in = "house:novice"
    game = read_back(record)
    assert [(note.move, note.text) for note in game.hands[0].notes] == [
        (0, "Too weak."),
        (12, "Fault by seat 3, which forfeits: out of time"),
    ]
    assert "Seat 3 forfeited, and house:novice finished it." in game.description


def test_what_egn_cannot_hold_is_refused_by_name():
    undealt = sample_game()
    undealt.ClearField("hands")
    for record, words in (
        (sample_game(rules=Rules(players=3)), "three players"),
        (sample_game(rules=Rules(target=30), passing=1), "more than 100 deals"),
        (undealt, "before any hand was dealt"),
    ):
        with pytest.raises(NotForEgn, match=words):
            egn_text(record)
