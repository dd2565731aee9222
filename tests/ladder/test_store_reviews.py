import random

import pytest

from euchre_ladder.store import StoreError, reviews
from tests.ladder.databases import sql
from tests.ladder.test_store_games import game, store, void  # noqa: F401


@pytest.fixture
def cache(store):  # noqa: F811
    store.games.write([void(0)], [game(n) for n in range(1, 9)])
    return store.reviews


def test_a_review_is_kept_compressed_by_game_and_method(cache, url):
    cache.save(game(1).id, 1, b"first")
    cache.save(game(1).id, 1, b"again" * 1000)
    cache.save(game(1).id, 2, b"better")
    assert [cache.get(game(1).id, n) for n in (1, 2, 3)] == [b"again" * 1000, b"better", None]
    assert cache.get(game(2).id, 1) is cache.get("\0", 1) is None
    assert sql(url, "SELECT max(length(packed)) < 100 FROM reviews") == [(1,)]


def test_the_oldest_reviews_make_room(cache, monkeypatch):
    monkeypatch.setattr(reviews, "MOST_BYTES", 3500)

    def kept_after(n, size):
        cache.save(game(n).id, 1, random.Random(n).randbytes(size))
        return [n for n in range(1, 9) if cache.get(game(n).id, 1)]

    assert [kept_after(n, 1000) for n in (5, 1, 2, 3)] == [[5], [1, 5], [1, 2, 5], [1, 2, 3]]
    assert kept_after(4, 2000) == [3, 4]


def test_a_running_game_has_no_review(cache):
    with pytest.raises(StoreError, match="no finished game"):
        cache.save(void(0).id, 1, b"early")


def test_a_damaged_review_reads_as_none_and_can_be_replaced(cache, url):
    cache.save(game(1).id, 1, b"first")
    sql(url, "UPDATE reviews SET packed = :damaged", damaged=b"\1\0")
    assert cache.get(game(1).id, 1) is None
    cache.save(game(1).id, 1, b"second")
    assert cache.get(game(1).id, 1) == b"second"
