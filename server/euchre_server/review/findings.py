"""What a review finds. `Review.document()` is its JSON, whose keys are these fields' names.

Points are the hand's, net: what the seat's side scores, less the most that another does.
"""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

# Rises whenever a game would be reviewed differently, so that a stored review can be told stale.
METHOD = 1


class Kind(StrEnum):
    """What a decision was about. To pass is a decision about ordering up, or about naming."""

    ORDERING_UP = "ordering_up"
    NAMING = "naming"
    GOING_ALONE = "going_alone"
    DISCARDING = "discarding"
    LEADING = "leading"
    FOLLOWING = "following"

    @property
    def words(self) -> str:
        return self.replace("_", " ")


class By(StrEnum):
    """Who chose a move. The arbiter does after a fault, and a stand-in after a forfeit."""

    PLAYER = "player"
    STAND_IN = "stand_in"
    ARBITER = "arbiter"


@dataclass(frozen=True, kw_only=True)
class Option:
    """One legal action."""

    # As in `pass`, `order it up alone`, `name hearts`, `discard 9♣` or `play J♠`.
    action: str
    # The points to expect of it, given what the seat knew.
    expected: float
    # Half the width of a 95% interval for how far `expected` is from that of the move made.
    margin: float
    # Its points as the cards lay, with the usual calls after it and perfect play by everyone.
    hindsight: float


@dataclass(frozen=True, kw_only=True)
class Decision:
    """A move for which there was a choice."""

    # `HAND.MOVE`, which is the id of the replay's frame that shows the move made.
    id: str
    # Both count from 1, `move` among all the moves of its hand, forced ones included.
    hand: int
    move: int
    seat: int
    by: By
    kind: Kind
    # Each is the `action` of one of the options, which are in the order of the legal actions.
    # `best` has the most points, unless the move is costly and the score calls for another.
    played: str
    best: str
    options: list[Option]
    # The points that `best` gains over `played`, and half the width of their 95% interval.
    loss: float
    margin: float
    # The loss is clear of the sampling error, and the score does not excuse it.
    costly: bool
    # It gives up points, but not the chance of winning the game at this score. Never costly.
    for_the_score: bool
    # The points that the best option in hindsight gains over `played`.
    hindsight_loss: float
    # A sentence for a reader, if the move is costly or made for the score.
    comment: str


@dataclass(frozen=True, kw_only=True)
class Luck:
    """What one hand's cards were worth, whatever was then done with them."""

    hand: int
    # By side: net points, above those of an average deal from the same dealer.
    points: list[float]


@dataclass(frozen=True, kw_only=True)
class Review:
    """One game."""

    id: str
    method: int = METHOD
    # In the order of play.
    decisions: list[Decision]
    luck: list[Luck]
    # By side: the sum of `luck`.
    cards: list[float]
    # That, as a sentence.
    cards_comment: str
    # The hands in which some cards are not recorded, and were sampled.
    sampled_hands: list[int]

    def document(self) -> dict[str, Any]:
        return asdict(self)
