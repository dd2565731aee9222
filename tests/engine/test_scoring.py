import pytest

from euchre_engine.rules import Rules
from euchre_engine.scoring import game_winner, hand_points
from tests.engine.staging import play_out, staged


@pytest.mark.parametrize(
    ("players", "maker", "loners", "by_tricks"),
    [
        (4, 0, 0, "02 02 02 10 10 20"),
        (4, 3, 0, "20 20 20 01 01 02"),
        (4, 2, 1, "02 02 02 10 10 40"),
        (4, 1, 2, "40 40 40 01 01 04"),
        (2, 1, 0, "20 20 20 01 01 02"),
        (3, 0, 0, "022 022 022 100 100 300"),
        (3, 2, 0, "220 220 220 001 001 003"),
    ],
)
def test_each_sides_points_follow_from_the_makers_tricks(players, maker, loners, by_tricks):
    rules = Rules(players=players)
    points = [
        hand_points(rules, maker, tricks, alone=loners > 0, defended_alone=loners > 1)
        for tricks in range(6)
    ]
    assert points == [tuple(map(int, digits)) for digits in by_tricks.split()]


@pytest.mark.parametrize(
    ("options", "text", "points"),
    [
        ({}, "order", (2, 0)),
        ({}, "pass pass order", (2, 0)),
        ({}, "order!", (4, 0)),
        ({}, "pass order", (2, 0)),
        ({}, "pass order!", (2, 0)),
        ({"defend_alone": True}, "pass order! pass pass", (2, 0)),
        ({"defend_alone": True}, "order! -9d defend!", (4, 0)),
        ({"players": 2}, "order", (2, 0)),
        ({"players": 2}, "pass order", (2, 0)),
        ({"players": 3}, "order", (3, 0, 0)),
        ({"players": 3}, "pass order", (2, 0, 2)),
    ],
)
def test_a_hand_in_which_seat_0_takes_every_trick_is_scored(options, text, points):
    game = staged(text, **options)
    assert play_out(game).points == game.score == points


def test_a_lone_defender_scores_four_for_the_euchre():
    assert play_out(staged("pass order! defend!", defend_alone=True)).points == (4, 0)


@pytest.mark.parametrize(
    ("options", "score", "dealer", "winner"),
    [
        ({}, (9, 9), 0, None),
        ({}, (10, 9), 0, 0),
        ({}, (9, 13), 3, 1),
        ({"target": 5}, (4, 5), 1, 1),
        ({"target": 100}, (99, 10), 1, None),
        ({"players": 2}, (3, 10), 1, 1),
        ({"players": 3}, (9, 9, 9), 0, None),
        ({"players": 3}, (10, 11, 0), 2, 1),
        ({"players": 3}, (10, 10, 0), 0, 1),
        ({"players": 3}, (10, 10, 0), 1, 0),
        ({"players": 3}, (10, 10, 0), 2, 0),
        ({"players": 3}, (11, 9, 11), 0, 2),
    ],
)
def test_the_highest_at_the_target_wins_and_of_equals_the_first_from_the_eldest(
    options, score, dealer, winner
):
    assert game_winner(Rules(**options), score, dealer) == winner
