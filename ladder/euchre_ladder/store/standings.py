"""Storing each ladder's latest ratings."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select

from euchre_ladder.accounts import Bot, Version
from euchre_ladder.results import Rating
from euchre_ladder.store import schema
from euchre_ladder.store.database import Database
from euchre_ladder.store.ladders import ensure_ladder, ladder_ids
from euchre_ladder.store.schema import bots, ladders, owners, versions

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
            connection.execute(table.delete().where(table.c.ladder_id == ladder_id))
            if ratings:
                rows = [{"ladder_id": ladder_id, **rating._asdict()} for rating in ratings]
                connection.execute(table.insert(), rows)
            connection.execute(
                ladders.update().where(ladders.c.id == ladder_id).values(rated_through=through)
            )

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
        standings = []
        for bot_id, bot_name, owner_id, owner_name, label, *figures in rows:
            rating = Rating(*figures)
            bot = Bot(bot_id, bot_name, owner_id, owner_name)
            standings.append(Standing(Version(rating.version_id, bot, label), rating))
        if not all_versions:
            standings = list({each.version.bot.id: each for each in standings}.values())
        return sorted(standings, key=lambda each: (-each.rating.low, each.version.id))
