"""Findings, and their codes."""

import copy

import pytest

import montecard
from montecard.reports.page import paragraph, say
from montecard.reports.phrases.names import player_name
from tests.fixtures.make import HOME


def test_a_paragraph_is_text_that_keeps_its_sentences_codes_and_values():
    found = paragraph("", say("first", "It is {n}.", n=1), "Plain.", say("second", "So."))
    assert found == "It is 1. Plain. So."
    assert (found.code, copy.deepcopy(found).codes) == ("first", {"first": {"n": 1}, "second": {}})


@pytest.mark.parametrize("fixture", sorted(HOME.glob("format-*/*")), ids=lambda path: path.name)
def test_every_finding_has_a_code_which_is_the_same_in_every_language(fixture):
    def codes(language):
        pages = montecard.load(fixture, lang=language)._page.with_sections()
        return [list(each.codes) for page in pages for each in (page.finding, *page.warnings, *page.notes) if each]

    assert all(codes("en")) and codes("en") == codes("ja")


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ("casual(suspicion=0.2)", "casual player (suspicion 0.2)"),
        ("casual(suspicion=0.2) but never pass", "casual player (suspicion 0.2; never pass)"),
        ("threshold(pile=3)", "3-card challenger"),
        ("casual (mine", "casual (mine"),
    ],
)
def test_a_strategy_is_named_by_its_parts(spec, name):
    assert player_name({"game": "spicy"}, spec) == name
