"""One running ladder: seats its waiting bots, and sees each game through to its rating."""

import asyncio
import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import SystemRandom

import structlog

from euchre_engine.dealing import SECRET_BYTES, Dealing
from euchre_ladder import seating
from euchre_ladder.accounts import Version
from euchre_ladder.store import Store, StoreError
from euchre_sdk.house import EXPERT, HOUSE_BOTS, NOVICE, HouseBot
from euchre_server.arbiter.floor import Floor
from euchre_server.arbiter.recording import ID_BYTES, close_record, game_id, open_record
from euchre_server.arbiter.seat import Entrant
from euchre_server.arbiter.table import Table
from euchre_server.arena.member import Member
from euchre_server.arena.rater import Rater
from euchre_server.arena.scribe import Scribe
from euchre_server.arena.settings import LadderSettings

ANCHOR = NOVICE
# Never house:random: beside it, a game says little about anyone else.
_FILLERS = (NOVICE, EXPERT)
_RECHECK_SECONDS = 0.1
_HOUSE_GAMES_A_ROUND = 100
# Opening a table is work, so a crowd is seated a few tables at a time.
_TABLES_A_PASS = 32

log = structlog.get_logger()


@dataclass(frozen=True)
class Premises:
    """What all the ladders of an arena share."""

    floor: Floor
    store: Store
    scribe: Scribe
    house: Mapping[str, Version]
    # Tells every ladder, since a member may have moved to another while its game ran.
    review: Callable[[Member], None]


class Ladder:
    def __init__(
        self, name: str, settings: LadderSettings, premises: Premises, rater: Rater
    ) -> None:
        self.name = name
        self.rules = settings.rules
        self.clock = settings.clock
        self.rater = rater
        self.members: set[Member] = set()
        self.games: set[asyncio.Task[None]] = set()
        self._premises = premises
        self._random = SystemRandom()
        self._changed = asyncio.Event()

    def review(self, member: Member) -> None:
        """Take in that a member has come, gone or freed a seat."""
        if member.ladder == self.name and member.present:
            self.members.add(member)
            self._changed.set()
        else:
            self.members.discard(member)

    async def seat_members(self) -> None:
        """Sleeps for as long as nobody is waiting."""
        while True:
            await self._changed.wait()
            self._changed.clear()
            if (delay := self._seat_waiting()) is not None:
                timer = asyncio.get_running_loop().call_later(delay, self._changed.set)
                await self._changed.wait()
                timer.cancel()

    async def settle_house(self) -> None:
        """Play each house bot against the anchor until its rating has settled."""
        while unsettled := await self._unsettled():
            for _ in range(_HOUSE_GAMES_A_ROUND):
                for bot in unsettled:
                    while self._strained:  # noqa: ASYNC110 (strain ends without an event)
                        await asyncio.sleep(_RECHECK_SECONDS)
                    side = self._random.randrange(self.rules.sides)
                    seats = range(self.rules.players)
                    sitters = [bot if self.rules.side_of(s) == side else ANCHOR for s in seats]
                    await asyncio.shield(self._open(sitters, by_cut=False))
            await self.rater.outdate().wait()
        log.info("house bots settled", ladder=self.name)

    @property
    def _strained(self) -> bool:
        return self._premises.floor.heartbeat.lagging or self._premises.scribe.failing

    async def _unsettled(self) -> list[HouseBot]:
        read = self._premises.store.standings.read
        while True:
            try:
                standings = await asyncio.to_thread(read, self.name)
                break
            except StoreError:
                await asyncio.sleep(10 * _RECHECK_SECONDS)
        ratings = {standing.version.id: standing.rating for standing in standings}
        return [
            bot
            for name, bot in HOUSE_BOTS.items()
            if bot is not ANCHOR and not seating.settled(ratings.get(self._premises.house[name].id))
        ]

    def _seat_waiting(self) -> float | None:
        """Open the tables that are due, and say how soon to look again if nothing happens."""
        now = time.monotonic()
        waiting, owners, benches = [], set(), []
        for member in self.members:
            if member.bench.until > now:
                benches.append(member.bench.until - now)
                continue
            owners.add(owner := member.version.bot.owner_id)
            if member.has_room:
                member.waiting_since = member.waiting_since or now
                waiting.append(seating.Waiting(member, owner, member.waiting_since))
        opened = 0
        if not self._strained:
            for party in seating.parties(
                waiting, len(owners), self.rules.players, now, self._random
            ):
                self._seat(party)
                opened += 1
                if opened == _TABLES_A_PASS:
                    break
        if opened:
            return 0.0
        return _RECHECK_SECONDS if waiting else min(benches, default=None)

    def _seat(self, party: seating.Party[Member]) -> None:
        sitters: list[Member | HouseBot] = [*party.bots, *[ANCHOR] * party.with_anchor]
        sitters += self._random.choices(_FILLERS, k=self.rules.players - len(sitters))
        self._random.shuffle(sitters)
        self._open(sitters, by_cut=self.rules.partnerships)
        for member in party.bots:
            # With room for more, it has been waiting all along.
            if not member.has_room:
                member.waiting_since = None

    def _open(self, sitters: Sequence[Member | HouseBot], *, by_cut: bool) -> asyncio.Task[None]:
        floor, scribe = self._premises.floor, self._premises.scribe
        dealing = Dealing(self.rules, secrets.token_bytes(SECRET_BYTES))
        if by_cut:
            sitters = [sitters[place] for place in dealing.cut.places_by_seat()]
        members = {seat: s for seat, s in enumerate(sitters) if isinstance(s, Member)}
        house = self._premises.house
        versions = [s.version if isinstance(s, Member) else house[s.name] for s in sitters]
        entrants = [
            Entrant(v.bot.name, v.label, v.bot.owner_name, None if isinstance(s, Member) else s)
            for s, v in zip(sitters, versions, strict=True)
        ]
        table = Table(game_id(secrets.token_bytes(ID_BYTES)), dealing, self.clock, entrants)
        record = open_record(table, ladder=self.name, partners_by_cut=by_cut)
        if members:
            scribe.begin(record, versions)
        began = time.monotonic()
        over = floor.open(table, members)

        async def see_through() -> None:
            await over.wait()
            close_record(record, table)
            await scribe.finish(record, versions)
            self.rater.outdate()
            for seat, member in members.items():
                if table.result and table.result.HasField("winner"):
                    self._count(member, versions[seat], table.seats[seat].forfeited, began)
            floor.announce(table, record)
            for member in members.values():
                self._premises.review(member)

        task = asyncio.create_task(see_through())
        self.games.add(task)
        task.add_done_callback(self.games.discard)
        return task

    def _count(self, member: Member, version: Version, forfeited: bool, began: float) -> None:
        if forfeited:
            log.info("forfeit", bot=member.name, ladder=self.name)
        if version != member.version:
            return
        if spell := member.bench.count(forfeited=forfeited, began=began, now=time.monotonic()):
            log.warning("benched", bot=member.name, seconds=spell)
            member.tell_if_benched()
