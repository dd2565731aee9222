"""A ladder's row, which ties its name to a small id and to the rules of its games."""

from sqlalchemy import Connection, exists, select

from euchre_ladder.store.database import StoreError
from euchre_ladder.store.schema import games, ladders

_IDS = select(ladders.c.name, ladders.c.id)


class RulesChanged(StoreError):
    """A ladder that has games was opened with other rules than they were played under."""


def ladder_ids(connection: Connection) -> dict[str, int]:
    """Every ladder's id, by name. An arena has few."""
    return {row.name: row.id for row in connection.execute(_IDS)}


def ensure_ladder(connection: Connection, name: str) -> int:
    """The ladder's id, made if it is new."""
    found: int | None = ladder_ids(connection).get(name)
    if found is not None:
        return found
    insert = ladders.insert().values(name=name, rated_through=0).returning(ladders.c.id)
    return int(connection.execute(insert).scalar_one())


def bind_rules(connection: Connection, name: str, rules: str) -> None:
    ladder_id = ensure_ladder(connection, name)
    bound = connection.scalar(select(ladders.c.rules).where(ladders.c.id == ladder_id))
    if bound == rules:
        return
    played = select(exists().where(games.c.ladder_id == ladder_id))
    if bound is not None and connection.scalar(played):
        raise RulesChanged(
            f"The ladder {name!r} has games played under other rules, and a rating cannot mix the "
            f"two. Give the new rules a ladder of another name, or go back to these: {bound}"
        )
    connection.execute(ladders.update().where(ladders.c.id == ladder_id).values(rules=rules))
