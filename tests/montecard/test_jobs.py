"""Asking without the command line."""

import pickle
import threading
import time

import pytest

import montecard
from montecard.reports.forms.progress import progress_shown
from montecard.sim.games import BUILT_IN
from montecard.sim.loading.registry import find_game
from tests.storing import command_fixture, figures  # noqa: F401

TABLE = {"game": "spicy", "strategies": ["threshold(pile=3)", "threshold"], "seed": 1, "jobs": 1}


def under_way(job):
    while not job.progress["games"]:
        assert job.progress["state"] == "running"
        time.sleep(0.01)
    return job


def test_a_job_gives_the_figures_of_the_plain_call():
    job = montecard.start(montecard.run, **TABLE, games=400)
    assert figures(job.result().to_dict()) == figures(montecard.run(**TABLE, games=400).to_dict())
    assert job.progress == {"state": "done", "doing": "", "games": 400, "expected": 400}


@pytest.mark.filterwarnings("error::montecard.result.PartialResultWarning")
def test_cancelling_one_job_keeps_its_games_and_leaves_another_running(command):
    first = under_way(montecard.start(montecard.run, **TABLE, games=10**12, out="out"))
    second = under_way(montecard.start(montecard.sweep, **TABLE, vary={"end_depth": "20,30"}, games=10**11))
    first.cancel()
    assert first.result().partial and first.progress["state"] == "cancelled"
    assert montecard.load("out").games == first.result().games == first.progress["games"]
    with pytest.raises(TimeoutError):
        second.result(0.01)
    second.cancel()
    while second.progress["state"] == "running":
        time.sleep(0.01)
    assert second.progress["state"] == "cancelled"


@pytest.mark.parametrize(
    ("change", "option", "value", "nearest"),
    [
        ({"game": "spcy"}, "game", "spcy", "spicy"),
        ({"strategies": "treshold"}, "strategy", "treshold", "threshold"),
        ({"strategies": "threshold(pile=-4)"}, "pile", "-4", 0),
        ({"strategies": "threshold but challenge when pille > 3"}, "feature", "pille", "pile"),
        ({"players": 9}, "players", 9, 6),
        ({"games": "2.000"}, "games", "2.000", 2000),
        ({"rules": {"end_dept": 3}}, "rules", "end_dept", "end_depth"),
        ({"rules": {"copy_cat": "maybe"}}, "copy_cat", "maybe", True),
        ({"rules": {"end_depth": 80}, "players": 4}, "end_depth", 80, None),
        ({"strategies": "casual("}, "strategy", "casual(", None),
        ({"players": "4.000"}, "players", "4.000", 4),
        ({"job": 1}, "argument", "job", "jobs"),
    ],
)
def test_bad_input_is_refused_at_the_start_with_its_cause_as_data(change, option, value, nearest):
    with pytest.raises(montecard.InputError) as refusal:
        montecard.start(montecard.run, **TABLE | change)
    for error in (refusal.value, pickle.loads(pickle.dumps(refusal.value))):
        assert (error.option, error.value, next(iter(error.nearest), None)) == (option, value, nearest)


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_games_options_are_described_as_data_that_it_then_takes(command, name):
    for option, told in zip(find_game(name).options, command(f"games {name}").data["options"], strict=True):
        values = {
            "whole": lambda told: [told["low"], told["high"]],
            "switch": lambda told: [True, False],
            "choice": lambda told: told["choices"],
            "names": lambda told: [told["choices"][: told["most"]]],
            "handicap": lambda told: [[told["low"], told["high"]]],
            "figures": lambda told: [[told["high"]] * length for length in told["lengths"]],
        }[told["type"]](told)
        for value in [*values, *(each["value"] for each in told["defaults"])]:
            assert option.read(value) == (tuple(value) if isinstance(value, list) else value)


def test_start_returns_also_when_the_first_news_is_of_no_games():
    """As from a new folder, which has none stored."""
    released = threading.Event()

    def command():
        with progress_shown() as progress:
            progress.expect(0)
            released.wait(30)

    job = montecard.start(command)
    assert job.progress["state"] == "running"
    released.set()
