"""Real bots that signal by waiting, with a pace and without: `python -m benchmarks.signalling`.

A sender sleeps before an answer if its turn's bit is 1. A receiver, in the other seat, reads
the bit from the gap between its own answer and its next turn. It is given the best threshold that
there is, in hindsight, so its score runs a little over a half even when there is nothing to read.
"""

import random
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from euchre_arena.v1.arbiter_pb2 import Decision, Turn
from tests.harness import ArenaProcess, wait_until

_BOTS = 24
_LADDER = '[ladders.duel]\nrules = "two-handed"\nhouse_games = 0\npace = {}\nallowance = 60\n'


def gaps_and_bits(folder: Path, pace: float, sleep: float, bits: int) -> list[tuple[float, bool]]:
    """For each time that one turn of the sender's, and no other move, came between two others."""
    coin = random.Random(1)
    sent: dict[tuple[str, int, int], bool] = {}
    asked: dict[tuple[str, int, int], float] = {}

    def place(turn: Turn, later: int = 0) -> tuple[str, int, int]:
        played = sum(len(trick.cards) for trick in turn.tricks) + len(turn.trick)
        moves = len(turn.calls) + played + (100 if turn.trump else 0)
        return turn.game_id, turn.hand_number, moves + later

    def answer(turn: Turn) -> Decision:
        return Decision(turn_id=turn.id, action=turn.legal_actions[0])

    def send(turn: Turn) -> Decision:
        bit = sent[place(turn)] = coin.random() < 0.5
        time.sleep(sleep * bit)
        return answer(turn)

    def receive(turn: Turn) -> Decision:
        asked[place(turn)] = time.monotonic()
        return answer(turn)

    def found() -> list[tuple[float, bool]]:
        return [
            (asked[game, hand, move + 1] - asked[game, hand, move - 1], bit)
            for (game, hand, move), bit in sent.copy().items()
            if (game, hand, move + 1) in asked and (game, hand, move - 1) in asked
        ]

    with ArenaProcess(folder, settings=_LADDER.format(pace)) as arena:
        tokens = [arena.register(f"bot{number}").token for number in range(_BOTS)]
        for number, token in enumerate(tokens):
            arena.dial(token).play(receive if number % 2 else send)
        wait_until(lambda: len(found()) >= bits, f"{bits} bits", seconds=600, every=0.2)
    return found()


def best_score(seen: Sequence[tuple[float, bool]]) -> float:
    """The share of bits that are read right, if a gap of at least the best threshold means 1."""
    return max(sum((gap >= least) == bit for gap, bit in seen) for least, _ in seen) / len(seen)


def main() -> None:
    for pace in (0.5, 0):
        with tempfile.TemporaryDirectory() as folder:
            seen = gaps_and_bits(Path(folder), pace, sleep=0.2, bits=200)
        print(f"Pace {pace}: {best_score(seen):.0%} of {len(seen)} bits read right", flush=True)


if __name__ == "__main__":
    main()
