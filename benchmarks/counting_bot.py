"""An SDK bot at one table that plays at random, and prints how fast it was asked."""

import json
import signal
import sys
import time

from euchre_sdk import Action, Turn, run

_WARM_UP = 200


def main(seconds: float) -> None:
    times: list[float] = []
    done = False

    def decide(turn: Turn) -> Action:
        nonlocal done
        times.append(time.perf_counter())
        if not done and len(times) > _WARM_UP and (took := times[-1] - times[_WARM_UP]) > seconds:
            done = True
            print(json.dumps({"decisions_a_second": (len(times) - _WARM_UP - 1) / took}))
            signal.raise_signal(signal.SIGINT)
        # Never alone, or it would have few cards to play.
        choices = [a for a in turn.legal_actions if not getattr(a, "alone", False)]
        return choices[turn.random_seed % len(choices)]

    run(decide, max_tables=1)


if __name__ == "__main__":
    main(float(sys.argv[1]))
