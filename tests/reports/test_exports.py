import montecard
from montecard.reports.forms import exports
from montecard.reports.forms.exports import footnotes
from montecard.reports.page import Page
from montecard.reports.pages import page_of
from montecard.reports.phrases.wording import conditions
from montecard.sim.language import speaking
from tests.fixtures.make import HOME


def test_a_footnote_keeps_all_of_a_stand_ins_reason_and_drops_only_the_advice():
    reason = "a guess. Give the true count to the author"
    data = montecard.load(HOME / "format-1" / "run").to_dict() | {"stand_ins": {"depth": reason}}
    page = Page("", conditions=conditions(data))
    assert footnotes(page)[1] == f"Rests on a stand-in for depth: {reason}."
    assert page.conditions[1].endswith("--rule depth=...")


def test_charts_drawn_in_several_processes_are_those_drawn_in_one(monkeypatch):
    monkeypatch.setattr(exports, "CHARTS_A_PROCESS", 1)
    with speaking("ja"):
        page = page_of(montecard.load(HOME / "format-1" / "study").to_dict())
        alone, shared = (exports.export(page, ["svg"], jobs).files() for jobs in (1, 2))
    assert shared == alone and sum(name.endswith(".svg") for name in alone) > 1


def test_a_footnote_explains_only_the_terms_that_it_uses():
    (_, terms) = footnotes(Page("", conditions=["Among a mixed crowd, seed 1."]))
    assert terms.startswith("Mixed crowd: ") and "Seed: " in terms and "Stand-in" not in terms
