import copy
import pickle

import pytest

from euchre_engine.actions import EVERY_ACTION, Discard, NameTrump, OrderUp, Play
from euchre_engine.cards import Card, Rank, Suit, parse_cards
from tests.engine.staging import moves


@pytest.mark.parametrize(
    ("card", "spellings"),
    [
        (Card.JACK_OF_SPADES, ["Js", "JS", "js", "J♠", "J♤", "J♠\ufe0f", "\ufeffJs", " Js\r\n"]),
        (Card.TEN_OF_HEARTS, ["10h", "Th", "tH", "10♥", "10♡"]),
        (Card.SEVEN_OF_CLUBS, ["7c", "7♣", "7♧"]),
        (Card.ACE_OF_DIAMONDS, ["Ad", "A♦", "A♢"]),
        (Card.JOKER, ["Joker", "JOKER"]),
    ],
)
def test_a_card_is_read_as_players_write_it(card, spellings):
    assert {Card.parse(text) for text in spellings} == {card}


@pytest.mark.parametrize("text", ["", "J", "s", "6h", "1h", "Jx", "sJ", "JsJs", "75", "Jokers"])
def test_what_is_no_card_is_refused_with_the_way_to_write_one(text):
    with pytest.raises(ValueError, match="as in Js or 10♥") as error:
        Card.parse(text)
    assert f"{text!r} is not a card" in str(error.value)


def test_every_card_reads_back_from_its_print():
    assert [Card.parse(f"{card}") for card in Card] == list(Card)
    assert f"{Card.JACK_OF_SPADES:>3} {Card.TEN_OF_HEARTS} {Card.JOKER}" == " J♠ 10♥ Joker"
    assert repr(Card.JOKER) == "Card.JOKER"


@pytest.mark.parametrize("text", ["Js 9h", "Js,9h", " Js ,\r\n\r\n9h, ", "\ufeff\r\nJs 9h"])
def test_cards_are_parted_by_spaces_or_commas(text):
    assert parse_cards(text) == (Card.JACK_OF_SPADES, Card.NINE_OF_HEARTS)


def test_a_card_is_named_and_numbered_by_its_rank_and_suit():
    for card in set(Card) - {Card.JOKER}:
        assert card.name == f"{card.rank.name}_OF_{card.suit.name}"
        assert Card.of(card.rank, card.suit) is card
    assert (Card.JOKER.rank, Card.JOKER.suit) == (Rank.JOKER, Suit.SPADES)


def test_the_next_suit_is_the_other_of_its_colour():
    assert [f"{suit}{suit.next}" for suit in Suit] == ["♣♠", "♦♥", "♥♦", "♠♣"]


def test_actions_are_values():
    assert Play(Card.JOKER) == Play(card=79) != Discard(Card.JOKER)
    assert NameTrump(Suit.CLUBS) == NameTrump(alone=False, suit=1) != NameTrump(1, alone=True)
    assert len(set(EVERY_ACTION)) == 12 + 2 * len(Card)
    for action in EVERY_ACTION:
        assert pickle.loads(pickle.dumps(action)) == copy.deepcopy(action) == action


@pytest.mark.parametrize("alone", [None, (), [], 0, 2, [Card.JOKER]])
def test_any_truth_value_says_whether_a_call_is_alone(alone):
    assert OrderUp(alone) == OrderUp(bool(alone))
    assert NameTrump(Suit.CLUBS, alone) == NameTrump(Suit.CLUBS, bool(alone))


def test_actions_print_in_the_words_of_the_table():
    said = ", ".join(map(str, moves("pass order order! clubs hearts! defend! -9h Js")))
    assert said == (
        "pass, order it up, order it up alone, name clubs, name hearts alone, defend alone, "
        "discard 9♥, play J♠"
    )
