"""The adapter that seats OpenSpiel's ISMCTS bot."""

import pytest

from euchre_engine.dealing import Dealing
from euchre_engine.dealt_hand import DealtHand
from euchre_engine.game import Game
from euchre_sdk import Phase, Turn
from euchre_sdk.house import EXPERT


@pytest.mark.slow
def test_ismcts_is_shown_what_its_seat_knows_in_the_real_game_and_answers_legally():
    # Here, as they load Numba.
    from benchmarks import ismcts
    from euchre_sdk.solver import sample_deals

    bot, phases = ismcts.Ismcts(16, ismcts.Tuning()), set()
    for seed in range(30):
        game = Game(Dealing(ismcts.RULES, bytes([seed]) * 32), board=True)
        hand = DealtHand(ismcts.RULES, game.hand.public.dealer, game.hand.deal)
        real = ismcts.TwinHands(ismcts.open_spiel_game(ismcts.RULES), hand)
        while game.legal_actions:
            turn = Turn(**vars(game.view(game.to_act)), random_seed=seed)
            shown = ismcts._state(turn, sample_deals(turn, 1, turn.random)[0])
            assert shown.information_state_string() == real.theirs.information_state_string()
            assert bot.decide(turn) in turn.legal_actions
            phases.add(turn.phase)
            game.push(action := EXPERT.decide(turn))
            real.push(action)
    assert phases >= {Phase.DISCARD, Phase.PLAY} and len(phases) == 4
