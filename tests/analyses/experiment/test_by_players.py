import shlex

import pytest

import montecard
from montecard.parser import parse
from montecard.reports.charts import Curves
from montecard.reports.pages import page_of
from tests.refusals import refused

ASKED = {
    "run": {"strategies": ["threshold(pile=3)", "honest"], "games": 300},
    "tournament": {"strategies": ["threshold", "honest", "random"], "games": 120},
    "events": {"strategies": ["threshold", "honest"], "event": "play", "by": "player", "mean": "lie", "games": 100},
    "advise": {"strategies": ["threshold"], "action": "challenge", "games": 60},
}


def ask(command, players, **options):
    return getattr(montecard, command)("spicy", **ASKED[command] | options, players=players, seed=1)


def untimed(data):
    return {key: value for key, value in data.items() if key != "seconds"}


@pytest.mark.parametrize("command", ASKED)
def test_each_count_has_the_result_that_it_has_alone(command):
    data = ask(command, "6,2,3").to_dict()
    alone = [ask(command, count).to_dict() for count in (2, 3, 6)]
    assert list(map(untimed, data["by_players"])) == list(map(untimed, alone))
    assert (data["kind"], data["player_count"]) == (command, [2, 3, 6])
    assert data["games"] == sum(each["games"] for each in alone)


@pytest.mark.parametrize("command", ASKED)
def test_the_main_chart_has_the_players_along_the_bottom(command):
    chart = page_of(ask(command, "2:4").to_dict()).charts[0]
    (panel,) = chart.panels
    assert isinstance(chart, Curves) and chart.x_label == "Number of players" and len(panel.series) > 1
    for series in panel.series:
        assert [point.at for point in series.points] == [2, 3, 4]
        assert [point.share for point in series.points] == (
            [None] * 3 if command == "events" else [1 / 2, 1 / 3, 1 / 4]
        )


@pytest.mark.parametrize("command", ASKED)
def test_the_command_repeats_it(command):
    result = ask(command, "2:3")
    name, options = parse(shlex.split(result.command)[1:])
    again = getattr(montecard, name)(**options)
    assert list(map(untimed, again.by_players)) == list(map(untimed, result.by_players))


def test_it_is_stored_with_its_rows_and_its_tables_say_the_count(tmp_path):
    ask("run", "2:3", out=tmp_path / "out", keep_games=True, keep_events=True)
    stored = montecard.load(tmp_path / "out")
    assert stored.seats[["player_count", "seat"]].values.tolist() == [[2, 0], [2, 1], [3, 0], [3, 1], [3, 2]]
    assert len(stored.events["play"]) > 600
    with refused("other_experiment"):
        ask("run", "2:4", out=tmp_path / "out")


@pytest.mark.parametrize("command", ["events", "advise"])
def test_by_players_takes_every_count_unless_some_are_given(command):
    assert ask(command, None, by="players", games=20).player_count == [2, 3, 4, 5, 6]
    assert ask(command, "3:4", by="players", games=20).player_count == [3, 4]
    assert ask(command, 3, by="players", games=20).player_count == 3


def test_a_line_up_that_does_not_fit_the_smallest_table_is_told_what_will_do():
    with refused("conflicting_options", "--players 3:6", "tournament"):
        ask("run", "2:6", strategies=["honest", "threshold", "random"])


def _with_rates(rates, half_width=0.01):
    """A run of two strategies, in which the first wins so much more or less than its share at 2, 3 and 4 players."""
    data = ask("run", "2:4", strategies=["A=honest", "B=threshold"], games=12).to_dict()
    for part, lead in zip(data["by_players"], rates, strict=True):
        for row, rate in zip(part["players"], (0.25 + lead, 0.25 - lead), strict=True):
            row |= {"win_rate": rate, "win_low": rate - half_width, "win_high": rate + half_width}
    return page_of(data).finding


@pytest.mark.parametrize(
    ("leads", "sentence"),
    [
        ((0.1, 0.1, 0.1), "A wins most often at every player count. Its win rate is 35%."),
        ((0.1, 0.1, -0.1), "A wins most often with 2 or 3 players, and B with 4 players."),
        ((0.0, -0.1, -0.1), "B wins most often with 3 or 4 players. With 2 players, none is clearly first."),
        ((0.0, 0.011, 0.0), "No strategy is clearly ahead of all others at any player count."),  # one count's luck
    ],
)
def test_the_finding_says_who_leads_at_which_counts(leads, sentence):
    assert _with_rates(leads) == sentence
