"""Tiny players of Kuhn poker, whose best reply to random play wins 0.458 chips a hand."""

import pickle
import shutil
from pathlib import Path

import pytest

import montecard
from montecard import InputError
from montecard.analyses.experiment.setup import set_up
from montecard.analyses.training import config, on_demand, trainer
from montecard.cli import invoke
from montecard.result import PartialResultWarning
from tests.findings import findings

pytestmark = pytest.mark.slow
EXAMPLES = Path(__file__).parents[2] / "examples"
KUHN = str(EXAMPLES / "kuhn.py")
TINY = {"metric": "score", "games": 6000, "seed": 3}


@pytest.fixture(autouse=True)
def apart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(on_demand, "cache_folder", lambda: tmp_path / "cache")


@pytest.fixture(scope="module")
def reply(tmp_path_factory):
    path = tmp_path_factory.mktemp("learned") / "reply.player"
    return path, montecard.learn(KUHN, save=path, against="random", metric="score", games=200_000, seed=1)


def score_of(game, spec, field="random"):
    return montecard.run(game, [spec, field], games=200_000, seed=9).to_dict()["players"][0]["score"]


def test_the_reply_to_random_play_is_near_the_exact_one(reply):
    result = reply[1].to_dict()
    assert score_of(KUHN, result["strategy"]) == pytest.approx(0.458, abs=0.015)
    assert result["check"]["players"][0]["strategy"] == result["strategy"]
    assert result["check"]["seed"] != result["seed"]
    assert result["curve"][0]["high"] < result["curve"][-1]["low"]
    assert (result["curve"][0]["games"], result["curve"][-1]["games"]) == (0, 200_000)


def test_self_play_holds_its_own_against_an_equilibrium_and_a_reply():
    """With a sixteenth of the usual budget. benchmarks/equilibria.py measures the usual one exactly."""
    montecard.learn(KUHN, save="even.player", metric="score", games=600_000, seed=1)
    montecard.learn(KUHN, save="reply.player", against="even.player", metric="score", games=200_000, seed=1)
    assert score_of(KUHN, "even.player", str(EXAMPLES / "kuhn_equilibrium.strategy")) > -0.08
    assert score_of(KUHN, "reply.player", "even.player") < 0.08  # the reply to random play wins 0.458


def test_a_player_works_under_rules_and_under_search(reply):
    assert score_of(KUHN, f"{reply[0]} but fold; check") < -0.4
    assert score_of(KUHN, f"search(base={reply[0]}, rollouts=20)") > 0.1  # it pictures its opponent as its base


def test_a_player_survives_fields_and_features_that_are_added(reply):
    text = Path(KUHN).read_text().replace("    facing_bet = whole", "    early = small(5)\n    facing_bet = whole")
    Path("kuhn.py").write_text(text.replace("features=[", 'features=[Feature("new", "a new one", lambda view: 7), '))
    assert score_of("kuhn.py", reply[0]) == score_of(KUHN, reply[0])
    assert "trained on another version of this game" in repr(montecard.run("kuhn.py", reply[0], games=10))


def test_lowest_wins_is_honoured():
    text = Path(KUHN).read_text().replace("    players=2,", "    players=2,\n    lowest_wins=True,")
    Path("kuhn.py").write_text(text.replace("= state.won, -state.won", "= -state.won, state.won"))
    montecard.learn("kuhn.py", save="low.player", against="random", metric="score", games=60_000, seed=1)
    assert score_of("kuhn.py", "low.player") < -0.4


def test_one_seed_gives_one_player_with_any_jobs_and_after_an_interruption(monkeypatch):
    players, run = [], trainer.Trainer._stage
    for jobs in (1, 3):
        montecard.learn(KUHN, save="a.player", **TINY, jobs=jobs)
        players.append(Path("a.player").read_bytes())
        Path("a.player").unlink()

    def stop_in_second_stage(own, *rest):
        ended = run(own, *rest)
        if own.state.games:
            raise KeyboardInterrupt
        return ended

    with monkeypatch.context() as patch, pytest.warns(PartialResultWarning):
        patch.setattr(trainer.Trainer, "_stage", stop_in_second_stage)
        stopped = montecard.learn(KUHN, save="a.player", **TINY)
    assert 0 < stopped.games < 6000 and "unfinished" in findings(stopped)
    assert montecard.run(KUHN, "a.player", games=10).games == 10
    montecard.learn(KUHN, save="a.player", **{**TINY, "seed": None})
    assert players == [Path("a.player").read_bytes()] * 2


def test_another_training_does_not_destroy_a_player(reply):
    shutil.copy(reply[0], "a.player")
    further = montecard.learn(KUHN, save="a.player", start="a.player", against="random", **TINY).to_dict()
    assert Path("a.old.player").read_bytes() == reply[0].read_bytes()
    assert further["curve"][0]["value"] > 0.2


def test_a_written_start_is_imitated(monkeypatch):
    monkeypatch.setattr(config, "MOST_IMITATED", 1)
    montecard.learn(KUHN, save="a.player", start="random but fold; check", against="random", **TINY)
    assert score_of(KUHN, "a.player") < -0.3  # always giving up loses 0.5, and random play nothing


def test_a_finished_training_is_not_done_again(reply, monkeypatch):
    monkeypatch.setattr(trainer.Trainer, "stages", None)
    again = montecard.learn(KUHN, save=reply[0], against="random", metric="score", games=200_000, seed=1)
    assert again.curve.equals(reply[1].curve)


def test_the_command_stores_a_report_with_its_curve(capsys):
    words = ["learn", KUHN, "--save", "a.player", "--games", "500", "--out", "out"]
    assert invoke(words) == 0
    assert ", the player wins " in capsys.readouterr().out
    assert Path("out/curve-chart.png").is_file()
    assert montecard.load("out").strategy == "a.player"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "give --save"),
        ({"save": "a.txt"}, r"ends in \.player"),
        ({"save": "nowhere/a.player"}, "a folder that exists"),
        ({"save": "a.player", "metric": "wins"}, "no metric"),
        ({"save": "a.player", "against": "exprt"}, 'Did you mean "expert"'),
        ({"save": "a.player", "players": "2:9"}, "2 to 6 players"),
        ({"save": "a.player", "vary": "depth=1:5"}, 'Did you mean "end_depth"'),
        ({"save": "a.player", "vary": "end_depth=200:300"}, "deeper than the draw pile"),
    ],
)
def test_bad_input_is_refused_before_any_training(options, message):
    with pytest.raises(InputError, match=message):
        montecard.learn("spicy", **options)
    assert not list(Path().iterdir())


def test_learned_adapts_to_each_setting_and_is_kept_with_the_result(monkeypatch):
    shutil.copy(Path(__file__).with_name("draws.py"), "draws.py")
    options = {"vary": {"limit": [12, 38]}, "measures": "draws", "games": 4000, "seed": 1, "out": "out"}
    first = montecard.sweep("draws.py", "learned(games=8000)", **options).points
    low, high = first.draws
    assert low < 4 and high > 11  # three players draw about 2.5 cards to reach 12, and 15 to reach 38
    assert len(list(Path("out/players").iterdir())) == 2  # one for the sweep, and its twin

    shutil.rmtree("cache")
    monkeypatch.setattr(trainer.Trainer, "stages", None)
    assert montecard.sweep("draws.py", "learned(games=8000)", **options).points.draws.tolist() == [low, high]


def test_learned_travels_to_a_worker_already_trained(monkeypatch):
    setup = set_up(KUHN, ["learned(games=300) but bet when card == king", "random"], 2, {}, 1)
    parcel = pickle.dumps(setup)
    shutil.rmtree("cache")
    monkeypatch.setattr(trainer.Trainer, "stages", None)
    assert pickle.loads(parcel).play(0, 50).rows.tolist() == setup.play(0, 50).rows.tolist()


def test_a_run_with_one_learned_network_doubts_its_seats():
    alone, twins = (montecard.run(KUHN, [f"learned(games=300, twin={twin})"], games=200, seed=1) for twin in (1, 0))
    assert "training_may_favour_seat" in findings(alone)
    assert twins.twins and "training_may_favour_seat" not in findings(twins)
