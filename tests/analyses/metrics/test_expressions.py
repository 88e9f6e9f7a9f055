import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from montecard.analyses.claim.delta_method import DeltaMethod
from montecard.analyses.experiment.setup import set_up
from montecard.analyses.metrics.event_expressions import bound, event_named, work_out
from montecard.analyses.metrics.expressions import read_expression
from montecard.analyses.metrics.terms import TermTask
from montecard.sim.engine.moments import add_to
from montecard.sim.errors import InputError
from montecard.sim.loading.registry import find_game
from montecard.strategies.text.expressions import parse_expression
from tests.refusals import refused

SPICY = find_game("spicy")
CHALLENGE = event_named(SPICY, "challenge")
MIXED = ("threshold(pile=3)", "threshold")


def sample(text, strategies=MIXED, blocks=300):
    task = TermTask((set_up(SPICY, strategies, 4, None, 3),), read_expression(SPICY, text, 4))
    return DeltaMethod(task, task(0, blocks))


def value(text, **options):
    return sample(text, **options).levels[0]


@pytest.fixture(scope="module")
def games():
    return set_up(SPICY, MIXED, 4, None, 3).play(0, 1200, [CHALLENGE], leads=True)


def test_terms_are_the_means_of_the_games_played(games):
    shares = games.winners / games.winners.sum(axis=1, keepdims=True)
    expected = {
        "win_rate": shares[games.seating == 0].mean(),
        "score(1)": games.scores[games.seating != 0].mean(),
        "seat_win_rate(2) - 1 / players": shares[:, 2].mean() - 0.25,
        "-seat_score(3) * 2": -2 * games.scores[:, 3].mean(),
        "ＰＬＡＹＳ ÷ decisions": games.metric("plays").sum() / games.metric("decisions").sum(),
        "lead_changes": games.metric("lead_changes").mean(),
    }
    assert {text: value(text) for text in expected} == pytest.approx(expected)


def test_event_terms_take_conditions_labels_and_the_player(games):
    rows, fields = games.events(CHALLENGE)
    chosen = (fields["trait"] == 1) & (games.seating[rows, fields["seat"]] == 0)
    where = "where trait == number and player == 0"
    assert value(f"count(challenge {where})") == pytest.approx(chosen.sum() / 1200)
    assert value(f"mean(challenge.won {where})") == pytest.approx(fields["won"][chosen].mean())
    assert value("sum(challenge.won * challenge.pile)") == pytest.approx(fields["won"] @ fields["pile"] / 1200)
    assert value("mean(challenge.pile > 3) + 0 * count(play)") == pytest.approx((fields["pile"] > 3).mean())


def test_among_players_who_are_alike_the_first_player_is_not_the_first_seat():
    alike = {"strategies": ["threshold"]}
    assert value("count(play where player == 0) / plays", **alike) == pytest.approx(0.25)
    assert value("count(play where play_number == 1 and player == 0)", **alike) == 0.25
    assert value("count(play where play_number == 1 and seat == 0)", **alike) == 1


def test_the_error_of_a_difference_of_ratios_agrees_with_the_jackknife(games):
    names = ("challenges_won", "challenges", "lies", "plays")
    blocks = np.array([games.metric(name).reshape(-1, 4).sum(axis=1) for name in names])
    won, made, lies, plays = blocks.sum(axis=1, keepdims=True) - blocks
    error = np.std(won / made - lies / plays) * 299**0.5
    reach = sample("challenges_won / challenges - lies / plays").half_width(0.95, 300 * 10**6)
    assert reach * 1000 == pytest.approx(1.96 * error, rel=0.02)


def test_the_sums_do_not_depend_on_how_the_blocks_are_cut():
    whole = sample("mean(challenge.pile where won) - score", blocks=50)
    parts = {}
    for first, blocks in ((0, 0), (0, 7), (7, 43)):
        add_to(parts, whole.task(first, blocks))
    assert parts == whole.tally


@pytest.mark.parametrize(
    ("text", "is_rate"),
    [
        ("win_rate", True),
        ("ties", True),
        ("mean(challenge.won)", True),
        ("mean(challenge.pile > 4)", True),
        ("seat_win_rate(0) - 1 / players", True),
        ("passes", False),
        ("mean(play.play_number)", False),
        ("mean(trophy.trophies where trophies == 1)", False),
        ("sum(challenge.won)", False),
        ("100 * win_rate", False),
    ],
)
def test_only_means_of_yes_or_no_are_rates(text, is_rate):
    assert sample(text, blocks=20).is_rate == is_rate


def test_a_divisor_that_may_be_0_gives_no_interval():
    interval = sample("plays / (seat_score(0) - seat_score(2))", blocks=20).interval(0.95)
    assert interval.has_value and not interval.has_ends


def test_a_condition_may_guard_its_divisor():
    fields = {"hand": np.array([0, 1, 4]), "pile": np.array([5, 5, 5])}
    for text, expected in {"hand > 0 and pile / hand > 2": [0, 1, 0], "not hand or pile / hand < 2": [1, 0, 1]}.items():
        assert work_out(bound(CHALLENGE, parse_expression(text)), fields).tolist() == expected
    with refused("bad_metric", "x > 0"):
        work_out(bound(CHALLENGE, parse_expression("pile / hand > 2")), fields)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("chalenges", ["unknown_name", '"challenges"']),
        ("mean(chalenge.won)", ["unknown_name", '"challenge"']),
        ("mean(challenge.wn)", ["unknown_name", '"won"']),
        ("count(challenge where trait == spise)", ["unknown_name", '"spice"']),
        ("count(challenge where spice)", ["bad_metric", "trait =="]),
        ("maen(challenge.won)", ["unknown_name", '"mean"']),
        ("challenge.won", ["bad_metric", "mean(challenge.won)"]),
        ("mean(plays)", ["bad_metric", "mean(EVENT.FIELD)"]),
        ("mean(challenge.won / pile)", ["bad_metric", "mean"]),
        ("plays > 30", ["bad_metric", "--above"]),
        ("plays / 0", ["bad_metric"]),
        ("1 + players", ["bad_metric", "win_rate"]),
        ("seat_win_rate(4)", ["bad_metric", "seat_win_rate", "3"]),
        ("(" * 60 + "plays" + ")" * 60, ["over_limit", "50"]),
        ("+".join(f"count(play where pile == {pile})" for pile in range(41)), ["over_limit", "40"]),
        ("__import__('os')", ["unknown_name", "__import__"]),
    ],
)
def test_a_mistake_is_refused_with_its_cause(text, cause):
    with refused(*cause):
        read_expression(SPICY, text, 4)


WORDS = ["plays", "score", "mean(", "count(", "sum(", "abs(", "challenge", "challenge.won", "where", "pile", "trait"]


@given(st.lists(st.sampled_from([*WORDS, "spice", "not", "and", "==", *"()+-/,.02'"]), max_size=8))
def test_any_text_is_measured_or_refused(words):
    with contextlib.suppress(InputError):
        sums = sample(" ".join(words), blocks=3)
        assert np.isfinite(sums.interval(0.95).value) == bool(sums.levels)
