import pandas as pd
import pytest

import montecard
from montecard.analyses.store.disk import GAMES
from montecard.reports.pages import page_of
from tests.analyses.toy_games import KUHN


def claim(strategy, beats="random", **options):
    options = {"against": "random", "metric": "score", "margin": 0.02, "seed": 1, "jobs": 1, **options}
    return montecard.claim(KUHN, strategy=strategy, beats=beats, **options).to_dict()


# A random player faces a bet with a given card in 1 game of 8, and folds half the time. To call instead gains 3 chips
# with the king, and with the queen gains 3 or loses 1.
@pytest.mark.parametrize(
    ("advice", "applies", "worth"),
    [
        ("call when card == 2", 1 / 16, 3),
        ("call when card == 1", 1 / 16, 1),
        ("call when card == 0", 1 / 16, -1),
        ("call when card == 1 and chance(0.5)", 1 / 32, 1),
    ],
)
def test_how_often_advice_applies_and_its_worth_then_are_those_worked_out_by_hand(advice, applies, worth):
    (row,) = claim(f"random but {advice}")["fields"]
    found = row["when_applies"]
    assert row["applies"] == pytest.approx(applies, abs=4 * (applies / found["games"] * 2) ** 0.5)
    assert found["low"] <= worth <= found["high"] and found["high"] - found["low"] < 0.6
    assert found["verdict"] == ("supported" if worth > 0 else "refuted")


def test_a_ratio_is_taken_over_the_games_that_parted_alone():
    found = claim("random but call when card == 2", metric="score / moves")["fields"][0]["when_applies"]
    assert (found["value"], found["baseline"]) == pytest.approx((6 / 7, -3 / 7), abs=0.02)  # in 7/3 moves
    found = claim("random but call when card == 2", metric="win_rate")["fields"][0]["when_applies"]
    assert (found["value"], found["baseline"], found["high"]) == (1, 0, 1)


@pytest.mark.parametrize(
    ("strategy", "beats"),
    [
        ("random but call when card == 7 and chance(0.5)", "random"),
        (
            "random but call when card == 1 and chance(0.5) but call when card == 7 and chance(0.5)",
            "random but call when card == 1 and chance(0.5)",
        ),
        ("random but call when card == 2 but call when card == 2", "random but call when card == 2"),
    ],
)
def test_games_do_not_part_because_a_rule_drew_a_number_or_made_the_same_move(strategy, beats):
    data = claim(strategy, beats, max_games=4000)
    assert data["fields"][0]["applies"] == 0 and "never_changed_a_move" in page_of(data).finding.codes


def test_advice_that_hardly_ever_applies_is_too_rare_to_judge():
    data = claim("random but call when card == 2 and chance(0.03)", max_games=8000)
    found = data["fields"][0]["when_applies"]
    assert 0 < found["parted"] < 30 and (found["verdict"], found["estimate"]) == ("undecided", None)
    assert page_of(data).finding.codes["too_rare"]["n"] == found["parted"]


def test_no_practical_difference_comes_with_the_worth_where_it_applies():
    data = claim("random but call when card == 2 and chance(0.03)", margin=0.03, max_games=80_000)
    assert (data["verdict"], data["fields"][0]["when_applies"]["verdict"]) == ("no practical difference", "supported")
    page = page_of(data)
    assert (page.verdict, page.finding.code) == ("seldom arises", "seldom")
    assert page.finding.codes["when_applies"]["gap"].startswith("+3.0")


def test_advice_that_seldom_arises_is_played_until_it_has_often_been_seen():
    (row,) = claim("random but call when card == 1 and chance(0.2)", margin=0.1)["fields"]
    assert row["verdict"] == "no practical difference" and row["when_applies"]["parted"] >= 250


def test_the_figures_are_the_same_for_any_jobs_and_every_game_can_be_kept(tmp_path):
    one, kept = (
        claim("random but call when card == 1", **how) for how in ({}, {"jobs": 2, "out": tmp_path, "keep_games": True})
    )
    assert one["fields"] == kept["fields"] and len(pd.read_parquet(tmp_path / GAMES)) == kept["games"]


def test_the_worth_of_common_advice_rests_on_all_the_games_of_the_verdict():
    (row,) = claim("random but call when card == 1", margin=0.003)["fields"]
    found = row["when_applies"]
    assert found["estimate"] * row["applies"] == pytest.approx(row["estimate"])
    assert found["low"] <= 1 <= found["high"] and found["value"] - found["baseline"] == pytest.approx(found["estimate"])


def test_a_kept_game_is_the_one_that_its_set_up_runs(tmp_path):
    claim("random but call when card == 1 and chance(0.5)", max_games=600, out=tmp_path / "claim", keep_games=True)
    kept = pd.read_parquet(tmp_path / "claim" / GAMES).sort_values("game_index")
    kept = kept[kept.setup.str.contains("chance")]
    assert kept.setup.str.contains("--paired-luck").all()
    players = ["random but call when card == 1 and chance(0.5)", "random"]
    montecard.run(KUHN, players, games=len(kept), seed=1, paired_luck=True, out=tmp_path / "run", keep_games=True)
    assert list(pd.read_parquet(tmp_path / "run" / GAMES).sort_values("game_index").score_0) == list(kept.score_0)


def test_paired_luck_leaves_the_chances_of_a_strategy_as_they_were():
    # Were the second decision of a game to draw the first one's number again, it would always fold after a check.
    players = ["random but check when chance(0.5); bet; fold when chance(0.5); call", "random but bet; call"]
    scores = [montecard.run(KUHN, players, games=200_000, seed=1, paired_luck=each).players for each in (False, True)]
    plain, paired = (each.iloc[0] for each in scores)
    assert abs(plain.score - paired.score) < plain.score_high - plain.score_low
