"""Runs a final's heats, here or on workers, as many at once as fit, and measures their speed."""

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
from euchre_server.hosting.resuming import Attempts
from euchre_server.hosting.sandbox import machine
from euchre_server.hosting.settings import HostingSettings
from euchre_server.hosting.spell import Outcome
from euchre_server.jobs import JobFailed, Jobs, place_of
from euchre_server.season.heat import FinalHeat, Report
from euchre_server.worker.crew import Crew
from euchre_server.worker.offer import FOR_CHECKS, Offer, final_sandboxes

_GROUP = 4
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


def trial_seconds(pace: float) -> float:
    """For how long a heat of the trial starts new deals."""
    return _TRIAL_SECONDS + pace * _MOVES_A_GAME


class Venue:
    """Close it, which voids any game that is still running."""

    def __init__(self, grounds: Grounds, season: Season, pace: float, entries: int) -> None:
        """It is shaped to the workers that are alive now, which takes one query."""
        self._grounds = grounds
        self._season, self._ladder = season.name, season.final_ladder
        self._rater = Jobs()
        self.settings = final_settings(season, pace)
        rules, hosting = self.settings.rules, grounds.hosting
        own = Offer(cores=machine.cores(), final_sandboxes=final_sandboxes(hosting))
        place = place_of(grounds.database, grounds.data, hosting.pythons)
        self._group = rules.sides
        self._crew = Crew(place, "heats", own, self._heats_at_once)
        self._crew.look()
        room = min(map(self._room, self._crew.workers or [own]))
        self._group = max(rules.sides, min(_GROUP, room, entries))
        self.shape = Shape(entries, rules.sides, self._group, self._crew.capacity)
        self._watching = asyncio.create_task(self._crew.watch(lambda: None))

    async def play(
        self, deals: Mapping[Version, int], seconds: float, *, trial: bool = False
    ) -> Report:
        """At most `shape.heats_at_once` at a time. Raises JobFailed."""
        grounds = self._grounds
        heat = FinalHeat(
            ladder=self._ladder,
            settings=self.settings,
            hosting=grounds.hosting,
            house=dict(grounds.house),
            seconds=seconds,
            entries=list(deals),
            deals={entry.id: count for entry, count in deals.items()},
            trial=trial,
        )
        attempts = Attempts(heat, grounds.database)
        try:
            reply = await attempts.run(self._crew, f"{FinalHeat.__module__}:play_final_heat")
        except JobFailed:
            # Games that are stored must be counted, or their entries would be given them again.
            if not attempts.in_all(Outcome()).games:
                raise
            reply = None
        unfinished = Report(outcome=Outcome(), mishaps={}, playing=0.0)
        report = Report.model_validate(reply) if reply else unfinished
        if (outcome := attempts.in_all(report.outcome)) != report.outcome:
            # Its time says nothing of the speed.
            return Report(outcome=outcome, mishaps=report.mishaps, playing=0.0)
        return report

    async def order(self) -> list[int]:
        """The ids of the versions with games, by their ratings so far. Raises JobFailed."""
        return list(await self._rate("order"))

    async def conclude(self) -> None:
        """Void the games that are still running, and write down the standings."""
        await self._crew.close()
        await self._rate("conclude")

    async def measure(self, entries: Sequence[Version]) -> Speed:
        """Time some heats of entries drawn by lot. Raises SeasonError if none can play."""
        lanes = range(self.shape.heats_at_once)
        job = f"{FinalHeat.__module__}:prepare"
        hosting = self._grounds.hosting.model_dump_json(exclude={"pythons"})
        await asyncio.gather(*(self._crew.run(job, hosting=hosting) for _ in lanes))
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
        if not report.playing or not any(games.values()):
            return None
        deals = sum(games.values()) / self.shape.sides / len(games)
        # However few its deals, a heat lasts for a paced game.
        waiting = min(self.settings.pace * _MOVES_A_GAME, report.playing / 2)
        # The last to end is longer than most, and a busy machine stretches it further.
        tail = max(waiting, report.tail) if waiting else 0.0
        return Speed(seconds - report.playing + tail, (report.playing - waiting) / deals)

    async def close(self) -> None:
        self._watching.cancel()
        await asyncio.gather(self._crew.close(), self._rater.close())
        self._crew.disconnect()

    def _room(self, offer: Offer) -> int:
        """For how many entries."""
        return (offer.final_sandboxes - FOR_CHECKS) // self.settings.rules.players

    def _heats_at_once(self, offer: Offer) -> int:
        if not offer.final_sandboxes:
            return 0
        heats = max(1, self._room(offer) // self._group)
        # Without a pace a heat keeps a core busy, and one more fills the gaps.
        return heats if self.settings.pace else min(heats, offer.cores + 1)

    async def _rate(self, job: str) -> Any:
        database, season = self._grounds.database, self._season
        return await self._rater.run(
            f"{__package__}.placings:{job}", database=database, season=season
        )

    async def _time(self, entries: Sequence[Version]) -> Speed | None:
        began = time.monotonic()
        deals = dict.fromkeys(SystemRandom().sample(entries, self.shape.group), _TRIAL_DEALS)
        report = await self.play(deals, trial_seconds(self.settings.pace), trial=True)
        return self.speed_of(report, time.monotonic() - began)


def typical(speeds: Sequence[Speed]) -> Speed:
    """The median, so that a heat with a slow entry in it sets nobody's share of the games."""
    return Speed(*map(statistics.median_low, zip(*speeds, strict=True)))
