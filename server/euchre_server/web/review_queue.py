"""The games that wait for a review. They are worked out one at a time, and visitors take turns."""

import asyncio
import time
from collections.abc import Callable
from itertools import chain, zip_longest

import structlog

from euchre_server.jobs import JobFailed, Jobs
from euchre_server.web.problems import Busy, TooMany

MOST_GAMES = 200
MOST_GAMES_A_VISITOR = 10

_JOB = "euchre_server.web.review_job:save_review"
# The first review on a machine also compiles the solver, at a low priority.
_LONGEST_JOB = 600.0
# Shorter than an idle worker lives, since a new one has to load the solver.
_LONGEST_REST = 5.0
_FAILURE_STANDS = 60.0

log = structlog.get_logger()


class ReviewQueue:
    """Belongs to one event loop."""

    def __init__(
        self, jobs: Jobs, database: str, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._jobs = jobs
        self._database = database
        self._clock = clock
        # By visitor, in the order of their turns. A game may be in the lines of several.
        self._lines: dict[str, list[str]] = {}
        self._running: str | None = None
        self._failed_at: dict[str, float] = {}
        self._working: asyncio.Task[None] | None = None

    def ask(self, game: str, visitor: str) -> None:
        """Raises TooMany or Busy. A game that is under way, or has just failed, is left as is."""
        line = self._lines.get(visitor, [])
        if game in line or game == self._running or self.failed(game):
            return
        waiting = self._order()
        if len(line) >= MOST_GAMES_A_VISITOR or sum(map(len, self._lines.values())) >= MOST_GAMES:
            if game in waiting:
                return
            if len(line) >= MOST_GAMES_A_VISITOR:
                raise TooMany(
                    f"Your address has {len(line)} games waiting for a review already. "
                    "Ask again when one is done."
                )
            raise Busy("The queue for reviews is full. Ask again in a minute.")
        self._lines[visitor] = [*line, game]
        if self._working is None or self._working.done():
            self._working = asyncio.create_task(self._work())

    def place(self, game: str) -> int | None:
        """0 if it is being worked out, 1 if it is next, and None if it is not in the queue."""
        order = [self._running, *self._order()]
        return order.index(game) if game in order else None

    def failed(self, game: str) -> bool:
        """Lately. So a game that cannot be reviewed is not tried over and over."""
        since = self._clock() - _FAILURE_STANDS
        self._failed_at = {each: at for each, at in self._failed_at.items() if at > since}
        return game in self._failed_at

    def _order(self) -> list[str]:
        turns = chain.from_iterable(zip_longest(*self._lines.values()))
        return list(dict.fromkeys(game for game in turns if game is not None))

    def _take_next(self) -> str:
        visitor = next(iter(self._lines))
        self._lines[visitor] = self._lines.pop(visitor)
        game = self._lines[visitor][0]
        self._lines = {
            each: rest
            for each, line in self._lines.items()
            if (rest := [other for other in line if other != game])
        }
        return game

    async def _work(self) -> None:
        while self._lines:
            began = self._clock()
            self._running = self._take_next()
            try:
                await self._review(self._running)
            finally:
                self._running = None
            # Low priority does not leave the tables their caches, nor hold on every system.
            await asyncio.sleep(min(self._clock() - began, _LONGEST_REST))

    async def _review(self, game: str) -> None:
        try:
            async with asyncio.timeout(_LONGEST_JOB):
                await self._jobs.run(_JOB, database=self._database, game=game)
            return
        except JobFailed as error:
            reason = str(error)
        except TimeoutError:
            await self._jobs.close()
            reason = f"it was stopped after {_LONGEST_JOB:g} s"
        log.error("cannot review a game", game=game, reason=reason)
        self._failed_at[game] = self._clock()
