"""PostgreSQL's addresses."""

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from euchre_ladder.store.errors import StoreError

_SCHEMES = ("postgresql", "postgres", "postgresql+psycopg")


def postgresql_address(text: str) -> URL:
    """No error quotes the text, since it may hold a password."""
    try:
        address = make_url(text.strip())
    except (ArgumentError, ValueError):
        address = None
    # A bare @ or / in a password would put the rest of it where it is shown.
    if (
        address is None
        or address.drivername not in _SCHEMES
        or any("@" in part for part in (address.host or "", address.database or "", *address.query))
    ):
        raise StoreError(
            "The database address cannot be read: write postgresql://USER:PASSWORD@HOST:PORT/NAME, "
            "with %40 for an @ in the password."
        )
    return address.set(drivername="postgresql")


def without_secrets(address: URL) -> str:
    """The user, the server and the database. The query is left out: it too can hold passwords."""
    parts = address.username, None, address.host, address.port, address.database
    return URL.create("postgresql", *parts).render_as_string()
