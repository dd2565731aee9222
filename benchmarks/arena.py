"""A real arena's start, idle cost and speed at one table: `python -m benchmarks.arena` (Linux)."""

import os
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.ping_pong import round_trips_a_second
from tests.harness import ArenaProcess

_ROUNDS, _SECONDS = 5, 3.0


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


def one_table(arena: ArenaProcess, token: str) -> float:
    bot = arena.start_bot(token, Path(__file__).with_name("counting_bot.py"), str(_SECONDS))
    bot.wait()
    return float(bot.printed()[0]["decisions_a_second"])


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

            token = arena.register("counter").token
            rounds = [
                (round_trips_a_second(_SECONDS), one_table(arena, token)) for _ in range(_ROUNDS)
            ]
            ratios = sorted(table / bare for bare, table in rounds)
            bare, table = (median(column) for column in zip(*rounds, strict=True))
            print(f"Bare ping-pong             {bare:,.0f} round trips a second")
            print(f"One table                  {table:,.0f} decisions a second")
            print(f"Ratio                      {median(ratios):.2f}", end=" ")
            print(f"({ratios[0]:.2f} to {ratios[-1]:.2f} over {_ROUNDS} rounds)")

            games = len(arena.games())
            arena.stop()
            stored = sum(file.stat().st_size for file in arena.data.iterdir())
            print(f"Stored                     {stored / games:,.0f} bytes a game, over {games:,}")


if __name__ == "__main__":
    main()
