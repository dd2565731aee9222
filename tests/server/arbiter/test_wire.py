from random import Random

import pytest

from euchre_arena.v1.arbiter_pb2 import Event
from euchre_engine.dealing import Dealing
from euchre_engine.game import Game
from euchre_engine.rules import RULE_SETS, Rules
from euchre_sdk import messages
from euchre_sdk.turn import Turn
from euchre_server.arbiter import wire
from tests.server.arbiter.tables import events_in

RULES = [*RULE_SETS.values(), Rules(joker=True, defend_alone=True, deck=32, target=100)]


def assert_same(fast, event):
    """The order of fields may differ, but no byte is to spare, in which something could hide."""
    assert list(events_in(fast)) == [event]
    assert sorted(fast) == sorted(wire.encode(event))


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_joined_fragments_are_the_plain_messages_and_read_back_as_the_view(rules):
    random = Random(0)
    game = Game(Dealing(rules, random.randbytes(32)))
    while game.legal_actions:
        view = game.view(game.to_act)
        id, seed = random.getrandbits(53), random.getrandbits(48)
        turn = Turn(**vars(view), id=id, game_id="g", allowance=1.0, bank=0.25, random_seed=seed)
        fast = wire.turn(view, wire.seat_fragment("g", view.seat, rules), id, 1.0, 0.25, seed)
        assert_same(fast, Event(turn=messages.turn_message(turn)))
        assert messages.read_turn(events_in(fast)[0].turn) == turn

        hand = game.hand.public
        legal = game.legal_actions
        game.push(legal[0] if random.random() < 0.6 else random.choice(legal))
        if hand.over:
            plain = messages.hand_ended_message("g", view.hand_number, hand, game.score)
            fast = wire.hand_ended("g", view.hand_number, hand, game.score)
            assert_same(fast, Event(hand_ended=plain))
            assert messages.read_hand_ended(plain).tricks == tuple(hand.tricks)
