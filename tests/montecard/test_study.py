"""One small study, played, reported and opened in a browser; and the built-in ones, checked without play."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

import montecard
from montecard.analyses.commands import StudyRequest
from montecard.analyses.study.answers import ask_study
from montecard.analyses.study.outline import BUILT_IN as STUDIES
from montecard.analyses.study.outline import _study_file, read_outline
from montecard.cli import invoke
from montecard.sim.games import BUILT_IN
from montecard.sim.parallel.runner import Progress, Runner
from tests.browsing import browser as browser
from tests.findings import findings
from tests.refusals import refused

ODD = "<script>x</script> $x^$ [bold] =1+1 ../x 山札"
SMALL = f"""
title = "{ODD}"
game = "spicy"
seed = 7
games = 400
margin = 0.03

[[sweep]]
id = "Pile"
title = "Which pile?"
notes = "The others wait for five."
strategies = ["threshold(pile={{k}})", "threshold"]
players = 4
vary = {{ k = "4:6" }}

[[question]]
id = "Q1"
source = "A friend"
title = "{ODD} {"unbroken" * 12}"
[[question.claim]]
title = "Playing well"
each = {{ k = [4, 5] }}
strategy = "threshold(pile={{k}})"
beats = "honest"
among = ["threshold"]
yardsticks = ["random"]
players = [3, 4]
also_with = [{{ end_depth = 30 }}]
[[question.claim]]
decides = false
charts = 0
strategy = "honest"
beats = "threshold"

[[question]]
id = "Q2"
title = "It is fun."
cannot_decide = "Programs have none."

[[run]]
strategies = ['"{ODD}"=threshold', "honest"]
"""
CLAIMS = {"spicy": ("S", 17), "rummy111": ("R", 5), "moustache": ("M", 5), "cheese": ("C", 7)}
SOURCED = {"spicy": range(1, 16), "rummy111": (1, 2, 3), "moustache": (1,), "cheese": (1, 2, 7)}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("study") / "small.toml"
    path.write_text(SMALL, "utf-8")
    return path


@pytest.fixture(scope="module")
def result(file):
    return montecard.study(file, out=file.parent / "out", jobs=1)


def without_seconds(data):
    if isinstance(data, dict):
        return {key: without_seconds(value) for key, value in data.items() if key != "seconds"}
    return list(map(without_seconds, data)) if isinstance(data, list) else data


def test_a_built_in_study_goes_by_its_games_title_too():
    assert _study_file("Go da Cheese") == _study_file("cheese")


def test_each_question_has_a_verdict_that_only_its_deciding_claims_give(result):
    assert list(result.verdicts["verdict"]) == ["measured", "supported", "beyond simulation", "measured"]
    assert [entry["verdict"] for entry in result.questions[1]["entries"]] == ["supported", "supported", "refuted"]
    assert result.verdicts["finding"][2] == "Programs have none."


def test_a_variation_is_played_at_the_usual_player_count(result):
    varied = result.effects[result.effects["with"] == "end_depth=30"]
    assert list(zip(varied["for"], varied["players"], strict=True)) == [(f"k={k}, table=threshold", 4) for k in (4, 5)]


def test_the_command_under_an_entry_repeats_it(result, capsys):
    varied = result.questions[1]["entries"][0]["versions"][1]["variations"][0]["result"]
    assert invoke([*shlex.split(varied["command"])[1:], "--json", "--jobs", "1"]) == 0
    (again,), (row,) = json.loads(capsys.readouterr().out)["fields"], varied["fields"]
    assert again["applies"] and again == row


def test_yardsticks_are_a_footnote_at_one_player_count(result):
    rows = result.effects[result.effects["against"] == "random"]
    assert (list(rows["players"]), list(rows["decides"])) == ([4, 4], [False, False])
    assert result._page.sections[1].notes[-1].startswith("Yardsticks for “Playing well”, with 4 players: for k: 4, +")


def test_advice_among_a_field_goes_to_one_of_that_table_and_can_be_explained(tmp_path):
    (tmp_path / "a.toml").write_text(
        'game = "spicy"\namong = ["threshold(pile=3:7)", "honest"]\nmargin = 0.09\n[[claim]]\n'
        'strategy = "{table} but challenge when pile >= 3"\nbeats = "{table}"\nexplain = true\n'
        '[[claim]]\nmetric = "plays"\nabove = 1\nmargin = 5\n'
        '[[claim]]\nstrategies = ["random"]\nmetric = "plays"\nabove = 1\nmargin = 5'
    )
    questions = montecard.study(tmp_path / "a.toml", seed=1, jobs=1).questions
    advice, table, own = ([each["result"] for each in question["entries"][0]["versions"]] for question in questions)
    fields = ["threshold(pile=3:7)", "honest"]
    assert [(each["beats"], each["fields"][0]["against"]) for each in advice] == list(zip(fields, fields, strict=True))
    assert [[each["strategy"] for each in results] for results in (table, own)] == [fields, ["random"]]
    assert advice[0]["fields"][0]["turning_point"]["trait"] == "pile" and not table[0]["fields"][0]["turning_point"]


def test_only_the_featured_questions_can_be_asked_for(file, tmp_path):
    with refused("bad_study", "featured = true"):
        montecard.study(file, featured=True)
    (tmp_path / "a.toml").write_text('game = "spicy"\n[[run]]\ngames = 1e9\n[[run]]\ngames = 10\nfeatured = true')
    part = montecard.study(tmp_path / "a.toml", featured=True, jobs=1)
    assert part.games == 10 and " --featured " in part.command


def test_a_stored_study_plays_nothing_again(result, file, monkeypatch):
    monkeypatch.setattr("montecard.sim.engine.match.Match.play", None)
    monkeypatch.setattr("montecard.reports.forms.folder.report_files", lambda page, jobs: {})
    folder = shutil.copytree(file.parent / "out", file.parent / "copy")
    assert without_seconds(montecard.study(file, out=folder).to_dict()) == without_seconds(result.to_dict())


def test_a_quick_look_says_so_and_takes_the_seed_given(tmp_path):
    (tmp_path / "a.toml").write_text('game = "spicy"\nseed = 1\n[[run]]\ngames = 1e9\n[[run]]\ngames = 10')
    quick = montecard.study(tmp_path / "a.toml", quick=True, seed=2, jobs=1)
    assert (quick.games, quick.seed) == (2010, 2)
    assert "quick" in findings(quick)


def test_ctrl_c_gives_the_entries_so_far_and_no_early_verdict(file):
    class Impatient(Progress):
        claims = 0

        def expect(self, games):
            if self.claims:
                runner.interrupted = True

        def describe(self, text):
            self.claims += "Q1" in text

    runner = Runner(1, Impatient())
    data = ask_study(StudyRequest("small.toml", seed=7), read_outline(file)).answer(runner)
    assert (data["partial"], data["questions_left"]) == (True, 2)
    assert [question["verdict"] for question in data["questions"]] == ["measured", "undecided"]
    assert "not_begun" in findings(data)


def test_a_claim_with_no_bound_is_measured_and_gets_no_verdict(tmp_path):
    (tmp_path / "a.toml").write_text(
        'game = "spicy"\n[[question]]\ntitle = "How long?"\n[[question.claim]]\nstrategies = ["threshold"]\n'
        'metric = "plays"\nmargin = 0.4\nnarrower = 2'
    )
    result = montecard.study(tmp_path / "a.toml", seed=1, jobs=1)
    ((_, row),) = result.effects.iterrows()
    assert (list(result.verdicts["verdict"]), result.questions[0]["entries"][0]["verdict"]) == (
        ["measured"],
        "measured",
    )
    assert row["high"] - row["low"] <= 0.4
    assert "comes_to" in result._page.sections[0].codes
    assert "supported" not in repr(result._page.sections[0].sections[0].grids)


OVERFLOWING = """() => [...document.querySelectorAll("body *")]
    .filter(each => !each.closest(".scroll table") && !each.matches(".scroll"))
    .filter(each => each.getBoundingClientRect().right > innerWidth || each.scrollWidth > each.clientWidth + 1)
    .map(each => each.outerHTML.slice(0, 80))"""
INKED = """() => [...document.images].map(image => {
    const pen = new OffscreenCanvas(200, 200).getContext("2d");
    pen.drawImage(image, 0, 0, 200, 200);
    return image.width > 200 && new Set(pen.getImageData(0, 0, 200, 200).data).size > 20;
})"""


@pytest.mark.parametrize("width", [1280, 360])
@pytest.mark.slow
def test_the_report_works_alone_in_a_browser(result, file, browser, tmp_path, width):
    address = Path(shutil.copy(file.parent / "out/index.html", tmp_path)).as_uri()
    page, requests, errors = browser.new_page(viewport={"width": width, "height": 800}), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", errors.append)
    page.goto(address)
    assert page.locator("img:visible").count() == 1 and page.locator("table:visible").count() == 0
    assert page.locator(".highlight").count() == 3
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert errors == []
    assert page.evaluate(INKED) == [True] * 4  # the main chart stands at the top too
    assert page.evaluate(OVERFLOWING) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("h1").inner_text().strip() == ODD
    assert page.locator("summary .verdict").all_inner_texts() == list(result.verdicts["verdict"])
    assert page.evaluate("[...document.links].filter(a => a.hash).every(a => document.getElementById(a.hash.slice(1)))")


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_study_is_valid_and_answers_every_published_claim(name):
    outline, (letter, count) = read_outline(STUDIES / f"{name}.toml"), CLAIMS[name]
    assert ask_study(StudyRequest(name, seed=outline.seed), outline).kind == "study"
    assert {topic.about["id"] for topic in outline.topics} >= {f"{letter}{number}" for number in range(1, count + 1)}
    sourced = {topic.about["id"] for topic in outline.topics if topic.about["source"]}
    assert sourced == {f"{letter}{number}" for number in SOURCED[name]}


def deciding_claims(name, question):
    topics = [topic for topic in read_outline(STUDIES / f"{name}.toml").topics if topic.about["id"] == question]
    return [entry.options for topic in topics for entry in topic.entries if entry.about["decides"]]


@pytest.mark.parametrize("name", BUILT_IN)
def test_no_built_in_verdict_rests_on_a_bound_or_a_margin_of_our_own(name):
    entries = [entry for topic in read_outline(STUDIES / f"{name}.toml").topics for entry in topic.entries]
    for claim in (entry.options for entry in entries if entry.about["decides"]):
        assert (claim.get("above", 0), claim["narrower"]) == (0, 2) and not claim.keys() & {
            "below",
            "between",
            "margin",
        }


@pytest.mark.parametrize("question", ["S8", "S10"])
def test_advice_on_which_card_to_lie_with_is_not_mixed_with_advice_on_passing(question):
    for claim in deciding_claims("spicy", question):
        for side in ("strategy", "beats"):
            table = [claim[side].format(table="casual")]
            passes = montecard.events("spicy", table, event="pass", by="best_truth", games=200, seed=1)
            assert [row["values"]["best_truth"] for row in passes.to_dict()["rows"]] == [0]


@pytest.mark.parametrize(("name", "question"), [("spicy", "S1"), ("spicy", "S2"), ("spicy", "S3"), ("spicy", "S4")])
def test_advice_is_compared_with_doing_without_it_and_not_with_its_opposite(name, question):
    assert {claim["beats"] for claim in deciding_claims(name, question)} <= {"{table}", "crowd"}


@pytest.mark.parametrize("name", BUILT_IN)
def test_new_study_writes_a_valid_one_and_overwrites_nothing(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [invoke(["new", "study", name]) for _ in range(2)] == [0, 2]
    assert ask_study(StudyRequest(name, seed=1), read_outline(Path("study.toml"))).kind == "study"


def test_an_unknown_study_gets_the_nearest_name():
    with refused("unknown_name", '"spicy"'):
        montecard.study("spicey")
