"""`bot.toml`: how a folder's bot is named, built and run."""

from pathlib import PureWindowsPath
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, PlainValidator

from euchre_ladder.names import checked_name
from euchre_server.programs.command import Command, read_command, read_steps

MANIFEST = "bot.toml"


def _written(value: Any) -> str | list[str]:
    if isinstance(value, str) or (
        isinstance(value, list) and all(isinstance(word, str) for word in value)
    ):
        return value
    raise ValueError('a command is a string, or a list of strings such as ["node", "bot.js"]')


def _steps(value: Any) -> list[Command]:
    return read_steps(value) if _written(value) else []


def _inside(pattern: str) -> str:
    # Read as Windows would, which takes both kinds of slash.
    path = PureWindowsPath(pattern)
    if not pattern or path.anchor or ".." in path.parts:
        raise ValueError(f"{pattern!r} is not a path inside the bot's folder")
    if any("**" in part and part != "**" for part in path.parts):
        raise ValueError(f"in {pattern!r}, ** must stand alone between slashes, as in src/**/*.go")
    return path.as_posix()


class Manifest(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: Annotated[str, AfterValidator(lambda name: checked_name(name, "bot"))] | None = None
    build: Annotated[list[Command], PlainValidator(_steps)] = []
    run: Annotated[Command, PlainValidator(lambda value: read_command(_written(value)))]
    files: list[Annotated[str, AfterValidator(_inside)]] = []
