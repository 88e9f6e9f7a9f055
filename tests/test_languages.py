"""Every message has its translation, and no English is left in what a reader of Japanese sees."""

import dataclasses
import json
import re
import shlex
import string
import threading

import pytest

import montecard
from montecard.cli import invoke
from montecard.commands import ORDER
from montecard.reports.charts import drawing
from montecard.reports.forms.folder import report_files
from montecard.sim.games import BUILT_IN
from montecard.sim.language import carried, language, msg, speaking, system_language, tr
from tests import catalogues
from tests.fixtures.make import HOME

ENTRIES = [(area, entry) for area, catalogue in catalogues.read("ja").items() for entry in catalogue if entry.id]
# Commands and text rules are typed in English, and the stored study's author wrote in it.
TYPED = re.compile(
    r"montecard [a-z]+.*|\S+ but [^。]*|(never )?\w+( only)? (when|prefer) [^。]*|never \w+|extends \w+"
    r"|--[\w-]+( [A-Z]\S*)?|A small study|Bold against careful|Honesty pays|\w+ (and|or|not) (not )?\w+ [<>=!]"
)


def english_in(text):
    return re.findall(r"(?<![\w-])[A-Za-z][a-z']+(?: [a-z']+\b(?![=(_]))+", TYPED.sub("", text), re.ASCII)


def texts_of(part):
    """All that a page shows, its charts included."""
    if isinstance(part, str):
        yield part
    elif dataclasses.is_dataclass(part):
        hidden = {"tables", "command", "english_title", "verdict", *["name"] * hasattr(part, "rows")}
        yield from texts_of([getattr(part, each.name) for each in dataclasses.fields(part) if each.name not in hidden])
        yield tr(getattr(part, "verdict", ""))
    elif isinstance(part, list | tuple):
        yield from (text for each in part for text in texts_of(each))


def left_in(data):
    with speaking("ja"):
        return sorted({words for text in texts_of(montecard.Result(data)._page) for words in english_in(text)})


def singular(words):
    return words if isinstance(words, str) else words[0]


def test_every_message_has_a_translation():
    done = {catalogues.key_of(entry) for _, entry in ENTRIES if singular(entry.string) and not entry.fuzzy}
    assert [(source, message) for key, (message, source) in catalogues.messages().items() if key not in done] == []


def test_a_translation_has_the_values_of_its_message():
    def values(text):
        return {name for _, name, _, _ in string.Formatter().parse(text) if name} - {"n"}

    assert [entry.id for _, entry in ENTRIES if values(singular(entry.string)) != values(singular(entry.id))] == []


def test_no_message_has_two_translations():
    found = {}
    for _, entry in ENTRIES:
        found.setdefault(catalogues.key_of(entry), set()).add(singular(entry.string))
    assert {key: each for key, each in found.items() if len(each) > 1} == {}


def test_english_is_noticed():
    assert english_in("これは no clear difference です。") == ["no clear difference"]
    assert english_in("「casual but challenge when pile >= 5」の勝率です。") == []


@pytest.mark.parametrize(
    ("settings", "code"),
    [({"LANG": "ja_JP.UTF-8"}, "ja"), ({"LANG": "ja_JP.UTF-8", "LC_ALL": "C"}, "en"), ({"LANG": "de_DE"}, "en")],
)
def test_the_locale_is_the_default(settings, code, monkeypatch, request):
    system_language.cache_clear()
    request.addfinalizer(system_language.cache_clear)
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, settings.get(name, ""))
    assert language() == code
    assert ("スパイシー" in repr(montecard.games())) == (code == "ja")
    assert "Spicy" in repr(montecard.games(lang="en"))


def test_a_worker_keeps_its_callers_language():
    heard = []
    with speaking("ja"):
        worker = threading.Thread(target=carried(lambda: heard.append(tr("Spicy"))))
    worker.start()
    worker.join()
    assert (heard, tr("Spicy")) == (["スパイシー"], "Spicy")


def test_a_marked_message_stays_english_until_it_is_shown():
    with speaking("ja"):
        marked = msg("{low} to {high}", low=1, high=3)
        assert (json.dumps(marked), tr(marked)) == ('"1 to 3"', "1〜3")


@pytest.mark.parametrize("command", ["", *ORDER, "new strategy", "new study", "new game"])
def test_help(command, capsys):
    assert invoke([*command.split(), "--lang", "ja", "--help"]) == 0
    shown = re.sub(r"(?s)\n +例:.*?\n\n|^使い方:.*?\n\n", "", capsys.readouterr().out)
    assert "オプション:" in shown and english_in(shown) == []


@pytest.mark.parametrize(
    "mistake",
    [
        "rnu", "run", "run spicy --gmes 3", "run nope", "run spicy -p nope", "run spicy --players 9",
        "run spicy --games x", "run spicy --rule depth=3", "run spicy --rule end_depth=99",
        "run cheese --rule cheeses=none.csv", "study nope", "run spicy -p 'casual but challenge when pille > 3'",
        "claim spicy", "sweep spicy --vary end_depth=9:1", "events spicy", "events spicy --event play --by nope",
        "advise spicy --action nope", "report nope", "tune spicy --vary end_depth=20:30",
        "tournament spicy -p random", "exploit spicy", "fit spicy nope.csv",
    ],
)  # fmt: skip
def test_errors(mistake, capsys):
    assert invoke([*shlex.split(mistake), "--lang=ja"]) == 2
    said = capsys.readouterr().err
    assert said.startswith("エラー") and english_in(said) == []


@pytest.mark.parametrize("game", [None, *BUILT_IN])
def test_a_games_description(game):
    english, japanese = (montecard.games(game, lang=code) for code in ("en", "ja"))
    assert english.to_dict() == japanese.to_dict()
    assert left_in(japanese.to_dict()) == []


@pytest.mark.parametrize("folder", sorted(HOME.glob("format-*/*")), ids=lambda path: path.name)
def test_a_released_result_has_the_same_files_and_tables_in_japanese(folder, monkeypatch):
    monkeypatch.setattr(drawing, "images", lambda chart, footnotes, formats: dict.fromkeys(formats, b""))
    english, japanese = (report_files(montecard.load(folder, lang=code)._page) for code in ("en", "ja"))
    assert list(english) == list(japanese)
    tables = [name for name in english if name.endswith(".csv") and not name.endswith("-chart.csv")]
    assert [english[name] for name in tables] == [japanese[name] for name in tables]
    assert '<html lang="ja">' in japanese["index.html"].decode() and "言語モデル" in japanese["report.md"].decode()
    assert left_in(montecard.load(folder).to_dict()) == []


QUESTIONS = {  # an action, a feature, an event, its fields to group and average, and a rule to vary
    "spicy": ("challenge", "pile", "challenge", "trait", "won", "end_depth=20,30"),
    "cheese": ("draw", "mice_held", "fate", "card", "ate", "cat_catch=2,3"),
    "moustache": ("play", "position", "count", "objective", "crown_won", "token_luck=true,false"),
    "rummy111": ("refresh", "missing", "place", "placing", "run_length", "target=10,20"),
}


@pytest.mark.slow
@pytest.mark.parametrize("game", BUILT_IN)
@pytest.mark.parametrize(
    "command",
    [
        "run {game} -p casual -p random --games 120",
        "replay {game} -p casual",
        "events {game} -p casual --event {event} --by {by} --mean {mean} --games 60",
        "claim {game} --strategy casual --beats random --against casual --against random --max-games 400",
        "claim {game} --strategy 'casual but {action} when {feature} > 2' --beats casual --max-games 400",
        "tournament {game} -p casual -p random --games 48",
        "sweep {game} -p casual --vary {vary} --players 3,4 --games 48",
        "tune {game} -p casual --vary {vary} --maximize score --games 48",
        "exploit {game} --against casual --games 100 --budget 10000",
        "advise {game} -p casual --action {action} --by {feature} --games 100",
        "check {game} --games 10",
    ],
    ids=lambda command: command.split()[0],
)
def test_every_command_in_every_game(game, command, capsys, tmp_path):
    question = dict(zip(("action", "feature", "event", "by", "mean", "vary"), QUESTIONS[game], strict=True))
    words = [*shlex.split(command.format(game=game, **question)), "--seed", "1"]
    assert invoke([*words, "--lang", "ja", "--json"]) == 0
    printed = capsys.readouterr().out
    assert "\\u30" not in printed  # no kana in the JSON
    (tmp_path / "result.json").write_text(printed)
    if words[0] in ("replay", "check"):  # which are not stored
        assert invoke([*words, "--lang", "ja"]) == 0
        assert english_in(capsys.readouterr().out) == []
    else:
        assert left_in(json.loads(printed)) == []


def test_plot_writes_a_stored_results_chart_in_the_users_words(tmp_path, capsys):
    file, folder = tmp_path / "図.svg", str(HOME / "format-1" / "sweep")
    words = ["--title", "五枚", "--x-label", "枚数", "--caption", "注", "--label", "互角=25%の線", "--lang", "ja"]
    assert invoke(["plot", folder, "--save", str(file), *words]) == 0
    assert {"五枚", "枚数", "注", "25%の線", "勝率"} <= set(re.findall(r">([^<>]+)</text>", file.read_text("utf-8")))
    capsys.readouterr()
    assert invoke(["plot", folder, "--list", "--chart", "win_rate", "--lang", "en"]) == 0
    listed = re.findall(r"(?m)^    (.+)", capsys.readouterr().out)
    assert "fair share" in listed and not {"usual rules", "the highest"} & {*listed}  # which this chart does not draw
    assert invoke(["plot", folder, "--save", str(tmp_path / "chart.gif")]) == 2
    assert ".png, .svg or .pdf" in capsys.readouterr().err
