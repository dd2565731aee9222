import math

import numpy as np
import pytest

from euchre_ladder.head_to_head import win_rate
from euchre_ladder.sequential import DECISIVE, SequentialTest, Verdict
from tests.ladder.simulated_deals import boards, shares


def decide(test, results):
    """The verdict, and the deals that it took."""
    for deals, result in enumerate(results, 1):
        test.add(result)
        if test.verdict is not Verdict.UNDECIDED:
            return test.verdict, deals
    return Verdict.UNDECIDED, len(results)


def errors(kind, alike, high, matches):
    """How often the test passes a bot at the lower bound, and fails one at the upper."""
    rates = []
    for truth, right in ((0, Verdict.NOT_BETTER), (high, Verdict.BETTER)):
        if kind == "games":
            terms = (0.5, win_rate(high, 2), 0, 1)
            results = shares(1, truth, alike, (matches, 2000))
        else:
            terms = (0, high, -4, 4)
            results = boards(1, truth, alike, (matches, 2000)) / 2
        verdicts = [decide(SequentialTest(*terms), row.tolist())[0] for row in results]
        rates.append(1 - verdicts.count(right) / matches)
    return rates


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "alike", "high"),
    [("games", 0.2, 80), ("games", 0.8, 40), ("boards", 0.2, 0.45), ("boards", 0.7, 0.15)],
)
def test_it_errs_no_more_than_one_time_in_twenty(kind, alike, high):
    # Over 1,000 matches a true rate of 5% shows as up to 6.4%.
    assert all(rate <= 0.064 for rate in errors(kind, alike, high, 1000))


def test_it_is_neither_rash_nor_much_too_careful():
    assert 0.02 <= np.mean(errors("games", 0.4, 80, 300)) <= 0.064


def test_on_wins_and_losses_it_is_walds_test():
    test = SequentialTest(0.5, 0.55, 0, 1)
    decide(test, [1, 0, 1] * 10)
    assert test.llr == pytest.approx(20 * math.log(0.55 / 0.5) + 10 * math.log(0.45 / 0.5))


@pytest.mark.parametrize(
    ("terms", "level", "verdict", "deals"),
    [
        ((0.5, win_rate(20, 2), 0, 1), 0.5, Verdict.NOT_BETTER, 50),
        ((win_rate(-20, 2), 0.5, 0, 1), 0.5, Verdict.BETTER, 50),
        ((0, 0.03, -4, 4), 0, Verdict.NOT_BETTER, 392),
    ],
)
def test_bots_that_never_differ_get_a_verdict(terms, level, verdict, deals):
    assert decide(SequentialTest(*terms), [level] * 1000) == (verdict, deals)


@pytest.mark.parametrize("result", [0, 0.5, 1])
def test_no_run_of_early_deals_decides(result):
    test = SequentialTest(0.5, win_rate(20, 2), 0, 1)
    assert decide(test, [result] * 45)[0] is Verdict.UNDECIDED


def test_a_verdict_stands_whatever_comes_after():
    test = SequentialTest(0.5, 0.6, 0, 1)
    assert decide(test, [1] * 100)[0] is Verdict.BETTER
    for _ in range(100):
        test.add(0)
    assert test.llr >= DECISIVE


def test_bounds_out_of_order_are_refused():
    with pytest.raises(ValueError, match="rising order"):
        SequentialTest(0.6, 0.5, 0, 1)
