"""A fit of a long history, read from the database, and what it costs a table (Linux).

`python -m benchmarks.ratings [--games N] [--data FOLDER]`. A folder is filled once, and can be used
again, also by `benchmarks.web`. Four in five of its games are on the ladder that is fitted.
"""

import argparse
import asyncio
import os
import resource
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

from benchmarks.web import SETTINGS, fill_once, time_table
from euchre_ladder.store import Store, sqlite_url
from euchre_server.arena.rater import refit
from euchre_server.arena.settings import DATABASE_FILE
from euchre_server.jobs import Jobs
from tests.harness import ArenaProcess

_LADDER = "open"


def measured_refit(database: str) -> dict[str, Any]:
    """The job. It reads, fits and saves."""
    began = time.perf_counter()
    cpu = refit(database, _LADDER, anchor=1)["seconds"]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    return {"cpu": cpu, "wall": time.perf_counter() - began, "peak": peak}


async def refit_until(database: str, done: threading.Event) -> dict[str, Any]:
    """At least once, and without the rest that an arena takes between fits."""
    jobs = Jobs()
    try:
        while True:
            took: dict[str, Any] = await jobs.run(
                "benchmarks.ratings:measured_refit", database=database
            )
            if done.is_set():
                return took
    finally:
        await jobs.close()


def measure(folder: Path, games: int) -> None:
    fill_once(folder, games)
    database = sqlite_url(folder / "data" / DATABASE_FILE)
    once = threading.Event()
    once.set()
    took = asyncio.run(refit_until(database, once))
    with Store(database) as store:
        versions = len(store.standings.read(_LADDER, all_versions=True))
        print(
            f"{store.totals.games(_LADDER):,} games, {versions:,} versions: {took['cpu']:.1f} s of "
            f"CPU, {took['wall']:.1f} s in all, {took['peak']} MB at the peak",
            flush=True,
        )
    with ArenaProcess(folder, settings=SETTINGS) as arena:
        beside = {"beside one fit after another": lambda d: asyncio.run(refit_until(database, d))}
        time_table(arena, beside)
        arena.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1_250_000)
    parser.add_argument("--data", type=Path, help="a folder to fill, or one filled before")
    arguments = parser.parse_args()
    # A worker does not look for modules in the working directory.
    os.environ["PYTHONPATH"] = str(Path(__file__).parents[1])
    with tempfile.TemporaryDirectory() as scratch:
        measure((arguments.data or Path(scratch)).absolute(), arguments.games)


if __name__ == "__main__":
    main()
