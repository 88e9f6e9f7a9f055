"""Fits to tables whose people are known. `benchmarks/fitting.py` measures how often the intervals cover them."""

from pathlib import Path

import numpy as np
import pytest

import montecard
from montecard.analyses.commands import FitRequest
from montecard.analyses.experiment.setup import set_up
from montecard.analyses.fitting.smc import Prior, sample_posterior
from montecard.strategies.crowd.draws import club_count
from tests.findings import findings
from tests.refusals import refused
from tests.strategies.seating import policy_of

COUNTED = ("plays", "passes", "challenges", "challenges_won", "lies")
HIDDEN = {"skill": 0.3, "bluff": 0.25, "brazen": 0.5, "challenge": 0.2, "memory": 0.5}
PERSON = f"person({', '.join(f'{name}={value}' for name, value in HIDDEN.items())}, base=expert)"


def write_notes(path, spec, games, counts=(4,), metrics=COUNTED):
    tables = [
        (count, set_up("spicy", spec, count, None, 7).play(0, games, leads="lead_changes" in metrics))
        for count in counts
    ]
    rows = [[count, *row] for count, played in tables for row in zip(*map(played.metric, metrics), strict=True)]
    np.savetxt(path, rows, "%d", ",", header=",".join(["players", *metrics]), comments="")
    return path


def fit(path, **options):
    return montecard.fit("spicy", path, **{"base": "expert", "seed": 1, "games": 12_000, "jobs": 1, **options})


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    return fit(write_notes(tmp_path_factory.mktemp("club") / "club.csv", PERSON, 100))


def test_it_finds_the_dials_that_the_counts_fix_and_says_which_they_do_not(fitted):
    dials = fitted.dials.set_index("name")
    assert all(dials.low[name] <= HIDDEN[name] <= dials.high[name] for name in dials.index[dials.state == "fixed"])
    assert dials.state[["bluff", "challenge", "memory"]].tolist() == ["fixed", "fixed", "open"]
    assert findings(fitted)["dials_open"]["dials"].startswith("memory")


def test_the_saved_file_is_a_spec_that_reproduces_the_counts(fitted):
    assert fitted.fits and club_count(policy_of(fitted.strategy)) == 100
    run = montecard.run("spicy", fitted.strategy, players=4, games=1000, seed=2, jobs=1).to_dict()["metrics"]
    for row in fitted.metrics.itertuples():
        assert row.observed_low < run[row.metric] < row.observed_high
        assert row.simulated == fitted.check["metrics"][row.metric]


@pytest.mark.slow
def test_it_says_when_no_crowd_fits(tmp_path):
    result = fit(write_notes(tmp_path / "club.csv", "threshold", 100), games=4000)
    assert not result.fits and "no_fit" in findings(result)
    with refused("failed_fit"):
        montecard.claim("spicy", strategy="casual", beats="random", against=result.strategy, max_games=100)


@pytest.mark.slow
def test_totals_of_several_games_a_row_give_what_the_games_do_one_to_a_row(fitted, tmp_path):
    rows = np.loadtxt(fitted.results, int, delimiter=",", skiprows=1)[:, 1:].reshape(25, 4, -1).sum(1)
    header = ",".join(["games", *COUNTED])
    np.savetxt(tmp_path / "evenings.csv", np.column_stack([[4] * 25, rows]), "%d", ",", header=header, comments="")
    result = fit(tmp_path / "evenings.csv")
    assert result.fits and result.noted_games == 100
    assert result.metrics.observed.tolist() == pytest.approx(fitted.metrics.observed.tolist())
    assert result.dials.estimate[1] == pytest.approx(fitted.dials.estimate[1], abs=0.02)


def test_the_result_says_which_rows_and_columns_it_rests_on(fitted):
    assert fitted.to_dict()["files_read"] == [{"file": fitted.results, "rows": 100, "columns": ["players", *COUNTED]}]
    assert "100 rows" in repr(fitted)


@pytest.mark.parametrize("edit", [lambda text: text.replace("=0.", "=0.0", 1), lambda text: text + "person()\n"])
def test_a_saved_file_is_replaced_only_while_it_is_unedited(fitted, tmp_path, edit):
    saved, copy = Path(fitted.results).with_suffix(".crowd").read_text(), tmp_path / "copy.crowd"
    copy.write_text(saved, newline="\r\n")
    assert FitRequest("spicy", fitted.results, save=copy, base="expert", seed=1).ask().kind == "fit"
    copy.write_text(edit(saved))
    with refused("in_the_way", "copy.crowd"):
        FitRequest("spicy", fitted.results, save=copy, base="expert", seed=1).ask()


@pytest.mark.slow
def test_games_of_several_sizes_are_fitted_together_and_the_same_with_any_jobs(tmp_path):
    notes = write_notes(tmp_path / "club.csv", PERSON, 40, (3, 5), ("challenges", "lies", "lead_changes"))
    result = fit(notes, out=tmp_path / "out")
    assert result.fits and result.player_count == [3, 5] and len(result.metrics) == 6
    saved = (tmp_path / "club.crowd").read_text()
    assert fit(notes, jobs=2).dials.equals(result.dials) and (tmp_path / "club.crowd").read_text() == saved
    assert montecard.load(tmp_path / "out").dials.equals(result.dials)


@pytest.mark.parametrize(
    ("save", "cause"),
    [
        ("mine.crowd", ["in_the_way", "mine.crowd"]),
        ("club.csv", ["bad_file_name", ".crowd"]),
        ("no/club.crowd", ["cannot_write"]),
    ],
)
def test_nothing_of_the_users_is_overwritten(tmp_path, save, cause):
    (tmp_path / "mine.crowd").write_text("person(skill=1)")
    (tmp_path / "club.csv").write_text("plays\n40\n41\n39\n44\n38\n")
    with refused(*cause):
        fit(tmp_path / "club.csv", save=tmp_path / save)
    assert (tmp_path / "mine.crowd").read_text() == "person(skill=1)"


def test_the_sampler_draws_a_known_posterior():
    def ridge(settings):
        return -0.5 * ((settings[:, 0] - 0.3) / 0.01) ** 2 - 0.5 * ((settings[:, 1] - 2 * settings[:, 0]) / 0.001) ** 2

    prior = Prior(np.array([[0, 1], [0, 1], [0, 0.2]]), np.array([0.5] * 3))
    settings = sample_posterior(prior, ridge, 1.0, np.random.default_rng(1))
    assert settings.mean(0)[:2] == pytest.approx([0.3, 0.6], abs=0.002)
    assert settings.std(0)[:2] == pytest.approx([0.01, 0.02], rel=0.1)
    assert (settings[:, 2] < 0.2).mean() == pytest.approx(0.6, abs=0.06)
