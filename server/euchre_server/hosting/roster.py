"""Shares the machine's sandboxes among the hosted bots, ladder by ladder in turn."""

import asyncio
import math
import time
from collections.abc import Awaitable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from random import SystemRandom

import structlog

from euchre_ladder.accounts import Version
from euchre_ladder.rota import Rota
from euchre_ladder.store import Store, StoreError
from euchre_server.arena.ladder import Ladder
from euchre_server.hosting.heat import Heat
from euchre_server.hosting.seat import HostedSeat, longest_start
from euchre_server.hosting.spell import Outcome, Stable, outcome_of
from euchre_server.jobs import Jobs

_SPELL_SECONDS = 60.0
_LOOK_SECONDS = 0.2
_RATE_SECONDS = 1.0
_RETRY_SECONDS = 5.0
# Kept free for checking uploads.
_FOR_CHECKS = 1

log = structlog.get_logger()


class Roster:
    def __init__(
        self,
        stable: Stable,
        store: Store,
        database: str,
        data: Path,
        house: Mapping[str, Version],
        ladders: Sequence[Ladder],
    ) -> None:
        # Each hosted bot's chosen version.
        self.playing: list[Version] = []
        self._stable = stable
        self._store = store
        self._house = house
        self._database = database
        self._data = data.absolute()
        # The next to be served comes first.
        self._ladders = list(ladders)
        self._rotas: dict[Ladder, Rota] = {}
        self._changed = asyncio.Event()
        self._in_use = 0
        self._spells: set[asyncio.Task[None]] = set()
        self._seats: set[HostedSeat] = set()
        self._workers: list[Jobs] = []
        self._idle_workers: list[Jobs] = []

    def review(self) -> None:
        """Take in that a version was submitted, chosen or retired."""
        self._changed.set()

    async def run(self) -> None:
        """Sleeps for as long as no hosted bot is due."""
        while True:
            self._changed.clear()
            try:
                delay = await self._start_spells()
            except StoreError as error:
                log.error("cannot seat hosted bots", reason=str(error))
                delay = _RETRY_SECONDS
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), None if delay == math.inf else delay)

    async def close(self) -> None:
        """End every sandbox. The arena's own tables must have been voided."""
        for seat in self._seats:
            seat.dismiss()
        await asyncio.gather(*(worker.close() for worker in self._workers))
        if self._spells:
            await asyncio.wait(self._spells, timeout=_RETRY_SECONDS)

    async def _start_spells(self) -> float:
        """Start what is due and fits, and say how soon to look again if nothing happens."""
        self.playing = await asyncio.to_thread(self._store.uploads.playing)
        for seat in self._seats:
            if seat.version not in self.playing:
                seat.dismiss()
        if not self.playing:
            return math.inf
        if problem := await asyncio.to_thread(self._stable.sandbox.problem):
            log.error("hosted bots cannot play", reason=problem)
            self.playing = []
            return math.inf
        for ladder in self._ladders:
            if ladder not in self._rotas:
                read = self._store.standings.read
                rated = await asyncio.to_thread(read, ladder.name, all_versions=True)
                games = {standing.version.id: standing.rating.games for standing in rated}
                self._rotas[ladder] = Rota(games, SystemRandom())
        now = time.monotonic()
        while ladder_due := next((x for x in self._ladders if self._due(x, now)), None):
            # Nothing may overtake it, or a heat would never find enough sandboxes free at once.
            if not self._start_spell(ladder_due, now):
                return math.inf
            self._ladders.remove(ladder_due)
            self._ladders.append(ladder_due)
        return min(rota.next_due(self.playing) for rota in self._rotas.values()) - now

    def _due(self, ladder: Ladder, now: float) -> list[Version]:
        return self._rotas[ladder].due(self.playing, now)

    def _start_spell(self, ladder: Ladder, now: float) -> bool:
        rota, rules = self._rotas[ladder], ladder.rules
        due = self._due(ladder, now)
        if ladder.mirrored:
            house = [self._house[bot.name] for bot in ladder.fillers([due[0].id])]
            versions = due[:1]
            sides = [due[0], *rota.opponents(due[0], self.playing, house, rules.sides - 1)]
            # Any heat may need this many, and asking for fewer would favour house opponents.
            sandboxes = rules.players * rules.sides
        else:
            # Together, so that they can meet.
            versions = due[: rules.players]
            sandboxes = len(versions)
        if self._in_use + sandboxes > self._stable.sandbox.capacity - _FOR_CHECKS:
            return False
        if ladder.mirrored:
            sandboxes = rules.players * sum(side not in house for side in sides)
            playing = self._heat(ladder, sides, rota.games_for(due[0]))
        else:
            playing = self._sit_in(ladder, {v: rota.games_for(v) for v in versions})
        self._in_use += sandboxes
        for version in versions:
            rota.begin(version)
        spell = asyncio.create_task(self._see_through(playing, rota, versions, sandboxes))
        self._spells.add(spell)
        spell.add_done_callback(self._spells.discard)
        return True

    async def _see_through(
        self, playing: Awaitable[Outcome], rota: Rota, versions: list[Version], sandboxes: int
    ) -> None:
        try:
            outcome = await playing
        except Exception:
            log.exception("a spell of hosted games failed")
            ids = [version.id for version in versions]
            outcome = Outcome(games=dict.fromkeys(ids, 0), failed=set(ids))
        for id, games in outcome.games.items():
            rota.count(id, games, failed=id in outcome.failed, now=time.monotonic())
        for version in versions:
            rota.end(version)
        self._in_use -= sandboxes
        self._changed.set()
        for id, trouble in outcome.troubles.items():
            with suppress(StoreError):
                await asyncio.to_thread(self._store.uploads.note_trouble, id, trouble)

    async def _sit_in(self, ladder: Ladder, games: Mapping[Version, int]) -> Outcome:
        """On an open ladder, hosted bots wait for tables as remote ones do."""
        seats = [HostedSeat(version, ladder.room, ladder.review) for version in games]
        self._seats.update(seats)
        until = time.monotonic() + _SPELL_SECONDS
        at_last = until + longest_start(self._stable.settings.startup)
        try:
            async with asyncio.TaskGroup() as tasks:
                running = [tasks.create_task(self._stable.run(seat)) for seat in seats]
                while not all(task.done() for task in running):
                    await asyncio.wait(running, timeout=_LOOK_SECONDS)
                    done = all(s.dismissed or s.games >= games[s.version] for s in seats)
                    for seat in seats:
                        enough = done or seat.games >= 2 * games[seat.version]
                        if enough or time.monotonic() > (
                            until if seat.games or seat.seats else at_last
                        ):
                            seat.dismiss()
        finally:
            self._seats.difference_update(seats)
        return outcome_of(seats)

    async def _heat(self, ladder: Ladder, sides: list[Version], games: int) -> Outcome:
        heat = Heat(
            database=self._database,
            data=self._data,
            ladder=ladder.name,
            settings=ladder.settings,
            hosting=self._stable.settings,
            sides=sides,
            house=dict(self._house),
            deals=math.ceil(games / len(sides)),
            seconds=_SPELL_SECONDS,
        )
        if not self._idle_workers:
            self._workers.append(Jobs())
            self._idle_workers.append(self._workers[-1])
        worker = self._idle_workers.pop()
        job = asyncio.create_task(
            worker.run(f"{Heat.__module__}:play_heat", heat=heat.model_dump_json(by_alias=True))
        )
        try:
            while not job.done():
                await asyncio.wait([job], timeout=_RATE_SECONDS)
                ladder.rater.outdate()
            return Outcome.model_validate(job.result())
        finally:
            self._idle_workers.append(worker)
