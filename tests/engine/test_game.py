import random

import pytest

from euchre_engine.actions import PASS
from euchre_engine.dealing import Dealing
from euchre_engine.game import Game
from euchre_engine.hand import Phase
from euchre_engine.illegal import IllegalAction
from euchre_engine.rules import RULE_SETS, STANDARD
from tests.engine.staging import moves, play_out, secret, staged


@pytest.mark.parametrize("players", [2, 3, 4])
def test_when_all_pass_twice_the_next_player_deals(players):
    game = staged("pass pass " * players, players=players)
    assert game.hands[0].public.over and not any(game.score)
    view = game.view(1)
    assert (view.hand_number, view.thrown_in, view.dealer) == (2, 1, 0)
    assert (view.phase, game.to_act) == (Phase.FIRST_ROUND, 1)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_after_twelve_thrown_in_hands_the_dealer_is_stuck_for_one_hand(players):
    game = staged("pass " * (13 * 2 * players - 1), players=players)
    assert (len(game.hands), game.to_act) == (13, game.hand.public.dealer)
    assert PASS not in game.legal_actions
    play_out(game)
    for _ in range(2 * players):
        game.push(PASS)
    assert (len(game.hands), game.hand.public.thrown_in) == (15, 1)


def test_a_stuck_dealer_cannot_pass():
    with pytest.raises(IllegalAction, match="stuck"):
        staged("pass " * 8, stick_the_dealer=True)


def test_the_game_ends_at_the_target_and_takes_no_more_moves():
    game = staged("order!", target=5)
    play_out(game)
    assert (game.score, game.winner, game.hand.public.dealer) == ((4, 0), None, 0)
    for action in moves("pass pass pass order!"):
        game.push(action)
    play_out(game)
    assert (game.score, game.winner, len(game.hands), game.legal_actions) == ((8, 0), 0, 2, [])
    with pytest.raises(IllegalAction, match=r"^cannot pass now: the hand is over$"):
        game.push(PASS)
    assert game.score == (8, 0)


@pytest.mark.parametrize(("dealer", "passes", "winner"), [(2, 1, 0), (1, 2, 2), (0, 0, 2)])
def test_two_defenders_who_reach_the_target_level_are_parted_from_that_hands_eldest(
    dealer, passes, winner
):
    game = staged("pass " * passes + "order", players=3, target=2, dealer=dealer)
    play_out(game)
    assert (game.score, game.winner) == ((2, 0, 2), winner)


@pytest.mark.parametrize("rules", RULE_SETS.values(), ids=str)
def test_the_secret_and_the_moves_determine_a_game(rules):
    game, chance, made = Game(Dealing(rules, secret(1))), random.Random(1), []
    while game.legal_actions:
        made.append(chance.choice(game.legal_actions))
        game.push(made[-1])
    again = Game(Dealing(rules, secret(1)))
    for action in made:
        assert again.winner is None
        again.push(action)
    assert (again.score, again.winner) == (game.score, game.winner)
    assert [vars(hand.public) for hand in again.hands] == [vars(hand.public) for hand in game.hands]
    with pytest.raises(IllegalAction):
        again.push(PASS)


def test_the_cut_chooses_the_first_dealer():
    dealings = [Dealing(STANDARD, secret(number)) for number in range(20)]
    dealers = [Game(dealing).hand.public.dealer for dealing in dealings]
    assert dealers == [dealing.cut.lowest_first[0] for dealing in dealings]
    assert set(dealers) == {0, 1, 2, 3}
