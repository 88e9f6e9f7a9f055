import json
import os
import pty
import shlex
import subprocess
import sys

import pytest

import montecard
from montecard.cli import invoke
from montecard.commands import ORDER
from montecard.sim.games import BUILT_IN
from tests.refusals import refused


def output(capsys, command):
    assert invoke(shlex.split(command)) == 0
    return capsys.readouterr().out


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("run spicey", ['no game "spicey"', 'Did you mean "spicy"']),
        ("run spicy -p treshold", ['"treshold"', 'Did you mean "threshold"']),
        ("run spicy -p threshold(pil=3)", ['no parameter "pil"', 'Did you mean "pile"']),
        ("run spicy -p threshold(pile=x)", ["pile must be a whole number from 0"]),
        ("run spicy --rule end_dept=3", ['no option "end_dept"', 'Did you mean "end_depth"']),
        ("run spicy --rule copy_cat=maybe", ["copy_cat must be true or false"]),
        ("run spicy --rule challenge_order=clock", ['Did you mean "clockwise"']),
        ("run spicy --rule end_depth", ["NAME=VALUE"]),
        ("run spicy --rule end_depth=3 --rule end_depth=4", ["end_depth twice"]),
        ("run spicy --rule end_depth=80", ["end_depth=80", "76 cards with 4 players"]),
        ("run spicy --rule hand_size=25", ["hand_size can be at most 24"]),
        ("run spicy --rule trophies=0", ["trophies=0 is out of range", "from 1"]),
        ("replay spicy --players 2:4", ["one player count"]),
        ("claim spicy --strategy casual --beats honest --players 2-4", ["as in 2:4"]),
        ("run spicy --players casual", ["how many play (2 to 6)", "-p"]),
        ("sweep spicy --vary end_depth=10-70", ["FIRST:LAST"]),
        ("sweep spicy -p threshold(pile=k) --vary k=1:3", ["write {k}"]),
        ("sweep spicy -p casual -p threshold --vary pile=1:3", ['parameter of "threshold"', "(pile={x})"]),
        ("run spicy --players 7", ["2 to 6 players, not 7"]),
        ("run spicy -p random -p random -p random --players 2", ["3 strategies", "players=2"]),
        ("run spicy --games 0", ["games=0", "from 1"]),
        ("run spicy --games 1e13", ["1,000,000,000,000"]),
        ("run spicy --games 10.000", ["two ways", "10000"]),
        ("run spicy --games 1,5", ["whole number"]),
        ("run spicy --seed -1", ["seed=-1"]),
        ("run spicy --jobs 0", ["jobs=0"]),
        ("run spicy --gamez 5", ["--games"]),
        ("replay spicy --seat 4", ["seat=4", "0 to 3"]),
        ("events spicy --event chalenge", ['Did you mean "challenge"']),
        ("events spicy --event challenge --by pille", ['Did you mean "pile"']),
        ("events spicy --event challenge --mean trait", ["not an amount", 'trait == "spice"']),
        ("claim spicy --metric mean(play.card) --above 3", ["card is a name, not an amount"]),
        ("events spicy --event play --where player==expert", ["0 is the first player listed"]),
        ("games go", ["spicy, rummy111"]),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(capsys, command, words):
    assert invoke(shlex.split(command)) == 2
    printed = capsys.readouterr()
    assert printed.out == ""
    assert [word for word in words if word not in printed.err] == []


def test_json_is_what_the_function_gives_and_the_printed_command_repeats_it(capsys):
    first = json.loads(
        output(
            capsys, "run spicy -p 'me=threshold(pile=3)' -p honest --players 3 --games 100 --rule copy_cat=true --json"
        )
    )
    again = json.loads(output(capsys, first["command"].removeprefix("montecard ") + " --json"))
    called = montecard.run(
        "spicy", ["me=threshold(pile=3)", "honest"], players=3, games=100, seed=first["seed"], rules={"copy_cat": True}
    )
    assert {**first, "seconds": 0} == {**again, "seconds": 0} == {**called.to_dict(), "seconds": 0}
    assert {"name", "count", "win_rate", "win_low", "win_high", "score"} <= first["players"][0].keys()


@pytest.mark.parametrize("name", BUILT_IN)
def test_games_explains_every_word_of_a_game(capsys, name):
    printed, described = output(capsys, f"games {name}"), montecard.games(name).to_dict()
    for kind in ("options", "strategies", "actions", "features", "metrics", "events"):
        assert all(each["about"] and each["name"] in printed for each in described[kind])
    assert name in output(capsys, "games")


def test_every_command_is_also_a_function():
    assert all(callable(getattr(montecard, name)) for name in ORDER)


def test_help_imports_nothing_heavy():
    code = "import sys; from montecard.cli import invoke; invoke(['--help']); print(*sys.modules)"
    words = set(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split())
    assert set(ORDER) <= words
    assert not words & {"numba", "numpy", "pandas", "matplotlib", "scipy"}


def test_a_terminal_is_told_of_compiling_and_a_pipe_gets_only_the_result(tmp_path):
    reader, terminal = pty.openpty()
    command = [sys.executable, "-m", "montecard", "run", "spicy", "--games", "10", "--json"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=environment) as process:
        os.close(terminal)
        shown = b""
        while b"Compiling" not in shown:
            shown += os.read(reader, 4096)
        process.kill()
    os.close(reader)
    piped = subprocess.run(command, capture_output=True, check=True)
    assert (piped.stderr, json.loads(piped.stdout)["games"]) == (b"", 10)


@pytest.mark.parametrize("games", ["1,200", "1 200", "１，２００", "1.2e3"])
def test_a_count_of_games_may_have_its_thousands_parted(games):
    assert montecard.run("spicy", games=games, seed=1, jobs=1).games == 1200


@pytest.mark.parametrize("command", ["run spicy --games 1", "replay spicy"])
def test_what_a_strategy_prints_stays_out_of_the_json(capsys, tmp_path, command):
    (tmp_path / "loud.py").write_text("print('read')\ndef loud(moves):\n    print('asked')\n    return moves[0]\n")
    assert invoke([*command.split(), "-p", str(tmp_path / "loud.py"), "--seed", "1", "--json"]) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out)["seed"] == 1
    assert set(printed.err.split()) == {"read", "asked"}


@pytest.mark.parametrize(
    ("command", "typed", "meant"),
    [
        ("run", "rule", "rules"),
        ("claim", "max_game", "max_games"),
        ("sweep", "measure", "measures"),
        ("run", "job", "jobs"),
    ],
)
def test_an_unknown_argument_is_answered_with_the_nearest_of_that_function(command, typed, meant):
    with refused("unknown_name", f"montecard.{command}", f'"{meant}"'):
        getattr(montecard, command)("spicy", **{typed: 1})


def test_an_interruption_before_any_game_has_ended_says_so(capsys, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("montecard.sim.parallel.runner.Runner.play", interrupt)
    assert invoke(["run", "spicy"]) == 130
    assert capsys.readouterr() == ("", "Interrupted, with no result to show.\n")
