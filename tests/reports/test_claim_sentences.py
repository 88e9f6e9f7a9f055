"""What is said of made-up claims, on a claim's page and in a study."""

import pytest

import montecard
from montecard.analyses.study.verdicts import compared
from montecard.reports.pages import page_of
from montecard.reports.phrases.claim_conditions import turning
from montecard.reports.phrases.claim_sentences import by_table, by_test, causes, outcome, reversals, robustness
from tests.fixtures.make import HOME

YES, NO, SAME, OPEN = "supported", "refuted", "no practical difference", "undecided"
STORED = montecard.load(HOME / "format-1" / "claim").to_dict()


def row(verdict, against="a", players=4, estimate=0.05, **more):
    figures = {"estimate": estimate, "low": estimate - 0.005, "high": estimate + 0.005}
    return STORED["fields"][0] | {"verdict": verdict, "against": against, "players": players, **figures, **more}


def claim(*rows, **changes):
    return STORED | {"strategy": "new", "beats": "old", "fields": list(rows)} | changes


def entry(usual, **varied):
    variations = [
        {"rules": {name: "1"}, "result": each, "compared": compared(usual, each)} for name, each in varied.items()
    ]
    versions = [{"values": {}, "result": usual, "variations": variations}]
    return {
        "title": "",
        "kind": "claim",
        "verdict": usual["verdict"],
        "decides": True,
        "is_footnote": False,
        "versions": versions,
    }


def footnote(*rows):
    return entry(claim(*rows)) | {"decides": False, "is_footnote": True}


def said(finding, *keys):
    """For each sentence's code, in order, those of its values that are named."""
    return [(code, *(values[key] for key in keys if key in values)) for code, values in finding.codes.items()]


def test_what_is_needed_is_told_table_by_table():
    entries = [entry(claim(row(YES), row(YES), row(YES, "b"), row(NO, "b")))]
    assert said(by_table(entries, "all"), "where") == [("holds", "against a"), ("fails", "against b")]
    assert causes(entries, "all") == "the opponents"


def test_a_sentence_names_only_what_sets_the_tests_apart():
    rows = [row(YES, "a", 2), row(YES, "b", 2, 0.07), row(NO, "a", 4, -0.02), row(NO, "b", 4, -0.02)]
    assert said(outcome(entry(claim(*rows))), "causes", "size", "where") == [
        ("depends", "the number of players"),
        ("wins_more", "5.0 to 7.0 points", "with 2 players"),
        ("wins_less", "2.0 points", "with 4 players"),
    ]


def test_a_claims_page_tells_a_split_as_a_study_does():
    split = claim(row(YES, players=2), row(NO, estimate=-0.02), verdict="depends", depends_on=["players"])
    assert page_of(split).finding.startswith(outcome(entry(split)))


def test_a_sentence_never_names_a_table_that_went_the_other_way():
    rows = [row(YES, "a", 2), row(YES, "b", 2), row(YES, "a", 4), row(NO, "b", 4, -0.02)]
    assert said(outcome(entry(claim(*rows))), "causes", "where") == [
        ("depends", "the opponents and the number of players"),
        ("wins_more", "with 2 players, and against a with 4 players"),
        ("wins_less", "against b with 4 players"),
    ]


def test_tables_that_are_alike_are_named_together():
    rows = [row(NO if (field, count) == ("b", 3) else YES, field, count) for field in "ab" for count in (3, 4, 6)]
    where = outcome(entry(claim(*rows))).codes["wins_more"]["where"]
    assert where == "with 4 or 6 players, and against a with 3 players"


def test_the_reasons_for_having_no_verdict_are_told_apart():
    rows = [
        row(YES, players=2),
        row(OPEN, players=3),
        row(OPEN, never_applied=True),
        row(OPEN, players=5, on_edge=True),
    ]
    assert said(outcome(entry(claim(*rows))), "where")[2:] == [
        ("unclear", "with 3 players"),
        ("never_applied", "with 4 players"),
        ("on_margin", "with 5 players"),
    ]


def test_a_table_where_advice_seldom_arises_is_told_from_one_where_it_makes_no_difference():
    found = outcome(entry(claim(row(SAME, players=2, applies=0.5), row(SAME, players=6, applies=0.01))))
    assert said(found, "where") == [("same", "with 2 players"), ("seldom", "with 6 players")]


def test_twins_that_disagree_are_said_to_with_both_their_figures():
    split = row(OPEN, twins={"low": -0.02, "high": 0.03, "depends": True})
    found = outcome(entry(claim(row(YES, players=2), split)))
    assert said(found, "twins")[-1] == ("twins_disagree", "-2.0 and +3.0 points")


def test_tests_that_disagree_are_named():
    tests = [entry(claim(row(each), verdict=each)) | {"title": title} for each, title in ((YES, "Early"), (NO, "Late"))]
    assert said(by_test(tests), "tests") == [("holds_as", "“Early”"), ("fails_as", "“Late”")]
    assert causes(tests) == ""


@pytest.mark.parametrize(("holds", "cause"), [("above", " and the opponents' bluffing"), (None, "")])
def test_advice_that_helps_some_of_a_crowd_is_not_said_to_help_nobody(holds, cause):
    tested = entry(claim(row(NO, players=2), row(SAME, turning_point={"holds": holds, "trait": "bluff"})))
    assert causes([tested]) == f"the number of players{cause}"
    assert outcome(tested).code == ("depends" if holds else "never_helps")


@pytest.mark.parametrize(
    ("bounds", "holds", "effects", "contrary"),
    [
        ((0, None), "not in part", (-0.05, 0.018, 0.01), "2"),
        ((0, None), "not in part", (-0.05, 0.0, 0.004), None),
        ((0, None), "in part", (0.05, 0.0, -0.018), "3"),
        ((None, 0.5), "in part", (0.4, 0.5, 0.52), "3"),
        ((None, 0.5), "not in part", (0.6, 0.52, 0.5), None),
    ],
)
def test_a_point_on_the_other_side_of_an_unclear_curve_is_not_denied(bounds, holds, effects, contrary):
    curve = [row(OPEN, estimate=effect, level=level) for level, effect in enumerate(effects, 1)]
    turn = {"status": "unclear", "holds": holds, "settled_from": 1, "settled_to": 1, "curve": curve}
    found = turning(claim(above=bounds[0], below=bounds[1]), turn | {"trait": "bluff", "habit": ""})
    assert found.code == ("may_turn" if contrary else "no_turn_shown")
    assert not contrary or found.codes["may_turn"]["other"].endswith(contrary)


def test_advice_that_splits_opens_with_where_not_to_follow_it():
    found = outcome(entry(claim(row(NO, players=2, estimate=-0.08), row(YES, players=6), is_advice=True)))
    assert list(found.codes) == ["follow", "wins_more", "do_not_follow", "wins_less"]
    assert [found.codes[code]["where"] for code in ("follow", "do_not_follow")] == ["with 6 players", "with 2 players"]
    assert [found.codes[code]["size"] for code in ("wins_more", "wins_less")] == ["5.0 points", "8.0 points"]


@pytest.mark.parametrize(
    ("strategy", "beats", "rules"),
    [
        ("casual but never pass", "casual", "“Never pass”"),
        ("casual but never pass but never challenge", "casual but never pass", "“Never challenge”"),
        ('"all but me.strategy" but never pass', '"all but me.strategy"', "“Never pass”"),
        ("my label!", "casual", "my label! beats"),
    ],
)
def test_advice_is_named_by_the_rules_that_it_adds(strategy, beats, rules):
    assert rules in page_of(claim(row(YES), strategy=strategy, beats=beats, is_advice=True)).title


def test_a_yardstick_that_goes_the_other_way_is_said_to():
    (found,) = reversals([entry(claim(row(NO))), footnote(row(YES, "b"), row(NO, "c"), row(SAME, "d"))])
    assert said(found, "where", "figure") == [("yardstick_holds", "against b with 4 players", "+5.0 points")]


def test_a_yardstick_is_set_against_the_tests_with_as_many_players():
    yardstick = footnote(row(YES, "b", 4))
    assert len(list(reversals([entry(claim(row(YES, players=2), row(NO, players=4))), yardstick]))) == 1
    assert list(reversals([entry(claim(row(NO, players=2), row(YES, players=4))), yardstick])) == []


def test_losses_are_given_from_the_smallest_to_the_largest():
    rows = [row(NO, players=2, estimate=-0.19), row(NO, players=3, estimate=-0.02)]
    assert said(outcome(entry(claim(*rows))), "size")[0] == ("wins_less", "2.0 to 19.0 points")


@pytest.mark.parametrize(
    ("estimates", "above", "below", "expected"),
    [
        ([0.32], 0.45, 0.55, ("too_low", "32.0%", "between 45% and 55%")),
        ([0.6, 0.7], 0.45, 0.55, ("too_high", "60.0% to 70.0%", "between 45% and 55%")),
        ([0.32, 0.7], 0.45, 0.55, ("not_as_claimed", "32.0% to 70.0%", "between 45% and 55%")),
        ([0.7], None, 0.5, ("too_high", "70.0%", "under 50%")),
        ([0.3], 0.5, None, ("too_low", "30.0%", "over 50%")),
    ],
)
def test_a_figure_that_misses_its_bounds_says_on_which_side(estimates, above, below, expected):
    rows = [row(NO, players=count, estimate=estimate) for count, estimate in enumerate(estimates, 2)]
    found = outcome(entry(claim(*rows, beats=None, metric="x", above=above, below=below)))
    assert said(found, "figure", "claimed")[0] == expected and expected[1] in found


def test_a_variation_holds_changes_or_is_a_close_call():
    varied = {"same": row(YES), "near": row(SAME, estimate=0.004), "far": row(NO, estimate=-0.05), "short": row(OPEN)}
    found = robustness([entry(claim(row(YES, estimate=0.01)), **{name: claim(each) for name, each in varied.items()})])
    assert said(found, "rules", "some", "count") == [
        ("rules_change_nothing", "same: 1", 0, 0),
        ("rules_change_close_call", "near: 1", 1, 1),
        ("rules_change_result", "far: 1", 1, 1),
        ("rules_not_compared", "short: 1", 1, 1),
    ]
    assert found.codes["rules_change_result"]["turns"] == "against a with 4 players, supported becomes refuted"
