"""Study files as people save them, and the mistakes that they make. Nothing here plays a game."""

import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from montecard.analyses.commands import StudyRequest
from montecard.analyses.study.answers import ask_study, versions_of
from montecard.analyses.study.document import read_document
from montecard.analyses.study.outline import KINDS, option_names, read_outline
from montecard.cli import invoke
from montecard.sim.errors import InputError
from tests.refusals import refused

CLEAN = """\
title = "山札の研究"
game = "spicy"
rules = { copy_cat = true }

[[run]]
strategies = ["threshold(pile=3)", "threshold"]
games = 1000

[[claim]]  # it's the second
strategy = "casual"
beats = "threshold"
max_games = 500

[[run]]
players = 3
"""
WIDE = str.maketrans("0123456789=[],#", "０１２３４５６７８９＝［］，＃")


def outline_of(folder, text, encoding="utf-8"):
    (folder / "mine.toml").write_bytes(text.encode(encoding))
    return read_outline(folder / "mine.toml")


def meaning(outline):
    entries = [entry for topic in outline.topics for entry in topic.entries]
    asked = [versions_of(entry, outline.path.parent, 1, False)[0].question for entry in entries]
    return outline.title, [(each.kind, each.identity) for each in asked]


def curled(text):
    return "".join(part + "“”"[place % 2] for place, part in enumerate(text.split('"')))[:-1]


def test_entries_of_different_kinds_keep_their_order(tmp_path):
    assert [kind for kind, _ in meaning(outline_of(tmp_path, CLEAN))[1]] == ["run", "claim", "run"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN, "utf-16"),
        (f"```toml\n{CLEAN}```\n", "utf-8"),
        (CLEAN.replace("\n", "\r\n"), "cp932"),
        (curled(CLEAN), "utf-8"),
        (CLEAN.replace("1000", "1,000"), "utf-8"),
        (CLEAN.replace('"casual"', '"casual”').replace('"spicy"', "‘spicy’"), "utf-8"),
        (CLEAN.translate(WIDE).replace(" ", "\u3000"), "utf-8"),
        (CLEAN.replace("game", "Game").replace("[run", "[RUN").replace("true", "True"), "utf-8"),
        (CLEAN.replace("[[run]]", "[run]").replace("max_games", "max-games").replace(" = ", "\xa0=\t"), "utf-8"),
    ],
)
def test_a_file_as_people_save_it_means_the_same(tmp_path, text, encoding):
    assert meaning(outline_of(tmp_path, text, encoding)) == meaning(outline_of(tmp_path, CLEAN))


@given(st.lists(st.text("aＡ“”‘’'\"\\#[]=,\n ", max_size=12), max_size=3))
def test_text_in_valid_toml_is_left_as_it_is(tmp_path, texts):
    source = f"a = {json.dumps(texts, ensure_ascii=False)}\nb = '''\n[[run]]\n“x”'''\n"
    (tmp_path / "a.toml").write_text(source, "utf-8")
    assert read_document(tmp_path / "a.toml", ["run"]) == tomllib.loads(source)


def test_settings_are_inherited_and_rules_add_up(tmp_path):
    text = """game = "cheese"\nplayers = 3\ngames = 9\nagainst = "casual"\nrules.copies.cat = 2
        [[question]]\ntitle = "?"\nplayers = 5\nrules = { hand_limit = 9 }
        [[question.claim]]\nstrategy = "a"\nrules = { hand_limit = 12 }\n[[question.claim]]\n[[question.run]]"""
    about_one, about_a_table, run = outline_of(tmp_path, text).topics[0].entries
    assert about_one.options["rules"] == {"copies.cat": 2, "hand_limit": 12}
    assert (about_one.options["against"], about_a_table.options.get("against")) == ("casual", None)
    assert run.options == {"game": "cheese", "players": 5, "games": 9, "rules": {"copies.cat": 2, "hand_limit": 9}}


CLAIM = '[[claim]]\nstrategy = "casual"\nbeats = "threshold"\n'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('titel = "a"\n[[run]]', ['no key "titel"', 'Did you mean "title"']),
        ("[[clam]]", ['no key "clam"', 'Did you mean "claim"']),
        ('[[run]]\n[[claim]]\ntitle = "Mine"\nbeat = "a"', ['line 3, claim "Mine"', 'Did you mean "beats"']),
        ('[[question]]\nid = "Q"\ntitle = "?"\n[[question.run]]\ngamess = 5', ['line 5, question "Q", run', '"games"']),
        ('[[run]]\n[[run]]\nstrategies = "treshold"', ["line 3, run (entry 2)", 'Did you mean "threshold"']),
        ("[[run]]\nrules = { end_dept = 3 }", ['Did you mean "end_depth"']),
        ('[[run]]\nrules = "copy_cat"', ["rules = { NAME = VALUE }"]),
        ('[[claim]]\nbeats = "casual"', [": beats needs strategy"]),
        (CLAIM + "also_with = [{ end_depth = 99 }]", ["also_with", "end_depth=99"]),
        (CLAIM + "also_with = [{ copy_cat = true, players = 5 }]", ["players=5"]),
        (CLAIM + "each = { k = [1, 2] }", ["no option has {k}"]),
        ('[[run]]\ngames = "{k}"\neach = { k = "1:101" }', ["101 versions"]),
        ('[[question]]\ntitle = "?"', ["no entry", "cannot_decide"]),
        ('[[question]]\ntitle = "?"\nverdict = "supported"', ['no key "verdict"']),
        ("[[run]]\nseed = 1", ["top of the file"]),
        ("[[run]]\nplayers = 2:6", ["line 3", '"2:6"']),
        ("[[run]]\nstrategies = casual", ["line 3", "in quotes"]),
        ("[[run]]\ngames = 1\nGames = 2", ["line 4", "given twice"]),
        ("[[run]]\ngames = 10.000", ["games=10.000 can be read in two ways", "10000"]),
        (CLAIM + "max_games = 2.500  # a few", ["max_games=2.500 can be read in two ways"]),
        ("seed = 1.000\n[[run]]", ["seed=1.000 can be read in two ways"]),
        ("[[run]]\nrules = { end_depth = 30.000 }", ["two ways", "as in 30"]),
        ('[[run]]\ngames = "{k}"\neach = { k = [500, 1.000] }', ["games=1.000 can be read in two ways"]),
        ('[[run]]\nstrategies = [".\\threshold.strategy"]', ['".\\threshold.strategy"', "backslash"]),
        ('[[run]]\ngame = "games\\new.py"', ['"games\\new.py"', "backslash"]),
        ('[[run]]\ngame = "rummy111"\nrules.clowns = "my\\box.csv"', ['"my\\box.csv"', "backslash"]),
        ("[[run]]\nstrategies = 'my\\own.strategy'", ["backslash"]),
        ("run = 5", ["[[run]]"]),
        ("", ["asks nothing"]),
        ("a = " + "[" * 5000, ["nested too deeply"]),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_mistake_names_the_file_the_entry_and_what_is_valid(tmp_path, capsys, text, words):
    (tmp_path / "mine.toml").write_text(f'game = "spicy"\n{text}\n')
    assert invoke(["study", str(tmp_path / "mine.toml"), "--out", str(tmp_path / "out")]) == 2
    error = capsys.readouterr().err
    assert [word for word in ["mine.toml", *words] if word not in error] == []
    assert not (tmp_path / "out").exists()


VALID = {
    "run": "",
    "events": 'event = "play"',
    "claim": 'strategy = "casual"\nbeats = "honest"',
    "tournament": 'strategies = ["casual", "honest"]',
    "sweep": 'vary = { end_depth = "20:21" }',
    "tune": 'vary = { end_depth = "20:21" }\ntarget = "plays=30"',
    "exploit": 'against = "honest"',
}
ODD = [
    "5",
    "-1.5",
    "nan",
    "true",
    '""',
    '"x"',
    "[]",
    "[[1]]",
    '["x", 2]',
    "{}",
    "{ a = [] }",
    "[{ a = 1 }]",
    "2020-01-02",
]


@pytest.mark.parametrize("kind", KINDS)
def test_a_value_of_any_type_is_taken_or_refused_with_a_message(tmp_path, kind):
    refused = 0
    for key in [*option_names(kind), "title", "notes", "charts", "each", "also_with"]:
        others = "\n".join(line for line in VALID[kind].split("\n") if not line.startswith(f"{key} "))
        for value in ODD:
            try:
                ask_study(
                    StudyRequest("", seed=1),
                    outline_of(tmp_path, f'game = "spicy"\n[[{kind}]]\n{others}\n{key} = {value}'),
                )
            except InputError as error:
                refused += "mine.toml, line 2" in str(error)
    assert refused > 5 * len(ODD)


@settings(max_examples=200)
@given(st.lists(st.sampled_from(["[[run]]", "[question]", "title", "=", '"', "“", "'''", "\n", "#", "[", "1", "\\"])))
def test_any_text_is_read_or_refused_with_the_name_of_its_file(tmp_path, pieces):
    try:
        assert outline_of(tmp_path, 'game = "spicy"\n' + "".join(pieces)).topics
    except InputError as error:
        assert "mine.toml" in str(error)


def test_files_are_found_beside_the_study(tmp_path, monkeypatch):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/mine.strategy").write_text("extends bands\n")
    (tmp_path / "in/flat.csv").write_text("digit,clowns\n" + "".join(f"{digit},2\n" for digit in range(10)))
    text = """game = "rummy111"\nstrategies = "mine.strategy"\n[[run]]\nrules = { clowns = "flat.csv" }
        [[sweep]]\nvary = { clowns = ["flat.csv", [1, 1, 1, 1, 1, 1, 1, 1, 1, 1]] }"""
    monkeypatch.chdir(tmp_path)
    outline = outline_of(Path("in"), text)
    assert ask_study(StudyRequest("", seed=1), outline).kind == "study"
    outline.topics[0].entries[0].options.pop("strategies")
    assert (
        versions_of(outline.topics[0].entries[0], Path("in"), 1, False)[0].question.identity["rules"]["clowns"]
        == [2] * 10
    )


@pytest.mark.parametrize(
    "entry",
    [
        '[[run]]\nstrategies = "code.py"',
        '[[run]]\nstrategies = "over.strategy"',
        '[[run]]\nstrategies = "search(base=code.py)"',
        '[[run]]\ngame = "code.py"',
        '[[sweep]]\nstrategies = "{s}"\nvary = { s = ["casual", "code.py"] }',
        '[[exploit]]\nagainst = "code.py"',
        '[[run]]\nstrategies = "{s}.py"\neach = { s = ["code"] }',
    ],
)
def test_python_runs_only_with_trust(tmp_path, entry):
    ran = tmp_path / "ran"
    (tmp_path / "code.py").write_text(f"open({str(ran)!r}, 'w').close()\ndef first(moves):\n    return moves[0]\n")
    (tmp_path / "over.strategy").write_text("extends code.py\n")
    outline = outline_of(tmp_path, f'game = "spicy"\n{entry}')
    with refused("untrusted", "--trust"):
        ask_study(StudyRequest("", seed=1), outline)
    assert not ran.exists()
    try:
        ask_study(StudyRequest("", trust=True, seed=1), outline)
    except InputError:
        assert "game =" in entry  # the file defines none
    assert ran.exists()


def test_an_entry_of_no_question_is_told_by_its_line(tmp_path):
    with refused("bad_study", "[[question.run]]", "line 3"):
        outline_of(tmp_path, 'game = "spicy"\n[[run]]\n[[question.run]]\n')
