"""The least that determines a game: its rules, its secret and its moves."""

from typing import NamedTuple

from euchre_engine.actions import Action
from euchre_engine.dealing import Dealing
from euchre_engine.game import Game
from euchre_engine.rules import Rules


class Transcript(NamedTuple):
    rules: Rules
    secret: bytes
    moves: tuple[Action, ...]

    def replay(self) -> Game:
        """Deal from the secret and make every move. Raises IllegalAction on a wrong one."""
        game = Game(Dealing(self.rules, self.secret))
        for action in self.moves:
            game.push(action)
        return game
