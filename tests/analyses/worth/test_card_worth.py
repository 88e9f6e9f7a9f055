"""Cards' worths, against values that are worked out exactly."""

import dataclasses
from collections import defaultdict
from statistics import mean

import numpy as np
import pytest

from montecard.analyses.experiment.setup import set_up
from montecard.analyses.stats.sampling import sample_of
from montecard.analyses.worth.cards import CardTask, CardWorths, groups_of
from montecard.analyses.worth.probing import probe_games
from montecard.analyses.worth.totals import Totals
from montecard.kit import OVER, BaseState, BaseView, Cards, Game, Record, Strategy, below, nested, whole, wholes
from montecard.sim.loading.registry import find_game
from montecard.sim.parallel.runner import Progress, Runner, Workers
from tests.analyses.toy_games import KUHN

VALUES, LEADS = (0, 1, 3, 4), (-12, -9, -1, 1, 9, 12)


class View(BaseView):
    gone = wholes(4)
    points = wholes(2)


class Metrics(Record):
    picks = whole("cards taken")


class State(BaseState):
    view = nested(View)
    metrics = nested(Metrics)


def start(state):
    state.view.points[0] = LEADS[below(state.cards, len(LEADS))]


def take(state, card):
    state.view.gone[card] = 1
    state.view.points[state.mover] += VALUES[card]
    state.metrics.picks += 1
    state.mover = OVER if state.metrics.picks == 4 else 1 - state.mover


def score(state, scores):
    scores[0], scores[1] = state.view.points[0], state.view.points[1]


def generous(view, params, memory, rng):
    """Takes the worst card while it is far ahead, and otherwise the best."""
    is_far_ahead, pick = view.points[view.seat] - view.points[1 - view.seat] > 4, -1
    for card in range(4):
        if not view.gone[card] and not (is_far_ahead and pick >= 0):
            pick = card
    return pick


DRAFT = Game(
    name="four_cards",
    players=2,
    state=State,
    cards=(CARDS := Cards(["dud", "poor", "good", "best"])),
    moves=CARDS.moves("take"),
    start=start,
    legal_moves=lambda view: [card for card in range(4) if not view.gone[card]],
    apply=take,
    score=score,
    card_taken=lambda view, move: move,
    strategies=[Strategy("generous", "", generous)],
)


def exact_worths(choices):
    """Each card's worth in the draft. `choices(cards, lead)` are the moves among which the player picks evenly."""

    def after(cards, lead, card):
        return 1 - chance(tuple(each for each in cards if each != card), -lead - VALUES[card])

    def chance(cards, lead):
        return mean(after(cards, lead, card) for card in choices(cards, lead)) if cards else (np.sign(lead) + 1) / 2

    gains, offers = defaultdict(float), defaultdict(float)

    def visit(cards, lead, weight):
        for card in cards if cards[1:] else ():
            offers[card] += weight
            gains[card] += weight * (after(cards, lead, card) - mean(after(cards, lead, c) for c in cards if c != card))
        for card in (picks := choices(cards, lead) if cards else ()):
            visit(tuple(each for each in cards if each != card), -lead - VALUES[card], weight / len(picks))

    for lead in LEADS:
        visit((0, 1, 2, 3), lead, 1)
    return {CARDS.names[card]: gains[card] / offers[card] for card in range(4)}


def measured(game, strategy, games=40_000, jobs=1):
    task = CardTask(set_up(game, strategy, 2, None, 1))
    rows = CardWorths(Totals(sample_of(Runner(Workers(jobs), Progress()), task, games))).rows()
    return {row["name"]: row for row in rows}


def assert_match(rows, exact):
    for name, worth in exact.items():
        width = rows[name]["high"] - rows[name]["low"]
        assert width < 0.02
        assert rows[name]["worth"] == pytest.approx(worth, abs=0.75 * width)


@pytest.mark.slow
def test_worths_in_a_small_draft_are_the_exact_ones():
    assert_match(measured(DRAFT, "random"), exact_worths(lambda cards, lead: cards))


@pytest.mark.slow
def test_a_weak_card_that_the_leader_takes_has_a_high_win_rate_and_a_low_worth():
    rows = measured(DRAFT, "generous")
    assert_match(rows, exact_worths(lambda cards, lead: cards[:1] if lead > 4 else cards[-1:]))
    assert rows["dud"]["win_rate"]["low"] > 0.5 > rows["best"]["win_rate"]["high"]
    assert rows["dud"]["high"] < 0 < rows["best"]["low"]


@pytest.mark.slow
def test_figures_do_not_depend_on_the_workers():
    assert measured(DRAFT, "random", 3000, jobs=1) == measured(DRAFT, "random", 3000, jobs=3)


@pytest.mark.slow
def test_probing_leaves_the_games_as_a_run_plays_them():
    setup = set_up(DRAFT, ["generous", "random"], 2, None, 1)
    probed = probe_games(setup, 6, 200, rate=1, by_card=True)
    assert np.array_equal(probed.outcomes.rows, setup.play(6, 200).rows)
    assert len(probed.rollouts) == 200 * (4 + 3 + 2)


def count_card(state, seat, counts):
    counts[state.hands[seat]] += 1


@pytest.mark.slow
def test_worths_in_kuhn_poker_are_the_exact_ones():
    # Five games in eight are shown down, for one chip a game. The king wins them all, and the other cards a quarter.
    game = dataclasses.replace(KUHN, cards=Cards(["jack", "queen", "king"]), count_held=count_card)
    rows = measured(game, "random", 100_000)
    assert_match(rows, {"king": 5 / 8 * 3 / 4, "queen": 0, "jack": -5 / 8 * 3 / 4})
    assert rows["king"]["score"]["value"] == pytest.approx(1.5, abs=0.02)


def test_a_large_pack_is_grouped_by_its_columns_with_jokers_apart():
    def names(game, column):
        return [group.name for group in groups_of(find_game(game)) if group.column == column]

    assert names("spicy", "number") == [*map(str, range(1, 11)), "spice wild", "number wild"]
    assert names("rummy111", "number")[:2] + names("rummy111", "number")[-1:] == ["2–10", "11–20", "111"]
    assert not any(group.column for group in groups_of(find_game("cheese")))
