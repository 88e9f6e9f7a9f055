import json
import shlex

import pytest

import montecard
from benchmarks.lottery import LOTTERY
from benchmarks.raffle import RAFFLE
from montecard.analyses.claim.delta_method import DeltaMethod
from montecard.analyses.claim.sequential import PATIENCE, Bounds
from montecard.analyses.claim.verdict import SLOW_MAX_GAMES, overall_verdict
from montecard.analyses.commands import ClaimRequest
from montecard.analyses.stats.intervals import ConfidenceInterval
from montecard.cli import invoke
from montecard.reports.pages import page_of
from montecard.sim.parallel.runner import Runner
from tests.analyses.toy_games import LOW_KUHN
from tests.findings import findings
from tests.refusals import refused

EAGER = {"strategy": "threshold(pile=3)", "beats": "threshold"}
RATIO = {"strategies": "threshold", "metric": "challenges_won / challenges"}


def claim(**options):
    return montecard.claim("spicy", **{"players": 4, "seed": 2, "jobs": 1, **options}).to_dict()


def timeless(data):
    return {key: value for key, value in data.items() if key != "seconds"}


class Recorder(Runner):
    """Keeps the requests, and is interrupted at the given call, when half of that has been played."""

    def __init__(self, interrupt_at=None):
        super().__init__(1)
        self.calls, self.interrupt_at = [], interrupt_at

    def play(self, requests):
        self.calls.append(requests)
        if len(self.calls) != self.interrupt_at:
            return super().play(requests)
        played = super().play([type(each)(each.task, each.start, (each.start + each.stop) // 2) for each in requests])
        self.interrupted = True
        return played


@pytest.mark.parametrize(
    ("bounds", "paired", "low", "high", "verdict"),
    [
        (Bounds(above=0), True, 0.006, 0.02, "supported"),
        (Bounds(above=0), True, -0.02, -0.006, "refuted"),
        (Bounds(above=0), True, 0.001, 0.02, "undecided"),
        (Bounds(above=0), True, -0.02, -0.001, "undecided"),
        (Bounds(above=0.02), True, 0.021, 0.03, "undecided"),
        (Bounds(above=0.02), True, 0.001, 0.014, "refuted"),
        (Bounds(above=0), True, 0.001, 0.004, "no practical difference"),
        (Bounds(above=0), True, -0.001, 0.006, "undecided"),
        (Bounds(above=0), False, 0.001, 0.004, "supported"),
        (Bounds(below=0), True, -0.02, -0.006, "supported"),
        (Bounds(below=1), False, 0.99, 1, "undecided"),
        (Bounds(0.45, 0.55), False, 0.46, 0.55, "supported"),
        (Bounds(0.45, 0.55), False, 0.44, 0.46, "undecided"),
        (Bounds(0.45, 0.55), False, 0.56, 0.6, "refuted"),
    ],
)
def test_the_verdict_follows_from_the_interval(bounds, paired, low, high, verdict):
    assert bounds.verdict(ConfidenceInterval((low + high) / 2, low, high), 0.005, paired) == verdict


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        ("SSSS", ("supported", [])),
        ("SSSU", ("undecided", [])),
        ("SSRR", ("depends", ["field"])),
        ("SRSU", ("depends", ["players"])),
        ("SSSR", ("depends", ["field", "players"])),
    ],
)
def test_fields_that_disagree_say_on_what_it_depends(verdicts, expected):
    names = {"S": "supported", "R": "refuted", "U": "undecided"}
    rows = zip("aabb", (3, 4, 3, 4), verdicts, strict=True)
    fields = [{"against": field, "players": count, "verdict": names[letter]} for field, count, letter in rows]
    assert overall_verdict(fields) == expected


def test_a_comparison_is_the_difference_of_two_runs_on_the_same_deals():
    data = claim(**EAGER, against="honest", margin=0.02)
    (row,) = data["fields"]
    runs = [
        montecard.run("spicy", [first, "honest"], players=4, games=4 * row["blocks"], seed=2, jobs=1).to_dict()
        for first in EAGER.values()
    ]
    own, other = (run["players"][0]["win_rate"] for run in runs)
    assert (row["value"], row["baseline"], row["estimate"]) == pytest.approx((own, other, own - other))
    assert (data["verdict"], data["games"]) == ("refuted", 8 * row["blocks"])
    assert row["high"] - row["estimate"] <= 0.02


def test_rules_are_compared_as_the_given_less_the_changed():
    data = claim(
        strategies="threshold", metric="plays", rules={"end_depth": 20}, versus_rules={"end_depth": 10}, above=0
    )
    (row,) = data["fields"]
    other = montecard.run("spicy", "threshold", games=row["blocks"], seed=2, rules={"end_depth": 10}).to_dict()
    assert (data["verdict"], row["baseline"]) == ("supported", pytest.approx(other["metrics"]["plays"]))


def test_a_strategy_does_not_differ_from_itself():
    data = claim(strategy="threshold", beats="same=threshold(pile=5)", against="random")
    assert (data["verdict"], data["fields"][0]["low"], data["fields"][0]["high"]) == ("no practical difference", 0, 0)


@pytest.mark.parametrize(
    "sides",
    [
        ("threshold but challenge when pile > 50", "threshold"),
        ("threshold", "threshold but challenge when chance(0.5) and pile > 50"),
    ],
)
def test_advice_that_never_applied_gets_no_verdict(sides):
    data = claim(strategy=sides[0], beats=sides[1], margin=0.05)
    (row,) = data["fields"]
    assert data["verdict"] == "undecided" and row["never_applied"] and row["applies"] == 0
    assert PATIENCE <= data["games"] < 2 * PATIENCE
    assert page_of(data).finding.code == "never_applied" and "games_ran_out" not in findings(data)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("challenge when pile > 5 and pile < 3", ["never_applies", "cards"]),
        ("challenge when pile == 3 and (pile == 4 or not pile >= 0)", ["never_applies", "cards"]),
        ("challenge when chance(0)", ["never_applies", "cards"]),
        ("challenge when players == 3", ["never_applies", "4"]),
        ("param on = 0; challenge when on > 0", ["never_applies", "parameters"]),
    ],
)
def test_advice_that_cannot_apply_is_refused_before_any_game(rule, cause):
    with refused(*cause):
        ClaimRequest("spicy", strategy=f"threshold but {rule}", beats="threshold", players=4, seed=1).ask()


def test_a_rule_for_another_player_count_may_stand_beside_one_that_applies():
    ClaimRequest(
        "spicy", strategy="threshold but pass when players == 3; challenge", beats="threshold", players=4, seed=1
    ).ask()


def raffle(edge, seed=1, **options):
    """The effect is `edge` hundredths of the usual margin."""
    sides = {"strategy": "random but bold", "beats": "random but meek", "rules": {"edge": edge}}
    return ClaimRequest(RAFFLE, **sides, **options, explain=False, seed=seed).ask().answer(Runner(1))


def test_the_usual_margin_of_a_win_rate_is_a_twenty_fifth_of_the_fair_share():
    data = raffle(1000, players="2,4,5")
    assert [row["margin"] for row in data["fields"]] == pytest.approx([0.02, 0.01, 0.008])
    assert raffle(1000, metric="100 * win_rate")["margin"] == pytest.approx(1)


def test_the_usual_margin_of_any_other_metric_is_the_same_for_every_seed():
    """The metric's size is about 20, where 1% of it is rounded down to either 0.1 or 0.2."""
    options = {"metric": "takings * 3.746", "above": 0, "rules": {"odds": 10**7}, "max_games": 256}
    assert len({lottery(seed, **options)["margin"] for seed in range(8)}) == 1


@pytest.mark.parametrize(("edge", "side"), [(55, 1), (-55, -1)])
def test_a_real_effect_within_the_margin_makes_no_practical_difference_and_is_said_to_lean(edge, side):
    found = [raffle(edge, seed) for seed in range(5)]
    assert {data["verdict"] for data in found} == {"no practical difference"}
    assert all(findings(data)["leans"]["side"] == side for data in found)


def test_an_effect_on_the_margin_is_said_to_sit_there():
    data = raffle(100)
    assert (data["verdict"], data["fields"][0]["on_edge"]) == ("undecided", True) and data["games"] < 2_000_000
    assert page_of(data).finding.code == "on_margin" and "games_ran_out" not in findings(data)


def test_more_games_narrow_the_interval_and_leave_the_margin_and_the_verdict():
    (first,) = raffle(55)["fields"]
    (later,) = raffle(55, min_games=4 * first["games"])["fields"]
    assert (later["verdict"], later["margin"]) == (first["verdict"], first["margin"])
    assert later["high"] - later["low"] < 0.55 * (first["high"] - first["low"])


def test_several_fields_widen_the_intervals_and_may_disagree():
    options = {"strategy": "threshold(pile=6)", "beats": "threshold", "margin": 1e-4}
    alone, several = claim(**options, players=2, max_games=3000), claim(**options, players="2:4", max_games=9000)
    assert (several["verdict"], several["depends_on"]) == ("depends", ["players"])
    assert [row["players"] for row in several["fields"]] == [2, 3, 4] and several["games"] <= 9000
    one, same = alone["fields"][0], several["fields"][0]
    assert one["estimate"] == same["estimate"]
    assert (same["high"] - same["low"]) / (one["high"] - one["low"]) == pytest.approx(2.394 / 1.96, rel=0.03)


def test_a_quantity_is_judged_against_its_bounds():
    bounds = ({"between": ("30%", 0.4)}, {"between": "0.45,0.55"}, {"above": 0.3}, {"below": 0.3})
    assert [claim(**RATIO, **each, margin=0.02)["verdict"] for each in bounds] == ["supported", "refuted"] * 2


def test_the_usual_margin_follows_the_scale_of_the_metric():
    metrics = ("win_rate", "challenges_won / challenges", "score", "plays")
    assert [claim(**EAGER, metric=each, max_games=500)["margin"] for each in metrics] == [0.01, 0.005, 0.1, 0.2]


def test_the_result_is_the_same_for_any_jobs_and_its_command_repeats_it(capsys):
    data = claim(**EAGER, against=["honest", "threshold"], players=[3, 4], metric="score", margin=0.5, jobs=3)
    assert invoke([*shlex.split(data["command"])[1:], "--jobs", "1", "--json"]) == 0
    assert timeless(json.loads(capsys.readouterr().out)) == timeless(data)


def test_a_clear_claim_takes_few_looks():
    runner = Recorder()
    ClaimRequest("spicy", **EAGER, seed=1).ask().answer(runner)
    assert sum(call[0].task.is_kept for call in runner.calls) <= 3


def test_an_interrupted_claim_reports_what_it_has():
    data = ClaimRequest("spicy", **EAGER, seed=1).ask().answer(Recorder(interrupt_at=1))
    assert (data["partial"], data["fields"][0]["blocks"], data["verdict"]) == (True, 128, "refuted")


def test_a_table_that_searches_gets_fewer_games():
    class Stop(Exception):
        pass

    class Counting(Runner):
        def play(self, requests):
            raise Stop(requests[0].stop)

    question = ClaimRequest("spicy", strategy="search but pass", beats="threshold", players=4, seed=1).ask()
    with pytest.MonkeyPatch.context() as patch, pytest.raises(Stop, match=f"^{SLOW_MAX_GAMES // 5}$"):
        patch.setattr("montecard.analyses.claim.sequential.FIRST_LOOK", 10**9)
        question.answer(Counting(1))


def test_a_field_in_which_the_metric_has_no_value_stays_undecided():
    result = montecard.claim(
        "spicy", "honest", against=["honest", "threshold"], metric=RATIO["metric"], below=0.5, max_games=2000, seed=1
    )
    quiet, lively = result.to_dict()["fields"]
    assert (quiet["verdict"], quiet["estimate"], lively["verdict"]) == ("undecided", None, "supported")
    assert "honest" in findings(result)["no_value"]["where"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({**RATIO, "between": (0.55, 0.45)}, ["bad_bounds", "0.55", "0.45"]),
        ({**RATIO, "between": (0.5,)}, ["bad_bounds"]),
        ({**RATIO, "between": (0, 1), "above": 0}, ["conflicting_options", "--between"]),
        ({**RATIO, "above": float("nan")}, ["bad_value", "above"]),
        (RATIO, ["missing_option", "--metric"]),
        ({**RATIO, "strategies": "honest", "above": 0, "max_games": 1000}, ["no_value"]),
        ({"metric": "win_rate", "above": 45}, ["bad_bounds", "45%"]),
        ({"metric": "plays", "above": 1, "against": "honest"}, ["missing_option", "--against"]),
        ({"beats": "honest"}, ["missing_option", "--strategy"]),
        ({**EAGER, "metric": "scor"}, ["unknown_name", '"score"']),
        ({**EAGER, "margin": 0}, ["bad_bounds"]),
        ({**EAGER, "margin": 1}, ["bad_bounds", "1%"]),
        ({**EAGER, "max_games": 0}, ["bad_value", "max_games"]),
        ({**EAGER, "players": "2:9"}, ["bad_players", "6"]),
        ({**EAGER, "players": "5:3"}, ["bad_range"]),
        ({**EAGER, "against": ["honest", "honest"]}, ["given_twice", "honest"]),
        ({**EAGER, "versus_rules": {"end_depth": 9}}, ["conflicting_options", "--versus-rule"]),
        ({**RATIO, "above": 0, "versus_rules": {"end_dept": 9}}, ["unknown_name", '"end_depth"']),
    ],
)
def test_a_claim_that_makes_no_sense_is_refused_with_the_cause(options, cause):
    with refused(*cause):
        claim(**options)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (EAGER, "Refuted: the 3-card challenger wins less often than the 5-card challenger."),
        (
            {**EAGER, "players": "3,4"},
            "That is against 5-card challengers with 3 and 4 players.",
        ),
        ({**EAGER, "strategy": "threshold(pile=6)", "players": "2,4"}, "It depends on the number of players"),
        ({**EAGER, "max_games": 1}, "too few games"),
        ({**RATIO, "between": (0.3, 0.4)}, "That is among "),
        ({**RATIO, "below": 0, "versus_rules": {"end_depth": 9}}, "with depth of the end card set to 39 than with"),
    ],
)
def test_the_verdict_is_put_in_words_with_its_conditions(options, words):
    result = montecard.claim("spicy", **{"seed": 1, "max_games": 3000, "jobs": 1, **options})
    assert words in repr(result)
    both_sides = len(result.fields) == 1 and "between" not in options and result.fields.baseline.notna().all()
    assert len(result._page.charts[0].rows()) == len(result.fields) + both_sides


@pytest.mark.parametrize(
    ("bounds", "verdict"), [({"above": 100}, "refuted"), ({"below": 100}, "refuted"), ({"above": 99}, "supported")]
)
def test_the_win_rate_of_equal_players_is_exact_and_ends_play_at_once(bounds, verdict):
    data = claim(strategies="threshold", metric="100 * win_rate * players", players=3, **bounds)
    assert (data["verdict"], data["games"]) == (verdict, 256)
    assert data["fields"][0]["low"] == data["fields"][0]["high"] == 100


@pytest.mark.parametrize("metric", ["ties", "mean(challenge.won)", "comebacks"])
def test_a_percentage_without_its_sign_is_refused_for_any_rate(metric):
    with refused("bad_bounds", "45%"):
        ClaimRequest("spicy", "threshold", metric=metric, between=(45, 55), seed=1).ask()


def test_the_command_keeps_a_versus_rule_that_is_drawn_at_random(capsys):
    rules = {"rules": {"objectives": "none"}, "versus_rules": {"objectives": "random"}}
    data = montecard.claim(
        "moustache", "random", metric="margin", above=0, max_games=100, seed=1, jobs=1, **rules
    ).to_dict()
    assert invoke([*shlex.split(data["command"])[1:], "--json"]) == 0
    assert timeless(json.loads(capsys.readouterr().out)) == timeless(data)


@pytest.mark.parametrize(
    ("options", "warning"),
    [
        ({**EAGER, "margin": 0.5}, {"margin_lacks_percent": {"margin": 0.5, "points": 50}}),
        ({**RATIO, "between": (30, 40)}, {"bound_lacks_percent": {"n": 30}}),
        ({**EAGER, "margin": 0.05}, {}),
        ({**RATIO, "between": ("30%", "40%")}, {}),
    ],
)
def test_a_number_that_was_likely_meant_as_a_percentage_gets_a_warning(options, warning):
    warnings = page_of(claim(**options)).warnings
    assert [each.codes for each in warnings] == [warning] * bool(warning)


def lottery(seed=1, **options):
    return montecard.claim(LOTTERY, "random", seed=seed, jobs=1, **options).to_dict()


@pytest.mark.parametrize(
    "options",
    [
        {"metric": "jackpot", "below": 0.25},
        {"metric": "sum(payout.size)", "below": 0.25},
        {"metric": "stake + jackpot", "below": 1000.25},
        {"metric": "jackpot", "below": 0.1, "versus_rules": {"prize": 100}},
    ],
    ids=str,
)
def test_a_claim_waits_until_the_size_of_a_rare_quantity_has_been_seen(options):
    assert {lottery(seed, **options, margin=0.2)["verdict"] for seed in range(4)} == {"refuted"}


def test_too_few_games_give_no_interval_for_a_size_that_was_never_seen():
    (row,) = lottery(metric="jackpot", below=5, rules={"odds": 10**7}, max_games=5000)["fields"]
    assert (row["verdict"], row["high"], row["never_seen"]) == ("undecided", None, True)


def test_the_margin_does_not_depend_on_whether_a_rare_value_turned_up_early():
    options = {"metric": "takings", "above": 0, "rules": {"odds": 300}, "max_games": 256}
    assert max(lottery(seed, **options)["margin"] for seed in range(8)) <= 0.1


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"metric": "jackpot", "above": 0}, "never_seen"),
        ({"metric": "jackpot / takings", "above": 0}, "never_seen"),
        ({"metric": "stake", "below": 1000}, "never_varied"),
    ],
)
def test_a_quantity_that_never_leaves_the_bound_is_said_to_and_asks_for_no_more_games(options, code):
    page = page_of(lottery(**options, rules={"odds": 10**7}))
    assert page.finding.codes[code]["games"] == 131_072 and "games_ran_out" not in page.codes


@pytest.mark.parametrize(("metric", "most"), [("win_rate(1)", 1 / 3), ("100 * win_rate(1)", 100 / 3), ("1 - ties", 1)])
def test_an_interval_stays_within_what_is_possible(metric, most):
    (row,) = claim(strategies=["random", "threshold"], metric=metric, above=0, max_games=24)["fields"]
    assert row["low"] >= 0 and row["high"] == pytest.approx(most)


@pytest.mark.parametrize("metric", ["score", "score - score(1)", "-score"])
def test_where_the_lowest_score_wins_the_lower_scorer_beats_the_other(metric):
    options = {"strategy": "random but fold; check", "beats": "random", "metric": metric, "margin": 0.1}
    data = montecard.claim(LOW_KUHN, **options, seed=1, jobs=1).to_dict()
    said = "good advice?" if metric == "score" else "than with the random player"
    assert data["verdict"] == "supported" and page_of(data).title.endswith(said)


def test_the_tests_of_a_claim_spend_a_half_a_sixth_and_so_on_and_together_all_the_risk(monkeypatch):
    risks, interval = [], DeltaMethod.interval
    monkeypatch.setattr(DeltaMethod, "interval", lambda self, level: risks.append(1 - level) or interval(self, level))
    data = lottery(metric="seat_win_rate(0)", above=0.5, margin=0.5, max_games=4096)
    assert data["verdict"] == "undecided"
    assert risks == pytest.approx([0.05 / 2, 0.05 / 6, 0.05 / 12, 0.05 / 20, 0.05 / 5]) and sum(risks) <= 0.05 + 1e-12


def test_a_look_that_cannot_end_play_spends_nothing(monkeypatch):
    risks, interval = [], DeltaMethod.interval
    monkeypatch.setattr(DeltaMethod, "interval", lambda self, level: risks.append(1 - level) or interval(self, level))
    lottery(metric="seat_win_rate(0)", above=0.1, margin=0.02, players=[2, 3])
    assert len(risks) >= 4 and risks == pytest.approx([0.05 / 2 / 2] * len(risks))
