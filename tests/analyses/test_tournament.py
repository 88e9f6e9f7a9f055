import itertools
import json
import shlex
from collections import Counter

import pytest
from matplotlib.text import Text

import montecard
from montecard.analyses.tournament import cycles, line_ups
from montecard.cli import invoke
from montecard.reports.charts.drawing import draw
from montecard.reports.pages import page_of
from tests.findings import findings
from tests.refusals import refused

ENTRANTS = ["random", "threshold(pile=3)", "threshold", "twin=threshold", "honest"]


@pytest.fixture(scope="module")
def result():
    return montecard.tournament("spicy", ENTRANTS, games=2000, seed=4, jobs=2)


def test_a_pairing_is_a_run_of_one_player_against_a_field(result):
    run = montecard.run("spicy", ["threshold(pile=3)", "threshold"], players=4, games=2000, seed=4).to_dict()
    row = result.pairings.set_index(["strategy", "against"]).loc["threshold(pile=3)", "threshold"]
    assert (row.win_rate, row.standing) == (run["players"][0]["win_rate"], "below")
    assert row.win_low < run["players"][0]["win_low"]


def test_equal_strategies_tie_and_the_ranking_shares_out_all_wins(result):
    ranking = result.ranking.set_index("name")
    assert ranking.loc[["threshold", "twin"], ["rank", "worst_rank"]].to_numpy().tolist() == [[1, 2], [1, 2]]
    assert ranking.loc["threshold(pile=3)", ["rank", "worst_rank"]].tolist() == [3, 3]
    assert ranking.win_rate.mean() == pytest.approx(0.25)
    assert "tie" in findings(result)


def test_a_field_is_unbeaten_only_if_no_newcomer_can_win_more_than_its_share(result):
    assert "threshold" in result.unbeaten
    assert result.fields.set_index("name").status["threshold(pile=3)"] == "beaten"
    assert montecard.tournament("spicy", ENTRANTS[1:3], games=4, seed=4).unbeaten == []


def test_the_command_repeats_the_result_with_any_jobs(result, capsys):
    assert invoke([*shlex.split(result.command)[1:], "--jobs", "1", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) | {"seconds": 0} == result.to_dict() | {"seconds": 0}


@pytest.mark.parametrize(
    ("wins", "expected"),
    [("ab bc ca ad bd cd", ["abc"]), ("ab bc ac", []), ("ab bc cd da", ["abcd"]), ("ab ba bc ca", [])],
)
def test_a_cycle_needs_each_to_beat_the_next_both_ways_round(wins, expected):
    pairings = [
        {"strategy": a, "against": b, "standing": "above" if a + b in wins.split() else "below"}
        for a, b in itertools.product("abcd", repeat=2)
    ]
    assert ["".join(cycle) for cycle in cycles("abcd", pairings)] == expected


@pytest.mark.parametrize(("entrants", "players"), [(2, 2), (2, 5), (3, 4), (4, 4), (7, 3), (12, 4), (24, 2), (24, 6)])
def test_every_entrant_holds_as_many_seats_and_meets_the_others_about_equally(entrants, players):
    tables = line_ups(entrants, players)
    assert {len(table) for table in tables} == {players}
    assert Counter(itertools.chain(*tables)) == dict.fromkeys(range(entrants), len(tables) * players // entrants)
    meetings = [sum(a in each and b in each for each in tables) for a, b in itertools.combinations(range(entrants), 2)]
    assert max(meetings) - min(meetings) <= 2


@pytest.mark.parametrize(
    ("strategies", "cause"),
    [
        (["honest"], ["over_limit", "24"]),
        (["honest", "random", "honest"], ["given_twice", "honest"]),
    ],
)
def test_entrants_must_be_several_and_distinct(strategies, cause):
    with refused(*cause):
        montecard.tournament("spicy", strategies)


def test_the_leader_ranks_first_only_if_it_is_shown_to_beat_every_other(result):
    data = result.to_dict()
    first, last = data["ranking"][0]["name"], data["ranking"][-1]["name"]
    for pair in data["differences"]:
        pair["tie"] = (pair["first"], pair["second"]) == (first, last)
    assert (first, last) == ("threshold", "random")
    assert findings(data)["tie"] == {"names": "5-card challenger and random player"}


def test_many_entrants_with_few_games_are_ranked_as_their_intervals_allow_under_a_short_title():
    entrants = [f"threshold(pile={pile})" for pile in range(1, 18)]
    data = montecard.tournament("spicy", entrants, games=1000, seed=1, jobs=1).to_dict()
    rows = {row["name"]: row for row in data["ranking"]}
    assert rows["threshold(pile=2)"]["rank"] > 10 and rows["threshold(pile=1)"]["win_high"] < 0.05
    pairings, ranking = page_of(data).charts
    assert len(ranking.title) < 120 and len(pairings.title) < 120
    assert not any("bold" in text.get_text() for text in draw(pairings).findobj(Text))


@pytest.mark.parametrize(("players", "most"), [(2, 1), (4, 1 / 2)])
def test_no_interval_goes_beyond_what_an_entrant_could_win(players, most):
    result = montecard.tournament("spicy", ["threshold", "random"], players=players, games=4, seed=1, jobs=1)
    assert result.differences.high.max() == result.ranking.win_high.max() == most
