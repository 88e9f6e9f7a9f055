"""The findings say what the results do, whatever those are."""

import re
import string

import pytest

import montecard
from montecard.analyses.study.outline import BUILT_IN as STUDIES
from montecard.analyses.study.outline import read_outline
from montecard.app.published import shipped_guide
from montecard.sim.games import BUILT_IN
from tests.reports.test_claim_sentences import NO, OPEN, SAME, YES, claim, entry, row
from tools.findings import __main__ as findings
from tools.findings.advice import BAD, GOOD, MIXED, SLIGHT, Advice
from tools.findings.figures import Figures
from tools.findings.texts import GAMES, GameText, Topic

SMALL = """
game = "spicy"
players = 2
[[question]]
id = "S1"
title = "Never <b>challenge</b>."
claim = [{ strategy = "threshold but never challenge", beats = "threshold", margin = 0.05 }]
[[question]]
id = "S1"
title = "It is short."
source = "A friend"
claim = [{ id = "length", strategies = ["threshold"], metric = "plays", margin = 1 }]
"""


def advice(*tests):
    return Advice(
        "A1", {"title": "Do it.", "notes": [], "needs": "", "entries": [entry(claim(*rows)) for rows in tests]}
    )


@pytest.mark.parametrize(
    ("verdicts", "kind"), [((YES, SAME), GOOD), ((NO, OPEN), BAD), ((YES, NO), MIXED), ((SAME, OPEN), SLIGHT)]
)
def test_advice_is_filed_by_its_verdicts_against_the_first_field(verdicts, kind):
    rows = [row(verdict, players=count) for count, verdict in enumerate(verdicts, 2)]
    assert advice([*rows, row(NO, "b")]).kind == kind


def test_each_table_has_its_own_verdict_and_figure():
    seldom = {"applies": 0.02, "when_applies": {"too_rare": False, "estimate": -0.08, "low": -0.12, "high": -0.04}}
    rows = [
        row(NO, players=2, estimate=-0.087),
        row(OPEN, players=3, estimate=-0.013, on_edge=True),
        row(SAME, players=4, estimate=0.002),
        row(OPEN, players=5, estimate=0.01, twins={"low": -0.01, "high": 0.03, "depends": True}),
        row(SAME, players=6, estimate=-0.002, **seldom),
    ]
    found = advice([each | {"against": "master"} for each in rows])
    assert found.answer(found.cases) == (
        "It costs 8.7 points with 2 players. It costs 1.3 points with 3 players, which may be too little to matter. "
        "It makes no real difference with 4 players. With 5 players the two masters disagree: they give -1.0 and +3.0 "
        "points. With 6 players it seldom arises: once in 50 games, when it costs about 8 points."
    )


def test_the_best_of_several_readings_counts_and_one_that_loses_is_not_hidden():
    found = advice([row(NO, estimate=-0.04)], [row(YES, estimate=0.03)])
    assert found.summary == "+3.0 points with 4 players"
    assert "loses 4.0 points with 4 players" in " ".join(found.remarks())


def test_the_brief_answer_groups_the_player_counts_at_which_the_fields_agree():
    rows = [row(NO, "a", 2, -0.06), row(OPEN, "b", 2, -0.02), row(SAME, "a", 4, 0), row(SAME, "b", 4, 0)]
    assert advice([*rows, row(YES, "a", 6), row(NO, "b", 6, -0.05)]).in_brief() == [
        "With 2 players it lowers your chance of winning, by up to 6.0 percentage points.",
        "With 4 players it makes no real difference, or seldom arises.",
        "With 6 players no one verdict holds at every table.",
    ]


def test_a_blank_is_the_range_of_the_figures_that_it_names():
    rows = [row(YES, field, count, rate) for field, count, rate in (("a", 2, 0.4), ("b", 2, 0.5), ("a", 4, 0.3))]
    rates = Figures(entry(claim(*rows, beats=None)) | {"id": "rates"})
    assert f"{rates}, {rates:2}, {rates:a 4}" == "30% to 50%, 40% to 50%, 30%"
    with pytest.raises(montecard.InputError, match="no figure"):
        format(rates, "6")


@pytest.mark.parametrize("game", BUILT_IN)
def test_each_blank_names_an_entry_of_the_games_study(game):
    ids = {each.about["id"] for topic in read_outline(STUDIES / f"{game}.toml").topics for each in topic.entries}
    texts = [*GAMES[game].sayings, *(topic.text for topic in GAMES[game].topics)]
    blanks = {name for text in texts for _, name, _, _ in string.Formatter().parse(text) if name}
    assert blanks and blanks <= ids


def test_a_quick_look_makes_no_findings(tmp_path):
    with pytest.raises(montecard.InputError, match="quick look"):
        findings.write_findings({"spicy": [{"partial": False, "quick": True}]}, tmp_path)


@pytest.mark.slow
def test_the_pages_and_the_readmes_answer_are_written_in_each_language(tmp_path, monkeypatch):
    (tmp_path / "a.toml").write_text(SMALL)
    study = montecard.study(tmp_path / "a.toml", seed=1, jobs=1).to_dict()
    cards = montecard.balance("spicy", ["threshold"], stronger="threshold", players=2, games=200, seed=1).to_dict()
    monkeypatch.setitem(GAMES, "spicy", GameText("", "", "", (Topic("Length", "{length}."),), ("{length:2} plays.",)))
    (stale := tmp_path / "docs/findings/images/spicy-old.png").parent.mkdir(parents=True)
    stale.touch()
    for readme, _ in findings.HOMES.values():
        (tmp_path / readme).write_text("before\n<!-- findings -->\nstale\n<!-- /findings -->\nafter\n")
    findings.write_findings({"spicy": [study, cards, shipped_guide("spicy").to_dict()]}, tmp_path)
    for readme, manual in findings.HOMES.values():
        for page in (tmp_path / name for name in (readme, f"{manual}/findings/spicy.md")):
            text = page.read_text("utf-8")
            assert "stale" not in text and "<b>" not in text
            pictures = re.findall(r"\]\((\S+\.png)\)", text)
            assert pictures and all((page.parent / each).stat().st_size < 40_000 for each in pictures)
    assert not stale.exists()
    assert re.search(r"\*\*“It is short”\*\* \d+ plays", (tmp_path / "docs/findings/spicy.md").read_text("utf-8"))
