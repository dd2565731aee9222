"""The one translation between the engine's values and the protocol's messages."""

from collections.abc import Iterable
from functools import lru_cache
from typing import cast

from euchre_arena.v1 import arbiter_pb2, cards_pb2, game_pb2
from euchre_engine.actions import (
    EVERY_ACTION,
    Action,
    DefendAlone,
    Discard,
    NameTrump,
    OrderUp,
    Pass,
    Play,
)
from euchre_engine.cards import Card, Suit
from euchre_engine.hand import Call, Hand, Phase
from euchre_engine.rules import LonerLead, Rules
from euchre_engine.trick import PLAYED, PlayedCard, Trick
from euchre_sdk.events import GameEnded, GameStarted, HandEnded, UnknownAction
from euchre_sdk.turn import Turn

_KINDS = {
    Pass: game_pb2.ACTION_KIND_PASS,
    OrderUp: game_pb2.ACTION_KIND_ORDER_UP,
    NameTrump: game_pb2.ACTION_KIND_NAME_TRUMP,
    Discard: game_pb2.ACTION_KIND_DISCARD,
    DefendAlone: game_pb2.ACTION_KIND_DEFEND_ALONE,
    Play: game_pb2.ACTION_KIND_PLAY,
}
_LONER_LEADS = {
    LonerLead.LEFT_OF_DEALER: game_pb2.LONER_LEAD_LEFT_OF_DEALER,
    LonerLead.LEFT_OF_LONER: game_pb2.LONER_LEAD_LEFT_OF_LONER,
}
# Cards, suits and phases have the same numbers in the engine and in the protocol.
_CARDS = {int(card): card for card in Card}
_SUITS = {int(suit): suit for suit in Suit}
_PHASES = {int(phase): phase for phase in Phase if phase is not Phase.OVER}
_ACTION_MESSAGES = {
    action: game_pb2.Action(kind=_KINDS[type(action)], **vars(action)) for action in EVERY_ACTION
}
_ACTIONS = {message.SerializeToString(): action for action, message in _ACTION_MESSAGES.items()}


def card_message(card: Card | None) -> cards_pb2.Card.ValueType:
    return cast("cards_pb2.Card.ValueType", card or 0)


def action_message(action: Action) -> game_pb2.Action:
    """The message for an action. It is shared, so copy it and do not change it."""
    if isinstance(action, UnknownAction):
        return game_pb2.Action.FromString(action.message)
    return _ACTION_MESSAGES[action]


def known_action(message: game_pb2.Action) -> Action | None:
    """The action that a message stands for, ignoring fields newer than this code."""
    action = _ACTIONS.get(message.SerializeToString())
    return action or _ACTIONS.get(without_unknown(message).SerializeToString())


def without_unknown(message: game_pb2.Action) -> game_pb2.Action:
    return game_pb2.Action(
        kind=message.kind, card=message.card, suit=message.suit, alone=message.alone
    )


def read_action(message: game_pb2.Action) -> Action:
    return known_action(message) or UnknownAction(message.SerializeToString())


def rules_message(rules: Rules) -> game_pb2.Rules:
    return game_pb2.Rules(
        players=rules.players,
        deck=rules.deck,
        joker=rules.joker,
        target=rules.target,
        discard_upcard=rules.discard_upcard,
        stick_the_dealer=rules.stick_the_dealer,
        defend_alone=rules.defend_alone,
        canadian_loner=rules.canadian_loner,
        loner_lead=_LONER_LEADS[rules.loner_lead],
    )


def read_rules(message: game_pb2.Rules) -> Rules:
    """Raises RulesError for rules that the engine does not play."""
    return _parse_rules(message.SerializeToString())


@lru_cache(maxsize=64)
def _parse_rules(data: bytes) -> Rules:
    message = game_pb2.Rules.FromString(data)
    leads = {number: lead for lead, number in _LONER_LEADS.items()}
    return Rules(
        players=message.players,
        deck=message.deck,
        joker=message.joker,
        target=message.target,
        discard_upcard=message.discard_upcard,
        stick_the_dealer=message.stick_the_dealer,
        defend_alone=message.defend_alone,
        canadian_loner=message.canadian_loner,
        loner_lead=leads.get(message.loner_lead, cast("LonerLead", message.loner_lead)),
    )


def call_message(call: Call) -> game_pb2.Call:
    return game_pb2.Call(seat=call.seat, action=action_message(call.action))


def played_message(played: PlayedCard) -> game_pb2.PlayedCard:
    return game_pb2.PlayedCard(seat=played.seat, card=card_message(played.card))


def trick_message(trick: Trick) -> game_pb2.Trick:
    return game_pb2.Trick(cards=map(played_message, trick.cards), winner=trick.winner)


def turn_message(turn: Turn) -> arbiter_pb2.Turn:
    return arbiter_pb2.Turn(
        id=turn.id,
        legal_actions=map(action_message, turn.legal_actions),
        allowance_ms=round(turn.allowance * 1000),
        bank_ms=round(turn.bank * 1000),
        random_seed=turn.random_seed,
        game_id=turn.game_id,
        seat=turn.seat,
        rules=rules_message(turn.rules),
        score=turn.score,
        hand_number=turn.hand_number,
        thrown_in=turn.thrown_in,
        dealer=turn.dealer,
        phase=cast("game_pb2.Phase.ValueType", turn.phase),
        hand=map(card_message, turn.hand),
        upcard=card_message(turn.upcard),
        calls=map(call_message, turn.calls),
        trump=cast("cards_pb2.Suit.ValueType", turn.trump or 0),
        maker=turn.maker,
        alone=turn.alone,
        sitting_out=turn.sitting_out,
        tricks=map(trick_message, turn.tricks),
        trick=map(played_message, turn.trick),
        discard=card_message(turn.discard),
    )


def read_turn(message: arbiter_pb2.Turn) -> Turn:
    """Raises KeyError or RulesError if the turn has a phase, card or rule newer than this code."""
    return Turn(
        id=message.id,
        legal_actions=tuple([read_action(action) for action in message.legal_actions[:]]),
        allowance=message.allowance_ms / 1000,
        bank=message.bank_ms / 1000,
        random_seed=message.random_seed,
        game_id=message.game_id,
        seat=message.seat,
        rules=read_rules(message.rules),
        score=tuple(message.score[:]),
        hand_number=message.hand_number,
        thrown_in=message.thrown_in,
        dealer=message.dealer,
        phase=_PHASES[message.phase],
        hand=tuple([_CARDS[card] for card in message.hand[:]]),
        upcard=_CARDS[message.upcard],
        calls=_read_calls(message.calls[:]),
        trump=_SUITS.get(message.trump),
        maker=message.maker if message.HasField("maker") else None,
        alone=message.alone,
        sitting_out=tuple(message.sitting_out[:]),
        tricks=_read_tricks(message.tricks[:]),
        trick=_read_played(message.trick[:]),
        discard=_CARDS.get(message.discard),
    )


def hand_ended_message(
    game_id: str, hand_number: int, hand: Hand, score: Iterable[int]
) -> arbiter_pb2.HandEnded:
    return arbiter_pb2.HandEnded(
        game_id=game_id,
        hand_number=hand_number,
        dealer=hand.dealer,
        upcard=card_message(hand.upcard),
        calls=map(call_message, hand.calls),
        trump=cast("cards_pb2.Suit.ValueType", hand.trump or 0),
        maker=hand.maker,
        alone=hand.alone,
        sitting_out=hand.sitting_out,
        tricks=map(trick_message, hand.tricks),
        points=hand.points,
        score=score,
    )


def read_hand_ended(message: arbiter_pb2.HandEnded) -> HandEnded:
    return HandEnded(
        hand_number=message.hand_number,
        dealer=message.dealer,
        upcard=_CARDS[message.upcard],
        calls=_read_calls(message.calls),
        trump=_SUITS.get(message.trump),
        maker=message.maker if message.HasField("maker") else None,
        alone=message.alone,
        sitting_out=tuple(message.sitting_out),
        tricks=_read_tricks(message.tricks),
        points=tuple(message.points),
        score=tuple(message.score),
    )


def read_game_started(message: arbiter_pb2.GameStarted) -> GameStarted:
    return GameStarted(
        game_id=message.game_id,
        seat=message.seat,
        rules=read_rules(message.rules),
        resumed=message.resumed,
    )


def read_game_ended(message: arbiter_pb2.GameEnded) -> GameEnded:
    return GameEnded(
        game_id=message.game_id,
        won=message.won,
        void=message.result.ending == game_pb2.ENDING_VOID,
        score=tuple(message.result.score),
        players=tuple(player.name for player in message.players),
        reason=message.result.reason,
    )


def _read_calls(calls: Iterable[game_pb2.Call]) -> tuple[Call, ...]:
    return tuple([_parse_call(call.SerializeToString()) for call in calls])


@lru_cache(maxsize=256)
def _parse_call(data: bytes) -> Call:
    call = game_pb2.Call.FromString(data)
    return Call(call.seat, read_action(call.action))


def _read_played(cards: Iterable[game_pb2.PlayedCard]) -> tuple[PlayedCard, ...]:
    return tuple([PLAYED[played.seat][_CARDS[played.card]] for played in cards])


def _read_tricks(tricks: Iterable[game_pb2.Trick]) -> tuple[Trick, ...]:
    return tuple([_parse_trick(trick.SerializeToString()) for trick in tricks])


# Each of a hand's later turns repeats its tricks. This has room for those of every table.
@lru_cache(maxsize=2048)
def _parse_trick(data: bytes) -> Trick:
    trick = game_pb2.Trick.FromString(data)
    return Trick(_read_played(trick.cards[:]), trick.winner)
