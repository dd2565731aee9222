from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from euchre_ladder.results import Rating
from euchre_ladder.seating import PATIENCE, Waiting, house_games_due, parties


def tables(waiting, owners, now, players=4, seed=0):
    return list(parties(waiting, owners, players, now, Random(seed)))


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.integers(0, 6), max_size=30), st.integers(2, 4), st.integers(0, 1000))
def test_everyone_who_has_waited_is_seated_once_and_no_owner_twice_at_a_table(
    owners, players, seed
):
    waiting = [Waiting(bot, owner, 0.0) for bot, owner in enumerate(owners)]
    seated = tables(waiting, 7, PATIENCE, players, seed)
    assert sorted(bot for party in seated for bot in party.bots) == list(range(len(owners)))
    for party in seated:
        assert len({owners[bot] for bot in party.bots}) == len(party.bots)
        assert len(party.bots) + party.with_anchor <= players


def test_a_bot_alone_at_the_ladder_plays_at_once():
    assert [party.bots for party in tables([Waiting("a", 1, 0.0)], 1, now=0.0)] == [["a"]]


def test_a_bot_waits_a_little_for_a_busy_rival():
    waiting = [Waiting("a", 1, 0.0)]
    assert tables(waiting, 2, now=PATIENCE / 2) == []
    assert len(tables(waiting, 2, now=PATIENCE)) == 1


def test_the_longest_wait_is_served_first_and_the_anchor_keeps_playing():
    waiting = [Waiting(bot, bot, 1.0 if bot != 3 else 0.9) for bot in range(9)]
    firsts = [tables(waiting, 9, now=1.0, seed=seed)[0] for seed in range(400)]
    assert all(3 in party.bots for party in firsts)
    assert {bot for party in firsts for bot in party.bots} == set(range(9))
    assert 70 < sum(party.with_anchor for party in firsts) < 130


def test_a_house_bot_settles_by_its_interval_or_at_last_by_its_games():
    def rating(margin, games):
        return Rating(1, 1000, 1000 - margin, 1000 + margin, games, 0)

    unsettled = [None, rating(10, 5), rating(60, 300), rating(60, 590)]
    assert [house_games_due(each, 600) for each in unsettled] == [100, 100, 100, 10]
    assert house_games_due(rating(39, 300), 600) == house_games_due(rating(300, 600), 600) == 0
    assert house_games_due(None, 0) == 0
