"""A match's deals, which follow from its seed alone, and who sits where in each rotation."""

import hmac
import secrets
from typing import NamedTuple

from euchre_engine.rules import Rules
from euchre_server.arbiter.recording import game_id


class MirroredDeal(NamedTuple):
    """One secret, and the id of the game played from it in each rotation."""

    secret: bytes
    game_ids: tuple[str, ...]


def fresh_seed() -> str:
    """Too long to be guessed from a commitment."""
    return secrets.token_hex(16)


def mirrored_deal(seed: str, number: int, rotations: int) -> MirroredDeal:
    """Ids and secrets have separate labels, so that an id tells nothing of the cards."""

    def derived(label: str) -> bytes:
        return hmac.digest(seed.encode(), label.encode(), "sha256")

    ids = (game_id(derived(f"id {number} {rotation}")) for rotation in range(rotations))
    return MirroredDeal(derived(f"secret {number}"), tuple(ids))


def rotations(rules: Rules) -> list[tuple[int, ...]]:
    """For each game of a deal, the number of the bot in each seat."""
    return [
        tuple((rules.side_of(seat) - turned) % rules.sides for seat in range(rules.players))
        for turned in range(rules.sides)
    ]
