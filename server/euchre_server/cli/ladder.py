"""`euchre ladder`: prints a ladder's standings."""

from typing import Annotated

import typer

from euchre_server.cli.options import DEFAULT_SERVER, Json, Server
from euchre_server.cli.output import say, say_json, say_table


def ladder(
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME", show_default=False, help="The ladder. Else the arena's first."
        ),
    ] = "",
    all_versions: Annotated[
        bool,
        typer.Option("--all-versions", help="List every rated version, not only current ones."),
    ] = False,
    server: Server = DEFAULT_SERVER,
    as_json: Json = False,
) -> None:
    """Show the ratings on a ladder."""
    from euchre_engine.rules import RulesError
    from euchre_sdk.messages import read_rules
    from euchre_server.cli.arena_client import ArenaClient
    from euchre_server.records.log import json_form

    with ArenaClient(server) as arena:
        reply = arena.standings(name, all_versions=all_versions)
    ranked = list(enumerate(reply.standings, 1))
    if as_json:
        standings = [{"rank": rank, **json_form(standing)} for rank, standing in ranked]
        say_json({"ladder": json_form(reply.ladder), "standings": standings})
        return

    try:
        rules = str(read_rules(reply.ladder.rules))
    except RulesError:
        rules = "newer than this euchre"
    say(f"Ladder {reply.ladder.name} (rules: {rules})", "")
    if not ranked:
        say("No game has been rated yet.")
        return
    say_table(
        ["#", "Bot", "Version", "Elo", "95% interval", "Games", "Won", ""],
        (
            [
                rank,
                standing.name,
                standing.version,
                f"{standing.elo:.0f}",
                f"{standing.low:4.0f} to {standing.high:4.0f}",
                f"{standing.games:,}",
                f"{standing.wins / standing.games:.0%}" if standing.games else "",
                "online" if standing.online else "",
            ]
            for rank, standing in ranked
        ),
        right={"#", "Elo", "95% interval", "Games", "Won"},
    )
    say("", "Ranked by the lower end of the interval, which narrows as a bot plays.")
