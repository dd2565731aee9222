"""The rehearsal's measures of how well an order was recovered."""

import pytest

from benchmarks.rehearsal import recovery


def test_the_measures_of_an_order():
    assert recovery([1, 2, 3, 4], [1, 2, 3, 4]) == pytest.approx((1, 1, 0, 0))
    assert recovery([4, 3, 2, 1], [1, 2, 3, 4]) == pytest.approx((-1, -1, 2, 3))
    assert recovery([2, 1, 3, 4], [1, 2, 3, 4]) == pytest.approx((0.8, 4 / 6, 0.5, 1))
