import montecard
from montecard.reports.forms.exports import footnotes
from montecard.reports.page import Page
from montecard.reports.phrases.wording import conditions
from tests.fixtures.make import HOME


def test_a_footnote_keeps_all_of_a_stand_ins_reason_and_drops_only_the_advice():
    reason = "a guess. Give the true count to the author"
    data = montecard.load(HOME / "format-1" / "run").to_dict() | {"stand_ins": {"depth": reason}}
    page = Page("", conditions=conditions(data))
    assert footnotes(page)[1] == f"Rests on a stand-in for depth: {reason}."
    assert page.conditions[1].endswith("--rule depth=...")
