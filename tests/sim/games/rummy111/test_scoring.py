from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from montecard.sim.games.rummy111 import GAME
from montecard.sim.games.rummy111.hands import is_sorted, missing, scoring_run
from montecard.sim.games.rummy111.state import Hand
from montecard.sim.model.rules import settle_rules
from tests.sim.games.rummy111.positions import JUMBLED, NEARLY, position

CALL = ("take slot 0", "replace position 2", "call")  # with 10 20 31 40 50, which have 6 clowns
HANDS = st.lists(st.integers(2, 111), min_size=2, max_size=9, unique=True)
RULES = {run: settle_rules(GAME, 2, {"run": run}).prepared.view.rules for run in ("longest", "richest")}


def as_hand(cards):
    hand = Hand()
    hand.size, hand.cards[: len(cards)] = len(cards), cards
    return hand


def rival_score(hand, **rules):
    table = position(NEARLY, hand, **rules)
    table.play(*CALL)
    return table.events("score")[1]


def test_the_stand_in_gives_clowns_by_the_last_digit():
    assert list(RULES["longest"].clowns[100:112]) == [1, 2, 3, 1, 2, 4, 1, 2, 3, 3, 1, 2]


def test_clowns_may_be_given_by_card():
    clowns = [card % 4 + 1 for card in range(110)]
    assert list(settle_rules(GAME, 2, {"clowns": clowns}).prepared.view.rules.clowns[2:]) == clowns


@pytest.mark.parametrize(("rules", "points"), [({}, 11), ({"finish_bonus": 0}, 6)])
def test_the_caller_scores_all_clowns_and_the_bonus(rules, points):
    table = position(NEARLY, **rules)
    table.play(*CALL)
    assert (table.view().totals[0], table.view().round, table.state.metrics.stalled_rounds) == (points, 2, 0)


def test_a_run_may_have_any_gaps_in_value():
    score = rival_score([60, 105, 96, 78, 64, 21, 14, 3, 70])
    assert (score.run_length, score.points) == (7, 4 + 1 + 3 + 2 + 2 + 2 + 1)


def test_between_equal_runs_the_one_with_more_clowns_scores():
    assert rival_score([3, 13, 60, 55, 45]).points == rival_score([45, 55, 60, 13, 3]).points == 9


def test_the_longest_run_scores_unless_the_richest_is_asked_for():
    hand = [3, 6, 13, 60, 55, 45]
    assert (rival_score(hand).points, rival_score(hand, run="richest").points) == (4, 9)


def test_a_sorted_hand_that_did_not_call_gets_no_bonus():
    assert rival_score([3, 6, 13]).points == 3


def test_max_turns_stops_a_round_once_everyone_has_had_them_and_all_score_their_run():
    table = position(NEARLY, max_turns=1)
    table.play("take slot 0", "replace position 2", "play on")
    assert table.view().round == 1
    table.play("take slot 1", "replace position 0")
    assert (list(table.view().totals[:2]), table.state.metrics.stalled_rounds) == ([6, 7], 1)


def test_a_player_may_still_call_in_the_last_turn():
    table = position(JUMBLED, NEARLY, max_turns=1)
    table.play("take slot 1", "replace position 0", *CALL)
    assert (table.view().totals[1], table.state.metrics.stalled_rounds) == (11, 0)


def test_a_score_counts_each_players_own_turns():
    table = position(NEARLY)
    table.play(*CALL)
    assert [(score.turns, score.started, score.called) for score in table.events("score")] == [(1, 1, 1), (0, 0, 0)]
    assert table.events("sorted")[0].turn == 1


@pytest.mark.parametrize(("total", "over"), [(48, False), (49, True)])
def test_the_game_ends_when_a_total_reaches_the_target(total, over):
    table = position(NEARLY, totals=[total, 0])
    table.play(*CALL)
    assert table.over == over


@pytest.mark.parametrize(
    ("rival", "totals", "winners"),
    [
        ([3, 6, 13], [50, 59], [1]),
        ([3, 6, 13], [50, 58], [0]),
        ([5, 15, 25], [50, 49], [1]),
        ([5, 8, 15], [50, 50], [0, 1]),
    ],
)
def test_the_highest_total_wins_and_a_tie_goes_to_the_last_round_or_is_shared(rival, totals, winners):
    table = position(NEARLY, rival, totals=totals)
    table.play(*CALL)
    assert table.winners == winners


def test_in_mid_round_the_score_counts_the_runs():
    assert position(NEARLY, totals=[20, 30]).scores == [25, 37]


@given(HANDS, st.sampled_from(list(RULES)))
def test_the_scoring_run_is_the_best_of_all_ordered_stretches(cards, rule):
    stretches = [cards[first:last] for first, last in combinations(range(len(cards) + 1), 2)]
    runs = [run for run in stretches if sorted(run) in (run, run[::-1])]
    measures = [(len(run), sum(RULES[rule].clowns[card] for card in run)) for run in runs]
    best = max(measures, key=lambda measure: measure[::-1] if rule == "richest" else measure)
    assert scoring_run(RULES[rule], as_hand(cards)) == best
    assert is_sorted(as_hand(cards)) == (cards in runs)


@given(HANDS)
def test_missing_is_the_fewest_replacements_that_leave_a_number_for_each_position(cards):
    def can_stay(positions):
        points = [(-1, 1), *((at, cards[at]) for at in positions), (len(cards), 112)]
        return all(high - low >= right - left for (left, low), (right, high) in combinations(points, 2))

    most = max(n for n in range(len(cards) + 1) if any(map(can_stay, combinations(range(len(cards)), n))))
    assert missing(as_hand(cards), False) == missing(as_hand(cards[::-1]), True) == len(cards) - most
