import math
import random
from collections import Counter

import pytest

from euchre_ladder.head_to_head import estimate


def match(rng, elo, deals, sides, luck):
    """With chance `luck` the cards decide a deal, and each bot wins it once."""
    odds = 10 ** (elo / 400)
    by_skill = (odds / (odds + sides - 1) - luck / sides) / (1 - luck)
    return Counter(
        (1 if rng.random() < luck else sum(rng.random() < by_skill for _ in range(sides)), sides)
        for _ in range(deals)
    )


@pytest.mark.parametrize(
    ("elo", "deals", "sides", "luck"),
    [(0, 50, 2, 0.4), (40, 200, 2, 0.6), (300, 100, 2, 0.0), (60, 100, 3, 0.4)],
)
def test_the_interval_covers_the_truth_95_times_in_100(elo, deals, sides, luck):
    rng = random.Random(1)
    found = [estimate(match(rng, elo, deals, sides, luck), sides) for _ in range(1500)]
    assert 0.93 <= sum(each.low <= elo <= each.high for each in found) / len(found) <= 0.97


@pytest.mark.parametrize("sides", [2, 3])
def test_even_splits_give_exactly_zero_and_an_open_interval(sides):
    elo, low, high = estimate({(1, sides): 50}, sides)
    assert str(elo) == "0.0"
    assert low < -5 and high > 5


@pytest.mark.parametrize("won", [0, 2])
@pytest.mark.parametrize("deals", [1, 10**7])
def test_a_clean_sweep_is_finite(won, deals):
    elo, low, high = estimate({(won, 2): deals}, 2)
    assert -math.inf < low < elo < high < math.inf
    assert (elo > 0) == (won > 0)


def test_one_swept_deal_proves_nothing():
    assert estimate({(2, 2): 1}, 2).low < 0


def test_no_deals_say_nothing():
    assert estimate({}, 2) == estimate({(1, 2): 0}, 2) == (0, -2000, 2000)


def test_a_deal_whose_games_always_agree_counts_as_one_game():
    paired = estimate({(2, 2): 300, (0, 2): 200}, 2)
    assert paired == pytest.approx(estimate({(1, 1): 300, (0, 1): 200}, 2), abs=0.2)


@pytest.mark.parametrize(("samples", "sides"), [({(3, 2): 1}, 2), ({(1, 2): -1}, 2), ({}, 1)])
def test_an_impossible_match_is_refused(samples, sides):
    with pytest.raises(ValueError, match=r"cannot|two sides"):
        estimate(samples, sides)
