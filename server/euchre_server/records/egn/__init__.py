"""Euchre Game Notation (EGN), the JSON format in which people share games: read, and written."""

from euchre_server.records.egn.export import NotForEgn, egn_text
from euchre_server.records.egn.file import is_egn
from euchre_server.records.egn.game import EgnGame, read_egn

__all__ = ["EgnGame", "NotForEgn", "egn_text", "is_egn", "read_egn"]
