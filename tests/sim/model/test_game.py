import dataclasses

import pytest

import montecard
from montecard.analyses.experiment.setup import set_up
from montecard.kit import Event, Feature, Position
from montecard.sim.loading.registry import find_game
from tests.planted import planted
from tests.refusals import refused

LOWEST = {"max_moves=2": "max_moves=2, lowest_wins=True", " winners=winners,": ""}
NEGATED = {"scores[seat] += state": "scores[seat] -= state", " winners=winners,": ""}
SAMPLED = {"events=[DEAL]": "events=[DEAL], sample=lambda state, rng: deal_like(state)"} | {
    "def high(": "def deal_like(state):\n    state.hands[:] = state.view.card\n\n\ndef high("
}


@pytest.mark.slow
def test_a_game_that_the_lowest_score_wins_is_the_mirror_of_one_with_its_scores_negated(tmp_path):
    low, high = planted(tmp_path, edits=LOWEST | SAMPLED, name="low.py"), planted(tmp_path, edits=NEGATED | SAMPLED)
    # The sampler is only a stand-in.
    setups = [set_up(path, ["search(rollouts=10)", "random"], 3, None, 1, may_be_faulty=True) for path in (low, high)]
    one, other = (setup.play(0, 300, leads=True) for setup in setups)
    assert (one.scores == -other.scores).all() and (one.rows[:, :-3] == other.rows[:, :-3]).all()
    assert one.metric("margin").min() == 0 < one.metric("margin").max()
    assert one.winners[one.seating == 0].all()
    position = Position(find_game(low), 2)
    position.play(1, 0)
    assert position.winners == [1]


@pytest.mark.parametrize(
    ("edits", "advice"),
    [
        pytest.param({"highest_scores": "lowest_scores"}, "give the Game lowest_wins=True", marks=pytest.mark.slow),
        ({"max_moves=2": "max_moves=2, lowest_wins=True"}, "remove lowest_wins=True"),
    ],
)
def test_check_notices_winners_who_have_the_worst_score(tmp_path, edits, advice):
    checks = montecard.check(planted(tmp_path, edits=edits), games=100).to_dict()["checks"]
    (failed,) = (row for row in checks if row["status"] == "failed")
    assert failed["check"] == "winners" and advice in failed["detail"]


@pytest.mark.slow
def test_search_plays_alone_for_the_best_score(tmp_path):
    path = planted(tmp_path, edits={"range(2, 5)": "1"} | LOWEST | SAMPLED)
    assert set_up(path, ["search(rollouts=10)"], 1, None, 1, may_be_faulty=True).play(0, 50).scores.mean() == 0


def test_descriptions_are_read_into_data():
    game = find_game("spicy")
    assert {"ties", "comebacks", *game.endings} <= game.rates and "margin" not in game.rates
    assert game.endings and all(name.startswith("end_") for name in game.endings)
    assert Event("e", "", {"hit": "1 if it hit", "size": "1 to 5"}, str).rates == {"hit"}
    features = [Feature("a", "1 if so", len), Feature("is_b", "", len), Feature("c", "1 to 5", len)]
    assert [feature.is_yes_or_no for feature in features] == [True, True, False]
    counts = [("rummy111", "round"), ("moustache", "trick"), ("moustache", "star_sign"), ("cheese", "slot")]
    assert not any(each.is_yes_or_no for name, word in counts for each in find_game(name).features if each.name == word)
    with refused("bad_game", "lowest_wins"):
        dataclasses.replace(game, lowest_wins="no")


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        *(("spicy", typed) for typed in ("Spicy", "ＳＰＩＣＹ", "スパイシー", "すぱいしー", "ｽﾊﾟｲｼｰ", "「スパイシー」")),
        *(("cheese", typed) for typed in ("Go da Cheese", "godacheese", "ゴー・ダッ・チーズ")),
        *(("rummy111", typed) for typed in ("MyRummy111", "Rummy 111", "マイラミー　１１１")),
    ],
)
def test_a_game_is_known_by_its_name_or_title_however_it_is_typed(name, typed):
    assert find_game(typed).name == name
    assert find_game(name).is_called(typed) and not find_game("moustache").is_called(typed)
