"""The two shapes that a bot can have: a function, or a class with one object a game."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

from euchre_engine.actions import Action
from euchre_sdk.events import GameEnded, GameStarted, HandEnded
from euchre_sdk.turn import Turn

Decide = Callable[[Turn], Action]
DecideAll = Callable[[list[Turn]], Iterable[Action]]


class Bot(ABC):
    """A bot that keeps state. The SDK makes a new object, with no arguments, for each game."""

    @abstractmethod
    def decide(self, turn: Turn) -> Action:
        """Choose one of `turn.legal_actions`."""

    def game_started(self, game: GameStarted) -> None:  # noqa: B027
        """Called before the game's first turn."""

    def hand_ended(self, hand: HandEnded) -> None:  # noqa: B027
        """Called after each hand, thrown-in ones too."""

    def game_ended(self, game: GameEnded) -> None:  # noqa: B027
        """Called last."""
