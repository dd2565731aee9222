"""Plays a match: starts the bots, keeps their tables full, and hands on each finished deal."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

from euchre_arena.v1 import game_pb2, record_pb2
from euchre_engine.dealing import Dealing
from euchre_engine.rules import Rules
from euchre_server.arbiter.clock import Clock
from euchre_server.arbiter.recording import close_record, open_record
from euchre_server.arbiter.seat import Entrant
from euchre_server.arbiter.table import Table
from euchre_server.errors import UserError
from euchre_server.match.bot_output import BotOutput
from euchre_server.match.deals import mirrored_deal, rotations
from euchre_server.match.instance import Instance
from euchre_server.match.launcher import LOCAL, Launcher
from euchre_server.match.private_arbiter import PrivateArbiter
from euchre_server.programs.program import Program

EXIT_SECONDS = 2.0
# How many deals may start after the oldest that is unfinished. They wait in memory for their turn.
_MOST_AHEAD = 512
_WATCH_SECONDS = 0.05
_PATIENT_SECONDS = 5.0

Deal = list[record_pb2.GameRecord]


@dataclass(frozen=True)
class Terms:
    rules: Rules
    clock: Clock
    seed: str
    deals: int
    # Seconds for a process to connect.
    startup: float
    # Whether each game ends after its first hand.
    boards: bool = False
    # The deals' numbers run from this one.
    first_deal: int = 0
    # The most cores to use. None is all that this process may.
    cores: int | None = None


class Match:
    """A bot for each side. `finished` gets the deals in order, and `say` the lines for the user.

    Each seat of each rotation has a process of its own, so every process has one seat in every
    deal, and never a second look at its cards. A `partner` takes one seat of each side.
    """

    def __init__(
        self,
        programs: Sequence[Program],
        terms: Terms,
        finished: Callable[[Deal], None],
        say: Callable[[str], None],
        launcher: Launcher = LOCAL,
        *,
        partner: Program | None = None,
    ) -> None:
        if partner and terms.rules.players != 4:
            raise UserError(
                f"A partner needs four players, and these rules have {terms.rules.players}."
            )
        self._everyone = _named_apart([*programs, partner] if partner else programs)
        self.programs = self._everyone[: len(programs)]
        self.partner = self._everyone[-1] if partner else None
        # Why the match could not go on.
        self.failure: str | None = None
        self._terms = terms
        self._finished = finished
        self._say = say
        self._output = BotOutput(say)
        self._entrants = [Entrant(p.name, p.version, house=p.house) for p in self._everyone]
        self._rotations = rotations(terms.rules, partnered=bool(partner))
        self._changed = asyncio.Event()
        self._arbiter = PrivateArbiter(terms.rules, terms.clock, self._notice, launcher)
        self._instances: dict[tuple[int, int], Instance] = {}
        self._culprit: Instance | None = None
        self._deals: dict[int, asyncio.Task[Deal]] = {}
        self._stopping = False

    def stop(self) -> None:
        """End early, keeping the deals that are finished. A signal handler may call this."""
        self._stopping = True

    async def play(self) -> None:
        """Returns once every process is gone."""
        async with self._arbiter:
            with ExitStack() as processes:
                for rotation, bots in enumerate(self._rotations):
                    for seat, bot in enumerate(bots):
                        if not self._everyone[bot].house:
                            instance = Instance(self._everyone[bot], self._arbiter, self._output)
                            processes.callback(instance.end)
                            self._instances[rotation, seat] = instance
                watching = asyncio.create_task(self._watch())
                watching.add_done_callback(lambda _: self._changed.set())
                try:
                    await self._deal_out(watching)
                finally:
                    watching.cancel()
                    for deal in self._deals.values():
                        deal.cancel()
                await self._see_out()
        if self._culprit:
            self._output.recall(self._culprit.voice)

    async def _deal_out(self, watching: asyncio.Task[None]) -> None:
        dealt = handed_on = 0
        while handed_on < self._terms.deals and not watching.done():
            if handed_on < dealt and self._deals[handed_on].done():
                self._hand_on(self._deals.pop(handed_on).result())
                handed_on += 1
            elif dealt < min(self._terms.deals, handed_on + _MOST_AHEAD) and self._has_room():
                self._deals[dealt] = asyncio.create_task(
                    self._play_deal(self._terms.first_deal + dealt)
                )
                self._deals[dealt].add_done_callback(lambda _: self._changed.set())
                dealt += 1
                # Lets it take its seats before room is counted again.
                await asyncio.sleep(0)
            else:
                self._changed.clear()
                await self._changed.wait()
        for deal in self._deals.values():
            if deal.done():
                self._hand_on(deal.result())
        if watching.done():
            watching.result()

    def _has_room(self) -> bool:
        return all(instance.contestant.has_room for instance in self._instances.values())

    async def _play_deal(self, number: int) -> Deal:
        rules, floor = self._terms.rules, self._arbiter.floor
        secret, ids = mirrored_deal(self._terms.seed, number, len(self._rotations))
        games = []
        lineups = rotations(rules, number, partnered=bool(self.partner))
        across = 2 * (number % 2) if self.partner else 0
        for rotation, (id, bots) in enumerate(zip(ids, lineups, strict=True)):
            entrants = [self._entrants[bot] for bot in bots]
            table = Table(
                id, Dealing(rules, secret), self._terms.clock, entrants, board=self._terms.boards
            )
            record = open_record(table, twins=[twin for twin in ids if twin != id])
            seated = {
                s ^ across: i.contestant for (r, s), i in self._instances.items() if r == rotation
            }
            games.append((table, record, floor.open(table, seated)))
        for table, record, over in games:
            await over.wait()
            close_record(record, table)
        # Only now, as an ending reveals the secret of its twins too.
        for table, record, _ in games:
            floor.announce(table, record)
            self._output.show_faults(record)
        return [record for _, record, _ in games]

    def _hand_on(self, deal: Deal) -> None:
        for record in deal:
            if record.result.ending == game_pb2.ENDING_VOID:
                self.failure = f"Game {record.id} is void: {record.result.reason}."
                self.stop()
                return
        self._finished(deal)

    def _notice(self) -> None:
        for instance in self._instances.values():
            instance.notice()
        self._changed.set()

    async def _watch(self) -> None:
        """Returns when the match must end early."""
        startup = self._terms.startup
        explain_at: float | None = time.monotonic() + _PATIENT_SECONDS
        while not self._stopping:
            for instance in self._instances.values():
                instance.voice.flush_if_quiet()
                if failure := instance.failure(startup):
                    self.failure, self._culprit = failure, instance
                    return
            if explain_at and time.monotonic() > explain_at:
                explain_at = None
                late = {i.contestant.name for i in self._instances.values() if not i.connected_once}
                for name in sorted(late):
                    self._say(f"Waiting for {name} to connect. It has {startup:g} s in all.")
            await asyncio.sleep(_WATCH_SECONDS)

    async def _see_out(self) -> None:
        """Give the bots that are playing time to exit by themselves, as some save their work."""
        instances = self._instances.values()
        playing = [instance for instance in instances if instance.contestant.present]
        if self._culprit:
            # Its copies are failing too, and would be cut off in the middle of saying so.
            for instance in instances:
                if instance is not self._culprit and instance not in playing:
                    instance.voice.muted = True
        self._arbiter.dismiss()
        deadline = time.monotonic() + EXIT_SECONDS
        while any(i.running for i in playing) and time.monotonic() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(0.01)


def _named_apart(programs: Sequence[Program]) -> list[Program]:
    """Bots that share a name are told apart by their places, as in `mybot#1` and `mybot#2`."""
    named = list(programs)
    while len(counts := Counter(program.name for program in named)) < len(named):
        named = [
            replace(program, name=f"{program.name}#{place}")
            if counts[program.name] > 1
            else program
            for place, program in enumerate(named, 1)
        ]
    return named
