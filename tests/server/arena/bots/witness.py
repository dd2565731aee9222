"""A class bot on the SDK that prints its games as lines of JSON.

Its arguments are its most tables, and perhaps a file: while that exists, it thinks.
"""

import json
import sys
import time
from pathlib import Path

from euchre_sdk import Bot, run


def tell(event, **fields):
    print(json.dumps({"event": event, **fields}))


class Witness(Bot):
    def __init__(self):
        self.games = set()
        self.hands = 0

    def game_started(self, game):
        self.games.add(game.game_id)
        tell("started", game=game.game_id)

    def decide(self, turn):
        self.games.add(turn.game_id)
        if sys.argv[2:] and Path(sys.argv[2]).exists():
            tell("thinking", game=turn.game_id)
            while Path(sys.argv[2]).exists():
                time.sleep(0.01)
        return turn.random.choice(turn.legal_actions)

    def hand_ended(self, hand):
        self.hands += 1

    def game_ended(self, game):
        tell("ended", **vars(game), hands=self.hands, games_seen=sorted(self.games))


run(Witness, max_tables=int(sys.argv[1]))
