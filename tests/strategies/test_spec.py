import dataclasses
import json
import pickle
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from montecard.kit import Extras
from montecard.sim.compiler.notices import on_compile
from montecard.sim.errors import InputError
from montecard.strategies.built_in import strategies_of
from montecard.strategies.spec import read_player
from tests.refusals import refused
from tests.strategies.seating import SPICY, policy_of, refusal


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("mine.strategy", "my copy (1).strategy", "a=b but c.strategy", "mine.strategy.txt"):
        Path(name).write_text("extends threshold\nparam limit = 5\nchallenge only when pile >= limit\n")
    Path("mine.py").write_text("def careful(moves, limit=5):\n    return moves[-1]\n")


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        (" Threshold ( PILE = 3 ) ", "threshold(pile=3)"),
        ("ｔｈｒｅｓｈｏｌｄ（ｐｉｌｅ＝３）", "threshold(pile=3)"),
        ("threshold BUT Challenge when pile ≥ 5;never pass", "threshold but challenge when pile >= 5; never pass"),
        ("threshold but challenge when trait = spice", "threshold but challenge when trait = spice"),
        ("honest but never pass but challenge", "honest but never pass but challenge"),
        ("mine.strategy(limit=4) but never pass", "mine.strategy(limit=4) but never pass"),
        ("mine.strategy.txt", "mine.strategy.txt"),
        ("my copy (1).strategy(limit=2.5)", '"my copy (1).strategy"(limit=2.5)'),
        (Path("a=b but c.strategy"), '"a=b but c.strategy"'),
        ("mine.py:careful(limit=2)", "mine.py:careful(limit=2)"),
        (Path("mine.py"), "mine.py:careful"),
        ("uncompiled mine.py:careful but never pass", "uncompiled mine.py:careful but never pass"),
        ("veteran=threshold(pile=3)", "veteran"),
        ("slow but sure = honest but challenge when pile = 9", "slow but sure"),
        ("“a=honest”=threshold", "a=honest"),
        *((f"{label}=honest", label) for label in ("<script>", "$x$", "=1+1", "../x", "慎重（５）", "f(x)", "a.py")),
    ],
)
def test_each_form_is_read_and_can_be_read_again_from_its_spec(typed, name):
    player = read_player(SPICY, typed)
    again = read_player(SPICY, player.spec)
    assert player.name == again.name == name
    assert json.dumps(again.policy.identity) == json.dumps(player.policy.identity)
    assert pickle.loads(pickle.dumps(player)).policy.identity == player.policy.identity


@given(st.text(st.characters() | st.sampled_from("\"=＝ .()'“"), min_size=1).filter(str.strip))
def test_any_label_survives_its_spec(label):
    again = read_player(SPICY, read_player(SPICY, (label, "honest but challenge when pile = 2")).spec)
    assert (again.name, again.policy.spec) == (label, "honest but challenge when pile = 2")


@given(
    st.lists(st.sampled_from([*'()=,;:"./~\0 ', " but ", "threshold", "search", "base", "pile", "3", "x.py", "pass"]))
)
def test_any_spec_is_read_or_refused_in_words(pieces):
    try:
        assert read_player(SPICY, "".join(pieces)).name
    except InputError as error:
        assert str(error)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("treshold", 'Did you mean "threshold"'),
        ("x=treshold but challenge when pile = 3", 'Did you mean "threshold"'),
        ("threshold(pille=3)", 'Did you mean "pile"'),
        ("threshold(3)", "name=value"),
        ("threshold(pile=3", '")" is missing'),
        ("threshold(pile=3, PILE=4)", "twice"),
        ("threshold challenge", '"name but RULE"'),
        ("threshold but", 'no rule follows "but"'),
        ("mine", 'the file "mine.strategy"'),
        ("nine.strategy", 'Did you mean "mine.strategy"'),
        ("mine.py:carful", 'Did you mean "careful"'),
        ("uncompiled threshold", "only a Python file"),
        ("=threshold", "empty"),
        (3, "a strategy is text"),
        pytest.param("honest" + " but pass" * 51, "more than 50", id="layers"),
        pytest.param("search(base=" * 60 + "honest" + ")" * 60, "more than 50", id="searches"),
        pytest.param("x" * 1_000_001, "1 MB", id="long"),
    ],
)
def test_a_mistake_is_named(typed, words):
    assert words in refusal(typed)


def test_search_takes_any_spec_as_its_base():
    base = "threshold(pile=2) but challenge when min(pile, hand) = 3; never pass"
    policy = policy_of(f"search(base={base}, rollouts=7)")
    assert policy.base.identity == policy_of(base).identity
    assert policy_of(policy.spec).identity == policy.identity != policy_of(f"search(base={base})").identity
    assert policy_of("search").base.spec == "random"


def test_reading_compiles_nothing():
    with on_compile(lambda: pytest.fail("compiled")):
        assert policy_of("mine.py:careful but tuck when hand * hand / 7 > 1").parameters == {}


def test_files_are_found_in_the_folder_and_a_base_beside_its_file():
    Path("study/parts").mkdir(parents=True)
    Path("study/parts/top.strategy").write_text("param k = 2\nextends mine.strategy(limit=k)\nnever pass")
    Path("study/parts/mine.strategy").write_text("param limit = 1\npass when hand > limit")
    player = read_player(SPICY, "parts/top.strategy(k=3)", folder=Path("study"))
    assert player.name == "parts/top.strategy(k=3)"
    assert player.policy.base.identity["rules"][-1] == "pass when hand > limit"
    assert player.policy.base.values == {"limit": 3}
    assert policy_of(player.spec).identity == player.policy.identity


@pytest.mark.parametrize("spec", ["loud.py:f", "uncompiled loud.py", "via.strategy but pass", "search(base=loud.py:f)"])
def test_python_is_not_run_without_trust(spec):
    Path("loud.py").write_text("open('ran', 'w').close()\ndef f(moves):\n    return moves[0]\n")
    Path("via.strategy").write_text("extends loud.py:f")
    assert "--trust" in refusal(spec, trust=False)
    assert not Path("ran").exists()
    policy_of(spec)
    assert Path("ran").exists()


def test_a_circle_of_extends_is_named():
    Path("a.strategy").write_text("extends b.strategy")
    Path("b.strategy").write_text("\nextends search(base=./a.strategy)")
    assert refusal("a.strategy") == (
        "b.strategy, line 2: a strategy cannot extend itself: a.strategy extends b.strategy extends a.strategy"
    )


def test_an_edit_to_a_file_or_its_base_changes_the_identity():
    Path("top.strategy").write_text("extends mine.strategy\nnever pass")
    before = policy_of("top.strategy").identity
    Path("top.strategy").write_text("extends mine.strategy\nnever pass  # a comment")
    assert policy_of("top.strategy").identity == before
    Path("mine.strategy").write_text(Path("mine.strategy").read_text().replace("5", "6"))
    assert policy_of("top.strategy").identity != before


def test_a_game_has_the_strategies_that_it_declares_and_none_by_its_name():
    assert list(strategies_of(dataclasses.replace(SPICY, extras=Extras()))) == ["random"]


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("challenge when pile >= 5", '"casual but challenge when pile >= 5"'),
        ("never pass", '"casual but never pass"'),
        ("threshold pile=3", 'write "threshold(pile=3)"'),
        ("search(bsae=expert)", 'Did you mean "base"?'),
    ],
)
def test_a_likely_slip_is_told_how_to_be_written(spec, words):
    assert words in refusal(spec)


def test_a_mistake_in_the_rules_of_an_extends_line_names_the_file(tmp_path):
    (tmp_path / "a.strategy").write_text("# base\nextends threshold but challenge when pille > 3")
    assert 'a.strategy, line 2: in "challenge when pille > 3": no feature' in refusal(tmp_path / "a.strategy")


def test_a_strategy_that_lacks_its_closing_bracket_is_no_label_for_its_base():
    with refused("bad_strategy", '")"'):
        read_player(SPICY, "search(base=expert")
