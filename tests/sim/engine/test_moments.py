import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from montecard.sim.engine.moments import Moments, add_to, moments_of

rows_of_three = st.lists(st.tuples(*[st.integers(-(2**40), 2**40) | st.integers(-9, 9)] * 3), min_size=2, max_size=12)


@given(rows_of_three, st.integers(0, 12))
def test_sums_are_exact_however_the_rows_are_cut(rows, cut):
    matrix, tally = np.array(rows), {}
    for part in (matrix[:cut], matrix[cut:]):
        add_to(tally, {"rows": moments_of(part)})
    moments = Moments(tally["rows"], 3)
    assert moments.blocks == len(rows)
    for first in range(3):
        assert moments.total(first) == sum(row[first] for row in rows)
        for second in range(3):
            assert moments.product(first, second) == sum(row[first] * row[second] for row in rows)


def test_covariance_is_the_sample_covariance():
    rows = np.array([[1, 5], [2, 3], [6, -1]])
    assert Moments(moments_of(rows), 2).covariance(0, 1) == pytest.approx(np.cov(rows.T)[0, 1])
