"""A real arena's start and idle cost: `python -m benchmarks.arena` (Linux)."""

import tempfile
import time

from benchmarks.processes import cpu_seconds, family, megabytes
from tests.harness import ArenaProcess, wait_until


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        with ArenaProcess(folder) as arena:
            print(f"Ready on an empty folder   {time.perf_counter() - began:.2f} s")
            arena.wait_until_settled()
            print(f"House bots settled         {time.perf_counter() - began:.1f} s")
            pid = arena.process.pid
            everyone = family(pid)
            before = cpu_seconds(*everyone)
            time.sleep(5)
            print(f"Idle, with its worker      {megabytes(*everyone):.0f} MB")
            share = (cpu_seconds(*everyone) - before) / 5
            print(f"Idle CPU                   {share:.1%} of a core")
            wait_until(lambda: len(family(pid)) == 2, "the worker's exit", every=1)
            print(f"Idle, once that has left   {megabytes(*family(pid)):.0f} MB")


if __name__ == "__main__":
    main()
