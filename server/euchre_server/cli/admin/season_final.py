"""`euchre admin season final`: have the running arena time a trial, and then play the final."""

import sys
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from euchre_server.cli import table_options
from euchre_server.cli.admin.opening import DATA, Data
from euchre_server.cli.admin.season_report import (
    Name,
    Pace,
    clock_words,
    described,
    opened_seasons,
    planned,
    report,
)
from euchre_server.cli.options import Database, Json
from euchre_server.cli.output import say, say_json, warn
from euchre_server.errors import UserError

if TYPE_CHECKING:
    from euchre_ladder.seasons import Plan, Season
    from euchre_ladder.store import Store

_LOOK_SECONDS = 0.25


def final(
    name: Name,
    budget: Annotated[
        str, typer.Option("--time", metavar="BUDGET", help="How long it may run, as in 20m or 8h.")
    ],
    pace: Pace = None,
    yes: Annotated[bool, typer.Option("--yes", help="Start without asking.")] = False,
    wait: Annotated[bool, typer.Option(help="Whether to stay until it is over.")] = True,
    data: Data = DATA,
    database: Database = None,
    as_json: Json = False,
) -> None:
    """Forecast a season's final, and have the running arena play it."""
    from euchre_server.amounts import duration_words, read_duration

    seconds, tell = read_duration(budget), warn if as_json else say
    with opened_seasons(data, database) as store:
        season = store.seasons.named(name)
        if season.plan:
            tell(f"The final of {season.name} was started before, and keeps its plan.")
        else:
            paced = read_pace(pace, season.settings.get("pace", 0))
            _require_ready(store, season, data)
            tell(f"Timing a trial, with {clock_words(season, paced)}.")
            plan = _plan(store, season, seconds, paced, data)
            tell(
                f"In {duration_words(seconds)}, each entry should play about {plan.games:,} games, "
                f"and be rated to ±{plan.margin:.0f} Elo. Rounds: {plan.rounds}."
            )
            if not yes and not (sys.stdin.isatty() and typer.confirm("Start it?", err=True)):
                tell("It was not started. --yes starts it without asking.")
                if as_json:
                    say_json(described(season) | {"plan": planned(plan)})
                return
            season = store.seasons.start_final(season.name, plan, datetime.now(UTC))
            tell("The arena is playing it, and goes on if you leave with Ctrl-C.")
        if wait:
            season = _follow(store, season)
        report(store, season, as_json=as_json, entries=wait)


def read_pace(typed: float | None, otherwise: float) -> float:
    return otherwise if typed is None else typed and table_options.seconds_of("--pace", typed, 0.01)


def _require_ready(store: "Store", season: "Season", data: Path) -> None:
    from euchre_server.season.deadlines import deadline_words
    from euchre_server.season.venue import final_settings

    if season.state_at(datetime.now(UTC)) == "open":
        raise UserError(
            f"{season.name} is open until {deadline_words(season.deadline)}. Wait, or close it "
            f"with `euchre admin season deadline {season.name} now`."
        )
    entries, sides = len(store.seasons.entries(season.name)), final_settings(season, 0).rules.sides
    if entries < sides:
        raise UserError(f"A final needs {sides} entries, and {season.name} has {entries}.")
    if other := next((each for each in store.seasons.all() if each.state == "running"), None):
        raise UserError(f"The final of {other.name} has the machine. Wait until it is over.")
    _require_arena(store, data)


def _require_arena(store: "Store", data: Path) -> None:
    import filelock

    from euchre_server.arena.settings import DATABASE_FILE, LOCK_FILE
    from euchre_server.arena.whereabouts import pointed_to

    # On PostgreSQL it may run on another machine, or from another folder.
    if not (data / DATABASE_FILE).exists() or pointed_to(data):
        if not any(h.settings and h.silent < h.seconds for h in store.leases.holders()):
            raise UserError("The arena plays the final: start `euchre serve` first.")
        return
    try:
        with filelock.FileLock(data / LOCK_FILE, blocking=False):
            raise UserError(f"The arena plays the final: start `euchre serve --data {data}` first.")
    except filelock.Timeout:
        pass


def _plan(store: "Store", season: "Season", seconds: float, pace: float, data: Path) -> "Plan":
    from euchre_ladder.finals import Shape, Speed, forecast
    from euchre_ladder.seasons import SPEED, TRIAL, Plan
    from euchre_server.amounts import duration_words
    from euchre_server.season.final import playing_seconds

    before = store.actions.newest()
    request = {"season": season.name, "pace": pace}
    store.actions.log(TRIAL, **request)
    while True:
        answers = (each.details for each in store.actions.after(before) if each.name == SPEED)
        if answer := next((each for each in answers if request.items() <= each.items()), None):
            break
        _require_arena(store, data)
        time.sleep(_LOOK_SECONDS)
    if "error" in answer:
        raise UserError(f"The trial failed. {answer['error']}")
    shape, speed = Shape(*answer["shape"]), Speed(*answer["speed"])
    if not (best := forecast(shape, playing_seconds(seconds), speed)):
        enough = seconds
        while not forecast(shape, playing_seconds(enough), speed):
            enough *= 1.25
        raise UserError(
            f"{duration_words(seconds)} is too short for {shape.entries} entries. Give --time at "
            f"least {duration_words(enough * 1.25)}{', or shorten --pace' if pace else ''}."
        )
    games = best.rounds * best.deals * shape.sides
    return Plan(seconds, pace, list(speed), best.rounds, games, round(best.margin, 1))


def _follow(store: "Store", season: "Season") -> "Season":
    from euchre_server.amounts import duration_words

    told = 0
    while not season.finished:
        plan, progress = season.plan, season.progress
        if plan and progress and told < progress.round <= plan.rounds:
            told = progress.round
            left = duration_words(plan.seconds - progress.seconds)
            warn(f"Round {told} of {plan.rounds}, with {left} left.")
        time.sleep(_LOOK_SECONDS)
        season = store.seasons.named(season.name)
    return season
