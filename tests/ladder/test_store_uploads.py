from datetime import UTC, datetime, timedelta

import pytest

from euchre_ladder.store import Store, StoreError
from tests.ladder.databases import sql

NOW = datetime(2030, 1, 1, tzinfo=UTC)
HOUR = timedelta(hours=1)


@pytest.fixture
def store(url):
    with Store(url) as store:
        yield store


@pytest.fixture
def bot(store):
    return store.accounts.register("left").bot


def test_the_version_that_plays_is_the_last_added_or_chosen_and_is_current(store, bot, url):
    def current():
        return sql(url, "SELECT label FROM versions ORDER BY recency DESC")[0][0]

    first = store.uploads.add(bot, "a", [b"1", b"2"], 5, NOW)
    second = store.uploads.add(bot, "b", [b"3"], 7, NOW + HOUR)
    assert (store.uploads.playing(), current()) == ([second], "b")
    assert store.uploads.choose(bot, "a") == first
    assert (store.uploads.playing(), current()) == ([first], "a")
    listed = [(u.version, u.submitted, u.playing) for u in store.uploads.of_bot(bot)]
    assert listed == [(second, NOW + HOUR, False), (first, NOW, True)]
    store.uploads.retire(bot)
    assert store.uploads.playing() == []
    assert list(store.uploads.archive(first)) == [b"1", b"2"]


def test_only_the_bots_own_uploads_can_be_chosen(store, bot):
    store.uploads.add(store.accounts.register("right").bot, "theirs", [b""], 0, NOW)
    store.accounts.version(bot, "remote")
    assert [store.uploads.choose(bot, label) for label in ("theirs", "remote", "\0")] == [None] * 3


def test_others_write_between_chunks_and_an_unfinished_archive_leaves_nothing(store, bot, url):
    def chunks():
        yield b"1"
        store.accounts.register("meanwhile")
        assert sql(url, "SELECT data FROM archive_chunks") == [(b"1",)]
        assert store.uploads.of_bot(bot) == []
        raise KeyError

    with pytest.raises(KeyError):
        store.uploads.add(bot, "a", chunks(), 1, NOW)
    assert sql(url, "SELECT * FROM archive_chunks") == sql(url, "SELECT * FROM versions") == []


def test_a_sweep_takes_only_what_a_crash_left(store, bot, url):
    store.uploads.add(bot, "a", [b"kept"], 1, NOW)
    sql(url, "INSERT INTO archive_chunks VALUES ('half', 0, '0'), ('half', 1, '0')")
    store.uploads.sweep()
    assert sql(url, "SELECT data FROM archive_chunks") == [(b"kept",)]


def test_a_damaged_archive_is_noticed(store, bot, url):
    version = store.uploads.add(bot, "a", [b"1", b"2"], 1, NOW)
    sql(url, "DELETE FROM archive_chunks WHERE number = 1")
    with pytest.raises(StoreError, match="left a is damaged"):
        list(store.uploads.archive(version))


def test_attempts_are_limited_for_each_owner_in_any_24_hours(store, bot):
    def attempt(hours, owner=bot.owner_id):
        return store.uploads.count_attempt(owner, NOW + hours * HOUR, 2)

    assert [attempt(0), attempt(5), attempt(23)] == [None, None, NOW + 24 * HOUR]
    assert attempt(23, store.accounts.register("right").bot.owner_id) is None
    assert [attempt(24), attempt(24)] == [None, NOW + 29 * HOUR]


def test_trouble_of_any_size_and_kind_keeps_its_start_and_end(store, bot):
    version = store.uploads.add(bot, "a", [b""], 0, NOW)
    store.uploads.note_trouble(version.id, "why\0\udc80" + "x" * 100_000 + "last words")
    trouble = store.uploads.of_bot(bot)[0].trouble
    assert trouble.startswith("why\ufffd\ufffd") and trouble.endswith("last words")
    assert len(trouble) < 9000
