import dataclasses

import pytest

import montecard
from montecard.sim.games import BUILT_IN
from montecard.sim.loading.registry import find_game
from montecard.strategies.spec import read_player
from tests.refusals import refused


def standing(game, spec, field, games, **options):
    return montecard.run(game, [spec, field], players=3, games=games, seed=1, **options).to_dict()["players"][0]


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.slow
def test_search_beats_random(name):
    assert standing(name, "search(rollouts=20)", "random", 30 if name == "rummy111" else 240)["win_low"] > 1 / 3


def test_more_rollouts_play_better():
    few, many = (standing("spicy", f"search(rollouts={n})", "random", 600) for n in (10, 100))
    assert few["win_high"] < many["win_low"]


def test_with_no_room_to_compare_it_plays_as_its_base():
    assert standing("spicy", "search(rollouts=1, base=honest)", "honest", 60)["win_rate"] == pytest.approx(1 / 3)


def test_it_improves_on_a_base_that_it_models_rightly():
    assert standing("cheese", "search(rollouts=30, recall=4, base=casual)", "casual", 150)["win_low"] > 1 / 3


def test_its_spec_names_it_again():
    game = find_game("spicy")
    policy = read_player(game, "Search(base = threshold(pile=3) but never pass, rollouts=5)").policy
    assert read_player(game, policy.spec).policy.identity == policy.identity
    assert policy.identity["params"]["rollouts"] == 5


def test_a_game_without_a_sampler_is_refused():
    with refused("game_lacks_part", "`sample`"):
        read_player(dataclasses.replace(find_game("spicy"), sample=None), "search")


def test_its_bases_rules_are_counted_in_the_real_game_alone():
    spec = "search(rollouts=10, base=threshold but challenge only when pile >= 3)"
    result = montecard.run("spicy", [spec], players=3, games=4, seed=1).to_dict()
    assert 0 < sum(row["count"] for row in result["firings"]) <= 4 * result["metrics"]["decisions"]


def test_searches_nest_only_so_deep():
    with refused("over_limit", 3):
        read_player(find_game("spicy"), "search(base=search(base=search(base=search) but never pass))")


@pytest.mark.slow
def test_over_an_expert_it_holds_its_own_in_rummy():
    result = montecard.run("rummy111", ["search(base=expert)", "expert"], games=60, seed=1).to_dict()
    assert result["players"][0]["score"] > result["players"][1]["score"] - 1
