"""The house bots: stateless functions on the SDK's interface, each with a name and a version."""

from collections.abc import Callable
from dataclasses import dataclass

from euchre_sdk.bot import Decide
from euchre_sdk.house import expert, master, novice, random_play

__all__ = ["EXPERT", "HOUSE_BOTS", "MASTER", "NOVICE", "RANDOM", "HouseBot"]


@dataclass(frozen=True)
class HouseBot:
    """Ratings belong to a version, so a bot that decides differently needs a new one."""

    name: str
    version: str
    decide: Decide
    # Only a bot that searches has this. It spares the first decision the seconds of loading or
    # compiling. An arbiter runs such a bot in another process.
    warm_up: Callable[[], None] | None = None


RANDOM = HouseBot("house:random", "1", random_play.decide)
NOVICE = HouseBot("house:novice", "1", novice.decide)
EXPERT = HouseBot("house:expert", "1", expert.decide)
MASTER = HouseBot("house:master", "1", master.decide, master.warm_up)
HOUSE_BOTS: dict[str, HouseBot] = {bot.name: bot for bot in (RANDOM, NOVICE, EXPERT, MASTER)}
