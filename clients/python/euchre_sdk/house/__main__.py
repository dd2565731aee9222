"""Runs a house bot as an ordinary remote bot: `python -m euchre_sdk.house novice`."""

import argparse

from euchre_sdk import run
from euchre_sdk.house import HOUSE_BOTS


def main() -> None:
    bots = {name.removeprefix("house:"): bot for name, bot in HOUSE_BOTS.items()}
    parser = argparse.ArgumentParser(
        prog="python -m euchre_sdk.house",
        description="Play a house bot at the arena that EUCHRE_SERVER and EUCHRE_TOKEN name.",
    )
    parser.add_argument("bot", choices=bots, type=lambda name: name.removeprefix("house:"))
    bot = bots[parser.parse_args().bot]
    # Before it connects, while no clock runs.
    if bot.warm_up:
        bot.warm_up()
    run(bot.decide)


if __name__ == "__main__":
    main()
