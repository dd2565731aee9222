from dataclasses import asdict

import pytest

from euchre_engine.cards import Card
from euchre_engine.rules import RULE_SETS, LonerLead, Rules, RulesError

STANDARD = {
    "players": 4,
    "deck": 24,
    "joker": False,
    "target": 10,
    "discard_upcard": True,
    "stick_the_dealer": False,
    "defend_alone": False,
    "canadian_loner": False,
    "loner_lead": "left_of_dealer",
}
DIFFERENCES = {
    "standard": {},
    "classic": {"deck": 32, "discard_upcard": False},
    "tournament": {"stick_the_dealer": True},
    "two-handed": {"players": 2},
    "three-handed": {"players": 3},
}


@pytest.mark.parametrize("name", RULE_SETS | DIFFERENCES)
def test_a_named_set_differs_from_standard_only_as_stated(name):
    rules = Rules.named(name)
    assert asdict(rules) == STANDARD | DIFFERENCES[name]
    assert rules.name == str(rules) == name


def test_a_changed_set_has_no_name_and_prints_its_changes():
    rules = Rules.named("classic", {"target": 7, "joker": True, "loner_lead": "left_of_loner"})
    assert rules.name is None
    assert rules.loner_lead is LonerLead.LEFT_OF_LONER
    assert str(rules) == "classic, joker=true, target=7, loner_lead=left_of_loner"


@pytest.mark.parametrize(("deck", "lowest"), [(24, 9), (28, 8), (32, 7)])
def test_the_deck_runs_from_its_lowest_rank_to_the_ace(deck, lowest):
    cards = tuple(16 * suit + rank for suit in (1, 2, 3, 4) for rank in range(lowest, 15))
    assert Rules(deck=deck).cards == cards
    assert Rules(deck=deck, joker=True).cards == (*cards, Card.JOKER)


@pytest.mark.parametrize(
    ("players", "sides", "partners", "lefts"),
    [
        (4, [0, 1, 0, 1], [2, 3, 0, 1], [1, 2, 3, 0]),
        (3, [0, 1, 2], [None] * 3, [1, 2, 0]),
        (2, [0, 1], [None] * 2, [1, 0]),
    ],
)
def test_only_four_players_have_partners(players, sides, partners, lefts):
    rules = Rules(players=players)
    assert [rules.side_of(seat) for seat in range(players)] == sides
    assert [rules.partner_of(seat) for seat in range(players)] == partners
    assert [rules.left_of(seat) for seat in range(players)] == lefts


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": 5}, "players must be 2, 3 or 4, not 5"),
        ({"players": "4"}, "players must be 2, 3 or 4, not '4'"),
        ({"deck": 25}, "deck must be 24, 28 or 32, not 25"),
        ({"deck": 24.0}, "deck must be 24, 28 or 32, not 24.0"),
        ({"target": 0}, "target must be a whole number from 1 to 100, not 0"),
        ({"target": 101}, "target must be a whole number from 1 to 100, not 101"),
        ({"target": True}, "target must be a whole number from 1 to 100, not True"),
        ({"joker": "false"}, "joker must be true or false, not 'false'"),
        ({"discard_upcard": 0}, "discard_upcard must be true or false, not 0"),
        ({"loner_lead": "me"}, "loner_lead must be left_of_dealer or left_of_loner, not 'me'"),
        ({"jokers": True}, r"no option 'jokers' \(did you mean joker\?\); choose from players, "),
        ({"x": 1}, "there is no option 'x'; choose from players, deck, "),
    ],
)
def test_a_wrong_option_is_refused_with_what_it_allows(options, message):
    with pytest.raises(RulesError, match=message):
        Rules.named("standard", options)


def test_an_unknown_set_is_refused_with_the_nearest():
    with pytest.raises(RulesError, match=r"no rule set 'Clasic' \(did you mean classic\?\)"):
        Rules.named("Clasic")


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize(
    ("option", "value"),
    [("defend_alone", True), ("canadian_loner", True), ("loner_lead", "left_of_loner")],
)
def test_options_about_going_alone_need_four_players(players, option, value):
    with pytest.raises(RulesError, match=f"{option} needs players = 4: with {players} players"):
        Rules(players=players, **{option: value})
