from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from montecard import InputError
from montecard.analyses.experiment.varying import read_vary
from montecard.sim.parsing.ranges import read_values, spread
from tests.refusals import refused


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1:4", [1, 2, 3, 4]),
        ("-1:1", [-1, 0, 1]),
        ("10:20:4", [10, 14, 18, 20]),
        ("0:0.3:0.1", [0, 0.1, 0.2, 0.3]),
        ("0.0:0.5", [0, 0.1, 0.2, 0.3, 0.4, 0.5]),
        ("1:3, 10", [1, 2, 3, 10]),
        ("１：３、５", [1, 2, 3, 5]),
        ("[12,14],[12,13]", ["[12,14]", "[12,13]"]),
        ("casual(a=1, b=2), mine.py:careful", ["casual(a=1, b=2)", "mine.py:careful"]),
        (range(2, 5), [2, 3, 4]),
    ],
)
def test_ranges_include_both_ends_and_lists_part_outside_brackets(text, values):
    assert read_values("k", text, 5) == values


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("9:1", ["bad_range", "1:9"]),
        ("1:9:0", ["bad_range", "1:9:0"]),
        ("1:9:-1", ["bad_range", "1:9:-1"]),
        ("1:", ["bad_range", "FIRST:LAST"]),
        ("1:x", ["bad_range", "FIRST:LAST"]),
        ("1..9", ["bad_range", "FIRST:LAST"]),
        ("1:2:3:4", ["bad_range", "FIRST:LAST"]),
        ("1,,2", ["bad_range", "1,2,5"]),
        ("", ["bad_range", "1,2,5"]),
        ("1:1e12", ["over_limit", "100,000"]),
        (range(10**30), ["over_limit", "100,000"]),
    ],
)
def test_a_bad_range_is_refused_by_name(text, why):
    with refused(*why) as caught:
        read_values("depth", text, 5)
    assert "depth=" in str(caught.value)


def test_whole_ends_give_fractions_only_from_0_to_1():
    assert read_values("odds", "0:1", 2, fractions=True) == [0, 0.5, 1]
    assert read_values("limit", "3:4", 2, fractions=True) == [3, 4]


def test_names_alone_may_share_one_flag_and_none_may_stand_twice():
    assert read_vary(["a, B", "{k}=1:3"]) == {"a": None, "b": None, "k": "1:3"}
    with refused("given_twice"):
        read_vary(["k=1", "K=2"])


@given(st.text("0123456789:,.-e[]() x", max_size=9))
def test_any_text_gives_values_or_an_input_error(text):
    try:
        assert read_values("k", text, 5)
    except InputError as error:
        assert "k=" in str(error)


@given(st.floats(-1e6, 1e6), st.floats(1e-3, 1e6), st.integers(1, 60))
def test_a_spread_rises_from_end_to_end_in_about_so_many_steps(low, width, steps):
    values = spread(low, low + width, steps)
    assert (values[0], values[-1]) == (low, low + width)
    assert all(a < b for a, b in pairwise(values))
    assert steps <= len(values) - 1 <= 2.5 * steps + 2
