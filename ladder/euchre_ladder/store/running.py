"""The stored form of a game that has begun, kept so that a crash cannot make it vanish."""

import json
from collections.abc import Mapping
from typing import Any

from euchre_ladder.games import Seat, StoredGame
from euchre_ladder.store.encoding import from_microseconds, to_microseconds


def running_row(game: StoredGame, ladder_id: int, lease: str | None) -> dict[str, object]:
    details = {
        "seats": game.seats,
        "score": game.score,
        "reason": game.reason,
        "ended": to_microseconds(game.ended),
        "mirror": game.mirror,
        "notes": {owner_id: note.hex() for owner_id, note in game.notes.items()},
    }
    return {
        "id": game.id,
        "ladder_id": ladder_id,
        "details": json.dumps(details, separators=(",", ":")),
        "record": game.record,
        "lease": lease,
        "versions": f" {' '.join(str(seat.version_id) for seat in game.seats)} ",
    }


def void_game(row: Mapping[Any, Any], ladder: str) -> StoredGame:
    details = json.loads(row["details"])
    return StoredGame(
        id=row["id"],
        ladder=ladder,
        seats=tuple(Seat(*seat) for seat in details["seats"]),
        score=tuple(details["score"]),
        winner=None,
        reason=details["reason"],
        ended=from_microseconds(details["ended"]),
        record=row["record"],
        mirror=details["mirror"],
        notes={int(owner_id): bytes.fromhex(note) for owner_id, note in details["notes"].items()},
    )
