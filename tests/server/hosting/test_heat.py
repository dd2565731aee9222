import asyncio

import pytest

from euchre_ladder.store import Store, sqlite_url
from euchre_server.arena.settings import LadderSettings
from euchre_server.hosting.heat import Heat, _Playing
from euchre_server.hosting.settings import HostingSettings
from euchre_server.jobs import place_of


@pytest.mark.parametrize(("pace", "sharing"), [(0, 4 * 2), (0.1, 0)])
def test_seats_wait_for_a_core_only_where_no_pace_would_make_them_late(tmp_path, pace, sharing):
    async def seats(store):
        sides = [store.accounts.version(store.accounts.register(n).bot, "1") for n in ("ann", "bo")]
        heat = Heat(
            ladder="pairs",
            settings=LadderSettings(format="pairs", pace=pace),
            hosting=HostingSettings(),
            house={},
            seconds=10,
            sides=sides,
            deals=1,
        )
        return _Playing(heat, store, place_of(database, tmp_path))._stage.seats

    database = sqlite_url(tmp_path / "arena.sqlite")
    with Store(database) as store:
        held = [seat._batching for seat in asyncio.run(seats(store))]
    assert len(set(held)) == 1 and sum(map(bool, held)) == sharing
