"""Reviews one game."""

from euchre_arena.v1.record_pb2 import GameRecord
from euchre_server.records.egn.game import EgnGame
from euchre_server.review.findings import Review


def review_game(game: GameRecord | EgnGame) -> Review:
    """The same for the same game. Takes seconds of one core. Raises BadRecord."""
    raise NotImplementedError
