"""`euchre submit`: builds a bot for an arena, uploads it and gives the arena's verdict."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from euchre_server.cli.command_line import command_line
from euchre_server.cli.options import DEFAULT_SERVER, Json, Server
from euchre_server.cli.output import can_print, say, say_json, warn
from euchre_server.errors import UserError

if TYPE_CHECKING:
    from euchre_arena.v1 import hosting_pb2
    from euchre_server.check.report import Finding, Verdict
    from euchre_server.cli.arena_client import ArenaClient


def submit(
    path: Annotated[
        Path,
        typer.Argument(
            metavar="DIR", help="A folder with a bot.toml, a Python file, or a .zip or .tar.gz."
        ),
    ],
    name: Annotated[
        str,
        typer.Option(
            "--as",
            metavar="NAME",
            show_default=False,
            help="The bot's name at the arena. Else the one in bot.toml, or the folder's.",
        ),
    ] = "",
    server: Server = DEFAULT_SERVER,
    as_json: Json = False,
) -> None:
    """Upload a bot for the arena to run, registering its name if need be.

    It is built here and checked there. If a check fails, the exit status is 1 and the version
    before it plays on.
    """
    from tempfile import TemporaryDirectory

    from euchre_arena.v1.arena_pb2 import FORMAT_PAIRS
    from euchre_server.check.report import finding_lines
    from euchre_server.cli.arena_client import ArenaClient
    from euchre_server.cli.progress import upload_progress
    from euchre_server.programs.bundle import find_project, gather
    from euchre_server.programs.packing import pack, size_words

    with ArenaClient(server) as arena, TemporaryDirectory(prefix="euchre-submit-") as temporary:
        offer = arena.hosting()
        if offer.unavailable:
            raise UserError(
                f"The arena at {server} takes no uploads: {offer.unavailable.rstrip('.')}. "
                f"To play from this machine: {command_line('connect', path, server=server)}"
            )
        ladders = arena.ladders()
        scratch = Path(temporary).absolute()
        project = find_project(path, offer.limits, scratch)
        name = name or _usable(project.name)
        files = gather(project, offer, scratch, warn)
        archive = scratch / "upload.zip"
        pack(files, archive, offer.limits)
        size = archive.stat().st_size
        # Only now, so that a bot that cannot be uploaded takes no name.
        name, owner_key = _registered(arena, name)
        warn(f"Uploading {name} ({len(files):,} files, {size_words(size)}) to be checked.")
        with upload_progress(size) as sent:
            reply = arena.submit(name, archive, owner_key, sent)

    findings = [_finding(finding) for finding in reply.findings]
    if as_json:
        verdict = {"accepted": reply.accepted, "known": reply.known, "checks": findings}
        upload = {"files": len(files), "packed_bytes": size}
        say_json({"name": name, "version": reply.version, **verdict, **upload})
        raise typer.Exit(0 if reply.accepted else 1)
    for finding in findings:
        say(*finding_lines(finding, ascii_marks=not can_print("✓✗")))
    if findings:
        say()
    if not reply.accepted:
        say(f"{name} was refused. If an earlier version was playing, it plays on.")
        raise typer.Exit(1)
    pairs = [ladder.name for ladder in ladders if ladder.format == FORMAT_PAIRS]
    say(
        f"The arena had {name} {reply.version} already. It plays, and keeps its rating."
        if reply.known
        else f"{name} {reply.version} is accepted, and plays from now on without this machine.",
        "",
        "See its rating, its newest game, what it printed there, and its versions:",
        f"  {command_line('ladder', *pairs[:1], server=server)}",
        f"  {command_line('replay', '--bot', name, server=server)}",
        f"  {command_line('output', '--bot', name, server=server)}",
        f"  {command_line('versions', name, server=server)}",
    )


def _usable(name: str) -> str:
    from euchre_ladder.names import checked_name

    try:
        return checked_name(name, "bot")
    except ValueError as error:
        raise UserError(f"{str(error).rstrip('.')}. Choose a name with --as NAME.") from None


def _registered(arena: "ArenaClient", name: str) -> tuple[str, str]:
    """The bot's name and its owner's key. Registering a bot twice would end its token."""
    from euchre_server.cli.arena_client import KeyRefused, NameTaken, NotFound, NotYours
    from euchre_server.cli.keyring import Keyring
    from euchre_server.cli.register import register_bot

    keyring = Keyring()
    keys = keyring.keys(arena.server)
    if keys.owner_key:
        try:
            arena.versions(name, keys.owner_key)
            return keys.bot_named(name) or name, keys.owner_key
        except (KeyRefused, NotFound, NotYours):
            pass
    try:
        made, _ = register_bot(arena, keyring, name)
    except NameTaken as error:
        raise UserError(f"{error} Name your bot with --as NAME.") from None
    warn(f"Registered {made.name}, owned by {made.owner}. Your keys are in {keyring.path}.")
    return made.name, keyring.keys(arena.server).owner_key


def _finding(message: "hosting_pb2.Finding") -> "Finding":
    from euchre_arena.v1 import hosting_pb2

    # A verdict from a newer arena is worth a look, and `accepted` says whether it mattered.
    known = message.verdict and message.verdict in hosting_pb2.Verdict.values()
    verdict = hosting_pb2.Verdict.Name(message.verdict) if known else "warning"
    return {
        "id": message.id,
        "title": message.title,
        "verdict": cast("Verdict", verdict.removeprefix("VERDICT_").lower()),
        "reason": message.reason,
        "sent": list(message.sent),
        "received": list(message.received),
        "output": list(message.output),
    }
