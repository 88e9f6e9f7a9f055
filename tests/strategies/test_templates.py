from pathlib import Path

import pytest

import montecard
from montecard.cli import invoke
from montecard.sim.engine.match import Match
from montecard.sim.loading.registry import find_game, game_names
from montecard.sim.model.rules import settle_rules
from montecard.strategies.spec import read_player


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", game_names())
@pytest.mark.slow
def test_both_kinds_of_template_play_and_list_the_games_words(name):
    game, text, python = find_game(name), montecard.new("strategy", name), montecard.new("strategy", name, python=True)
    rules = read_player(game, f"{text}(eagerness=1)").policy.uncompiled_program(game, print)
    function = read_player(game, f"uncompiled {python}:mine(eagerness=0.9)").policy.program(game)
    programs = [rules, *[function] * (game.usual_players - 1)]
    outcomes = Match(settle_rules(game, game.usual_players), programs, 1, 1, uncompiled=True).play(0, 1)
    assert all(outcomes.counts[0].values())
    for word in (*game.actions, *game.features):
        assert word.name in text.read_text()
        assert word.name in python.read_text()


def test_the_python_template_compiles():
    assert invoke(["new", "strategy", "spicy", "own.py"]) == 0
    assert montecard.run("spicy", ["own.py"], games=10, jobs=1).games == 10


def test_no_file_is_overwritten(capsys):
    Path("mine.strategy").write_text("my work")
    assert invoke(["new", "strategy", "spicy"]) == 2
    assert "already exists" in capsys.readouterr().err
    assert Path("mine.strategy").read_text() == "my work"
