"""Storing each ladder's latest ratings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

from euchre_ladder.accounts import Bot, Version
from euchre_ladder.results import Rating
from euchre_ladder.store import schema
from euchre_ladder.store.database import Database
from euchre_ladder.store.ladders import ensure_ladder, ladder_ids
from euchre_ladder.store.schema import bots, ladders, owners, versions
from euchre_ladder.store.snapshots import Snapshot, history, take_snapshots

_RATED_VERSIONS = (
    select(
        bots.c.id,
        bots.c.name,
        owners.c.id,
        owners.c.name,
        versions.c.label,
        *(schema.ratings.c[field] for field in Rating._fields),
    )
    .join_from(schema.ratings, versions)
    .join(bots, bots.c.id == versions.c.bot_id)
    .join(owners, owners.c.id == bots.c.owner_id)
    .order_by(versions.c.recency)
)


@dataclass(frozen=True, slots=True)
class Standing:
    version: Version
    rating: Rating


class Standings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, ladder: str, ratings: Sequence[Rating], through: int) -> None:
        """Replace the ladder's ratings with those fitted to its games up to number `through`."""
        table = schema.ratings
        with self._database.writing() as connection:
            ladder_id = ensure_ladder(connection, ladder)
            connection.execute(
                ladders.update().where(ladders.c.id == ladder_id).values(rated_through=through)
            )
            take_snapshots(connection, ladder_id, ratings)
            connection.execute(table.delete().where(table.c.ladder_id == ladder_id))
            if ratings:
                rows = [{"ladder_id": ladder_id, **rating._asdict()} for rating in ratings]
                connection.execute(table.insert(), rows)

    def through(self, ladder: str) -> int:
        """The number of the newest game that the saved ratings saw; 0 if none are saved."""
        query = select(ladders.c.rated_through).where(ladders.c.name == ladder)
        with self._database.reading() as connection:
            return connection.scalar(query) or 0

    def read(self, ladder: str, *, all_versions: bool = False) -> list[Standing]:
        """The standings, by the lower end of the interval, best first.

        Unless `all_versions`, a bot has one row: of its versions that are rated on this ladder,
        the one that was current last.
        """
        with self._database.reading() as connection:
            on_ladder = schema.ratings.c.ladder_id == ladder_ids(connection).get(ladder)
            rows = connection.execute(_RATED_VERSIONS.where(on_ladder)).all()
        standings = [_standing(*row) for row in rows]
        if not all_versions:
            standings = list({each.version.bot.id: each for each in standings}.values())
        return sorted(standings, key=lambda each: (-each.rating.low, each.version.id))

    def of_bot(self, ladder: str, bot_id: int) -> list[Standing]:
        """The bot's versions that are rated on this ladder, the one that was current last first."""
        with self._database.reading() as connection:
            on_ladder = schema.ratings.c.ladder_id == ladder_ids(connection).get(ladder)
            rows = connection.execute(_RATED_VERSIONS.where(on_ladder, bots.c.id == bot_id)).all()
        return [_standing(*row) for row in reversed(rows)]

    def rank(self, ladder: str, rating: Rating) -> int:
        """The place, from 1, that `read` gives a rating of a bot's latest version."""
        table = schema.ratings
        query = (
            select(versions.c.bot_id, table.c.low, table.c.version_id)
            .join_from(table, versions)
            .join(ladders, ladders.c.id == table.c.ladder_id)
            .where(ladders.c.name == ladder)
            .order_by(versions.c.recency)
        )
        with self._database.reading() as connection:
            latest = {bot: (-low, id) for bot, low, id in connection.execute(query).all()}
        own = (-rating.low, rating.version_id)
        return 1 + sum(other < own and other[1] != own[1] for other in latest.values())

    def history(self, ladder: str, version_id: int) -> list[Snapshot]:
        """A version's ratings over time, oldest first, and ending with the present one."""
        with self._database.reading() as connection:
            ladder_id = ladder_ids(connection).get(ladder)
            return [] if ladder_id is None else history(connection, ladder_id, version_id)


def _standing(
    bot_id: int, bot_name: str, owner_id: int, owner_name: str, label: str, *figures: Any
) -> Standing:
    rating = Rating(*figures)
    bot = Bot(bot_id, bot_name, owner_id, owner_name)
    return Standing(Version(rating.version_id, bot, label), rating)
