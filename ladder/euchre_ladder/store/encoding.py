"""How records and times are written in a column."""

import zlib
from datetime import UTC, datetime, timedelta

from euchre_ladder.store.database import StoreError

# The first byte of a packed value names its format, so that a better one can be added.
_ZLIB = b"\x01"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def pack(data: bytes) -> bytes:
    return _ZLIB + zlib.compress(data)


def unpack(packed: bytes, game_id: str) -> bytes:
    if packed[:1] != _ZLIB:
        raise StoreError(f"Game {game_id} is stored in a format that this release does not know.")
    try:
        return zlib.decompress(packed[1:])
    except zlib.error as error:
        raise StoreError(f"The stored record of game {game_id} is damaged.") from error


def to_microseconds(moment: datetime) -> int:
    """Every time is stored as microseconds since 1970, UTC."""
    return (moment - _EPOCH) // _MICROSECOND


def from_microseconds(microseconds: int) -> datetime:
    return _EPOCH + microseconds * _MICROSECOND
