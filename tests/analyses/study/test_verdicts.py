import pytest

from montecard.analyses.study.verdicts import joint_verdict, possible_verdicts, question_verdict

YES, NO, SAME, OPEN = "supported", "refuted", "no practical difference", "undecided"


def row(verdict, against="a", players=4, estimate=0.05):
    figures = {"estimate": estimate, "low": estimate - 0.005, "high": estimate + 0.005}
    return {
        "verdict": verdict,
        "against": against,
        "players": players,
        "turning_point": None,
        "applies": 0.5,
        "blocks_differed": 9,
        **figures,
    }


@pytest.mark.parametrize(
    ("verdicts", "agreed", "needing_all", "needing_any"),
    [
        ([YES, YES], YES, YES, YES),
        ([YES, NO], "depends", NO, YES),
        ([YES, OPEN], OPEN, OPEN, YES),
        ([NO, OPEN], OPEN, NO, OPEN),
        ([NO, SAME], "depends", NO, SAME),
    ],
)
def test_a_question_has_the_verdict_that_its_tests_give(verdicts, agreed, needing_all, needing_any):
    rows = list(map(row, verdicts))
    assert [joint_verdict(rows, needs, True) for needs in ("", "all", "any")] == [agreed, needing_all, needing_any]


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        ([YES, SAME], "supported or no effect"),
        ([NO, SAME], "refuted or no effect"),
        ([YES, SAME, NO], "depends"),
        ([YES, SAME, OPEN], "depends"),
    ],
)
def test_advice_that_never_hurts_is_told_from_advice_that_may(verdicts, expected):
    assert question_verdict(list(map(row, verdicts)), "", True, {YES, NO}) == expected


@pytest.mark.parametrize(("estimate", "expected"), [(-0.02, "refuted or no effect"), (0.02, "depends")])
def test_a_test_on_the_margin_counts_only_for_the_zones_that_it_touches(estimate, expected):
    rows = [row(NO), row(SAME), row(OPEN, estimate=estimate) | {"baseline": 0.25, "margin": 0.02}]
    entry = {"versions": [{"result": {"kind": "claim", "above": 0.0, "below": None, "fields": rows}}]}
    assert question_verdict(rows, "", True, possible_verdicts(entry)) == expected


def test_advice_that_seldom_arises_is_not_said_to_make_no_difference():
    seldom = row(SAME) | {"applies": 0.01}
    assert [question_verdict(rows, "", True, set()) for rows in ([seldom], [seldom, row(SAME)])] == [
        "seldom arises",
        SAME,
    ]


def test_twins_that_disagree_are_not_said_to_have_run_out_of_games():
    assert question_verdict([row(YES), row(OPEN) | {"twins": {"depends": True}}], "", True, {YES, NO}) == "depends"


def test_what_is_needed_is_judged_table_by_table():
    rows = [row(YES), row(YES), row(YES, "b"), row(NO, "b")]
    assert joint_verdict(rows, "all", True) == "depends"


def test_a_question_with_claims_left_to_play_is_undecided():
    assert joint_verdict([row(YES)], "", complete=False) == OPEN


@pytest.mark.parametrize(("holds", "verdict"), [("above", "depends"), (None, "refuted or no effect")])
def test_advice_that_helps_some_of_a_crowd_is_not_said_to_help_nobody(holds, verdict):
    rows = [row(NO, players=2), row(SAME) | {"turning_point": {"holds": holds, "trait": "bluff"}}]
    assert question_verdict(rows, "", True, set()) == verdict
