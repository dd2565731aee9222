"""The house bots: stateless functions on the SDK's interface, each with a name and a version."""

from dataclasses import dataclass

from euchre_sdk.bot import Decide
from euchre_sdk.house import expert, novice, random_play

__all__ = ["EXPERT", "HOUSE_BOTS", "NOVICE", "RANDOM", "HouseBot"]


@dataclass(frozen=True)
class HouseBot:
    """Ratings belong to a version, so a bot that decides differently needs a new one."""

    name: str
    version: str
    decide: Decide


RANDOM = HouseBot("house:random", "1", random_play.decide)
NOVICE = HouseBot("house:novice", "1", novice.decide)
EXPERT = HouseBot("house:expert", "1", expert.decide)
HOUSE_BOTS: dict[str, HouseBot] = {bot.name: bot for bot in (RANDOM, NOVICE, EXPERT)}
