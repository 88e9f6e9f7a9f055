"""Who sits at the table when nobody is named, and what is trained for them."""

import dataclasses
import shutil
from pathlib import Path

import numpy as np
import pytest

import montecard
from montecard import InputError
from montecard.analyses.training import on_demand, trainer
from montecard.result import PartialResultWarning
from montecard.strategies.learned.file import read_player_file
from tests.refusals import refused
from tests.storing import figures

pytestmark = pytest.mark.slow
KUHN = Path(__file__).parents[3] / "examples" / "kuhn.py"
CLIMB = str(Path(__file__).with_name("climb.py"))
PASSWORD = Path(__file__).with_name("password.py").read_text()


@pytest.fixture(autouse=True)
def apart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(on_demand, "cache_folder", lambda: tmp_path / "cache")


@pytest.fixture
def briefly(monkeypatch):
    monkeypatch.setattr(on_demand, "FRESH_EFFORT", 0.0025)
    monkeypatch.setattr(on_demand, "ADAPTING_EFFORT", 0.0005)


def trainings():
    """The pairs of twins in the cache."""
    return len(list(Path("cache").glob("players/*.player"))) / 2


@pytest.mark.parametrize(
    ("command", "options"),
    [
        (montecard.run, {"games": 100}),
        (montecard.replay, {}),
        (montecard.events, {"event": "challenge", "games": 100}),
        (montecard.claim, {"metric": "plays", "above": 10, "max_games": 200}),
        (montecard.sweep, {"vary": "end_depth=20,30", "games": 100}),
        (montecard.tune, {"vary": "end_depth=20,30", "target": "plays=30", "games": 100}),
    ],
)
def test_with_no_strategies_the_crowd_plays(command, options):
    unnamed, named = (command("spicy", *table, **options, seed=1).to_dict() for table in ([], [["crowd"]]))
    assert figures(unnamed) | {"command": ""} == figures(named) | {"command": ""}
    assert trainings() == 0


def test_a_users_game_trains_its_crowd_once_and_says_so(briefly, caplog):
    assert montecard.run(KUHN, games=100, seed=1).players.name.tolist() == ["crowd"]
    assert "-p random" in caplog.text and "minute" in caplog.text
    caplog.clear()
    montecard.claim(KUHN, metric="score", above=-5, max_games=200, seed=1)
    assert (trainings(), caplog.text) == (1, "")
    shutil.rmtree("cache")
    assert "-p random" in montecard.replay(KUHN, seed=1).command and trainings() == 0


def test_master_adapts_to_rules_that_it_never_met(monkeypatch):
    monkeypatch.setattr(on_demand, "ADAPTING_EFFORT", 0.03)
    how = {"players": 4, "rules": {"penalty_draw": 6}, "games": 4000, "seed": 1}
    unadapted = montecard.run("spicy", ["master(adapt=false)", "expert"], **how).to_dict()
    assert trainings() == 0 and unadapted["untrained"]
    adapted = montecard.run("spicy", ["master", "expert"], **how).to_dict()
    assert adapted["players"][0]["win_low"] > unadapted["players"][0]["win_high"] + 0.05
    assert "untrained" not in adapted
    for spec in ("crowd", "person(skill=1) but never pass", "search(base=master, rollouts=1)"):
        assert montecard.run("spicy", [spec], **how | {"games": 1}).trained_on_demand
    assert trainings() == 1


def test_one_training_covers_a_sweep_and_knows_rules_that_the_view_does_not_show(monkeypatch):
    monkeypatch.setattr(on_demand, "FRESH_EFFORT", 0.02)
    monkeypatch.setattr(on_demand, "ADAPTING_EFFORT", 0.001)
    Path("password.py").write_text(PASSWORD)
    how = {"players": "2:3", "vary": "asked=0:3", "measures": "score", "games": 500, "seed": 1}
    points = montecard.sweep("password.py", "person(skill=1)", **how).points
    assert len(points) == 8 and points.score.min() > 0.9
    assert trainings() == 1


def test_a_constant_in_the_scores_changes_no_player():
    Path("kuhn.py").write_text(
        KUHN.read_text().replace("= state.won, -state.won", "= 10**6 + state.won, 10**6 - state.won")
    )
    for game, file in ((KUHN, "plain.player"), ("kuhn.py", "shifted.player")):
        montecard.learn(game, save=file, against="random", metric="score", games=6000, seed=1)
    assert read_player_file(Path("plain.player")).digest == read_player_file(Path("shifted.player")).digest


def test_where_all_share_the_win_the_score_is_learned():
    assert montecard.learn(CLIMB, save="a.player", rules={"size": 16}, games=40_000, seed=1).metric == "score"
    won = [
        montecard.run(CLIMB, [each], rules={"size": 16}, games=2000, seed=1).to_dict()
        for each in ("a.player", "random")
    ]
    assert won[0]["metrics"]["won"] > won[1]["metrics"]["won"] + 0.4


def refuses_a_verdict(spec, why):
    for command, options in [
        (montecard.claim, {"metric": "score", "above": 0}),
        (montecard.sweep, {"measures": "score"}),
        (montecard.tournament, {}),
    ]:
        with refused("flawed_player", why):
            command(KUHN, [spec, "random"], **options, seed=1)
    assert list(montecard.run(KUHN, [spec], games=10, seed=1).to_dict()["flawed_players"]) == [spec]


def test_no_verdict_rests_on_a_player_that_did_not_learn(monkeypatch):
    def clueless(training, state=None):
        network = training.state.learners["learner"].network()
        return dataclasses.replace(
            network, weights={name: np.zeros_like(each) for name, each in network.weights.items()}
        )

    monkeypatch.setattr(trainer.Trainer, "network", clueless)
    montecard.learn(KUHN, save="a.player", games=60_000, seed=1)
    refuses_a_verdict("a.player", "no better than at random")
    refuses_a_verdict("learned(games=10000)", "no better than at random")


def test_in_a_game_of_pure_luck_there_is_nothing_to_learn():
    text = PASSWORD.replace("move == state.asked", "below(state.cards, 2)").replace(" nested, ", " below, nested, ")
    Path("luck.py").write_text(text)
    assert montecard.claim("luck.py", ["learned(games=2000)"], metric="score", above=0.3, seed=1).verdict == "supported"


@pytest.fixture
def stages(monkeypatch):
    """The games that each stage of training began at. The second that is ever run is interrupted."""
    begun, run = [], trainer.Trainer._stage

    def interrupted_once(own, *rest):
        begun.append(own.state.games)
        if len(begun) == 2:
            raise KeyboardInterrupt
        return run(own, *rest)

    monkeypatch.setattr(trainer.Trainer, "_stage", interrupted_once)
    return begun


def test_no_verdict_rests_on_an_unfinished_player(stages):
    with pytest.warns(PartialResultWarning):
        montecard.learn(KUHN, save="a.player", games=6000, seed=1)
    refuses_a_verdict("a.player", "unfinished")


def test_a_training_on_demand_goes_on_from_where_it_was_cancelled(stages):
    def run():
        return montecard.run(KUHN, ["learned(games=1000)"], games=2000, seed=1, out="out").to_dict()["seats"]

    with pytest.raises(KeyboardInterrupt):
        run()
    resumed = run()
    assert stages[2] == stages[1] > 0
    for folder in ("cache", "out"):
        shutil.rmtree(folder)
    assert run() == resumed


def test_a_second_training_cannot_claim_the_same_file(monkeypatch):
    run, refusals = trainer.Trainer._stage, []

    def with_a_rival(own, *rest):
        monkeypatch.setattr(trainer.Trainer, "_stage", run)
        with pytest.raises(InputError) as refusal:
            montecard.learn(KUHN, save="a.player", games=100, seed=2)
        refusals.append(refusal.value.option)
        return run(own, *rest)

    monkeypatch.setattr(trainer.Trainer, "_stage", with_a_rival)
    montecard.learn(KUHN, save="a.player", games=100, seed=1)
    assert refusals == ["save"] and [file.name for file in Path().iterdir()] == ["a.player"]
