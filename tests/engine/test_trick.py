from itertools import pairwise

import pytest

from euchre_engine.cards import Card, Suit, parse_cards
from euchre_engine.trick import PlayedCard, winning
from euchre_engine.trump import strength, suit_of

CLUBS, DIAMONDS, HEARTS, SPADES = Suit


def winner(text, trump):
    return winning([PlayedCard(*played) for played in enumerate(parse_cards(text))], trump).seat


@pytest.mark.parametrize(
    ("trump", "ranking"),
    [
        (CLUBS, "Joker Jc Js Ac Kc Qc Tc 9c 8c 7c"),
        (DIAMONDS, "Joker Jd Jh Ad Kd Qd Td 9d 8d 7d"),
        (HEARTS, "Joker Jh Jd Ah Kh Qh Th 9h 8h 7h"),
        (SPADES, "Joker Js Jc As Ks Qs Ts 9s 8s 7s"),
    ],
)
def test_trumps_rank_joker_bowers_then_ace_down_above_all_else(trump, ranking):
    trumps = parse_cards(ranking)
    assert {card for card in Card if suit_of(card, trump) is trump} == set(trumps)
    assert all(strength(high, trump) > strength(low, trump) for high, low in pairwise(trumps))
    plain = set(Card) - set(trumps)
    assert strength(trumps[-1], trump) > max(strength(card, trump) for card in plain)


def test_a_plain_suit_ranks_its_jack_between_queen_and_ten():
    cards = parse_cards("As Ks Qs Js Ts 9s 8s 7s")
    assert all(strength(high, HEARTS) > strength(low, HEARTS) for high, low in pairwise(cards))


@pytest.mark.parametrize(
    ("trick", "seat"),
    [
        ("9s Ks As Ts", 2),
        ("As 9h Ks Qs", 1),
        ("As 9h Th Qs", 2),
        ("Ah Jd Kh Qh", 1),
        ("Jd Ah Jh 9h", 2),
        ("Jh Jd Ah Joker", 3),
        ("Joker As Jh", 0),
        ("Ad Jd", 1),
        ("9c", 0),
    ],
)
def test_the_highest_trump_wins_else_the_highest_of_the_suit_led(trick, seat):
    assert winner(trick, HEARTS) == seat


def test_a_high_card_of_a_third_suit_does_not_win():
    assert winner("9s Ac Ad Jc", HEARTS) == 0
    assert winner("9s Ac Ts Ad", HEARTS) == 2
