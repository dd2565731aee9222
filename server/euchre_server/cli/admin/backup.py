"""`euchre admin backup` and `restore`."""

from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Annotated

import typer

from euchre_server.cli.admin.asking import games_of, megabytes
from euchre_server.cli.admin.opening import DATA, Config, Data, opened
from euchre_server.cli.command_line import command_line
from euchre_server.cli.options import Json
from euchre_server.cli.output import say, say_json, warn
from euchre_server.cli.progress import counting
from euchre_server.errors import UserError


def backup(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="Or a folder, for a file named by the time.")
    ] = Path(),
    data: Data = DATA,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Save the whole arena to one file. It may be running."""
    from euchre_ladder.store import StoreError, sqlite_url
    from euchre_ladder.store.backups import write_backup
    from euchre_server.arena.settings import DATABASE_FILE, FILE_NAME

    if file.is_dir():
        file /= f"arena-{datetime.now(UTC):%Y%m%d-%H%M%S}.zip"
    if not file.parent.is_dir():
        raise UserError(f"There is no folder {file.parent} to put the backup in.")
    with opened(data) as store:
        toml = config or data / FILE_NAME
        settings = toml.read_bytes() if config or toml.exists() else None
        try:
            with counting("rows saved") as copied:
                saved = write_backup(sqlite_url(data / DATABASE_FILE), settings, file, copied)
        except OSError as error:
            raise UserError(f"Cannot write the backup {file}: {error.strerror}.") from None
        try:
            store.actions.log("backup", file=str(file.absolute()), games=saved.rows["games"])
        except StoreError as error:
            warn(f"The backup is good, but could not be logged. {error}")
    size, contents = file.stat().st_size, _contents(saved.rows, settings)
    if as_json:
        say_json({"file": str(file), "bytes": size, "made": saved.made.isoformat(), **contents})
    else:
        say(f"Saved {_in_words(contents)} to {file} ({megabytes(size)}).")


def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A backup.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Move an arena that is there into a folder within.")
    ] = False,
    data: Data = DATA,
    as_json: Json = False,
) -> None:
    """Check a backup, and make a data folder of it."""
    from euchre_ladder.store import Store, StoreError, sqlite_url
    from euchre_ladder.store.backups import read_backup, restore_backup, sync
    from euchre_server.arena.serving import sole_use_of
    from euchre_server.arena.settings import DATABASE_FILE, FILE_NAME

    try:
        saved = read_backup(file)
        with sole_use_of(data), TemporaryDirectory(prefix=".restoring-", dir=data) as folder:
            # In the order of their arrival: the database, which makes it an arena, comes last.
            names = [FILE_NAME] * (saved.settings is not None) + [DATABASE_FILE]
            leaving = [*names, f"{DATABASE_FILE}-wal", f"{DATABASE_FILE}-shm"]
            there = [data / name for name in leaving if (data / name).exists()]
            if there and not replace:
                raise UserError(
                    f"{data} already has {there[-1].name}. Choose a new folder with --data, "
                    "or add --replace to move what is there aside."
                )
            scratch = Path(folder)
            url = sqlite_url(scratch / DATABASE_FILE)
            with counting("rows restored") as copied:
                rows = restore_backup(file, url, scratch, copied)
            with Store(url) as store:
                voided = len(store.games.void_running())
                store.actions.log("restore", file=str(file.absolute()), made=saved.made.isoformat())
            (scratch / FILE_NAME).write_bytes(saved.settings or b"")
            aside = _move_aside(there, data) if there else None
            for name in names:
                (scratch / name).chmod(0o600)
                sync(scratch / name)
                (scratch / name).rename(data / name)
            sync(data)
    except StoreError as error:
        raise UserError(str(error)) from None
    contents = _contents(rows, saved.settings)
    if as_json:
        report = {"data": str(data), "made": saved.made.isoformat(), **contents, "voided": voided}
        say_json(report | {"moved_to": aside and str(aside)})
        return
    say(f"Restored {_in_words(contents)}, as of {saved.made:%Y-%m-%d %H:%M:%S} UTC.")
    if voided:
        say(f"Voided {games_of(voided)} that had not finished by then.")
    if aside:
        say(f"What was there before is now in {aside}.")
    say(f"Start the arena with: {command_line('serve', '--data', data)}")


def _move_aside(files: list[Path], data: Path) -> Path:
    aside = Path(mkdtemp(prefix=f"replaced-{datetime.now(UTC):%Y%m%d-%H%M%S}-", dir=data))
    for file in files:
        file.rename(aside / file.name)
    return data / aside.name


def _contents(rows: dict[str, int], settings: bytes | None) -> dict[str, int]:
    return {name: rows[name] for name in ("games", "bots", "uploads")} | {
        "settings": settings is not None
    }


def _in_words(contents: dict[str, int]) -> str:
    games, bots, uploads = (
        f"{contents[f'{noun}s']:,} {noun}{'s' * (contents[f'{noun}s'] != 1)}"
        for noun in ("game", "bot", "upload")
    )
    if contents["settings"]:
        return f"{games}, {bots}, {uploads} and the settings"
    return f"{games}, {bots} and {uploads}"
