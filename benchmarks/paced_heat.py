"""What a pace of 0.1 s costs a heat: `python -m benchmarks.paced_heat`.

Two copies of the example bot play mirrored deals in eight sandboxes, with the pace and without.
The times include starting the bots, opening the tables and waiting for the longest game.
"""

import tempfile
import time
from itertools import accumulate
from pathlib import Path

from benchmarks.hosted_match import submitted_heat
from euchre_arena.v1.record_pb2 import GameRecord
from euchre_ladder.store import Store
from euchre_server.arena.settings import LadderSettings
from euchre_server.hosting.heat import Heat, play_heat
from euchre_server.jobs import Place
from euchre_server.records.verifying import verify_record

_DEALS = 250
# No deal starts later, as in an arena's heats.
_SECONDS = 60


def measure(heat: Heat, place: Place, pace: float) -> str:
    ladder = f"pace-{pace}"
    settings = LadderSettings.model_validate({"format": "pairs", "pace": pace})
    changed = {"ladder": ladder, "settings": settings, "deals": _DEALS, "seconds": _SECONDS}
    heat = heat.model_copy(update=changed)
    began, cpu = time.perf_counter(), time.process_time()
    play_heat(heat.model_dump_json(by_alias=True), place)
    took, cpu = time.perf_counter() - began, time.process_time() - cpu
    with Store(place["database"]) as store:
        stored = store.games.records(ladder, 0, store.games.newest(ladder), 2 * _DEALS)
    records = [GameRecord.FromString(data) for data in stored.values()]
    for record in records:
        verify_record(record)
    changes = [(r.started.ToMilliseconds(), 1) for r in records]
    changes += [(r.ended.ToMilliseconds(), -1) for r in records]
    hands = [hand for record in records for hand in record.hands]
    return (
        f"Pace {pace}: {len(records)} games in {took:.0f} s, with {cpu:.0f} s of the arbiter's "
        f"CPU and up to {max(accumulate(step for _, step in sorted(changes)))} at once. "
        f"Of {sum(len(hand.moves) for hand in hands)} moves, "
        f"{sum(len(record.faults) for record in records)} were faults and "
        f"{sum(len(set(hand.held)) for hand in hands)} were held."
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        heat, place = submitted_heat(Path(folder))
        for pace in (0.1, 0):
            print(measure(heat, place, pace), flush=True)


if __name__ == "__main__":
    main()
