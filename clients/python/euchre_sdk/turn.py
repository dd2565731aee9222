"""A decision that a bot is asked to make."""

from dataclasses import dataclass
from functools import cached_property
from random import Random

from euchre_engine.view import View


@dataclass(kw_only=True)
class Turn(View):
    """All that the seat may know, with the clock. Answer with one of `legal_actions`."""

    id: int = 0
    game_id: str = ""
    allowance: float = 0.0  # seconds left for this move when it was sent
    bank: float = 0.0  # seconds beyond that, for the rest of the game
    random_seed: int = 0
    # Set this to say why. Only the bot's owner sees it, in the replay.
    note: str = ""

    @cached_property
    def random(self) -> Random:
        """Randomness that no other seat can foresee, and that repeats in a seeded match."""
        return Random(self.random_seed)
