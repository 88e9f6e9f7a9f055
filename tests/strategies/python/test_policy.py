import contextlib
import dataclasses
import functools
import importlib
import pickle
import shutil
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

import montecard
from montecard.sim.errors import InputError, PlayError
from montecard.sim.loading.registry import find_game
from montecard.sim.model.position import Position
from montecard.strategies.python.calling import read_signature, wrap
from montecard.strategy import Record, below, uncompiled, whole, words
from tests.analyses.tuning.test_sweep import timeless
from tests.refusals import refused
from tests.strategies.seating import SPICY, failure, policy_of, refusal, rows

spicy = words("spicy")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(body, arguments="view, moves"):
    """A file whose function's body starts at line 4."""
    start = "import numpy as np; from montecard.strategy import words\nspicy = words('spicy')\n"
    Path("mine.py").write_text(f"{start}def mine({arguments}):\n{textwrap.indent(body, '    ')}\n")
    return "mine.py:mine"


class Seen(Record):
    turns: int = whole()


def rating(view, move, bold):
    return spicy.truth(view, move) * 10 - spicy.declared_number(view, move) * (1 if bold else 0.5)


def careful(view, moves, memory: Seen, rng, limit=3, *, bold=False):
    memory.turns += 1
    challenges, best, best_rating = spicy.challenge_moves(view), moves[-1], -99.0
    if len(challenges) > 0 and spicy.pile(view) + memory.turns % 2 >= limit:
        return challenges[below(rng, len(challenges))]
    for move in spicy.play_moves(view):
        if rating(view, move, bold) > best_rating:
            best, best_rating = move, rating(view, move, bold)
    return best


def test_compiled_and_uncompiled_play_the_same_games_with_the_given_parameters():
    changed = functools.partial(careful, limit=5, bold=True)
    assert policy_of(changed).spec == "careful(limit=5, bold=1)"
    assert rows(careful, 6) == rows(uncompiled(careful), 6) != rows(changed, 6) == rows(uncompiled(changed), 6)


def test_memory_is_blank_in_each_game_and_no_other_seats():
    def counting(view, moves, memory):
        if memory[0] != spicy.passes_made(view):
            raise ValueError
        memory[0] += len(spicy.pass_moves(view))
        return moves[0] if len(spicy.pass_moves(view)) == 0 else spicy.pass_moves(view)[0]

    result = montecard.run("spicy", [uncompiled(counting)], players=3, games=3, seed=1, jobs=1).to_dict()
    assert result["metrics"]["passes"] > 10


def test_writing_to_the_view_the_moves_or_a_parameter_changes_nothing():
    def meddling(view, moves, place=0):
        move = moves[place]
        view.pile, view.held, view.hand_sizes[0], view.rules.penalty_draw, moves[0], place = 50, 1, 0, 9, 7, 1
        return move

    assert rows(meddling) == rows(uncompiled(lambda moves: moves[0]))


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("if view.pile > 1:\n    raise ValueError('too many')\nreturn moves[0]", "line 5: ValueError: too many"),
        ("x = 0\nreturn moves[len(moves)]", "line 5: IndexError"),
        ("if view.pile < 2:\n    return moves[0]\nreturn 99999", "line 6: returned 99999, which is not a legal move"),
        ("if view.pile < 2:\n    return moves[0]", "line 4: returned no move. The legal moves were"),
        ("if view.pile > 99:\n    place = 1\nreturn moves[place]", "line 6: UnboundLocalError"),
        ("return moves[0] + 0.5", "which is not a whole number"),
        ("return 'pass'", "line 4: returned 'pass', which is not a whole number"),
    ],
)
def test_a_failure_names_its_line(body, words):
    assert words in failure(saved(body))


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return moves[0] > 0", "not a whole number"),
        ("from montecard.strategy import below\nreturn below(None, 0)", "line 5: ValueError: below(rng, n) takes"),
        ("raise SystemExit", "mine.py, line 4: SystemExit"),
        ("return view.pille", 'line 4: there is no field "pille". Did you mean "pile"?'),
        ("return spicy.truth(view, moves[-1])", "line 4: ValueError: truth(view, move) takes only a legal move of"),
    ],
)
def test_an_uncompiled_failure_names_its_line(body, words):
    assert words in failure(f"uncompiled {saved(body)}")


def test_a_failure_under_rules_stops_the_run_with_its_name_line_and_replay_command():
    with pytest.raises(PlayError, match=r"(?s)^bad .* mine.py, line 4: ZeroDivisionError.*montecard replay spicy"):
        montecard.run("spicy", [f"bad=uncompiled {saved('return 1 // 0')} but never pass"], games=4, jobs=1)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("x = 1\nreturn max(moves, key=lambda move: -move)", "line 5: compiled code cannot use max with these argum"),
        ("x = 1\nif (n := len(moves)) > 1:\n    x = n\nreturn moves[x - 1]", "line 5: compiled code cannot use :="),
        ("import os\nreturn moves[0]", 'name it as "uncompiled mine.py:mine"'),
        ("if view.pile > 1:\n    return True\nreturn moves[0]", "line 5: this can make the result True or False"),
        ("best = False\nfor move in moves:\n    best = move\nreturn best", "line 4: this can make the result True"),
        ("global count\ncount = 1\nreturn moves[0]", 'keep it in an argument "memory"'),
        ("return moves[0] if spicy.pile == 3 else moves[-1]", "line 4: pile is a function: write pile(view)"),
        ("return moves[0] if spicy.is_wild else moves[-1]", "write is_wild(view, move)"),
        ("x = 1\nreturn view.pille", 'mine.py, line 5: there is no field "pille". Did you mean "pile"?'),
        ("return spicy.pille(view)", 'mine.py, line 4: there is no "pille" here. Did you mean "pile"?'),
    ],
)
def test_what_stops_the_compiler_is_named(body, words):
    with pytest.raises(InputError) as caught:
        policy_of(saved(body)).program(SPICY)
    assert words in str(caught.value)


def test_a_function_that_cannot_be_a_strategy_is_refused():
    assert 'Did you mean "moves"?' in refusal(saved("return 0", "view, move"))
    assert "line 4: the seed does not fix" in refusal(saved("return np.random.choice(moves)"))
    assert "line 5: the seed does not fix" in refusal(saved("import random\nreturn random.choice(moves)"))
    generator = np.random.default_rng()
    assert "the seed does not fix" in refusal(uncompiled(lambda moves: generator.choice(moves)))
    assert "limit must be a whole number" in refusal(saved("return 0", "view, limit=2") + "(limit=2.5)")


@pytest.mark.parametrize("game", [SPICY, dataclasses.replace(SPICY)], ids=["with a grid", "changed, so with none"])
def test_a_feature_takes_just_the_legal_moves_of_its_actions(game):
    def taken(view):
        found = []
        for move in [*range(-2, 1100), 33.5, None]:
            with contextlib.suppress(ValueError):
                words("spicy").truth(view, move)
                found.append(move)
        return found

    position, wrapper = Position(SPICY, 4, {}), wrap(game, taken, read_signature(taken), is_compiled=False)
    assert wrapper.call(position.view(), *(layout() for layout in wrapper.layouts[1:])) == position.moves()[:-1]


def test_another_games_words_are_refused():
    with refused("bad_strategy", "spicy", "moustache"):
        policy_of(careful).program(find_game("moustache"))


def threshold(moves, place=0):
    return moves[place]


@pytest.mark.parametrize(
    "call",
    [
        lambda mine: montecard.run("spicy", [("a'b", mine), "random"], games=2, seed=1, rules={"copy_cat": True}),
        lambda mine: montecard.replay("spicy", [mine, "random"], game_index=3, seed=1),
        lambda mine: montecard.sweep("spicy", [mine, "random"], vary={"end_depth": [5, 6]}, games=2, seed=1),
    ],
    ids=["run", "replay", "sweep"],
)
def test_the_command_for_a_notebooks_function_is_a_python_call_that_repeats_it(call):
    """As a shell command it would quietly seat the built-in strategy of the same name."""
    first = call(uncompiled(functools.partial(threshold, place=-1))).to_dict()
    assert timeless(eval(first["command"]).to_dict()) == timeless(first)


def with_helper(folder, place):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "mine.py").write_text("import helper\ndef mine(moves):\n    return helper.pick(moves)\n")
    Path(folder, "helper.py").write_text(f"def pick(moves):\n    return moves[{place}]\n")
    return policy_of(f"{folder}/mine.py:mine")


def test_an_edited_helper_and_a_namesake_in_another_folder_take_effect():
    first, last, edited = with_helper("a", " 0"), with_helper("b", "-1"), with_helper("a", "-1")
    assert rows(first) != rows(last) == rows(edited)
    assert first.identity != last.identity == edited.identity


def test_a_plan_travels_without_its_files():
    policy = with_helper("a", " 0")
    sent = pickle.dumps(policy)
    shutil.rmtree("a")
    assert rows(pickle.loads(sent)) == rows(policy)


def test_a_table_that_the_file_reads_is_part_of_the_identity():
    Path("mine.py").write_text("import pathlib\nT = [pathlib.Path('t').read_text()]\ndef f(moves):\n    return T[0]")
    identities = []
    for text in "112":
        Path("t").write_text(text)
        identities.append(policy_of("uncompiled mine.py").identity)
    assert identities[0] == identities[1] != identities[2]


def test_an_edited_notebook_cell_takes_effect():
    notebook = {"__name__": "__main__"}
    exec("def pick(moves):\n    return moves[0]\ndef mine(moves):\n    return pick(moves)", notebook)
    before = policy_of(notebook["mine"]).identity, rows(notebook["mine"])
    exec("def pick(moves):\n    return moves[-1]", notebook)
    assert policy_of(notebook["mine"]).identity != before[0]
    assert rows(notebook["mine"]) != before[1]


def test_a_notebooks_function_travels_with_its_own_modules(tmp_path, monkeypatch):
    Path("notebook_helper.py").write_text("def pick(moves):\n    return moves[0]\n")
    monkeypatch.syspath_prepend(tmp_path)
    notebook = {"__name__": "__main__", "helper": importlib.import_module("notebook_helper"), "spicy": spicy}
    exec("def mine(view, moves):\n    return helper.pick(moves) + 0 * spicy.pile(view)", notebook)
    policy = policy_of(uncompiled(notebook["mine"]))
    sent = pickle.dumps(policy)
    del sys.modules["notebook_helper"]
    Path("notebook_helper.py").unlink()
    assert rows(pickle.loads(sent), 2) == rows(policy, 2)
