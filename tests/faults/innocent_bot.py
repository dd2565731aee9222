"""An SDK bot that does nothing wrong, and prints its games as lines of JSON."""

import json
import time

from euchre_sdk import Bot, run


class Innocent(Bot):
    def game_started(self, game):
        print(json.dumps({"event": "started", "game_id": game.game_id}))

    def decide(self, turn):
        # So that games are running at any moment, and the machine is not kept busy.
        time.sleep(0.005)
        return turn.random.choice(turn.legal_actions)

    def game_ended(self, game):
        print(json.dumps({"event": "ended", **vars(game)}))


run(Innocent, max_tables=4)
