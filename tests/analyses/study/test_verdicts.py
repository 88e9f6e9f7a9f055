import pytest

from montecard.analyses.study.verdicts import compared, joint_verdict, question_verdict
from montecard.reports.phrases.claim_sentences import by_table, causes, outcome
from montecard.reports.phrases.small_print import reversals, robustness

YES, NO, SAME, OPEN = "supported", "refuted", "no practical difference", "undecided"


def row(verdict, against="a", players=4, estimate=0.05):
    figures = {"estimate": estimate, "low": estimate - 0.005, "high": estimate + 0.005}
    return {"verdict": verdict, "against": against, "players": players, **figures}


def claim(*rows, **changes):
    about = {"strategy": "new", "beats": "old", "versus_rules": {}, "metric": "win_rate", "above": 0, "below": None}
    return about | {"is_rate": True, "fields": list(rows)} | changes


def entry(usual, **varied):
    variations = [
        {"rules": {name: "1"}, "result": each, "compared": compared(usual, each)} for name, each in varied.items()
    ]
    return {"decides": True, "versions": [{"values": {}, "result": usual, "variations": variations}]}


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
    assert question_verdict(list(map(row, verdicts)), "", complete=True) == expected


def test_what_is_needed_is_judged_table_by_table():
    rows = [row(YES), row(YES), row(YES, "b"), row(NO, "b")]
    assert joint_verdict(rows, "all", True) == "depends"
    assert by_table([entry(claim(*rows))], "all") == "It holds against a. It fails against b."
    assert causes([entry(claim(*rows))], "all") == "the opponents"


def test_a_question_with_claims_left_to_play_is_undecided():
    assert joint_verdict([row(YES)], "", complete=False) == OPEN


def test_a_sentence_names_only_what_sets_the_tests_apart():
    rows = [row(YES, "a", 2), row(YES, "b", 2, 0.07), row(NO, "a", 4, -0.02), row(NO, "b", 4, -0.02)]
    expected = (
        "It depends on the number of players. It raises the win rate by 5.0 to 7.0 points with 2 players. "
        "It lowers the win rate by 2.0 points with 4 players."
    )
    assert outcome(entry(claim(*rows))) == expected


def test_a_sentence_never_names_a_table_that_went_the_other_way():
    rows = [row(YES, "a", 2), row(YES, "b", 2), row(YES, "a", 4), row(NO, "b", 4, -0.02)]
    assert outcome(entry(claim(*rows))) == (
        "It depends on the opponents and the number of players. It raises the win rate by 5.0 points with 2 players, "
        "and against a with 4 players. It lowers the win rate by 2.0 points against b with 4 players."
    )


def test_tables_that_are_alike_are_named_together():
    rows = [row(NO if (field, count) == ("b", 3) else YES, field, count) for field in "ab" for count in (3, 4, 6)]
    assert "points with 4 or 6 players, and against a with 3 players." in outcome(entry(claim(*rows)))


@pytest.mark.parametrize(
    ("holds", "verdict", "cause"),
    [("above", "depends", " and the opponents' bluff"), (None, "refuted or no effect", "")],
)
def test_advice_that_helps_some_of_a_crowd_is_not_said_to_help_nobody(holds, verdict, cause):
    rows = [row(NO, players=2), row(SAME) | {"turning_point": {"holds": holds, "trait": "bluff"}}]
    assert question_verdict(rows, "", complete=True) == verdict
    assert causes([entry(claim(*rows))]) == f"the number of players{cause}"
    assert ("helps at none" in outcome(entry(claim(*rows)))) == (holds is None)


def test_advice_that_splits_opens_with_where_not_to_follow_it():
    rows = [row(NO, players=2, estimate=-0.08), row(YES, players=6)]
    assert outcome(entry(claim(*rows, is_advice=True))) == (
        "Follow this advice with 6 players. It raises the win rate there by 5.0 points. "
        "Do not follow this advice with 2 players. It lowers the win rate there by 8.0 points."
    )


def test_a_yardstick_that_goes_the_other_way_is_said_to():
    footnote = entry(claim(row(YES, "b"), row(NO, "c"), row(SAME, "d"))) | {"decides": False, "is_footnote": True}
    assert reversals([entry(claim(row(NO))), footnote]) == [
        "Not every table agrees: against b with 4 players, the claim holds (+5.0 points)."
    ]


def test_a_yardstick_is_set_against_the_tests_with_as_many_players():
    footnote = entry(claim(row(YES, "b", 4))) | {"decides": False, "is_footnote": True}
    assert len(reversals([entry(claim(row(YES, players=2), row(NO, players=4))), footnote])) == 1
    assert reversals([entry(claim(row(NO, players=2), row(YES, players=4))), footnote]) == []


def test_losses_are_given_from_the_smallest_to_the_largest():
    rows = [row(NO, players=2, estimate=-0.19), row(NO, players=3, estimate=-0.02)]
    assert outcome(entry(claim(*rows))).startswith("It lowers the win rate by 2.0 to 19.0 points.")


@pytest.mark.parametrize(
    ("estimates", "above", "below", "said"),
    [
        ([0.32], 0.45, 0.55, "It comes to 32.0%, too low for the claim that it is between 45% and 55%."),
        ([0.6, 0.7], 0.45, 0.55, "It comes to 60.0% to 70.0%, too high for the claim that it is between 45% and 55%."),
        ([0.32, 0.7], 0.45, 0.55, "It is not between 45% and 55%. It comes to 32.0% to 70.0%."),
        ([0.7], None, 0.5, "It comes to 70.0%, too high for the claim that it is under 50%."),
        ([0.3], 0.5, None, "It comes to 30.0%, too low for the claim that it is over 50%."),
    ],
)
def test_a_figure_that_misses_its_bounds_says_on_which_side(estimates, above, below, said):
    rows = [row(NO, players=count, estimate=estimate) for count, estimate in enumerate(estimates, 2)]
    assert outcome(entry(claim(*rows, beats=None, metric="x", above=above, below=below))).startswith(said)


def test_a_variation_holds_changes_or_is_a_close_call():
    found = robustness(
        [
            entry(
                claim(row(YES, estimate=0.01)),
                same=claim(row(YES)),
                near=claim(row(SAME, estimate=0.004)),
                far=claim(row(NO, estimate=-0.05)),
                short=claim(row(OPEN)),
            )
        ]
    )
    assert found.startswith("No result changes under other rules (same=1). Under other rules (near=1), a close call")
    assert "(far=1), a result changes: against a with 4 players, supported becomes refuted." in found
    assert "(short=1), 1 of 1 tests lack the games" in found
