import dataclasses

import pytest

import montecard
from montecard.reports.pages import page_of
from tests.analyses.advice import bids

pytestmark = pytest.mark.slow


def advise(case, games=600, **options):
    asked = {"action": "bid", "rules": {"case": case}, "games": games, "seed": 1, "jobs": 1}
    return montecard.advise(bids.__file__, "random", **asked, **options).to_dict()


def test_the_best_of_too_many_moves_to_list_is_found_and_named():
    best, second, *others = advise(bids.SEVEN)["options"]
    assert (best["name"], second["name"]) == ("bid 7", "pass")
    assert best["low"] < 0.9 < best["high"]
    assert all(each["name"].removeprefix("bid ").isdigit() for each in others)


def test_a_group_is_worth_its_best_move_and_not_a_random_one():
    case = bids.SEVEN
    options = advise(case, split="odd")["options"]
    assert [each["name"] for each in options] == ["bid with odd 1: bid 7", "pass", "bid with odd 0"]
    outside = advise(case, when="size == 2")["options"][0]
    assert (outside["move"], outside["value"]) == ("bid 7", pytest.approx(0.9, abs=0.05))


def test_each_cell_has_its_own_best_move():
    case = bids.BY_STAKES
    cells = advise(case, by="stakes")["cells"]
    assert [cell["options"][0]["name"] for cell in cells] == ["bid 7", "bid 13"]


def test_the_best_of_many_equal_moves_is_measured_in_other_games_than_those_that_picked_it():
    """Whichever bid won most often in the first round, it is worth 50%."""
    case = bids.ALL_ALIKE
    options = advise(case, games=300)["options"]
    named = [each["value"] for each in options if each["name"].removeprefix("bid ").isdigit()]
    assert sum(named) / len(named) == pytest.approx(0.5, abs=0.04)


def test_choices_are_compared_where_both_are_on_offer():
    options = advise(bids.RARE_OFFERS, games=4000)["options"]
    assert [each["name"] for each in options] == ["bid 3", "pass", "bid 1", "bid 2", "bid 4"]
    assert options[1]["behind"]["low"] < -0.15 < options[1]["behind"]["high"]
    assert options[-1]["behind"]["value"] is None  # it never meets bid 3


def test_by_players_plays_every_count_and_a_title_names_only_what_was_played():
    case = bids.ALL_BAD
    every, one = (advise(case, by="players", **more) for more in ({}, {"players": 3}))
    assert [(each["player_count"], len(each["cells"])) for each in every["by_players"]] == [(2, 1), (3, 1), (4, 1)]
    assert "--players 2,3,4" in every["command"]
    assert "at every player count" in page_of(every).charts[0].title
    assert "player count" not in page_of(one).charts[0].title


def test_the_choice_is_not_said_to_depend_on_a_feature_that_had_one_value():
    case = bids.HIGH_STAKES
    title = page_of(advise(case, by=["stakes", "players"], players=3, split="odd")).charts[0].title
    assert "stakes" in title
    assert "players" not in title


def test_a_guide_can_name_one_move_of_an_action_that_has_no_features():
    game = dataclasses.replace(bids.GAME, features=[])
    asked = {"against": "random", "teacher": "random but bid when which == bid_7", "budget": 5000, "games": 500}
    assert montecard.guide(game, **asked, seed=1, jobs=1).strategy == "random but bid when which == bid_7"
