"""The Elo gaps between the house bots under each named rule set, and their time to decide.

Run as `python -m benchmarks.house_bots`.
"""

import argparse
import hashlib
import time
from collections import Counter
from collections.abc import Sequence

from euchre_engine.dealing import Dealing
from euchre_engine.game import Game
from euchre_engine.rules import RULE_SETS, STANDARD, Rules
from euchre_ladder.head_to_head import Estimate, estimate
from euchre_sdk import Action, Turn
from euchre_sdk.bot import Decide
from euchre_sdk.house import EXPERT, HOUSE_BOTS, NOVICE, RANDOM


def play_game(rules: Rules, seed: int, sides: Sequence[Decide]) -> Game:
    """Play the game that a seed deals."""
    dealing = Dealing(rules, hashlib.sha256(f"house bots {seed}".encode()).digest())
    return play_dealt(Game(dealing), sides)


def play_dealt(game: Game, sides: Sequence[Decide]) -> Game:
    """Play a game out. As at the arena, a forced move is made unasked."""
    rules = game.rules
    seeds = [game.dealing.seat_seed(seat) for seat in range(rules.players)]
    while legal := game.legal_actions:
        if len(legal) == 1:
            game.push(legal[0])
        else:
            seat = game.to_act
            seeds[seat] += 1
            turn = Turn(**vars(game.view(seat)), random_seed=seeds[seat])
            game.push(sides[rules.side_of(seat)](turn))
    return game


def elo_gap(first: Decide, rest: Decide, rules: Rules, deals: int) -> Estimate:
    """The Elo of one bot over another, with each deal played once from every side."""
    samples: Counter[tuple[int, int]] = Counter()
    for seed in range(deals):
        won = 0
        for side in range(rules.sides):
            sides = [first if other == side else rest for other in range(rules.sides)]
            won += play_game(rules, seed, sides).winner == side
        samples[won, rules.sides] += 1
    return estimate(samples, rules.sides)


def microseconds_to_decide(decide: Decide, games: int) -> float:
    """The mean processor time of a decision in standard games against itself."""
    turns: list[Turn] = []

    def recording(turn: Turn) -> Action:
        turns.append(Turn(**vars(turn)))
        return decide(turn)

    for seed in range(games):
        play_game(STANDARD, seed, [recording, recording])
    began = time.process_time()
    for turn in turns:
        decide(turn)
    return (time.process_time() - began) / len(turns) * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=200, help="mirrored deals for each figure")
    deals = parser.parse_args().deals
    print("| Rule set | expert over novice | novice over random |\n|---|---|---|")
    for name, rules in RULE_SETS.items():
        gaps = (
            elo_gap(stronger.decide, weaker.decide, rules, deals)
            for stronger, weaker in ((EXPERT, NOVICE), (NOVICE, RANDOM))
        )
        cells = (f"{gap.elo:+.0f} ({gap.low:.0f} to {gap.high:.0f})" for gap in gaps)
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)
    print()
    for bot in HOUSE_BOTS.values():
        print(f"{bot.name}: {microseconds_to_decide(bot.decide, games=50):.0f} µs a decision")


if __name__ == "__main__":
    main()
