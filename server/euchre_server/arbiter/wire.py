"""Serialises the events sent on every move, by joining fragments made beforehand.

Joined protobuf messages merge, in any order, and a fragment costs a lookup where a sub-message
costs a microsecond. A test holds this to the plain builders in `euchre_sdk.messages`.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any, cast

from google.protobuf.message import Message

from euchre_arena.v1.arbiter_pb2 import Event, HandEnded, PlayResponse, Turn
from euchre_engine.actions import EVERY_ACTION, Action
from euchre_engine.cards import Card
from euchre_engine.hand import Call, Hand, Phase
from euchre_engine.rules import HAND_SIZE, Rules
from euchre_engine.trick import PLAYED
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


def _contract_in(message: Callable[..., Message]) -> Callable[[Hand], bytes]:
    """What serialises these fields, which between them take few enough values to remember."""
    names = ("dealer", "upcard", "trump", "maker", "alone", "sitting_out")
    values_of = attrgetter(*names)

    @lru_cache(maxsize=8192)
    def fragment(values: tuple[Any, ...]) -> bytes:
        return message(**dict(zip(names, values, strict=True))).SerializeToString()

    return lambda hand: fragment(values_of(hand))


_EVENTS = _tag(PlayResponse.EVENTS_FIELD_NUMBER)
_TURN, _HAND_ENDED = _tag(Event.TURN_FIELD_NUMBER), _tag(Event.HAND_ENDED_FIELD_NUMBER)
_TRICKS, _ENDED_TRICKS = _tag(Turn.TRICKS_FIELD_NUMBER), _tag(HandEnded.TRICKS_FIELD_NUMBER)
# By the length of what follows them.
_TURN_HEADS = [_nest(_EVENTS, _nest(_TURN, bytes(n)))[:-n] for n in range(len(_LENGTHS) - 3)]
_HAND_HEADS = [_tag(Turn.HAND_FIELD_NUMBER) + _varint(n) for n in range(HAND_SIZE + 2)]
_ALL_PLAYED = [played for by_card in PLAYED for played in by_card.values()]
_ALL_CALLS = [Call(seat, action) for seat in range(4) for action in EVERY_ACTION]
_LEGAL = {a: Turn(legal_actions=[action_message(a)]).SerializeToString() for a in EVERY_ACTION}
_CALLS = {call: Turn(calls=[call_message(call)]).SerializeToString() for call in _ALL_CALLS}
_ENDED_CALLS = {c: HandEnded(calls=[call_message(c)]).SerializeToString() for c in _ALL_CALLS}
_TRICK = {p: Turn(trick=[played_message(p)]).SerializeToString() for p in _ALL_PLAYED}
_TRICK_CARDS = {p: _nest(_tag(1), played_message(p).SerializeToString()) for p in _ALL_PLAYED}
_WINNERS = [b"", *(_varint(2 << 3) + _varint(seat) for seat in range(1, 4))]
_DISCARDS = {card: Turn(discard=card_message(card)).SerializeToString() for card in (None, *Card)}
_PHASES = {phase: Turn(phase=cast(Any, phase)).SerializeToString() for phase in Phase}
_PLAY = Phase.PLAY
_contract, _ended_contract = _contract_in(Turn), _contract_in(HandEnded)


def seat_fragment(game_id: str, seat: int, rules: Rules) -> bytes:
    """The part of a seat's turns that stays the same all game."""
    return Turn(game_id=game_id, seat=seat, rules=rules_message(rules)).SerializeToString()


def asking(id: int, allowance: float, bank: float, seed: int) -> bytes:
    """The part of a turn that is not about the game."""
    return Turn(id=id, random_seed=seed).SerializeToString() + _times(allowance, bank)


@lru_cache(maxsize=256)
def _times(allowance: float, bank: float) -> bytes:
    return Turn(
        allowance_ms=round(allowance * 1000), bank_ms=round(bank * 1000)
    ).SerializeToString()


class HandEvents:
    """Serialises one hand's events as it is played, and each call and trick only once.

    It is given the public hand, and for a turn that seat's own cards, so it can leak nothing.
    """

    __slots__ = ("_hand", "_number", "_progress", "_settled", "_tricks")

    def __init__(self, hand: Hand, number: int, score: tuple[int, ...]) -> None:
        self._hand = hand
        self._number = number
        progress = Turn(score=score, hand_number=number, thrown_in=hand.thrown_in)
        self._progress = progress.SerializeToString()
        # Once play has begun, all but the trick under way.
        self._settled = b""
        # Each after its length.
        self._tricks: list[bytes] = []

    def turn(
        self, own: bytes, held: Sequence[Card], discard: Card | None, legal: Sequence[Action]
    ) -> bytes:
        """`own` has the rest of the turn: the `seat_fragment` and the `asking`."""
        hand = self._hand
        if len(hand.tricks) > len(self._tricks):
            self._add_tricks()
        parts = [
            own,
            self._settled or self._bidding(),
            _HAND_HEADS[len(held)],
            bytes(held),
            _DISCARDS[discard],
        ]
        # Over so few items, Python 3.11 runs a loop much faster than a comprehension.
        for action in legal:
            parts.append(_LEGAL[action])
        for played in hand.trick:
            parts.append(_TRICK[played])
        body = b"".join(parts)
        return _TURN_HEADS[len(body)] + body

    def ended(self, game_id: str, score: tuple[int, ...]) -> bytes:
        """The same for every seat."""
        hand = self._hand
        self._add_tricks()
        own = HandEnded(game_id=game_id, hand_number=self._number, points=hand.points, score=score)
        parts = [own.SerializeToString(), _ended_contract(hand)]
        for call in hand.calls:
            parts.append(_ENDED_CALLS[call])
        body = _ENDED_TRICKS.join([b"".join(parts), *self._tricks])
        return Unhurried(_nest(_EVENTS, _nest(_HAND_ENDED, body)))

    def _bidding(self) -> bytes:
        hand = self._hand
        bidding = self._progress + _PHASES[hand.phase] + _contract(hand)
        for call in hand.calls:
            bidding += _CALLS[call]
        if hand.phase is _PLAY:
            self._settled = bidding
        return bidding

    def _add_tricks(self) -> None:
        settled = self._settled or self._bidding()
        for cards, winner in self._hand.tricks[len(self._tricks) :]:
            body = _WINNERS[winner]
            for played in cards:
                body += _TRICK_CARDS[played]
            self._tricks.append(trick := _LENGTHS[len(body)] + body)
            settled += _TRICKS + trick
        self._settled = settled
