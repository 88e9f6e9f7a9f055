"""When a training stops, and what it does about a one-line rule that beats it."""

from pathlib import Path

import numpy as np
import pytest

import montecard
from montecard.analyses import learn
from montecard.analyses.training import config
from montecard.analyses.training.optimiser import RANK, direction, first_state
from montecard.result import PartialResultWarning
from montecard.strategies.learned.file import read_player_file
from tests.findings import findings

PASSWORD = Path(__file__).with_name("password.py")


@pytest.fixture(autouse=True)
def apart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("rows", [20, RANK + 40])
def test_the_optimiser_is_not_held_up_by_inputs_that_move_together(rows):
    def error(shape):
        """Noisy linear regression. An array of one dimension gets plain Adam."""
        rng = np.random.default_rng(1)
        mixing, truth = 5 * rng.normal(size=(3, rows)), rng.normal(0, 0.1, (rows, 16))
        weights, state = np.zeros((rows, 16)), first_state(shape, rng)
        for step in range(1, 301):
            inputs = rng.normal(size=(128, rows)) + rng.normal(size=(128, 3)) @ mixing
            grads = inputs.T @ (inputs @ (weights - truth) + rng.normal(0, 0.3, (128, 16))) / 128
            weights -= (
                0.005 * (1 - step / 301) * direction(state, grads.astype("f4").reshape(shape), step).reshape(-1, 16)
            )
        return abs(weights - truth).mean()

    assert error((rows, 16)) < 0.5 * error((rows * 16,))


@pytest.mark.slow
def test_a_training_stops_once_it_no_longer_improves(monkeypatch):
    monkeypatch.setattr(config, "USUAL_DECISIONS", 6_000_000)
    monkeypatch.setattr(config, "FEWEST_BATCHES", 256)
    learned = montecard.learn(PASSWORD, save="a.player", against="random", metric="score", seed=1).to_dict()
    assert learned["finished"] and learned["check"]["players"][0]["score"] > 0.99
    assert learned["budget"] == learned["games"] < 600_000  # the whole budget is 2 million


@pytest.mark.slow
def test_a_training_that_is_stopped_in_its_check_is_checked_when_it_goes_on(monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(config, "USUAL_DECISIONS", 100_000)
    checked = []
    with monkeypatch.context() as patch, pytest.warns(PartialResultWarning):
        patch.setattr(learn, "stronger_rule", stop)
        stopped = montecard.learn(PASSWORD, save="a.player", metric="score", seed=1).to_dict()
    monkeypatch.setattr(learn, "stronger_rule", lambda *table: checked.append(table))
    ended = montecard.learn(PASSWORD, save="a.player", metric="score", seed=1).to_dict()
    assert (stopped["finished"], ended["finished"], len(checked)) == (False, True, 1)
    assert stopped["games"] == ended["games"]


@pytest.mark.slow
def test_a_player_that_loses_to_a_one_line_rule_starts_again_from_it(monkeypatch):
    """With no reward for its own moves, it can learn only by imitation."""
    monkeypatch.setattr(config, "USUAL_DECISIONS", 200_000)
    monkeypatch.setattr(config, "MOST_IMITATED", 1)
    monkeypatch.setattr(config.Rewards, "advantages", lambda own, returns, *_: np.zeros(len(returns)))
    how = {"players": 3, "rules": {"asked": 2}, "metric": "score", "seed": 1}
    short = montecard.learn(PASSWORD, save="short.player", games=20_000, **how)
    assert "loses_to_one_line" in findings(short)
    usual = montecard.learn(PASSWORD, save="a.player", **how)
    assert "like_one_line" in findings(usual) and not read_player_file(Path("a.player")).flaw
