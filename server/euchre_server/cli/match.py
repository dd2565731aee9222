"""`euchre match`: plays bots against each other on this machine, and says which is stronger."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from euchre_server.cli import table_options as table
from euchre_server.cli.command_line import command_line
from euchre_server.cli.options import Json
from euchre_server.cli.output import say, say_json, say_table, warn
from euchre_server.errors import UserError

if TYPE_CHECKING:
    from euchre_engine.rules import Rules
    from euchre_server.match.playing import Match, Terms
    from euchre_server.match.tally import Tally


def match(
    bots: Annotated[
        list[str],
        typer.Argument(
            metavar="BOT BOT [BOT]",
            help="Each is a house bot such as house:novice, a Python file, a folder with a "
            "bot.toml or a quoted command. Three players need three.",
        ),
    ],
    games: Annotated[
        int, typer.Option(metavar="N", min=1, help="How many games, rounded up to whole deals.")
    ] = 300,
    seed: table.Seed = None,
    rule_set: table.RuleSet = None,
    changes: table.Changes = None,
    log: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the games here, one a line.")
    ] = None,
    allowance: table.Allowance = None,
    bank: table.Bank = None,
    startup: table.Startup = table.USUAL_STARTUP,
    as_json: Json = False,
) -> None:
    """Play bots against each other on this machine. No arena is needed.

    Every deal is played once from each side, so that the luck of the cards cancels out. Ctrl-C
    prints the result so far.
    """
    import asyncio
    import logging

    from euchre_server.arena.logs import configure_logging
    from euchre_server.match.playing import Deal, Match, Terms
    from euchre_server.match.tally import Tally
    from euchre_server.programs.program import prepare
    from euchre_server.programs.signals import on_stop_signals
    from euchre_server.records.log import LogWriter

    rules = table.rules_of(rule_set, changes)
    _check_sides(bots, rules)
    clock, seed = table.clock_of(allowance, bank), table.seed_of(seed)
    startup = table.seconds_of("--startup", startup)
    programs = [prepare(bot, warn) for bot in bots]
    deals = -(-games // rules.sides)
    if (planned := deals * rules.sides) != games:
        warn(f"Playing {planned} games, not {games}, as each deal is played {rules.sides} times.")
    terms = Terms(rules, clock, seed, deals, startup)
    # Only the arbiter's own failures are worth showing here.
    configure_logging(logging.ERROR)

    def finished(deal: Deal) -> None:
        if writer:
            for record in deal:
                writer.write(record)
        tally.add(deal)
        show_progress(tally)

    def stop(number: int) -> None:
        signals.append(number)
        playing.stop()

    signals: list[int] = []
    playing = Match(programs, terms, finished, warn)
    tally = Tally([program.name for program in playing.programs])
    began = time.monotonic()
    with ExitStack() as stack:
        stack.enter_context(on_stop_signals(stop))
        writer = stack.enter_context(LogWriter(log)) if log else None
        show_progress = stack.enter_context(_progress(planned))
        asyncio.run(playing.play())
    seconds = time.monotonic() - began

    if tally.games or not playing.failure:
        if as_json:
            say_json(_document(playing, terms, tally, seconds))
        else:
            _report(playing, terms, tally, seconds, log)
    if playing.failure:
        raise UserError(playing.failure)
    if signals:
        raise typer.Exit(128 + signals[0])


def _check_sides(bots: list[str], rules: "Rules") -> None:
    if len(bots) == rules.sides:
        return
    if len(bots) < rules.sides:
        advice = "Add one, such as house:novice."
    elif len(bots) == 3:
        advice = "For three players add --rules three-handed, and put a command in quotes."
    else:
        advice = "Put a command in quotes."
    raise UserError(f"The rules ({rules}) need {rules.sides} bots, not {len(bots)}. {advice}")


@contextmanager
def _progress(planned: int) -> Iterator[Callable[["Tally"], None]]:
    """A bar with the running estimate, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return

    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.BarColumn(bar_width=24),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("starting the bots", total=planned)
        yield lambda tally: bar.update(task, completed=tally.games, description=_elo(tally))


def _elo(tally: "Tally") -> str:
    elo, low, high = (f"{round(value):+d}" if round(value) else "0" for value in tally.estimate())
    return f"{elo} Elo (95% interval {low} to {high})"


def _document(playing: "Match", terms: "Terms", tally: "Tally", seconds: float) -> object:
    return {
        "names": [program.name for program in playing.programs],
        "versions": [program.version for program in playing.programs],
        "rules": str(terms.rules),
        "seed": terms.seed,
        "games": tally.games,
        "complete": tally.games == terms.deals * terms.rules.sides,
        "wins": tally.wins,
        "faults": tally.faults,
        "forfeits": tally.forfeits,
        **tally.estimate()._asdict(),
        "seconds": round(seconds, 3),
    }


def _report(
    playing: "Match", terms: "Terms", tally: "Tally", seconds: float, log: Path | None
) -> None:
    planned = terms.deals * terms.rules.sides
    if not tally.games:
        say("Stopped before any deal was finished.")
        return
    played = f"{planned}" if tally.games == planned else f"Stopped after {tally.games} of {planned}"
    say(f"{played} games in {seconds:.1f} s, on mirrored deals (rules: {terms.rules})", "")
    counts = zip(playing.programs, tally.wins, tally.faults, tally.forfeits, strict=True)
    headings = ["Bot", "Version", "Wins", "Share", "Faults", "Forfeits"]
    say_table(
        headings,
        (
            [p.name, p.version, wins, f"{wins / tally.games:.1%}", *rest]
            for p, wins, *rest in counts
        ),
        right=headings[2:],
    )
    first, *others = (program.name for program in playing.programs)
    rest = " and ".join(others)
    _, low, high = tally.estimate()
    if low > 0 or high < 0:
        verdict = f"{first} is {'stronger' if low > 0 else 'weaker'}."
    else:
        verdict = "These games do not tell them apart."
    say("", f"{first} over {rest}: {_elo(tally)}. {verdict}", f"Seed: {terms.seed}")
    if log:
        say(f"Read a game with: {command_line('replay', log.absolute(), '--game', '1')}")
