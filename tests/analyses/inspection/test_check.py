import json

import pytest

import montecard
from montecard.cli import invoke
from montecard.reports.pages import page_of
from tests.planted import place, planted


def rows(path, status):
    checks = montecard.check(path, games=200).to_dict()["checks"]
    return {row["check"]: row for row in checks if row["status"] == status}


def test_a_sound_game_passes_and_what_it_lacks_is_skipped_with_the_reason(tmp_path, capsys):
    assert invoke(["check", str(planted(tmp_path)), "--json"]) == 0
    data = json.loads(capsys.readouterr().out)
    assert [(row["check"], row["detail"]) for row in data["checks"] if row["status"] != "passed"] == [
        ("sampler", "the Game has no `sample`, so search cannot play it")
    ]
    assert data["table_count"] == 3
    page = page_of(data)
    assert page.finding.codes == {"checks_skipped": {"all": 14, "passed": 13, "skipped": 1}}
    assert (page.grids[1].title, [row[0] for row in page.grids[1].rows]) == ("Not checked", ["sampler"])


@pytest.mark.slow
def test_strategies_that_a_game_does_not_bring_are_not_counted_as_unchecked(tmp_path):
    result = montecard.check(planted(tmp_path, edits={"STRATEGIES = ": "UNUSED = "}), games=20)
    assert result._page.finding.codes == {"checks_skipped": {"all": 13, "passed": 12, "skipped": 1}}


@pytest.mark.parametrize(
    ("fault", "check", "code", "words"),
    [
        ("peek", "leak", None, "in: extra"),
        ("open_card", "leak", None, "changes with a draw of the cards of which no event has told it, in: open"),
        ("told_move", "leak", None, "changes with a move of seat 0 of which no event has told it, in: open"),
        ("stale_view", "leak", None, "extra"),
        ("lost_card", "cards", None, "were lost"),
        ("endless", "ends", "def apply", "OVER after 100,000 decisions"),
        ("endless_loop", "ends", "while view.fault", "this while loop had not ended"),
        ("no_move", "moves", "def legal_moves", "has no legal move"),
        ("out_of_bounds", "bounds", "view.card // 13", "is out of bounds with size 4"),
        ("no_seat", "moves", "def apply", "must set state.mover to a seat"),
        ("no_first_seat", "moves", "def start", "must set state.mover to a seat"),
        ("no_winner", "winners", "def winners", "one seat or more"),
        ("fraction", "score", "def score", "whole numbers"),
        ("bad_feature", "actions", "return 13 //", "ZeroDivisionError"),
        ("bad_strategy", "strategies", "return 5", "returned 5, which is not a legal move"),
    ],
)
def test_a_planted_fault_fails_its_own_check_and_no_other(tmp_path, fault, check, code, words):
    path = planted(tmp_path, fault)
    failed = rows(path, "failed")
    assert list(failed) == [check]
    assert words in failed[check]["detail"]
    assert code is None or place(path, code) in failed[check]["detail"]


@pytest.mark.parametrize(
    "edits",
    [
        {"state.bids[seat] = move": "state.bids[seat] = random.randint(0, 1)"},
        {"state.bids[seat] = move": "state.bids[seat] = numpy.random.randint(2)"},
        {"fault = FAULT": "fault = random.choice([0])"},
        {
            "class View": "SHUFFLED = random.sample(range(99), 99)\nclass View",
            "fault = FAULT": "fault = 0 * SHUFFLED[0]",
        },
        {"fault = FAULT": "extra = time.perf_counter_ns()"},
    ],
)
def test_a_result_that_the_seed_does_not_fix_is_caught(tmp_path, edits):
    assert "seed" in rows(
        planted(tmp_path, edits={**edits, "import *": "import *\nimport random, time, numpy"}), "failed"
    )


def test_a_fault_at_one_player_count_is_found_and_names_it(tmp_path):
    assert rows(planted(tmp_path, "many_players"), "failed")["bounds"]["players"] == 4


def test_a_fault_at_the_end_of_an_options_range_is_found_and_refused_values_are_no_fault(tmp_path):
    prepare = 'fault = NO_WINNER * (rules["size"] == 900)\n    if rules["size"] == 1: raise InputError("too small")'
    edits = {"fault = FAULT": prepare, "max_moves=2": 'max_moves=2, options=[Whole("size", "", 5, 1, 900)]'}
    data = montecard.check(planted(tmp_path, edits=edits), games=10).to_dict()
    assert [(row["check"], row["rules"]) for row in data["checks"] if row["status"] == "failed"] == [
        ("winners", {"size": 900})
    ]
    assert data["refused_tables"] >= 2


def test_with_no_events_a_plain_leak_is_still_caught_and_finding_none_is_no_pass(tmp_path):
    silent = {"events=[DEAL],": "", "DEAL.emit": "# "}
    assert "shows the hidden hands[" in rows(planted(tmp_path, "peek", silent), "failed")["leak"]["detail"]
    assert "leaves another seat's extra" in rows(planted(tmp_path, "stale_view", silent), "failed")["leak"]["detail"]
    assert "leak" in rows(planted(tmp_path, "none", silent), "skipped")


def test_an_event_that_cannot_be_told_is_not_called_a_leak(tmp_path):
    failed = rows(planted(tmp_path, edits={"str(event.card)": "event.crd"}), "failed")
    assert list(failed) == ["replay"]
    assert 'no field "crd". Did you mean "card"?' in failed["replay"]["detail"]


def test_no_check_passes_once_a_fault_has_stopped_the_play(tmp_path):
    assert list(rows(planted(tmp_path, "no_move"), "passed")) == ["definition"]


def test_a_faulty_game_exits_with_1_and_a_missing_one_with_2(tmp_path, capsys):
    path = planted(tmp_path, edits={"def score(state, scores):": "def score(state, scores)"})
    assert invoke(["check", str(path)]) == 1
    assert f"definition failed:\n{place(path, 'def score')}SyntaxError" in capsys.readouterr().out
    assert invoke(["check", str(tmp_path / "missing.py")]) == 2


def test_a_strategy_that_writes_to_the_view_is_caught(tmp_path):
    failed = rows(planted(tmp_path, edits={"    return 5 if": "    view.open += 1\n    return 5 if"}), "failed")
    assert "bold changes the view's open" in failed["strategies"]["detail"]
