import pytest
from hypothesis import given
from hypothesis import strategies as st

from montecard.sim.errors import InputError
from montecard.sim.games import BUILT_IN
from montecard.sim.loading.registry import find_game
from montecard.sim.model.rules import read_player_counts
from montecard.sim.parsing.ranges import read_values
from montecard.sim.parsing.values import format_value, read_whole
from tests.refusals import refused

OPTIONS = [option for name in BUILT_IN for option in find_game(name).options]


@pytest.mark.parametrize(
    "text",
    ["1e6", "1_000_000", " 1000000 ", "１００００００", "1E+6", 1e6, "1,000,000", "1\u202f000\u202f000", "1'000'000"],
)
def test_a_million_may_be_written_in_many_ways(text):
    assert read_whole("games", text, 1, 10**12) == 10**6


@pytest.mark.parametrize("text", ["1.5", "", "many", "nan", "1e999", True, None, float("inf"), "1,000"])
def test_what_is_no_whole_number_in_range_is_refused(text):
    with refused("bad_value", "games", 100):
        read_whole("games", text, 1, 100)


@pytest.mark.parametrize("value", ["10.000", "１０．０００", read_values("n", "10.000", 1)[0]])
def test_a_point_that_may_part_thousands_is_refused_with_the_valid_readings(value):
    for high, readings in ((10**6, [10_000, 10]), (100, [10])):
        with refused("ambiguous_number") as refusal:
            read_whole("seed", value, 0, high)
        assert (refusal.value.option, refusal.value.nearest) == ("seed", readings)


def test_thousands_in_a_list_are_not_taken_for_two_values():
    with refused("bad_range", "500,1,000"):
        read_values("depth", "500,1,000", 1)


def test_player_counts_are_a_range_like_any_other():
    assert read_player_counts(find_game("spicy"), "2:6:3") == read_values("players", "2:6:3", 1) == [2, 5, 6]


@given(st.sampled_from(OPTIONS), st.text() | st.floats() | st.integers() | st.lists(st.integers() | st.text()))
def test_an_option_refuses_a_value_or_reads_it_again_as_written(option, value):
    try:
        read = option.read(value)
    except InputError:
        return
    assert read in (None, ()) or option.read(format_value(read)) == read
