import shlex
from pathlib import Path

import numpy as np
import pytest

import montecard
from montecard.analyses.experiment.setup import set_up
from montecard.cli import invoke
from montecard.reports.forms.exports import footnotes
from montecard.sim.games import BUILT_IN
from montecard.sim.loading.registry import find_game

KUHN = Path(__file__).parents[3] / "examples" / "kuhn.py"
QUICK = {"seed": 1, "jobs": 1}
A_MINUTE_A_PLAY = {"decision": 0, "play": 60}


def test_each_move_takes_the_seconds_of_its_action():
    setup = set_up("spicy", ["casual", "threshold"], 4, {}, 1, pace={"Play": "10", "pass": 3, "challenge": 0.25})
    games = setup.play(0, 200, timed=True)
    plays, passes, challenges, decisions = map(games.metric, ("plays", "passes", "challenges", "decisions"))
    declines = decisions - plays - passes - challenges
    assert np.array_equal(games.ticks, 1000 * plays + 300 * passes + 25 * challenges + 50 * declines)
    assert np.array_equal(games.rows, setup.play(0, 200).rows)


@pytest.mark.parametrize(
    ("game", "action", "metric", "rules"),
    [
        ("spicy", "challenge", "challenges", {"copy_cat": True, "change_your_luck": True}),
        ("rummy111", "refresh", "refreshes", {"max_turns": 20}),
        ("rummy111", "place", "turns", {"max_turns": 20}),
    ],
)
def test_a_runs_minutes_are_those_of_its_games(game, action, metric, rules):
    run = montecard.run(game, ["casual", "random"], rules=rules, pace={"decision": 0, action: 60}, games=60, **QUICK)
    assert run.to_dict()["metrics"]["minutes"] == pytest.approx(run.to_dict()["metrics"][metric])


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_game_states_the_seconds_of_every_action(name):
    assert list(find_game(name).seconds) == [action.name for action in find_game(name).actions]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "box"), [("spicy", 15), ("cheese", 15), ("moustache", 20), ("rummy111", 20)])
def test_the_usual_game_lasts_about_as_long_as_its_box_says(name, box):
    (row,) = montecard.sweep(name, measures="minutes", games=300, **QUICK).to_dict()["rows"]
    assert row["measures"]["minutes"]["value"] == pytest.approx(box, rel=0.07)


@pytest.mark.parametrize(
    "sides",
    [
        {"strategies": "threshold", "above": 30},
        {"strategy": "casual(suspicion=0.01:0.1) but never pass", "beats": "casual(suspicion=0.01:0.1)", "above": 0},
    ],
    ids=["alone", "forked"],
)
def test_a_claim_about_minutes_is_the_one_about_what_takes_them(sides):
    options = {**sides, "min_games": 800, "max_games": 800, "pace": A_MINUTE_A_PLAY, **QUICK}
    minutes, plays = (montecard.claim("spicy", metric=each, **options).to_dict() for each in ("minutes", "plays"))
    for key in ("estimate", "value", "applies"):
        assert minutes["fields"][0][key] == pytest.approx(plays["fields"][0][key])
    assert "--pace play=60" in minutes["command"]


def test_the_end_card_is_tuned_for_minutes_and_the_pace_is_said_to_be_assumed(capsys):
    options = {"vary": "end_depth=10:30:10", "pace": A_MINUTE_A_PLAY, "games": 400, "budget": 2000, **QUICK}
    minutes, plays = (
        montecard.tune("spicy", "threshold", target=f"{each}=30", **options) for each in ("minutes", "plays")
    )
    assert minutes.best == plays.best
    assumed = "Minutes assume this pace, in seconds: play a card 60, pass 0,"
    assert any(assumed in line for line in footnotes(minutes._page))
    assert not any("Minutes" in line for line in plays._page.conditions)
    assert invoke([*shlex.split(minutes.command)[1:], "--jobs", "1"]) == 0
    assert assumed in capsys.readouterr().out


def test_another_pace_is_another_question(tmp_path):
    montecard.run("spicy", "threshold", games=40, out=tmp_path, **QUICK)
    with pytest.raises(montecard.InputError):
        montecard.run("spicy", "threshold", games=40, pace={"play": 9}, out=tmp_path, **QUICK)


def test_a_game_without_seconds_takes_five_for_each_decision():
    run = montecard.sweep(KUHN, "random", measures=["minutes", "decisions"], games=200, **QUICK)
    (row,) = run.to_dict()["rows"]
    assert row["measures"]["minutes"]["value"] == pytest.approx(row["measures"]["decisions"]["value"] * 5 / 60)
    assert any("5 seconds for each decision" in line for line in run._page.conditions)


@pytest.mark.slow
def test_a_users_game_states_its_seconds(tmp_path):
    file = tmp_path / "timed.py"
    file.write_text(KUHN.read_text().replace("GAME = Game(", 'GAME = Game(seconds={"decision": 0, "call": 60},'))
    metrics = montecard.run(file, "random", pace={"fold": 0}, games=200, **QUICK).to_dict()["metrics"]
    assert 0 < metrics["minutes"] < metrics["showdowns"]
    file.write_text(KUHN.read_text().replace("GAME = Game(", 'GAME = Game(seconds={"cal": 60},'))
    with pytest.raises(montecard.InputError, match='no action "cal"'):
        montecard.run(file, "random", games=8, **QUICK)


@pytest.mark.parametrize("pace", [{"chalenge": 3}, {"play": -1}, {"play": "slow"}, "play=3"])
def test_a_bad_pace_is_refused(pace):
    with pytest.raises(montecard.InputError, match=r"chalenge|play"):
        montecard.run("spicy", "threshold", pace=pace, games=8, **QUICK)


def test_a_study_gives_its_pace_to_every_question(tmp_path):
    study = tmp_path / "study.toml"
    study.write_text(
        'game = "spicy"\nstrategies = ["threshold"]\ngames = 40\npace = { decision = 0, play = 60 }\n'
        '[[sweep]]\nmeasures = ["Time: minutes", "plays"]\n'
    )
    (question,) = montecard.study(study, **QUICK).to_dict()["questions"]
    (row,) = question["entries"][0]["versions"][0]["result"]["rows"]
    assert row["measures"]["minutes"]["value"] == pytest.approx(row["measures"]["plays"]["value"])


def test_a_long_run_times_its_first_games_however_it_is_split():
    short, long, shared = (
        montecard.run("spicy", ["threshold", "honest"], players=3, games=games, seed=1, jobs=jobs).to_dict()["metrics"]
        for games, jobs in ((2000, 1), (9000, 1), (9000, 2))
    )
    assert short["minutes"] == long["minutes"] == shared["minutes"] and short["plays"] != long["plays"]
