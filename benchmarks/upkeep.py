"""How long a backup, a restore, a void and a pruning take, and how long they hold up a writer.

Another process stores a game every 20 ms meanwhile, as a busy arena would.
"""

import argparse
import multiprocessing
import random
import statistics
import time
from collections.abc import Callable
from datetime import UTC, datetime
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory

from euchre_ladder.games import Seat, StoredGame
from euchre_ladder.store import Store, sqlite_url
from euchre_ladder.store.backups import restore_backup, write_backup
from euchre_ladder.store.voiding import Choice

BOTS = 20
_RECORD_BYTES = 1000
_FIGURES = [f"{did} {turn} {seat}" for did in ("asked", "made") for turn in "12" for seat in "1234"]


def made_up_game(number: int) -> StoredGame:
    chance = random.Random(number)
    ids = chance.sample(range(1, BOTS + 1), 4)
    return StoredGame(
        id=f"{chance.getrandbits(48):012x}",
        ladder="open",
        seats=tuple(Seat(id, seat % 2) for seat, id in enumerate(ids)),
        score=(10, 7),
        winner=0,
        reason="",
        ended=datetime.now(UTC),
        record=chance.randbytes(_RECORD_BYTES),
        figures=[{name: chance.randrange(4) for name in _FIGURES} for _ in ids],
    )


def _keep_writing(url: str, number: int, pipe: Connection) -> None:
    """When asked, it answers with the seconds that each write has taken since."""
    with Store(url) as store:
        waits: list[float] = []
        while True:
            number += 1
            began = time.perf_counter()
            store.games.write([], [made_up_game(number)])
            waits.append(time.perf_counter() - began)
            if pipe.poll(0.02):
                pipe.recv()
                pipe.send(waits)
                waits = []


def _measure(what: str, work: Callable[[], object], pipe: Connection) -> None:
    pipe.send(None)
    pipe.recv()
    began, cpu = time.perf_counter(), time.process_time()
    work()
    took, cpu = time.perf_counter() - began, time.process_time() - cpu
    pipe.send(None)
    waits = pipe.recv()
    print(
        f"{what:<12}{took:6.1f} s, {cpu:5.1f} s of CPU; a write took "
        f"{statistics.median(waits) * 1e3:.0f} ms (median), {max(waits) * 1e3:.0f} ms at most",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20_000)
    count = parser.parse_args().games
    with TemporaryDirectory() as name:
        folder = Path(name)
        database, saved = folder / "arena.sqlite", folder / "saved.zip"
        url, copy = sqlite_url(database), sqlite_url(folder / "copy.sqlite")
        with Store(url) as store:
            for bot in range(BOTS):
                store.accounts.version(store.accounts.register(f"bot{bot}").bot, "1")
            for start in range(0, count, 1000):
                store.games.write(
                    [], [made_up_game(n) for n in range(start, min(start + 1000, count))]
                )
            filled = datetime.now(UTC)

            def void() -> None:
                chosen = store.voiding.find(Choice(bot="bot0"))
                list(store.voiding.void(chosen, "why", lambda record, _: record))

            def prune() -> None:
                size = database.stat().st_size
                list(store.pruning.prune("open", filled))
                freed = sum(store.pruning.give_back_space())
                print(f"Pruning gave back {freed / 1e6:.1f} of {size / 1e6:.1f} MB.")

            processes = multiprocessing.get_context("spawn")
            pipe, theirs = processes.Pipe()
            writer = processes.Process(target=_keep_writing, args=(url, count, theirs))
            writer.start()
            try:
                _measure("nothing", lambda: time.sleep(3), pipe)
                _measure("backup", lambda: write_backup(url, None, saved, lambda _: None), pipe)
                _measure(
                    "restore", lambda: restore_backup(saved, copy, folder, lambda _: None), pipe
                )
                _measure("void a fifth", void, pipe)
                _measure("prune all", prune, pipe)
            finally:
                writer.terminate()
                writer.join()


if __name__ == "__main__":
    main()
