"""The sentences and titles with which pages answer."""

import pytest

import montecard
from montecard.reports.pages import page_of
from montecard.reports.phrases.measured import the_measure
from montecard.reports.phrases.wording import fitting
from montecard.sim.language import speaking
from tests.code_in_text import code_in, latin_in
from tests.fixtures.make import HOME

RULE = "challenge when owner == leader and pile >= 3"
WORDS = "Challenge the leader once the pile holds three cards"


def advice(strategy=f"threshold but {RULE}", **options):
    return montecard.claim("spicy", strategy=strategy, beats="threshold", seed=1, jobs=1, max_games=6000, **options)


@pytest.mark.parametrize("players", [4, "2:6"])
def test_the_verdict_on_a_rule_can_be_published(players):
    data = advice(players=players).to_dict()
    page = page_of(data)
    chart = page.charts[0]
    assert WORDS in page.title and WORDS in chart.subtitle and page.has_said(chart)
    assert fitting(chart.title, "") and code_in(chart.title + chart.subtitle + page.finding) == []
    assert [row.get("at") for row in chart.rows()] == ([None, None] if players == 4 else [2, 3, 4, 5, 6])
    with speaking("ja"):
        page = page_of(data)
    chart = page.charts[0]
    assert fitting(chart.title, "") and latin_in(page.title + page.finding + chart.title + chart.subtitle) == []


@pytest.mark.parametrize(
    "page", ["claim", "claim-crowd", "exploit", "fit", "guide", "learn"], ids=lambda name: f"stored {name}"
)
@pytest.mark.parametrize("language", ["en", "ja"])
def test_a_title_fits_two_lines_and_has_no_code(page, language):
    for chart in montecard.load(HOME / "format-1" / page, lang=language)._page.charts:
        assert fitting(chart.title, "") and code_in(chart.title + chart.subtitle) == []


def test_a_study_explains_only_the_terms_that_it_uses():
    data = montecard.load(HOME / "format-1" / "study").to_dict()
    key = page_of(data).conditions[0]
    assert "95% intervals" in key and "or no effect" not in key
    others = [each for each in data["questions"] if all(entry["kind"] != "claim" for entry in each["entries"])]
    assert "95% intervals" not in page_of(data | {"questions": others}).conditions[0]


@pytest.mark.parametrize(("name", "is_rate", "kind"), [("end_worlds_end", True, "share"), ("lies", False, "number")])
def test_a_measure_in_percent_is_called_a_share(name, is_rate, kind):
    measure = {"name": name, "label": name, "metric": name, "percent": is_rate}
    assert the_measure({"game": "spicy"}, measure).startswith(f"the {kind} of ")


def test_an_end_card_answer_says_how_often_the_card_is_reached():
    table = {"strategies": "threshold", "vary": "end_depth=10,70", "seed": 1, "jobs": 1, "games": 400}
    swept = montecard.sweep("spicy", **table, measures="plays")
    shares = sorted(row["metrics"]["end_worlds_end"] for row in swept.to_dict()["rows"])
    told = swept._page.codes["limit_reached"]
    assert [told["least"], told["most"]] == shares and shares[0] < shares[1]
    tuned = montecard.tune("spicy", **table, target="plays=60", budget=800)
    assert tuned._page.codes["limit_reached"]["most"] == tuned.to_dict()["check"]["metrics"]["end_worlds_end"]
    assert "limit_reached" not in montecard.sweep("spicy", **table | {"vary": "hand_size=5,6"})._page.codes


def test_advice_names_the_card_and_not_its_place(tmp_path):
    position = tmp_path / "position.txt"
    position.write_text("hand: 5 12 20 99 35 44 52 60 71 80 90 105\nmarket: 28 3 110\n")
    result = montecard.advise("rummy111", "casual", position=position, games=20, seed=1, jobs=1)
    assert {row[0] for row in result._page.grids[0].rows} >= {"take the 28", "take the 3", "take the 110"}
    assert "take slot 0" in set(result.options.name)


def test_the_rules_of_a_file_are_worded_with_their_parameters(tmp_path):
    file = tmp_path / "my_tip.strategy"
    file.write_text("extends threshold\nparam limit = 3\nchallenge when owner == leader and pile >= limit\n")
    page = advice(file)._page
    assert (
        WORDS in page.title and WORDS in page.charts[0].subtitle and page.grids[-1].rows[0][:2] == ["“my tip”", WORDS]
    )
