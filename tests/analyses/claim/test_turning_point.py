import numpy as np
import pytest

import montecard
from benchmarks.turning_points import ERRORS, MARGIN, NOT_TURNING, SHAPES, TURNING, claim, coverage, false_turns, record
from montecard.analyses.claim.curves import Curve
from montecard.reports.pages import page_of
from tests.analyses.toy_games import KUHN
from tests.findings import findings

LEVELS = np.linspace(0, 1, 9)


def curve(values, error=0.01):
    return Curve(LEVELS, np.array(values), np.full(9, error), np.zeros(9))


def test_the_trait_that_matters_is_found_with_the_level_at_which_advice_turns(tmp_path):
    data = claim(KUHN, tmp_path, "chance(bluff)", 1)
    turn, page = data["fields"][0]["turning_point"], page_of(data)
    assert (turn["trait"], turn["status"], turn["holds"]) == ("bluff", "turns", "above")
    assert 0.25 < turn["low"] <= 1 / 3 <= turn["high"] < 0.42
    assert page.finding.codes["turns"]["is_more"] and page.finding.codes["turns"]["at"].startswith("0.3")
    assert (page.finding.code, page.verdict) == ("verdict_on_average", "supported")
    assert page.charts[1].name == "turning_point" and len(page.tables["curves"]) == 9


def test_it_is_said_when_there_is_no_turning_point(tmp_path):
    data = claim(KUHN, tmp_path, "chance(bluff)", 1, "bluff=0.5:1")
    assert data["fields"][0]["turning_point"]["holds"] == "everywhere"
    assert page_of(data).finding.codes["no_turn"]["holds"] == "everywhere"


def test_a_field_that_draws_nothing_has_no_turning_point(tmp_path):
    assert claim(KUHN, tmp_path, "chance(bluff)", 1, "bluff=0.5")["fields"][0]["turning_point"] is None


@pytest.mark.parametrize("shape", TURNING)
def test_the_interval_holds_the_crossing_whatever_the_shape(shape):
    assert min(coverage(shape, error, MARGIN, 150) for error in ERRORS[::2]) >= 0.95


@pytest.mark.parametrize("shape", NOT_TURNING)
@pytest.mark.parametrize("margin", [0, MARGIN])
def test_a_curve_that_lies_on_a_zones_edge_for_a_stretch_seldom_turns(shape, margin):
    assert false_turns(shape, ERRORS[1], margin, 500) <= 0.05


@pytest.mark.parametrize(
    ("values", "status", "holds"),
    [
        (LEVELS - 0.5, "steady", "no practical difference"),
        (-0.2 - LEVELS / 2, "steady", "no practical difference"),
        (0.5 - 3 * LEVELS, "unclear", "not in part"),
        (2 - 4 * LEVELS, "turns", "below"),
    ],
)
def test_a_turning_point_obeys_the_margin(values, status, holds):
    found = curve(values).crossing(1)
    assert (found["status"], found["holds"]) == (status, holds)


def test_advice_that_hardly_matters_at_any_table_is_called_neither_good_nor_bad(tmp_path):
    data = claim(KUHN, tmp_path, "chance(bluff)", 1, margin=0.5)
    turn, page = data["fields"][0]["turning_point"], page_of(data)
    assert data["verdict"] == turn["holds"] == "no practical difference" and not turn["matters"]
    assert page.codes["verdict"]["verdict"] == page.codes["no_turn"]["holds"] == "no practical difference"


def test_a_curve_that_turns_twice_says_so():
    assert curve((LEVELS - 0.5) ** 2 - 0.1).crossing(0)["turns_again"]


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
def test_in_kuhn_poker_the_interval_holds_the_exact_turning_point(tmp_path, shape):
    assert record(KUHN, tmp_path, shape, 20)[0] >= 0.85


@pytest.mark.slow
def test_a_claim_against_the_crowd_turns_on_what_can_be_counted():
    options = {"strategy": "crowd but challenge when pile >= 3", "beats": "crowd", "max_games": 20_000}
    result = montecard.claim("spicy", **options, against="crowd(bluff=0.3:1)", seed=1)
    assert findings(result)["turns"]["condition"].startswith("people lie on more than")


def club_claim(tmp_path, skills, games, seed=1):
    """Against a skill of 0 the first strategy is the better, and against 1 the worse."""
    (strong := tmp_path / "strong.strategy").write_text("bet when card == 2\ncall when card == 2\ncheck\nfold\n")
    lines = [f"person(base={strong}, skill={skill})" for skill in skills]
    (path := tmp_path / "club.crowd").write_text("\n".join(lines))
    options = {"strategy": "random but call when card == 1", "beats": "random", "metric": "score", "margin": 1e-6}
    return montecard.claim(KUHN, **options, against=str(path), max_games=games, seed=seed, jobs=1).to_dict()


def test_the_spread_between_clubs_stays_in_the_interval_however_many_games_are_played(tmp_path):
    few, many = (club_claim(tmp_path, np.linspace(0, 1, 40).round(2), games) for games in (100_000, 800_000))
    widths = [
        [each["high"] - each["low"] for each in (row, row["clubs"])] for (row,) in (few["fields"], many["fields"])
    ]
    assert widths[1][0] > 0.75 * widths[0][0] and widths[1][1] < 0.4 * widths[0][1]
    assert (many["verdict"], many["depends_on"]) == ("depends", ["club"])
    assert "many_clubs" in findings(many) and "games_ran_out" not in findings(many)


def test_clubs_that_agree_add_next_to_nothing(tmp_path):
    data = club_claim(tmp_path, [0.1] * 40, 100_000)
    assert data["verdict"] == "supported" and data["fields"][0]["clubs"]["spread"] < 0.01


def test_the_spread_between_clubs_is_never_taken_to_be_0_so_that_one_fit_gives_intervals_of_one_width(tmp_path):
    rows = [club_claim(tmp_path, np.linspace(0.1, 0.2, 200), 10_000, seed)["fields"][0] for seed in range(8)]
    widths = [row["high"] - row["low"] for row in rows]
    assert all(row["clubs"]["spread"] > 0 for row in rows) and max(widths) < 2 * min(widths)


def test_a_curve_that_only_fades_says_where_it_is_settled():
    found = curve([-9, -6, -3, 0, 1, 2.1, 1, 0, 1], 1).crossing(0)
    assert (found["status"], found["holds"]) == ("unclear", "not in part")
    assert [found[key] for key in ("settled_from", "settled_to", "low", "high")] == [0, 0.25, 0.25, 1]
