"""A real arena's start, idle cost and speed at one table: `python -m benchmarks.arena` (Linux)."""

import os
import signal
import tempfile
import time
from itertools import groupby
from pathlib import Path
from statistics import median

from benchmarks.ping_pong import round_trips_a_second
from tests.harness import ArenaProcess, wait_until

_ROUNDS, _WARM_UP, _SECONDS = 5, 0.5, 2.0


def family(pid: int) -> list[int]:
    tasks = Path(f"/proc/{pid}/task").iterdir()
    children = [int(child) for task in tasks for child in (task / "children").read_text().split()]
    return [pid, *(descendant for child in children for descendant in family(child))]


def megabytes(pid: int) -> float:
    """The resident memory of a process and all its descendants."""
    pages = sum(int(Path(f"/proc/{p}/statm").read_text().split()[1]) for p in family(pid))
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def cpu_seconds(pid: int) -> float:
    stats = [Path(f"/proc/{p}/stat").read_text().rpartition(")")[2].split() for p in family(pid)]
    return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")


def one_table(arena: ArenaProcess, tokens: list[str], sdk: bool, tries: int = 5) -> float:
    """Decisions a second that cross a socket, counting the time between games as well."""
    connected = len(arena.log("bot connected")) + len(tokens)
    script = Path(__file__).with_name("timed_bots.py")
    if sdk:
        bots = [arena.start_bot(token, script) for token in tokens]
    else:
        bots = [arena.start_bot("", script, *tokens)]
    wait_until(lambda: len(arena.log("bot connected")) == connected, "the bots")
    began = time.monotonic() + _WARM_UP
    time.sleep(_WARM_UP + _SECONDS)
    for bot in bots:
        bot.signal(signal.SIGINT)
    for bot in bots:
        bot.wait()
    asked = sorted(turn for bot in bots for turn in bot.printed()[0]["asked"])
    games = [game for at, game in asked if began <= at < began + _SECONDS]
    if len(list(groupby(games))) > len(set(games)):
        if tries == 1:
            raise SystemExit("Two tables keep overlapping. Run this on an idle machine.")
        print("(two tables overlapped, so a round is played again)")
        return one_table(arena, tokens, sdk, tries - 1)
    return len(games) / _SECONDS


def compare(arena: ArenaProcess, tokens: list[str], label: str, *, sdk: bool) -> None:
    rounds = [
        (round_trips_a_second(_SECONDS), one_table(arena, tokens, sdk)) for _ in range(_ROUNDS)
    ]
    ratios = sorted(table / bare for bare, table in rounds)
    bare, table = (median(column) for column in zip(*rounds, strict=True))
    print(
        f"{label:<27}{table:,.0f} decisions a second, ping-pong {bare:,.0f}: "
        f"{median(ratios):.2f} times ({ratios[0]:.2f} to {ratios[-1]:.2f})"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        with ArenaProcess(folder) as arena:
            print(f"Ready on an empty folder   {time.perf_counter() - began:.2f} s")
            arena.wait_until_settled()
            print(f"House bots settled         {time.perf_counter() - began:.1f} s")
            pid = arena.process.pid
            before = cpu_seconds(pid)
            time.sleep(5)
            print(f"Idle, with its worker      {megabytes(pid):.0f} MB")
            print(f"Idle CPU                   {(cpu_seconds(pid) - before) / 5:.1%} of a core")
            wait_until(lambda: len(family(pid)) == 2, "the worker's exit", every=1)
            print(f"Idle, once that has left   {megabytes(pid):.0f} MB")

            tokens = [arena.register(f"counter{n}").token for n in range(4)]
            compare(arena, tokens, "One table, bare client", sdk=False)
            compare(arena, tokens, "One table, four SDK bots", sdk=True)

            games = len(arena.games())
            arena.stop()
            stored = sum(file.stat().st_size for file in arena.data.iterdir())
            print(f"Stored                     {stored / games:,.0f} bytes a game, over {games:,}")


if __name__ == "__main__":
    main()
