"""`euchre admin`: the organiser's commands, for the arena's own machine."""

from pathlib import Path
from typing import Annotated

import typer

from euchre_server.cli.options import Json
from euchre_server.cli.output import say, say_json

admin = typer.Typer(help="Look after an arena, on its own machine.", rich_markup_mode=None)


@admin.command()
def doctor(
    data: Annotated[
        Path, typer.Option(metavar="DIR", help="The arena's folder, which is only read.")
    ] = Path("arena-data"),
    config: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Settings. Default: arena.toml in the data folder."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Say whether this machine can host bots, and how to mend what it lacks."""
    from dataclasses import asdict

    from euchre_server.arena.settings import read_settings
    from euchre_server.hosting.sandbox.doctor import examine

    findings = examine(read_settings(data, config).hosting)
    can_host = all(finding.verdict != "failed" for finding in findings)
    if as_json:
        say_json({"can_host": can_host, "findings": [asdict(finding) for finding in findings]})
    else:
        width = max(len(finding.id) for finding in findings)
        for finding in findings:
            say(f"{finding.verdict:7}  {finding.id:{width}}  {finding.found}")
            if finding.fix:
                say(f"{'':7}  {'':{width}}  {finding.fix}")
        say("", "This machine can host bots." if can_host else "The arena will refuse uploads.")
    raise typer.Exit(0 if can_host else 1)
