"""What commands do with a faulty game on which `check` was never run."""

from pathlib import Path

import pytest

import montecard
from montecard.analyses.experiment import faults
from montecard.analyses.experiment.setup import set_up
from tests.planted import place, planted
from tests.refusals import refused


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


@pytest.mark.parametrize(
    ("fault", "check"), [("peek", "leak"), ("open_card", "leak"), ("told_move", "leak"), ("lost_card", "cards")]
)
def test_a_fault_that_play_would_not_notice_stops_the_run(tmp_path, fault, check):
    path = planted(tmp_path, fault)
    assert f"`{check}`" in stopped(path) and f"montecard check {path}" in stopped(path)


@pytest.mark.parametrize(
    "ask",
    [
        lambda game: montecard.claim(game, strategy="bold", beats="random", against="random"),
        lambda game: montecard.sweep(game, ["random"], vary={"players": "2:4"}),
        lambda game: montecard.tournament(game, ["bold", "random"]),
        lambda game: montecard.exploit(game, against="random"),
        lambda game: montecard.events(game, ["random"], event="deal"),
    ],
)
def test_a_leak_stops_every_question(tmp_path, ask):
    with refused("faulty_game", "`leak`"):
        ask(planted(tmp_path, "peek"))


def test_a_game_that_leaks_can_still_be_replayed(tmp_path):
    assert montecard.replay(planted(tmp_path, "peek"), ["random"], seed=1, seat=0).to_dict()["lines"]


def test_each_version_of_a_file_is_checked_once(tmp_path, monkeypatch):
    checked = []
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(faults, "_quick_fault", checked.append)
    for edit in ("# one", "# one", "# two", "# one"):
        monkeypatch.setattr(faults, "_passed", set())  # as in a new process
        set_up(planted(tmp_path, edits={"import *": f"import *  {edit}"}), "random", 2, None, 1)
    assert len(checked) == 2


SEALED_BIDS = """\
from montecard.kit import *

class View(BaseView):
    left = piles(2, 4)
    coins = wholes(2)
    high = whole()

class Metrics(Record):
    rounds = whole()

class State(BaseState):
    view = nested(View)
    metrics = nested(Metrics)
    bids = wholes(2)
    spent = wholes(2)

def start(state):
    for seat in range(2):
        state.view.left[seat].extend(range(4))

def apply(state, move):
    view, seat = state.view, state.mover
    state.bids[seat], state.mover = move, 1 - seat
    state.spent[seat] += move
    {at_once}
    if seat == 1:
        {on_showing}
        view.coins[int(state.bids[1] > state.bids[0])] += 5 + state.metrics.rounds
        state.metrics.rounds += 1
        state.mover = OVER if state.metrics.rounds == 4 else 0

def score(state, scores):
    for seat in range(2):
        scores[seat] = state.view.coins[seat] - state.spent[seat]

GAME = Game(name="sealed", players=2, state=State, max_moves=4, start=start, apply=apply, score=score,
            legal_moves=lambda view: list(view.left[view.seat]))
"""
DISCARD = "view.left[0].remove(state.bids[0]); view.left[1].remove(move)"


@pytest.mark.parametrize(
    ("at_once", "on_showing", "leak"),
    [
        ("view.left[seat].remove(move)", "pass", "left"),
        ("view.coins[seat] -= move", DISCARD, "coins"),
        ("view.high ^= 1 << move", DISCARD, "high"),
        ("pass", DISCARD, None),
        ("view.left[seat].remove(move); view.high = move", "pass", None),  # open bids
        ("view.high = move > 1", DISCARD, None),  # a hint
    ],
)
def test_with_no_events_a_view_must_not_give_away_a_sealed_bid(tmp_path, at_once, on_showing, leak):
    (path := tmp_path / "sealed.py").write_text(SEALED_BIDS.format(at_once=at_once, on_showing=on_showing))
    if leak:
        assert f"hidden in bids[0], and yet the view of seat 1 gives it away, in: {leak}" in stopped(path)
    else:
        assert set_up(path, "random", 2, None, 1).game.name == "sealed"


def test_a_sampler_that_always_deals_the_same_card_stops_the_run(tmp_path):
    text = (Path(__file__).parents[3] / "examples" / "kuhn.py").read_text()
    same = "rng.position = rng.key = 0\n    deal_around(state, state.view.seat"
    (path := tmp_path / "kuhn.py").write_text(text.replace("deal_around(state, state.view.seat", same))
    assert "unlike real games" in stopped(path)
