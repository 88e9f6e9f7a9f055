import dataclasses
from pathlib import Path

import pytest

import montecard
from montecard.analyses.advice.replaying import play_can_tell
from montecard.sim.kit import kernel
from montecard.sim.loading.registry import find_game
from montecard.sim.model.rules import settle_rules
from tests.findings import findings
from tests.refusals import refused

EXAMPLES = Path(__file__).parents[3] / "examples"
KUHN, EQUILIBRIUM = str(EXAMPLES / "kuhn.py"), str(EXAMPLES / "kuhn_equilibrium.strategy")
SPICY = """\
players: 3
0: dealt chili 1, chili 2, wasabi 10, wasabi 10, wasabi 10, pepper 4
1: dealt wasabi 5, wasabi 6, pepper 1, pepper 2, pepper 3, chili 9
0: play chili 1 as wasabi 1
1: play wasabi 5
2: declare wasabi 6
0: play pepper 4 as wasabi 7
1: play wasabi 6 as wasabi 8
2: declare wasabi 10
0: challenge spice, shows wasabi 2
0: draw chili 5, chili 6
"""


def saved(tmp_path, text):
    (tmp_path / "game.txt").write_text(text, encoding="utf-8")
    return tmp_path / "game.txt"


def kuhn_record(tmp_path, first, second):
    """A game in which the first seat bets, and the second calls."""
    players = ["random but bet; call"]
    for index in range(100):
        lines = montecard.replay(KUHN, players, game_index=index, seed=1).lines
        if lines[:2] == [f"Seat 1 is dealt the {first}.", f"Seat 2 is dealt the {second}."]:
            montecard.replay(KUHN, players, game_index=index, seed=1, record=(path := tmp_path / f"{first}.txt"))
            return path
    raise AssertionError


def review(game, players, path, **options):
    return montecard.advise(game, players, record=path, seed=1, jobs=1, **options).to_dict()


def test_a_review_does_not_change_with_cards_that_the_seat_never_saw(tmp_path):
    won, lost = (
        review(KUHN, "random", kuhn_record(tmp_path, card, "queen"), seat=1, metric="score")
        for card in ("jack", "king")
    )
    assert won["choices"] == lost["choices"]
    (choice,) = won["choices"]
    assert (choice["name"], choice["other"], choice["line"], choice["is_mistake"]) == ("call", "fold", 7, False)
    assert choice["low"] < 0 < choice["high"]


def test_a_blunder_is_named_with_the_better_move(tmp_path):
    result = montecard.advise(
        KUHN, "random", record=kuhn_record(tmp_path, "king", "jack"), seat=1, metric="score", seed=1
    )
    said = findings(result)
    assert said["costliest"] == {"move": "call", "number": 1, "line": 7}
    assert said["better_move"]["move"] == "fold" and said["better_move"]["amount"].startswith("1.00")
    assert montecard.plot(result).axes


@kernel
def take_back_a_bet(state, step):
    if step or not state.view.facing_bet:
        return -1, 0
    state.view.facing_bet, state.mover = 0, 1 - state.mover
    return 1, 1


def test_a_fold_to_a_player_who_bets_only_the_king_is_no_mistake(tmp_path):
    record = saved(tmp_path, "deal: 3, 0\n0: bet\n1: fold")
    (choice,) = review(KUHN, "random but bet only when card == king", record, seat=1, metric="score")["choices"]
    assert not choice["is_mistake"]
    assert choice["other_value"]["value"] < -1.8
    (choice,) = review(KUHN, "random but bet only when card == king", record, seat=1, games=20_000)["choices"]
    assert not choice["is_mistake"]


def test_where_the_play_tells_and_cannot_be_weighed_no_move_is_judged(tmp_path, monkeypatch):
    monkeypatch.setattr("montecard.analyses.advice.decisions.count_replayable", lambda *_: 0)  # as in a large game
    with refused("nothing_to_judge", "take_back"):
        review(KUHN, EQUILIBRIUM, kuhn_record(tmp_path, "king", "queen"))


def test_play_tells_nothing_where_the_only_secret_is_the_deck():
    def sample(state, rng):
        taken = [card for seat in state.view.taken for card in seat]
        state.deck.extend([card for card in range(3, 36) if card not in (*taken, state.view.card)])
        state.deck.shuffle(rng)

    game = dataclasses.replace(find_game(str(EXAMPLES / "no_thanks.py")).origin.game, sample=sample)
    assert not play_can_tell(settle_rules(game, 3))
    assert play_can_tell(settle_rules(find_game(KUHN), 2))


@pytest.mark.slow
@pytest.mark.parametrize("take_back", [take_back_a_bet, None])
@pytest.mark.parametrize(
    ("field", "king", "jack"),
    [(EQUILIBRIUM, 0.6, 0.2), ("random but bet only when card == king", 1, 0), ("random but check", 0, 0)],
)
def test_worlds_are_weighed_by_the_play_and_allow_for_mistakes(tmp_path, take_back, field, king, jack):
    game = dataclasses.replace(find_game(KUHN).origin.game, take_back=take_back)
    king, jack = (0.95 * bets + 0.05 / 2 for bets in (king, jack))
    (choice,) = review(game, field, kuhn_record(tmp_path, "jack", "queen"), seat=1, metric="score", games=20_000)[
        "choices"
    ]
    assert choice["value"] == pytest.approx(2 * (jack - king) / (jack + king), abs=choice["high"] - choice["low"])
    assert choice["high"] - choice["low"] < 0.1
    assert choice["worlds"]["fit_badly"] == (king < 0.1)


@pytest.mark.slow
def test_in_spicy_the_blunder_comes_first_whatever_the_unseen_cards_and_the_future(tmp_path):
    """Seat 0 holds every wasabi 10, so the number was sure to be wrong, or a wild."""
    players = ["threshold", "casual"]
    result = review("spicy", players, saved(tmp_path, SPICY))
    worst = result["choices"][0]
    assert (worst["name"], worst["other"], worst["line"], worst["is_mistake"]) == (
        "challenge spice",
        "challenge number",
        10,
        True,
    )
    assert all(each["loss"]["high"] - each["loss"]["low"] < 0.09 for each in result["choices"])
    changed = (
        SPICY.replace("wasabi 6,", "pepper 7,")
        .replace("play wasabi 6", "play pepper 7")
        .replace("chili 5, chili 6", "chili 7, chili 8")
    )
    again = review("spicy", players, saved(tmp_path, changed))
    assert [each | {"text": ""} for each in again["choices"]] == [each | {"text": ""} for each in result["choices"]]


@pytest.mark.slow
def test_a_position_values_every_move_best_first(tmp_path):
    text = "hand: wasabi 8, chili 2, pepper 3, chili 5, spice wild\ndeclared: wasabi 5\npile: 3\ndecide: play"
    result = montecard.advise("spicy", ["threshold", "casual"], position=saved(tmp_path, text), seed=1, games=1000)
    options = result.to_dict()["options"]
    assert len(options) == 5 * 5 + 1
    assert [each["value"] for each in options] == sorted((each["value"] for each in options), reverse=True)
    assert options[0]["name"] == "play wasabi 8 as wasabi 8"
    assert options[0]["worlds"] > options[-1]["worlds"]
    assert "hands" in findings(result)["averaged"]["keys"]


@pytest.mark.slow
def test_a_position_names_the_missing_line_that_would_change_the_choice(tmp_path):
    """A last card that is let go wins a trophy, and here the second trophy wins the game."""
    text = "hand: chili 3, wasabi 9\ndeclared: wasabi 2\npile: 1\nby: right\ntrophies: 0, 0, 0, 1\nwon: 20, 0, 0, 0"
    result = montecard.advise("spicy", "honest", position=saved(tmp_path, text), seed=1, jobs=1, games=2000).to_dict()
    assert result["options"][0]["name"] == "decline"
    assert result["assumed"]["hands"] is None
    (line,) = (each for each in result["turning_lines"] if each["key"] == "hands")
    assert (line["line"], line["name"].split()[0]) == ("hands: 2, ?, ?, 0", "challenge")


def test_a_record_is_never_written_over(tmp_path):
    with refused("in_the_way", "game.txt"):
        montecard.replay(KUHN, "random", record=saved(tmp_path, SPICY), seed=1)
    assert (tmp_path / "game.txt").read_text() == SPICY


@pytest.mark.parametrize(
    ("game", "options", "cause"),
    [
        ("spicy", {"seat": 2}, ["impossible_record", "seat 2"]),
        ("spicy", {"players": 4}, ["conflicting_options", "3"]),
        ("spicy", {"when": "pile > 2"}, ["conflicting_options", "--when", "--action"]),
        ("spicy", {"action": "pass"}, ["missing_option", "--position"]),
        (KUHN, {}, ["bad_players", "kuhn", "2"]),
    ],
)
def test_bad_input_is_refused(tmp_path, game, options, cause):
    with refused(*cause):
        montecard.advise(game, "random", record=saved(tmp_path, SPICY), **options)


def test_a_gain_in_the_chance_of_winning_never_passes_certainty(tmp_path):
    record = saved(tmp_path, SPICY)
    choices = montecard.advise("spicy", ["threshold", "casual"], record=record, seed=1, games=2).to_dict()["choices"]
    ends = [abs(each["loss"][end]) for each in choices for end in ("low", "high")]
    assert max(ends) == 1


@pytest.mark.slow
def test_a_long_game_is_judged_at_a_horizon_as_it_would_be_at_the_end(tmp_path, monkeypatch):
    rules = {"copies": 8, "end_depth": 200, "trophies": 100, "trophies_to_win": 100}
    montecard.replay("spicy", "threshold", rules=rules, seat=0, record=(path := tmp_path / "long.txt"), seed=1)
    cut = review("spicy", "threshold", path, games=128)
    monkeypatch.setattr("montecard.analyses.advice.horizon.LONG_GAME", 1000)
    whole = {each["number"]: each for each in review("spicy", "threshold", path, games=128)["choices"]}
    assert not any(each["horizon"] for each in whole.values())
    pairs = [(each, whole[each["number"]]) for each in cut["choices"] if each["horizon"]]
    assert findings(cut)["horizon"]["count"] == len(pairs) > len(whole) / 4
    assert not any(own["is_mistake"] for own, _ in pairs)
    assert all(each == whole[each["number"]] for each in cut["choices"] if not each["horizon"])
    assert sum(own["low"] <= other["high"] and other["low"] <= own["high"] for own, other in pairs) >= 0.95 * len(pairs)
    gap = sum(own["value"] - other["value"] for own, other in pairs) / len(pairs)
    assert abs(gap) < 0.03
