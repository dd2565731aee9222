"""Serialises the events sent on every move, by joining fragments made beforehand.

Joined protobuf messages merge, in any order, and a fragment costs a lookup where a sub-message
costs a microsecond. A test holds this to the plain builders in `euchre_sdk.messages`.
"""

from collections.abc import Callable
from functools import lru_cache
from operator import attrgetter
from typing import Any

from google.protobuf.message import Message

from euchre_arena.v1.arbiter_pb2 import Event, HandEnded, PlayResponse, Turn
from euchre_engine.actions import EVERY_ACTION
from euchre_engine.cards import Card
from euchre_engine.hand import Call, Hand
from euchre_engine.rules import Rules
from euchre_engine.trick import PLAYED, Trick
from euchre_engine.view import View
from euchre_sdk.messages import (
    action_message,
    call_message,
    card_message,
    played_message,
    rules_message,
)


class Unhurried(bytes):
    """Events that may wait a moment, to share a message with the seat's next turn."""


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


def _remembered(message: Callable[..., Message], *names: str) -> Callable[[View | Hand], bytes]:
    """What serialises these fields, which between them take few enough values to remember."""
    values_of = attrgetter(*names)

    @lru_cache(maxsize=8192)
    def fragment(values: tuple[Any, ...]) -> bytes:
        return message(**dict(zip(names, values, strict=True))).SerializeToString()

    return lambda source: fragment(values_of(source))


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
_DISCARDS = {card: Turn(discard=card_message(card)).SerializeToString() for card in (None, *Card)}
_CONTRACT = ("dealer", "upcard", "trump", "maker", "alone", "sitting_out")
_contract, _ended_contract = _remembered(Turn, *_CONTRACT), _remembered(HandEnded, *_CONTRACT)
_progress = _remembered(Turn, "score", "hand_number", "thrown_in", "phase")


def seat_fragment(game_id: str, seat: int, rules: Rules) -> bytes:
    """The part of a seat's turns that stays the same all game."""
    return Turn(game_id=game_id, seat=seat, rules=rules_message(rules)).SerializeToString()


def turn(view: View, seat: bytes, id: int, allowance: float, bank: float, seed: int) -> bytes:
    """A turn event. It is given the seat's view and not the game, so it can leak nothing."""
    own = Turn(
        id=id, allowance_ms=round(allowance * 1000), bank_ms=round(bank * 1000), random_seed=seed
    )
    parts = [
        own.SerializeToString(),
        seat,
        _progress(view),
        _contract(view),
        _nest(_HAND, bytes(view.hand)),
        _DISCARDS[view.discard],
    ]
    # Over so few items, Python 3.11 runs a loop much faster than a comprehension.
    for action in view.legal_actions:
        parts.append(_LEGAL[action])
    for call in view.calls:
        parts.append(_CALLS[call])
    for trick in view.tricks:
        parts.append(_trick(trick)[0])
    for played in view.trick:
        parts.append(_TRICK[played])
    return _event(_TURN, parts)


def hand_ended(game_id: str, hand_number: int, hand: Hand, score: tuple[int, ...]) -> bytes:
    """A hand's end. It is given the public hand alone, and is the same for every seat."""
    own = HandEnded(game_id=game_id, hand_number=hand_number, points=hand.points, score=score)
    parts = [own.SerializeToString(), _ended_contract(hand)]
    parts += [_ENDED_CALLS[call] for call in hand.calls]
    parts += [_trick(trick)[1] for trick in hand.tricks]
    return Unhurried(_event(_HAND_ENDED, parts))


@lru_cache(maxsize=4096)
def _trick(trick: Trick) -> tuple[bytes, bytes]:
    """As a field of a turn, and of a hand's end."""
    body = b"".join([_TRICK_CARDS[played] for played in trick.cards]) + _WINNERS[trick.winner]
    return _nest(_TRICKS, body), _nest(_ENDED_TRICKS, body)
