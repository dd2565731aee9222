"""Serialises the events sent on every move, by joining fragments made beforehand.

Joined protobuf messages merge, and a fragment costs a lookup where a sub-message costs a
microsecond. A test holds this to the plain builders in `euchre_sdk.messages`, byte for byte.
"""

from collections.abc import Callable
from functools import lru_cache

from google.protobuf.message import Message

from euchre_arena.v1.arbiter_pb2 import Event, HandEnded, PlayResponse, Turn
from euchre_engine.actions import EVERY_ACTION
from euchre_engine.hand import Call, Hand
from euchre_engine.rules import Rules
from euchre_engine.trick import PLAYED, Trick
from euchre_engine.view import View
from euchre_sdk.messages import action_message, call_message, played_message, rules_message


def encode(event: Event) -> bytes:
    """One event as a PlayResponse. Several of these, joined, are one PlayResponse."""
    return PlayResponse(events=[event]).SerializeToString()


def _varint(number: int) -> bytes:
    encoded = bytearray()
    while number > 127:
        encoded.append(number & 127 | 128)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


_LENGTHS = [_varint(length) for length in range(2048)]


def _tag(field: int) -> bytes:
    return _varint(field << 3 | 2)


def _nest(tag: bytes, body: bytes) -> bytes:
    return tag + _LENGTHS[len(body)] + body


def _event(tag: bytes, parts: list[bytes]) -> bytes:
    return _nest(_EVENTS, _nest(tag, b"".join(parts)))


_EVENTS = _tag(PlayResponse.EVENTS_FIELD_NUMBER)
_TURN, _HAND_ENDED = _tag(Event.TURN_FIELD_NUMBER), _tag(Event.HAND_ENDED_FIELD_NUMBER)
_HAND, _TRICKS = _tag(Turn.HAND_FIELD_NUMBER), _tag(Turn.TRICKS_FIELD_NUMBER)
_ENDED_TRICKS = _tag(HandEnded.TRICKS_FIELD_NUMBER)
_ALL_PLAYED = [played for by_card in PLAYED for played in by_card.values()]
_ALL_CALLS = [Call(seat, action) for seat in range(4) for action in EVERY_ACTION]
_LEGAL = {a: Turn(legal_actions=[action_message(a)]).SerializeToString() for a in EVERY_ACTION}
_CALLS = {call: Turn(calls=[call_message(call)]).SerializeToString() for call in _ALL_CALLS}
_ENDED_CALLS = {c: HandEnded(calls=[call_message(c)]).SerializeToString() for c in _ALL_CALLS}
_TRICK = {p: Turn(trick=[played_message(p)]).SerializeToString() for p in _ALL_PLAYED}
_TRICK_CARDS = {p: _nest(_tag(1), played_message(p).SerializeToString()) for p in _ALL_PLAYED}
_WINNERS = [b"", *(_varint(2 << 3) + _varint(seat) for seat in range(1, 4))]


def seat_fragment(game_id: str, seat: int, rules: Rules) -> bytes:
    """The part of a seat's turns that stays the same all game."""
    return Turn(game_id=game_id, seat=seat, rules=rules_message(rules)).SerializeToString()


def turn(view: View, seat: bytes, id: int, allowance: float, bank: float, seed: int) -> bytes:
    """A turn event. It is given the seat's view and not the game, so it can leak nothing."""
    parts = [Turn(id=id).SerializeToString()]
    parts += [_LEGAL[action] for action in view.legal_actions]
    parts += (
        Turn(
            allowance_ms=round(allowance * 1000), bank_ms=round(bank * 1000), random_seed=seed
        ).SerializeToString(),
        seat,
        _fields(Turn, score=view.score),
        _fields(
            Turn,
            hand_number=view.hand_number,
            thrown_in=view.thrown_in,
            dealer=view.dealer,
            phase=view.phase,
        ),
        _nest(_HAND, bytes(view.hand)),
        _fields(Turn, upcard=view.upcard),
    )
    parts += [_CALLS[call] for call in view.calls]
    parts.append(_contract(Turn, view))
    parts += [_nest(_TRICKS, _trick(trick)) for trick in view.tricks]
    parts += [_TRICK[played] for played in view.trick]
    if view.discard:
        parts.append(_fields(Turn, discard=view.discard))
    return _event(_TURN, parts)


def hand_ended(game_id: str, hand_number: int, hand: Hand, score: tuple[int, ...]) -> bytes:
    """A hand's end. It is given the public hand alone, and is the same for every seat."""
    parts = [
        HandEnded(game_id=game_id, hand_number=hand_number).SerializeToString(),
        _fields(HandEnded, dealer=hand.dealer, upcard=hand.upcard),
    ]
    parts += [_ENDED_CALLS[call] for call in hand.calls]
    parts.append(_contract(HandEnded, hand))
    parts += [_nest(_ENDED_TRICKS, _trick(trick)) for trick in hand.tricks]
    parts.append(HandEnded(points=hand.points, score=score).SerializeToString())
    return _event(_HAND_ENDED, parts)


def _contract(message: Callable[..., Message], of: View | Hand) -> bytes:
    return _fields(
        message, trump=of.trump, maker=of.maker, alone=of.alone, sitting_out=of.sitting_out
    )


@lru_cache(maxsize=4096)
def _trick(trick: Trick) -> bytes:
    return b"".join([_TRICK_CARDS[played] for played in trick.cards]) + _WINNERS[trick.winner]


@lru_cache(maxsize=8192)
def _fields(message: Callable[..., Message], /, **fields: object) -> bytes:
    """Some fields of a message, which take few enough values to be worth remembering."""
    return message(**fields).SerializeToString()
