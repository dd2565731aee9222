"""What a bot may be told besides its turns."""

from dataclasses import dataclass

from euchre_engine.actions import Action
from euchre_engine.cards import Card, Suit
from euchre_engine.hand import Call
from euchre_engine.rules import Rules
from euchre_engine.trick import Trick


@dataclass(frozen=True, kw_only=True)
class GameStarted:
    game_id: str
    seat: int
    rules: Rules
    resumed: bool  # the game began on an earlier connection


@dataclass(frozen=True, kw_only=True)
class HandEnded:
    hand_number: int
    dealer: int
    upcard: Card
    calls: tuple[Call, ...]
    trump: Suit | None  # None if the hand was thrown in
    maker: int | None
    alone: bool
    sitting_out: tuple[int, ...]
    tricks: tuple[Trick, ...]
    points: tuple[int, ...]  # by side
    score: tuple[int, ...]  # by side, after this hand


@dataclass(frozen=True, kw_only=True)
class GameEnded:
    game_id: str
    won: bool
    void: bool
    score: tuple[int, ...]  # by side
    players: tuple[str, ...]  # by seat
    reason: str  # of any forfeit, or why the game is void


@dataclass(frozen=True, eq=False)
class UnknownAction(Action):
    """A kind of action newer than this SDK. A bot may still choose it from `legal_actions`."""

    message: bytes
