import numpy as np
import pandas as pd
import pytest

import montecard
from montecard.analyses.experiment.setup import set_up
from montecard.analyses.metrics.event_expressions import event_named
from montecard.reports.pages import page_of
from tests.findings import findings
from tests.refusals import refused

TABLE = {"players": 4, "seed": 2}
STRATEGIES = ["random", "threshold(pile=3)"]


@pytest.fixture(scope="module")
def challenges():
    setup = set_up("spicy", STRATEGIES, rules={}, **TABLE)
    event = event_named(setup.game, "challenge")
    outcomes = setup.play(0, 2000, [event])
    games, fields = outcomes.events(event)
    return pd.DataFrame({**fields, "block": games // 4, "player": outcomes.seating[games, fields["seat"]]})


def rows(strategies=STRATEGIES, **asked):
    return montecard.events("spicy", strategies, event="challenge", games=2000, **TABLE, **asked).rows


def test_groups_and_means_are_those_of_the_events_themselves(challenges):
    found = rows(by=["pile", "is_wild"], mean=["won", "hand"], where="owner_hand > 1")
    expected = challenges.query("owner_hand > 1").groupby(["pile", "is_wild"])
    assert list(zip(found.pile, found.is_wild, strict=True)) == list(expected.groups)
    assert found.events.tolist() == expected.size().tolist()
    assert found.per_game.tolist() == pytest.approx((expected.size() / 2000).tolist())
    assert found.mean_won.tolist() == pytest.approx(expected.won.mean().tolist())
    assert found.mean_hand.tolist() == pytest.approx(expected.hand.mean().tolist())


def test_the_interval_is_by_block(challenges):
    (row,) = rows(mean="hand").itertuples()
    residuals = (challenges.hand - challenges.hand.mean()).groupby(challenges.block).sum()
    error = np.sqrt((residuals**2).sum()) / len(challenges)
    assert (row.mean_hand_high - row.mean_hand_low) / 2 == pytest.approx(1.96 * error, rel=0.03)


def test_players_and_labelled_fields_are_shown_by_name(challenges):
    found = rows(by="player,trait")
    assert found.player.tolist() == ["random"] * 2 + ["threshold(pile=3)"] * 2
    assert found.trait.tolist() == ["spice", "number"] * 2
    assert found.events[0] == len(challenges.query("player == 0 and trait == 0"))


def test_a_player_among_its_like_is_not_mistaken_for_seat_0():
    found = rows(["me=threshold", "threshold"], by="player")
    assert found.per_game[0] == pytest.approx(found.per_game[1] / 3)


def test_events_add_up_to_the_metric_for_any_jobs():
    counted = montecard.run("spicy", STRATEGIES, games=2000, **TABLE).to_dict()["metrics"]["challenges"]
    assert rows(jobs=1).per_game[0] == rows(jobs=3).per_game[0] == pytest.approx(counted)


def test_an_event_that_never_happens_is_said_so():
    result = montecard.events("spicy", ["honest"], event="challenge", mean="won", by="pile", games=20)
    assert "no_event" in findings(result)


def test_a_mean_of_fractions_is_refused():
    with refused("over_limit", "pile / 2"):
        rows(mean="pile / 2")


def _finding(means, events=1000):
    """Of groups whose means, given with their standard errors, are made up."""
    data = montecard.events("spicy", "threshold", event="challenge", by="pile", mean="hand", games=9, seed=1).to_dict()
    figures = [{"value": mean, "low": mean - 1.96 * error, "high": mean + 1.96 * error} for mean, error in means]
    data["rows"] = [
        {"values": {"pile": pile}, "events": events, "per_game": figure, "means": {"hand": figure}}
        for pile, figure in enumerate(figures)
    ]
    return page_of(data).finding.codes


def test_the_luck_of_many_groups_is_not_called_a_difference():
    assert "no_clear_difference" in _finding([(10 + noise, 1) for noise in np.linspace(-2.5, 2.5, 100)])
    said = _finding([(7.5, 1), (12.5, 1)])["rises"]
    assert (said["least"], said["most"]) == ("8", "12")


def test_a_vague_group_does_not_hide_a_difference_between_others():
    said = _finding([(3, 0.1), (4, 0.1), (5, 9)])["groups_differ"]
    assert (said["least"], said["most"], said["high"]) == ("3.0", "4.0", "when the pile holds exactly one card")


def test_a_players_count_of_events_names_the_seats_that_it_is_for():
    finding = page_of(
        montecard.events("spicy", STRATEGIES, event="play", by="player", games=200, **TABLE).to_dict()
    ).finding
    assert "random player in 1 seat" in finding and "3-card challenger in 3 seats" in finding


def test_a_mean_of_values_that_are_never_negative_has_no_negative_bound():
    found = rows(by=["pile", "hand", "owner_hand"], mean="pile")
    assert found.mean_pile_low.min() == 0


def test_an_error_in_an_expression_names_its_option():
    with refused("bad_text_rule", '--mean "pile >"'):
        rows(mean="pile >", where="won")


def test_means_may_be_listed_with_commas(challenges):
    (row,) = rows(mean="won, max(pile, 3)").to_dict("records")
    assert row["mean_won"] == pytest.approx(challenges.won.mean())
    assert row["mean_max(pile, 3)"] == pytest.approx(challenges.pile.clip(lower=3).mean())


def test_a_rare_group_is_shown_without_an_exponent():
    data = montecard.events("spicy", event="end", games=10, seed=1).to_dict()
    data["rows"][0]["per_game"]["value"] = 3e-5
    assert page_of(data).grids[0].rows[0][-1] == "0.00003"


def test_a_chart_names_its_condition_and_its_players():
    result = montecard.events("spicy", "casual", event="challenge", mean="won", where="is_wild", games=200, seed=1)
    page = page_of(result.to_dict())
    assert all("wild" in chart.title + chart.subtitle for chart in page.charts)
    assert page.conditions[0].startswith("Spicy, 4 players (casual player), default rules.")
