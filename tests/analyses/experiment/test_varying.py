"""A game as what varies in a sweep, a claim and a study."""

import json
import shlex
from pathlib import Path

import pytest

import montecard
from montecard.cli import invoke
from tests.refusals import refused

SEATS = """
from montecard.kit import OVER, BaseState, BaseView, Game, Record, below, nested, whole, wholes

class View(BaseView):
    pass

class Metrics(Record):
    turns = whole("turns taken")

class State(BaseState):
    view = nested(View)
    metrics = nested(Metrics)
    dice = wholes(2)

def start(state):
    state.mover = 0

def apply(state, move):
    state.dice[state.mover] = below(state.cards, 6)
    state.metrics.turns += 1
    state.mover = 1 if state.mover == 0 else OVER

def score(state, scores):
    scores[0], scores[1] = state.dice[0], state.dice[1]

GAME = Game(
    name="dice", players=2, state=State, moves=["roll"], legal_moves=lambda view: [0],
    start=start, apply=apply, score=score
)
"""
QUICK = {"seed": 1, "jobs": 1}


@pytest.fixture(autouse=True)
def games(tmp_path, monkeypatch):
    """In kind.py, the last seat gets `last_seat_bonus` points more."""
    monkeypatch.chdir(tmp_path)
    Path("dice.py").write_text(SEATS)
    montecard.new("game", "kind", from_="dice.py")


def again(result, capsys):
    assert invoke([*shlex.split(result.command)[1:], "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_a_sweep_plays_each_game_on_the_same_deals(capsys):
    asked = {"measures": "seat_score(1)", "rules": {"last_seat_bonus": 2}, "games": 500, **QUICK}
    result = montecard.sweep("dice.py", "random", vary={"game": "kind.py"}, **asked)
    first, second = result.to_dict()["rows"]
    assert (first["values"], second["values"]) == ({"game": "dice.py"}, {"game": "kind.py"})
    assert first["seats"] == montecard.run("dice.py", "random", games=500, **QUICK).to_dict()["seats"]
    change = second["changes"]["seat_score(1)"]
    assert change["value"] == pytest.approx(2) and change["high"] - change["low"] < 0.1  # unpaired, it would be 0.4
    assert [row["measures"] for row in again(result, capsys)["rows"]] == [first["measures"], second["measures"]]
    assert "Kind raises" in repr(result)


def test_a_placeholder_named_game_keeps_its_meaning():
    result = montecard.sweep(
        "kind.py", "random", vary="game=0,3", rules={"last_seat_bonus": "{game}"}, games=10, **QUICK
    )
    assert [row["rules"]["last_seat_bonus"] for row in result.to_dict()["rows"]] == [0, 3]


def test_a_claim_compares_two_games(capsys):
    asked = {"metric": "seat_win_rate(1)", "above": 0, "max_games": 20_000, **QUICK}
    result = montecard.claim("kind.py", "random", versus_game="dice.py", **asked)
    (row,) = result.to_dict()["fields"]
    assert (
        result.verdict == "supported" and row["low"] < 11 / 72 < row["high"]
    )  # 6 ties in 36 are won, and 5 losses tied
    assert "is higher with kind than with dice" in " ".join(repr(result).split())
    assert again(result, capsys)["fields"] == [row]
    turned = montecard.claim("dice.py", "random", versus_game="kind.py", versus_rules={"last_seat_bonus": 9}, **asked)
    assert turned.verdict == "refuted" and turned.to_dict()["fields"][0]["baseline"] == 1


def test_a_study_varies_the_game(tmp_path, monkeypatch):
    Path("both.toml").write_text(
        'game = "dice.py"\nstrategies = ["random"]\n[[sweep]]\nvary = { game = ["dice.py", "kind.py"] }\ngames = 200\n'
        '[[claim]]\ngame = "kind.py"\nversus_game = "dice.py"\nmetric = "seat_score(1)"\nbetween = [0.5, 1.5]\n'
        '[[claim]]\nmetric = "seat_win_rate(1)"\nbetween = [0.45, 0.55]\nalso_with = [{ game = "kind.py" }]\n'
    )
    monkeypatch.chdir(tmp_path.parent)
    result = montecard.study(tmp_path / "both.toml", trust=True, **QUICK)
    swept, claimed, varied = (each["entries"][0]["versions"][0] for each in result.to_dict()["questions"])
    assert [row["game"] for row in swept["result"]["rows"]] == ["dice", "kind"]
    assert claimed["result"]["verdict"] == varied["result"]["verdict"] == "supported"
    assert varied["variations"][0]["result"]["verdict"] == "refuted"
    Path(tmp_path / "built_in.toml").write_text('game = "spicy"\n[[sweep]]\nvary = { game = "kind.py" }\n')
    with refused("untrusted", "--trust"):
        montecard.study(tmp_path / "built_in.toml", **QUICK)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("sweep dice.py --vary game", "name the games to compare"),
        ("sweep dice.py --vary game=kind.py --rule last_seat_bonas=1", 'Did you mean "last_seat_bonus"'),
        ("sweep spicy --vary game=cheese --measure plays", 'no measure "plays" in cheese'),
        ("sweep spicy --vary game=cheese -p threshold", 'at game=cheese: no strategy "threshold"'),
        ("tune dice.py --vary game=kind.py --minimize ties", "use sweep"),
        ("claim spicy --versus-game cheese --metric plays --above 0", "plays"),
        ("claim spicy --versus-game cheese --strategy expert --beats casual", "not both"),
    ],
)
def test_a_mistake_is_named(command, message, capsys):
    assert invoke(command.split()) == 2 and message in capsys.readouterr().err
