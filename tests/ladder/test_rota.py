import math
from random import Random

from euchre_ladder.accounts import Bot, Version
from euchre_ladder.rota import REST_SECONDS, SETTLED_GAMES, Rota


def version(id, owner):
    return Version(id, Bot(id, f"bot{id}", owner, f"owner{owner}"), "1")


ANCHOR, EXPERT = HOUSE = version(1, 0), version(2, 0)
OLD, SIBLING, RIVAL, NEW = PLAYING = version(3, 1), version(4, 1), version(5, 2), version(6, 3)


def rota():
    return Rota({OLD.id: 900, SIBLING.id: 100, RIVAL.id: 3000}, Random(0))


def test_the_version_with_the_fewest_games_plays_first_briefly_and_against_the_anchor():
    assert rota().due(PLAYING, 0) == [NEW, SIBLING, OLD, RIVAL]
    assert [rota().games_for(each) for each in (NEW, SIBLING, RIVAL)] == [20, 100, 1000]
    assert rota().opponents(NEW, PLAYING, HOUSE, 2) == [ANCHOR, ANCHOR]


def test_no_owner_meets_itself_and_a_failing_version_is_nobodys_opponent():
    turns = rota()
    turns.count(NEW.id, 1, failed=True, now=0)
    drawn = [turns.opponents(OLD, PLAYING, HOUSE, 2) for _ in range(200)]
    assert {each for pair in drawn for each in pair} == {RIVAL, ANCHOR, EXPERT}
    assert [RIVAL, RIVAL] not in drawn


def test_a_version_that_keeps_failing_waits_twice_as_long_each_time_until_it_plays():
    turns, waits = rota(), []
    for failed in (True, True, True, False, True):
        turns.count(NEW.id, 1, failed=failed, now=0)
        waits.append(turns.next_due([NEW]))
    assert waits == [30, 60, 120, 0, 30]


def test_a_settled_version_rests_and_a_busy_one_is_not_due():
    turns = rota()
    turns.count(RIVAL.id, SETTLED_GAMES, failed=False, now=0)
    assert turns.due([RIVAL], REST_SECONDS - 1) == [] and turns.games_for(RIVAL) == 20
    turns.begin(RIVAL)
    assert turns.due([RIVAL], REST_SECONDS) == [] and turns.next_due([RIVAL]) == math.inf
    turns.end(RIVAL)
    assert turns.due([RIVAL], REST_SECONDS) == [RIVAL]


def test_a_slow_version_does_not_take_the_turns_of_those_with_more_games():
    turns, served = rota(), []
    for _ in range(8):
        served.append(version := turns.due(PLAYING, 0)[0])
        turns.begin(version)
        turns.count(version.id, 1, failed=False, now=0)
        turns.end(version)
    assert served == [NEW, SIBLING, OLD, RIVAL] * 2
