import copy

import pytest

from euchre_engine.cards import Card, Suit, parse_cards
from euchre_engine.hand import Call
from tests.engine.staging import moves, play_out, staged

HOLDINGS = ("Jd Ad 9c Tc Qc", "9d Td Th Js As", "Kd Ah Kc Ks Qs", "Qd Jh Ac 9s Ts")


def view(text, seat, **options):
    return staged(text, holdings=HOLDINGS, **options).view(seat)


def test_before_trump_is_made_cards_have_their_printed_suit():
    seen = view("", 0)
    assert (seen.led, seen.winning, seen.played, seen.legal_cards) == (None, None, (), ())
    assert seen.suit_of(Card.JACK_OF_DIAMONDS) is Suit.DIAMONDS
    assert not seen.would_win(Card.JACK_OF_DIAMONDS)
    assert seen.trumps(Suit.HEARTS) == parse_cards("Jd")
    assert seen.trumps(Suit.DIAMONDS) == parse_cards("Jd Ad")
    assert seen.trumps(Suit.SPADES) == ()


def test_strength_sorts_trumps_last():
    seen = view("order -9s", 0)
    assert tuple(sorted(seen.hand, key=seen.strength)) == parse_cards("9c Tc Qc Ad Jd")


def test_a_view_tells_who_holds_the_trick_and_what_would_take_it():
    seen = view("order -9s Jd Th Ah", 3)
    assert (seen.led, seen.winning) == (Suit.HEARTS, (0, Card.JACK_OF_DIAMONDS))
    assert seen.legal_cards == parse_cards("9h Jh")
    assert [card for card in seen.hand if seen.would_win(card)] == [Card.JACK_OF_HEARTS]


def test_only_the_seat_to_act_has_legal_actions():
    assert view("order", 3).legal_cards == parse_cards("Ac Qd 9h Jh 9s Ts")
    assert [view("order", seat).legal_actions for seat in range(3)] == [()] * 3


def test_only_the_dealer_knows_the_discard():
    views = [view("pass order -9s", seat) for seat in range(4)]
    assert [seen.discard for seen in views] == [None, None, None, Card.NINE_OF_SPADES]
    assert [Card.NINE_OF_SPADES in seen.unseen for seen in views] == [True, True, True, False]
    assert views[0].calls == tuple(map(Call, (0, 1), moves("pass order")))


def test_unseen_cards_are_those_not_held_played_discarded_or_turned_up():
    seen = view("order -9s 9c Th Kc Ac As Qs", 3)
    assert tuple(card for _, card in seen.played) == parse_cards("9c Th Kc Ac As Qs")
    assert seen.unseen == parse_cards("Tc Jc Qc 9d Td Jd Kd Ad Qh Kh Ah Js Ks")


def test_a_seat_that_fails_to_follow_is_void():
    seen = view("order -9s 9c Th Kc Ac 9d Kd Qd Ad Jd Js", 2)
    assert [seen.voids(seat) for seat in range(4)] == [
        set(),
        {Suit.CLUBS, Suit.HEARTS},
        set(),
        set(),
    ]
    assert view("order -9h Jh Jd", 0, dealer=2).voids(0) == set()


@pytest.mark.parametrize(
    ("text", "players", "taken"),
    [
        ("pass", 4, False),
        ("order", 4, True),
        ("order!", 4, True),
        ("pass order", 4, True),
        ("pass order!", 4, False),
        ("pass pass pass order!", 4, True),
        ("pass pass pass pass clubs", 4, False),
        ("order", 2, True),
    ],
)
def test_the_upcard_is_taken_when_ordered_up_to_a_dealer_in_play(text, players, taken):
    assert view(text, 0, players=players).upcard_taken is taken


@pytest.mark.parametrize(
    ("text", "players", "seat", "side", "partner", "allies"),
    [
        ("", 4, 3, 1, 1, [1, 3]),
        ("order", 2, 1, 1, None, [1]),
        ("", 3, 2, 2, None, [2]),
        ("order", 3, 2, 2, None, [1, 2]),
        ("order", 3, 0, 0, None, [0]),
    ],
)
def test_allies_are_partners_or_fellow_defenders(text, players, seat, side, partner, allies):
    seen = view(text, seat, players=players)
    assert (seen.side, seen.partner) == (side, partner)
    assert [other for other in range(players) if seen.is_ally(other)] == allies


def test_a_view_stays_as_it_was_while_the_game_goes_on():
    game = staged("order -9d Ah")
    seen = game.view(1)
    kept = copy.deepcopy(seen)
    play_out(game)
    assert seen == kept != game.view(1)
