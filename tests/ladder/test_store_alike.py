"""Where SQLite and PostgreSQL differ, the store does not."""

from datetime import UTC, datetime

import pytest

from euchre_ladder.games import Seat
from euchre_ladder.store import Store, StoreError, copying, sqlite_url
from tests.ladder.databases import dump, sql
from tests.ladder.test_store_games import game, store  # noqa: F401

# ruff: noqa: F811


def test_text_that_a_database_cannot_hold_is_marked_and_loses_no_game(store):
    store.games.write([], [game(1, reason="a\0b\ud800é\n"), game(2, reason="\0")])
    assert store.games.get(game(1).id).reason == "a\ufffdb\ufffdé\n"
    for odd in ("\0", "\udc80"):
        assert store.standings.through(odd) == store.totals.games(odd) == 0


def test_a_number_too_large_for_its_column_matches_nothing(store):
    store.games.write([], [game(1)])
    assert store.games.list(bot_id=2**40, limit=1) == store.standings.history("open", 2**40) == []
    assert store.uploads.count_attempt(1, datetime.now(UTC), 2**40) is None


def test_ties_are_in_the_order_of_code_points(store):
    names = ["x-b", "x_a", "xz", "xé"]
    ids = [store.accounts.version(store.accounts.register(n).bot, "1").id for n in names]
    store.games.write([], [game(id, seats=(Seat(1, 0), Seat(id, 1))) for id in ids])
    assert [each.bot_name for each in store.totals.meetings("open", 1)] == names


def test_results_are_read_whole_with_game_numbers_past_32_bits(store, url):
    store.games.write([], [game(0, ladder="other")])
    sql(url, "INSERT INTO games SELECT 5000000000, 'x', 1, 0, '', 0, '', NULL, 0")
    store.games.write([], [game(n, winner=n % 2) for n in (1, 2, 3)])
    assert [result.winner for result in store.games.results("open")] == [1, 0, 1]


def test_a_copy_has_every_row_and_its_ids_go_on(store, url, new_database, tmp_path):
    store.games.write([game(0, winner=None)], [game(1)])
    store.uploads.add(store.accounts.bot_named("a"), "up", [b"\0\xff"], 2, datetime.now(UTC))
    file, back = sqlite_url(tmp_path / "between.db"), new_database()
    assert copying.copy_arena(url, file)["games"] == copying.copy_arena(file, back)["games"] == 1
    assert dump(url) == dump(file) == dump(back)
    with Store(back) as copy:
        assert copy.accounts.register("new").bot.id == 6


def test_a_copy_that_fails_leaves_nothing_and_can_be_made_again(store, url, new_database):
    def fail_after_some(_, batches=iter(range(3))):  # noqa: B008
        if next(batches, None) is None:
            raise KeyboardInterrupt

    store.games.write([], [game(1)])
    target = new_database()
    with pytest.raises(KeyboardInterrupt):
        copying.copy_arena(url, target, fail_after_some)
    assert not any(dump(target).values())
    copying.copy_arena(url, target)
    assert dump(target) == dump(url)


def test_a_copy_that_loses_rows_is_undone(store, url, new_database, monkeypatch):
    store.games.write([], [game(1)])
    batches, target = copying.Database.batches, new_database()

    def all_but_a_seat(*arguments):
        return (rows[1:] if "seat" in rows[0] else rows for rows in batches(*arguments))

    monkeypatch.setattr(copying.Database, "batches", all_but_a_seat)
    with pytest.raises(StoreError, match="3 of the 4 rows of seats"):
        copying.copy_arena(url, target)
    assert not any(dump(target).values())
