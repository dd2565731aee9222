"""Prints standings, whether an arena gave them or they were worked out from a log."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from euchre_server.cli.output import say, say_table

if TYPE_CHECKING:
    from euchre_arena.v1.arena_pb2 import Standing


def standings_json(standings: "Sequence[Standing]") -> list[dict[str, object]]:
    from euchre_server.records.log import json_form

    return [{"rank": rank, **json_form(standing)} for rank, standing in enumerate(standings, 1)]


def say_standings(standings: "Sequence[Standing]") -> None:
    if not standings:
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
            for rank, standing in enumerate(standings, 1)
        ),
        right={"#", "Elo", "95% interval", "Games", "Won"},
    )
    say("", "Ranked by the lower end of the interval, which narrows as a bot plays.")
