from bdb import BdbQuit

import pytest

from euchre_arena.v1 import arbiter_pb2, game_pb2
from euchre_arena.v1.arbiter_pb2 import Event
from euchre_engine.dealing import Dealing
from euchre_engine.game import Game
from euchre_engine.rules import STANDARD
from euchre_sdk import Bot, Card, OrderUp, Turn, messages
from euchre_sdk.channel import AddressError, open_channel
from euchre_sdk.session import Session


def turn(game_id="g", seed=7):
    game = Game(Dealing(STANDARD, bytes(32)))
    asked = Turn(**vars(game.view(game.to_act)), id=5, game_id=game_id, random_seed=seed)
    return Event(turn=messages.turn_message(asked))


def started(game_id, resumed=False):
    rules = messages.rules_message(STANDARD)
    return Event(game_started={"game_id": game_id, "rules": rules, "resumed": resumed})


def session_of(bot):
    said = []
    session = Session(bot, said.append)
    session.handle(Event(welcome={"limits": {"note_characters": 10}}))
    return session, said


def test_a_function_is_given_typed_values_and_its_note_goes_along():
    def decide(turn):
        assert all(isinstance(card, Card) for card in turn.hand)
        turn.note = "strong enough, I think"
        return OrderUp(alone=True)

    decision = session_of(decide)[0].handle(turn())
    assert (decision.turn_id, decision.note) == (5, "strong eno")
    assert decision.action == game_pb2.Action(kind=game_pb2.ACTION_KIND_ORDER_UP, alone=True)


def test_a_class_gets_one_object_a_game_which_survives_a_reconnect():
    ended = {}

    class Counting(Bot):
        turns = 0

        def decide(self, turn):
            self.turns += 1
            return turn.legal_actions[0]

        def game_ended(self, game):
            ended[game.game_id] = self.turns

    session, _ = session_of(Counting)
    for event in (started("a"), started("b"), turn("a"), started("a", True), turn("a"), turn("b")):
        session.handle(event)
    assert session.open_games == ["a", "b"]
    for game_id in "ab":
        session.handle(Event(game_ended={"game_id": game_id}))
    assert ended == {"a": 2, "b": 1} and session.open_games == []


def test_an_exception_is_shown_without_flooding_and_is_not_passed_off_as_a_move():
    session, said = session_of(lambda turn: 1 / 0)
    decisions = [session.handle(turn()) for _ in range(50)]
    assert not any(decision.HasField("action") for decision in decisions)
    assert len(said) == 2 and "ZeroDivisionError" in said[0] and "test_session.py" in said[0]
    assert "10 times" in said[1]


def test_returning_a_card_and_not_an_action_says_what_to_return():
    session, said = session_of(lambda turn: turn.hand[0])
    session.handle(turn())
    assert "not an action; return one of turn.legal_actions" in said[0]


def test_every_fault_is_shown():
    session, said = session_of(lambda turn: None)
    played = {"kind": game_pb2.ACTION_KIND_PLAY, "card": Card.JACK_OF_SPADES}
    fault = {"game_id": "g", "count": 1, "reason": "9♥ is not held", "played": played}
    session.handle(Event(fault=fault))
    assert said == ["Fault 1 in game g: 9♥ is not held. The arbiter chose to play J♠."]


def test_an_action_from_the_future_goes_back_as_it_came():
    future = game_pb2.Action.FromString(b"\x08\x63\xf8\x07\x01")
    event = turn()
    event.turn.legal_actions.append(future)
    session, said = session_of(lambda turn: turn.legal_actions[-1])
    assert session.handle(event).action.SerializeToString() == future.SerializeToString()
    assert session.handle(arbiter_pb2.Event.FromString(b"\xfa\x07\x00")) is None
    assert said == []


def test_a_phase_from_the_future_takes_the_first_legal_action():
    event = turn()
    event.turn.phase = 40
    session, said = session_of(lambda turn: turn.legal_actions[-1])
    assert session.handle(event).action == event.turn.legal_actions[0]
    assert "newer than this SDK" in said[0]


def test_randomness_follows_the_turns_seed():
    draws = []
    session, _ = session_of(lambda t: draws.append(t.random.random()) or t.legal_actions[0])
    for seed in (1, 2, 1):
        session.handle(turn(seed=seed))
    assert draws[0] == draws[2] != draws[1]


@pytest.mark.parametrize("address", ["", "localhost", "http://localhost:1", "localhost:port"])
def test_an_address_in_no_known_form_is_refused_with_the_forms(address):
    with pytest.raises(AddressError, match="host:port, grpcs://host:port or unix:path"):
        open_channel(address)


def together(decide_all):
    session, said = session_of(decide_all)
    events = [turn(game_id) for game_id in "abc"]
    for number, event in enumerate(events):
        event.turn.id = number
    decisions = session.handle_together([started("a"), *events], decide_all)
    assert [decision.turn_id for decision in decisions] == [0, 1, 2]
    return decisions, said


def test_a_batch_is_one_call_whose_actions_and_notes_go_to_their_own_turns():
    def decide_all(turns):
        turns[1].note = " ".join(each.game_id for each in turns)
        return (each.legal_actions[place] for place, each in enumerate(turns))

    decisions, said = together(decide_all)
    assert [decision.action for decision in decisions] == list(turn().turn.legal_actions)
    assert [decision.note for decision in decisions] == ["", "a b c", ""] and not said


@pytest.mark.parametrize(
    ("decide_all", "answered", "words"),
    [
        (lambda turns: 1 / 0, [], "ZeroDivisionError"),
        (lambda turns: None, [], "returned None; with batch=True, return a list"),
        (lambda turns: [OrderUp()] * 2, [], "a list of 2, not 3"),
        (lambda turns: [OrderUp(), 7, OrderUp()], [0, 2], "returned 7, which is not an action"),
    ],
)
def test_a_bad_batch_is_explained_once_and_is_not_passed_off_as_moves(decide_all, answered, words):
    decisions, said = together(decide_all)
    assert [each.turn_id for each in decisions if each.HasField("action")] == answered
    assert len(said) == 1 and words in said[0]


def test_a_batch_leaves_out_the_turns_that_were_closed_while_they_waited():
    def late(game_id):
        return Event(fault={"game_id": game_id, "turn_id": 5})

    def decide_all(turns):
        asked.extend((each.game_id, each.random_seed) for each in turns)
        return [each.legal_actions[0] for each in turns]

    asked, session = [], session_of(decide_all)[0]
    events = [*map(turn, "abcd"), late("a"), turn("a", seed=8), late("b")]
    session.handle_together([*events, Event(game_ended={"game_id": "c"})], decide_all)
    assert asked == [("d", 7), ("a", 8)]


def test_events_without_a_turn_make_no_call():
    session, said = session_of(print)
    assert session.handle_together([started("a")], lambda turns: 1 / 0) == [] and not said


@pytest.mark.parametrize("where", ["__init__", "game_started", "decide", "batch"])
def test_quitting_the_debugger_ends_the_bot(where):
    def leave(*_):
        raise BdbQuit

    session, said = session_of(type("Stopped", (Bot,), {"decide": lambda *_: None, where: leave}))
    with pytest.raises(SystemExit, match="debugger was quit"):
        session.handle(started("g"))
        session.handle_together([turn()], leave) if where == "batch" else session.handle(turn())
    assert said == []
