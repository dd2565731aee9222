"""Keeps a ladder's ratings up with its games, by fitting them again in another process."""

import asyncio
import time

import structlog

from euchre_ladder.store import Store
from euchre_server.jobs import JobFailed, Jobs

_SHORTEST_REST = 1.0
# Fitting takes at most a fifth of a core, however long the history grows.
_REST_PER_FIT = 4
_REST_AFTER_FAILURE = 5.0

log = structlog.get_logger()


def refit(database: str, ladder: str, anchor: int) -> float:
    """The job: fit all of a ladder's games and save the ratings. Returns the seconds it took."""
    from euchre_ladder.ratings import fit

    began = time.process_time()
    with Store(database) as store:
        through = store.games.newest(ladder)
        store.standings.save(ladder, fit(store.games.results(ladder, through), anchor), through)
    return time.process_time() - began


class Rater:
    def __init__(self, jobs: Jobs, database: str, ladder: str, anchor: int) -> None:
        self._jobs = jobs
        self._arguments = {"database": database, "ladder": ladder, "anchor": anchor}
        self._stale = asyncio.Event()
        self._next_fit = asyncio.Event()

    def outdate(self) -> asyncio.Event:
        """Note that a game was stored. The event is set once the ratings include it."""
        self._stale.set()
        return self._next_fit

    async def run(self) -> None:
        while True:
            await self._stale.wait()
            self._stale.clear()
            fitted, self._next_fit = self._next_fit, asyncio.Event()
            took = await self._fit()
            fitted.set()
            await asyncio.sleep(max(_SHORTEST_REST, _REST_PER_FIT * took))

    async def _fit(self) -> float:
        while True:
            try:
                return float(await self._jobs.run(f"{__name__}:refit", **self._arguments))
            except JobFailed as error:
                log.error("cannot fit ratings", reason=str(error))
                await asyncio.sleep(_REST_AFTER_FAILURE)
