"""What `run` does with a faulty game that was never checked."""

import pytest

import montecard
from tests.planted import place, planted


def stopped(path, strategy="random"):
    with pytest.raises(montecard.MontecardError) as caught:
        montecard.run(path, [strategy], games=500, seed=1, jobs=1)
    return str(caught.value)


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ("endless", "def apply"),
        ("endless_loop", "while view.fault"),
        ("no_move", "def legal_moves"),
        ("out_of_bounds", "view.card // 13"),
        ("no_seat", "def apply"),
        ("no_first_seat", "def start"),
        ("no_winner", "def winners"),
        ("fraction", "def score"),
    ],
)
def test_a_fault_stops_the_run_and_is_blamed_on_its_line(tmp_path, fault, code):
    path = planted(tmp_path, fault)
    message = stopped(path)
    assert message.startswith("the rules of planted failed in game")
    assert place(path, code) in message


def test_a_feature_that_fails_is_blamed_on_the_game_and_not_on_the_rule_that_names_it(tmp_path):
    path = planted(tmp_path, "bad_feature")
    assert f"{place(path, 'return 13 //')}ZeroDivisionError" in stopped(path, "random but bid when high > 3")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("state.metrics.turns +=", "state.metrics.turn +=", 'there is no field "turn". Did you mean "turns"?'),
        ("        state.hands[seat] = 0", "        state.hand[seat] = 0", 'no field "hand". Did you mean "hands"?'),
        ("state.bids[seat] = move", "state.bids[seat] = BIDS[move]", "BIDS is a list, dict or other object"),
        ("state.bids[seat] = move", "state.bids[seat] = random.randint(0, 1)", "the seed does not fix"),
        ("state.bids[seat] = move", "state.bids[seat] = 1 if (bid := abs(move)) > 0 else bid", "cannot use := here"),
        ("return 5 if", "return parms.x if", '"parms" is not defined'),
        ("fault = FAULT", 'fault = rules["size"]', "KeyError: 'size'"),
    ],
)
def test_code_that_cannot_be_compiled_or_run_is_explained_at_its_line(tmp_path, old, new, words):
    path = planted(tmp_path, edits={old: new, "import *": "import *\nimport random\nBIDS = [0, 1]"})
    message = stopped(path, "bold")
    assert place(path, new) in message
    assert words in message


def test_scores_start_from_zero_in_each_game(tmp_path):
    seat = montecard.run(planted(tmp_path), ["bold"], games=20_000, seed=1, jobs=1).to_dict()["seats"][0]
    assert seat["score_low"] < 7.5 < seat["score_high"]
