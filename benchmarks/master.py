"""house:master against house:expert on mirrored games: its Elo, its time, and how its calls fare.

    python -m benchmarks.master --deals 500
    python -m benchmarks.master --deals 150 --variant plain-bidding

A call's predicted points come from a second sample of deals, so that the luck of the sample that
chose it does not flatter it.
"""

import argparse
import secrets
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from statistics import fmean, stdev

from benchmarks.house_bots import elo_from, elo_text, mirrored_games
from euchre_engine.game import Game
from euchre_engine.rules import RULE_SETS, Rules
from euchre_sdk import Action, NameTrump, OrderUp, Phase, Turn
from euchre_sdk.bot import Decide
from euchre_sdk.house import EXPERT, NOVICE, master
from euchre_sdk.house.master.appraisal import METHOD, Method, appraise
from euchre_sdk.house.master.choosing import choose

VARIANTS = {
    "master": METHOD,
    # Every call is judged as if all the cards would be open.
    "plain-bidding": METHOD._replace(open_in_bidding=1, deals_in_bidding=150),
    # Every decision is, and all deals count alike.
    "plain": METHOD._replace(
        open_in_bidding=1, deals_in_bidding=150, open_in_play=1, drawn_in_play=1, infers=False
    ),
}
OPPONENTS = {"expert": EXPERT.decide, "novice": NOVICE.decide}


@dataclass
class Observed:
    """Plays as master does, and keeps account."""

    method: Method
    seconds: list[float] = field(default_factory=list)
    chances_to_call: int = 0
    loners: int = 0
    # Net points, for each hand in which it made trump.
    predicted: list[float] = field(default_factory=list)
    achieved: list[int] = field(default_factory=list)

    def decide(self, turn: Turn) -> Action:
        began = time.process_time()
        action = choose(turn, self.method)
        self.seconds.append(time.process_time() - began)
        self.chances_to_call += turn.phase <= Phase.SECOND_ROUND
        if isinstance(action, OrderUp | NameTrump):
            self.loners += action.alone
            only = replace(turn, legal_actions=(action,))
            again = appraise(only, deals=50, seed=turn.random_seed ^ 1 << 60, method=self.method)
            self.predicted.append(again.expected[0])
        return action

    def games(self, opponent: Decide, rules: Rules, seeds: range) -> Iterator[list[Game]]:
        for seed in seeds:
            games = mirrored_games(self.decide, opponent, rules, seed)
            for side, game in enumerate(games):
                for hand in (dealt.public for dealt in game.hands):
                    if hand.maker is not None and rules.side_of(hand.maker) == side:
                        self.achieved.append(hand.points[side] or -max(hand.points))
            yield games

    def report(self) -> str:
        calls = len(self.predicted)
        excess = [hope - got for hope, got in zip(self.predicted, self.achieved, strict=True)]
        return (
            f"{fmean(self.seconds) * 1e3:.1f} ms a decision, "
            f"at most {max(self.seconds) * 1e3:.0f}\n"
            f"{calls} calls, at {calls / self.chances_to_call:.1%} of its turns to call: "
            f"{self.loners / calls:.1%} alone, "
            f"{fmean(points < 0 for points in self.achieved):.1%} euchred\n"
            f"points a call: {fmean(self.predicted):.3f} predicted, {fmean(self.achieved):.3f} "
            f"achieved, an excess of {fmean(excess):+.3f} ± {1.96 * stdev(excess) / calls**0.5:.3f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--deals", type=int, default=200, help="each is played from every side")
    parser.add_argument("--rules", choices=RULE_SETS, default="standard")
    parser.add_argument("--variant", choices=VARIANTS, default="master")
    parser.add_argument("--against", choices=OPPONENTS, default="expert")
    parser.add_argument("--seed", type=int, default=secrets.randbits(40), help="fresh by default")
    options = parser.parse_args()
    master.warm_up()
    rules, observed = RULE_SETS[options.rules], Observed(VARIANTS[options.variant])
    seeds = range(options.seed, options.seed + options.deals)
    gap = elo_from(observed.games(OPPONENTS[options.against], rules, seeds), rules)
    print(f"{options.variant} over {options.against}, {rules}: {elo_text(gap)} Elo")
    print(f"{options.deals} deals from seed {options.seed}\n{observed.report()}")


if __name__ == "__main__":
    main()
