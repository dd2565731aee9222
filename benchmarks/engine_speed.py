"""Random hands a second, beside OpenSpiel driven from Python: `python -m benchmarks.engine_speed`.

Both sides shuffle and deal, then list the legal actions and apply a random one until the hand is
scored. Rounds are short and alternate, and count this process's CPU time, so that other work on
the machine weighs on both alike.
"""

import argparse
import time
from collections.abc import Callable
from importlib.metadata import version
from random import Random
from statistics import median, quantiles

import pyspiel  # type: ignore[import-not-found, import-untyped, unused-ignore]

from euchre_engine.dealing import SECRET_BYTES, Dealing
from euchre_engine.dealt_hand import DealtHand
from euchre_engine.rules import Rules

# The nearest that the two come to one game.
RULES = Rules(discard_upcard=False)
# About a game's worth.
HANDS_A_SECRET = 10
HANDS_A_ROUND = 1000
_GAME = pyspiel.load_game("euchre", {"stick_the_dealer": RULES.stick_the_dealer})


def our_hands(hands: int, source: Random) -> None:
    random = source.random
    for number in range(hands):
        if number % HANDS_A_SECRET == 0:
            dealing = Dealing(RULES, source.randbytes(SECRET_BYTES))
        dealer = number % 4
        hand = DealtHand(RULES, dealer, dealing.deal(number % HANDS_A_SECRET + 1, dealer))
        push = hand.push
        while legal := hand.legal_actions:
            push(legal[int(random() * len(legal))])


def open_spiel_hands(hands: int, source: Random) -> None:
    """Spares OpenSpiel all it can: it lists no chance outcomes and checks no move."""
    random = source.random
    deck = [f"{card}\n" for card in range(24)]
    for number in range(hands):
        # Sorting by random keys beats `Random.shuffle`, and one call beats one for each card.
        dealt = "".join(sorted(deck, key=lambda _: random())[:21])
        state = _GAME.deserialize_state(f"{number % 4}\n{dealt}")
        apply, legal_actions = state.apply_action, state.legal_actions
        while legal := legal_actions():
            apply(legal[int(random() * len(legal))])


def hands_a_second(play: Callable[[int, Random], None], seed: int) -> float:
    source = Random(seed)
    began = time.process_time()
    play(HANDS_A_ROUND, source)
    return HANDS_A_ROUND / (time.process_time() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time our engine beside OpenSpiel.")
    parser.add_argument("--rounds", type=int, default=101, help="default: %(default)s")
    rounds = parser.parse_args().rounds
    if rounds < 2:
        parser.error(f"--rounds must be at least 2, not {rounds}")
    ours, theirs = [], []
    for seed in range(rounds):
        ours.append(hands_a_second(our_hands, seed))
        theirs.append(hands_a_second(open_spiel_hands, seed))
    ratios = [our / their for our, their in zip(ours, theirs, strict=True)]
    low, middle, high = quantiles(ratios, method="inclusive")
    print(f"Medians of {rounds} alternating rounds of {HANDS_A_ROUND:,} hands:")
    print(f"{median(ours):>9,.0f} hands a second: our engine")
    print(f"{median(theirs):>9,.0f} hands a second: OpenSpiel {version('open-spiel')}")
    print(f"{middle:>9.2f} times OpenSpiel (quartiles {low:.2f} to {high:.2f})")


if __name__ == "__main__":
    main()
