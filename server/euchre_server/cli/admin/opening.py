"""Which arena an organiser's command is for, and opening its database, running or not."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from euchre_server.errors import UserError

if TYPE_CHECKING:
    from euchre_ladder.store import Store

DATA = Path("arena-data")
Data = Annotated[Path, typer.Option(metavar="DIR", help="The arena's folder.")]
Config = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Settings. Default: arena.toml in the data folder."),
]


@contextmanager
def opened(data: Path, *, create: bool = False) -> "Iterator[Store]":
    """Without `create`, a mistyped folder is an error and not a new arena."""
    from euchre_ladder.store import Store, StoreError, sqlite_url
    from euchre_server.arena.settings import DATABASE_FILE

    if create:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
    elif not (data / DATABASE_FILE).is_file():
        raise UserError(f"There is no arena in {data}. Name its folder with --data.")
    try:
        with Store(sqlite_url(data / DATABASE_FILE)) as store:
            yield store
    except StoreError as error:
        raise UserError(str(error)) from None
