"""The action that gives the best chance of the game."""

from euchre_sdk import Action, Phase, Turn
from euchre_sdk.house import expert
from euchre_sdk.house.master.appraisal import METHOD, Method, appraise

# Expert's choice stands unless another is better by more than rounding.
_TIE = 1e-9


def choose(turn: Turn, method: Method = METHOD) -> Action:
    actions = turn.legal_actions
    if len(actions) == 1:
        return actions[0]
    deals = method.deals_in_bidding if turn.phase <= Phase.SECOND_ROUND else method.deals_in_play
    expected = appraise(
        turn, deals=deals, seed=turn.random_seed, to_the_score=True, method=method
    ).expected
    habit, best = expert.decide(turn), int(expected.argmax())
    return habit if expected[actions.index(habit)] >= expected[best] - _TIE else actions[best]
