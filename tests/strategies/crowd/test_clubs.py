"""`.crowd` files, as people type them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from montecard.sim.errors import InputError
from montecard.strategies.spec import read_player
from tests.strategies.seating import SPICY


@pytest.fixture(scope="module")
def ranges(tmp_path_factory):
    path = tmp_path_factory.mktemp("clubs") / "club.crowd"

    def ranges(text):
        path.write_text(text, encoding="utf-8")
        return [
            {name: (each.low, each.high) for name, each in club.items()}
            for club in read_player(SPICY, path).policy.clubs
        ]

    return ranges


@pytest.mark.parametrize(
    "line", ["game: spicy", "Game = Spicy", "game: スパイシー", "ゲーム：スパイシー", "game\tＳＰＩＣＹ"]
)
def test_the_game_may_be_named_in_any_usual_way(ranges, line):
    assert ranges(f"{line}\nperson(skill=0.2)") == ranges("person(skill=0.2)")


@pytest.mark.parametrize(
    "typed", ["0.1〜0.4", "０．１～０．４", "0.1 - 0.4", "10%:40%", "10〜40％", "0.1から0.4", "0.1..0.4"]
)
def test_ranges_and_percentages_may_be_typed_in_any_usual_way(ranges, typed):
    (club,) = ranges(f"person(skill={typed}、bluff=10%)")
    assert (club["skill"], club["bluff"]) == ((0.1, 0.4), (0.1, 0.1))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("game: チーズ\nperson()", "these clubs play チーズ, not spicy"),
        ("person(skill=10)", "out of range"),
        ("person(skill=110%)", "out of range"),
        ("# No crowd fits these notes. These are only the nearest.\nperson()", "no crowd fitted"),
    ],
)
def test_a_file_that_cannot_stand_for_a_club_is_refused(ranges, text, message):
    with pytest.raises(InputError, match=message):
        ranges(text)


@given(st.text("0.19%:〜- e", max_size=9))
def test_any_value_gives_a_share_or_an_input_error(ranges, value):
    try:
        low, high = ranges(f"person(skill={value})")[0]["skill"]
    except InputError:
        return
    assert 0 <= low <= high <= 1
