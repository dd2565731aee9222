"""Runs a final's heats on this machine, as many at once as fit, and measures how fast they go."""

import asyncio
import statistics
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import SystemRandom
from typing import Any

from euchre_ladder.accounts import Version
from euchre_ladder.finals import Shape, Speed
from euchre_ladder.seasons import Season, SeasonError
from euchre_server.arena.settings import LadderSettings
from euchre_server.hosting.sandbox import machine
from euchre_server.hosting.settings import HostingSettings
from euchre_server.jobs import Jobs
from euchre_server.season.heat import FinalHeat, Report

_GROUP = 4
# More than a ladder runs, since a sandbox in a heat waits for most of the time.
_SANDBOXES_A_CORE = 16
_FOR_CHECKS = 1
_TRIAL_SECONDS, _TRIAL_DEALS, _TRIALS = 4.0, 100_000, 3
# About as many as a game has, forced ones included.
_MOVES_A_GAME = 300


@dataclass(frozen=True)
class Grounds:
    """What every final of an arena shares."""

    database: str
    data: Path
    hosting: HostingSettings
    house: Mapping[str, Version]


def final_settings(season: Season, pace: float) -> LadderSettings:
    return LadderSettings.model_validate({**season.settings, "format": "pairs", "pace": pace})


class Venue:
    """Close it, which voids any game that is still running."""

    def __init__(self, grounds: Grounds, season: Season, pace: float, entries: int) -> None:
        self._grounds = grounds
        self._season, self._ladder = season.name, season.final_ladder
        self._rater = Jobs()
        self.settings = final_settings(season, pace)
        rules, hosting = self.settings.rules, grounds.hosting
        by_cores = int(machine.cores() * _SANDBOXES_A_CORE / max(1.0, hosting.cpus)) + _FOR_CHECKS
        by_memory = machine.memory_mb() * 3 // 4 // hosting.memory_mb
        sandboxes = max(machine.FEWEST_SANDBOXES, hosting.sandboxes or min(by_cores, by_memory))
        room = (sandboxes - _FOR_CHECKS) // rules.players
        group = max(rules.sides, min(_GROUP, room, entries))
        # Without a pace a heat keeps a core busy, and one more fills the gaps.
        at_once = room // group if pace else min(room // group, machine.cores() + 1)
        self.shape = Shape(entries, rules.sides, group, max(1, at_once))
        self._workers = [Jobs() for _ in range(self.shape.heats_at_once)]
        self._idle = list(self._workers)

    async def play(
        self, deals: Mapping[Version, int], seconds: float, *, trial: bool = False
    ) -> Report:
        """At most `shape.heats_at_once` at a time. Raises JobFailed."""
        grounds = self._grounds
        heat = FinalHeat(
            database=grounds.database,
            data=grounds.data,
            ladder=self._ladder,
            settings=self.settings,
            hosting=grounds.hosting,
            house=dict(grounds.house),
            seconds=seconds,
            entries=list(deals),
            deals={entry.id: count for entry, count in deals.items()},
            trial=trial,
        )
        worker = self._idle.pop()
        try:
            job = f"{FinalHeat.__module__}:play_final_heat"
            reply = await worker.run(job, heat=heat.model_dump_json(by_alias=True))
        finally:
            self._idle.append(worker)
        return Report.model_validate(reply)

    async def order(self) -> list[int]:
        """The ids of the versions with games, by their ratings so far. Raises JobFailed."""
        return list(await self._rate("order"))

    async def conclude(self) -> None:
        """Void the games that are still running, and write down the standings."""
        await asyncio.gather(*(worker.close() for worker in self._workers))
        await self._rate("conclude")

    async def measure(self, entries: Sequence[Version]) -> Speed:
        """Time some heats of entries drawn by lot. Raises SeasonError if none can play."""
        lanes = range(self.shape.heats_at_once)
        job, hosting = f"{FinalHeat.__module__}:prepare", self._grounds.hosting.model_dump_json()
        data = str(self._grounds.data)
        await asyncio.gather(*(each.run(job, hosting=hosting, data=data) for each in self._workers))
        timed: list[Speed] = []
        for _ in range(_TRIALS):
            timed += filter(None, await asyncio.gather(*(self._time(entries) for _ in lanes)))
            # Several, as one slow entry would else speak for them all.
            if len(timed) >= min(_TRIALS, self.shape.heats):
                break
        if not timed:
            raise SeasonError("No entry that was tried could play. See `euchre admin doctor`.")
        return typical(timed)

    def speed_of(self, report: Report, seconds: float) -> Speed | None:
        """Of a heat that took `seconds` in all. None if it played nothing."""
        games = report.outcome.games
        deals = sum(games.values()) / self.shape.sides / len(games)
        if not deals:
            return None
        # However few its deals, a heat lasts for a paced game.
        waiting = min(self.settings.pace * _MOVES_A_GAME, report.playing / 2)
        # The last to end is longer than most, and a busy machine stretches it further.
        tail = max(waiting, report.tail) if waiting else 0.0
        return Speed(seconds - report.playing + tail, (report.playing - waiting) / deals)

    async def close(self) -> None:
        await asyncio.gather(*(worker.close() for worker in (*self._workers, self._rater)))

    async def _rate(self, job: str) -> Any:
        database, season = self._grounds.database, self._season
        return await self._rater.run(
            f"{__package__}.placings:{job}", database=database, season=season
        )

    async def _time(self, entries: Sequence[Version]) -> Speed | None:
        began = time.monotonic()
        deals = dict.fromkeys(SystemRandom().sample(entries, self.shape.group), _TRIAL_DEALS)
        seconds = _TRIAL_SECONDS + self.settings.pace * _MOVES_A_GAME
        report = await self.play(deals, seconds, trial=True)
        return self.speed_of(report, time.monotonic() - began)


def typical(speeds: Sequence[Speed]) -> Speed:
    """The median, so that a heat with a slow entry in it sets nobody's share of the games."""
    return Speed(*map(statistics.median_low, zip(*speeds, strict=True)))
