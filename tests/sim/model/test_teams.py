"""Teams, and cooperative games: who wins, and what the win rates are."""

from dataclasses import replace

import pytest

import montecard
from montecard.kit import OVER, BaseState, BaseView, Game, InputError, Position, Record, below, nested, whole, wholes


class View(BaseView):
    rolled = wholes(4)


class Metrics(Record):
    turns = whole("turns")


class State(BaseState):
    view = nested(View)
    metrics = nested(Metrics)


def apply(state, move):
    state.view.rolled[state.mover] = move * below(state.cards, 3)
    state.metrics.turns += 1
    state.mover = state.mover + 1 if state.mover + 1 < state.view.players else OVER


def score(state, scores):
    scores[:4] = state.view.rolled


DICE = Game(
    name="dice", players=4, state=State, moves=["stay", "roll"], teams=2, start=lambda state: None,
    legal_moves=lambda view: [0, 1], apply=apply, score=score,
)  # fmt: skip


def ended(game, rolled):
    table = Position(game, 4)
    table.state.view.rolled[:] = rolled
    return table


def test_the_team_with_the_best_total_wins():
    assert ended(DICE, [5, 3, 0, 3]).winners == [1, 3]
    assert ended(replace(DICE, lowest_wins=True), [5, 3, 0, 3]).winners == [0, 2]
    assert ended(replace(DICE, teams=[0, 1, 1, 1]), [5, 2, 0, 2]).winners == [0]


def test_a_winner_brings_its_partner():
    assert ended(replace(DICE, winners=lambda state, scores: 1 << 3), [9, 0, 9, 0]).winners == [1, 3]


@pytest.mark.parametrize("changes", [{"teams": 1}, {"teams": 5}, {"teams": [0, 1]}, {"won": lambda state: True}])
def test_teams_that_make_no_sense_are_refused(changes):
    with pytest.raises(InputError, match="teams"):
        replace(DICE, **changes)


@pytest.mark.slow
def test_each_partner_has_the_whole_of_a_win():
    result = montecard.run(DICE, "random", games=4000, seed=1, jobs=1)
    said, result = str(result), result.to_dict()
    rates = [seat["win_rate"] for seat in result["seats"]]
    assert rates[:2] == rates[2:] and sum(rates[:2]) == pytest.approx(1)
    assert result["players"][0]["win_rate"] == 0.5
    # Each total is 0 to 4 with weights 16, 8, 9, 2 and 1 in 36.
    assert result["metrics"]["ties"] == pytest.approx(406 / 1296, abs=0.025)
    assert "A fair share is 50%" in said


@pytest.mark.slow
def test_a_cooperative_game_can_be_lost_and_has_no_fair_share():
    game = replace(DICE, teams=0, won=lambda state: state.view.rolled[0] == 2)
    result = montecard.run(game, "random", games=6000, seed=1, jobs=1)
    said, result = str(result), result.to_dict()
    (team,) = result["players"]
    assert team["win_low"] < 1 / 6 < team["win_high"] < 0.2
    assert {seat["win_rate"] for seat in result["seats"]} == {team["win_rate"]}
    assert result["metrics"]["ties"] == result["metrics"]["margin"] == 0
    assert "fair share" not in said
