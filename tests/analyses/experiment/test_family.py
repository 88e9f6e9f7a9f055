"""Forked games must be the very games that each set-up plays alone."""

from dataclasses import replace

import numpy as np
import pytest

import montecard
from montecard.analyses.comparison.batch_means import BatchMeansTask, JointTask
from montecard.analyses.experiment.family import Family, family_of
from montecard.analyses.experiment.setup import set_up
from montecard.analyses.metrics.expressions import read_expression
from montecard.analyses.metrics.terms import game_terms, term_rows
from montecard.sim.errors import PlayError
from montecard.sim.kit import chance
from montecard.sim.loading.registry import find_game
from tests.analyses.toy_games import KUHN
from tests.storing import watching_all

FIVE, THREE = "challenge when pile >= 5", "challenge when pile >= 3 and chance(0.5)"


def setups_for(game, entrants, field, players, rules=None, paired_luck=False):
    game = find_game(game)
    setups = [set_up(game, [entrant, *field], players, rules, 7) for entrant in entrants]
    return tuple(replace(setup, apart=(0,), paired_luck=paired_luck) for setup in setups)


def assert_as_alone(setups, blocks=40, recorded=False):
    events = setups[0].game.events if recorded else ()
    assert len({family_of(setup) for setup in setups}) == 1
    (batch,) = Family(setups).batches(5, blocks, events, recorded)
    for setup, (forked, _) in zip(setups, batch, strict=True):
        alone = setup.play(5 * setup.games_per_block, blocks * setup.games_per_block, events, recorded)
        assert np.array_equal(forked.rows, alone.rows) and forked.counts == alone.counts
        assert forked.log() == alone.log() and np.array_equal(forked.trace[:, 1], alone.trace[:, 1])
    return batch


def moody(view, moves, rng):
    return moves[0] if chance(rng, 0.9) else moves[len(moves) - 1]


@pytest.mark.parametrize("paired_luck", [False, True])
@pytest.mark.parametrize(
    ("entrants", "field", "players"),
    [
        (["threshold(pile=3)", "threshold", "threshold(pile=6)", "random"], ["threshold"], 2),
        (["threshold(pile=3)", "threshold"], ["random", "threshold"], 6),
        ([f"threshold but {THREE}", f"threshold but {FIVE}"], [f"threshold but {FIVE}"], 4),
        ([f"threshold but {THREE}", "threshold"], [f"threshold but {FIVE}", f"threshold but {THREE}"], 3),
    ],
)
def test_each_set_up_gets_its_own_games_and_firings(entrants, field, players, paired_luck):
    assert_as_alone(setups_for("spicy", entrants, field, players, paired_luck=paired_luck))


@pytest.mark.slow
@pytest.mark.parametrize("paired_luck", [False, True])
@pytest.mark.parametrize(
    ("game", "entrants", "field", "players", "rules"),
    [
        ("spicy", [f"crowd but {FIVE}", f"crowd but {THREE}", "crowd", "master"], ["crowd"], 4, None),
        ("spicy", [f"crowd but {FIVE}", "crowd"], ["expert"], 3, None),
        ("spicy", [f"master but {THREE}", "master", moody], ["master"], 2, None),
        ("spicy", ["search(rollouts=8)", "random"], ["random"], 2, None),
        ("rummy111", ["crowd but never refresh", "crowd"], ["crowd"], 2, None),
        ("rummy111", ["casual", "random"], ["random"], 3, {"hand_sizes": [7, 8, 8]}),
        ("moustache", ["crowd but play when is_last and wins", "crowd"], ["crowd"], 5, None),
        ("cheese", ["crowd but hide", "crowd", "expert"], ["crowd"], 4, None),
    ],
)
def test_so_do_players_with_memory_and_a_shared_base(game, entrants, field, players, rules, paired_luck):
    assert_as_alone(setups_for(game, entrants, field, players, rules, paired_luck), 12)


@pytest.mark.slow
def test_events_and_leads_are_those_of_each_game():
    assert_as_alone(setups_for("spicy", ["threshold(pile=3)", "threshold"], ["threshold"], 4), 30, recorded=True)


def test_games_share_a_leaf_exactly_when_no_move_was_changed():
    own, other = assert_as_alone(setups_for(KUHN, ["random but call", "random"], ["random"], 2, paired_luck=True), 200)
    same = (own.outcomes.rows[:, 1:] == np.repeat(other.outcomes.rows, 2, axis=0)[:, 1:]).all(axis=1)
    assert np.array_equal(same, np.ravel(own.leaves == other.leaves)) and 0.7 < same.mean() < 0.9


@pytest.mark.slow
def test_rules_that_look_at_who_sits_where_see_each_games_own_seating(tmp_path):
    (path := tmp_path / "favoured.py").write_text(
        "from montecard.kit import house_rules\n"
        "def favour(state, scores):\n"
        "    for seat in range(state.view.players):\n"
        "        scores[seat] += 5 * (state.seating[seat] == 0)\n"
        "GAME = house_rules('spicy', name='favoured', score=favour)\n"
    )
    assert_as_alone(setups_for(path, ["threshold(pile=3)", "threshold"], ["threshold"], 3, paired_luck=True))
    assert family_of(setups_for(path, ["threshold"], ["threshold"], 3)[0]) is None


def test_a_strategy_that_fails_in_a_fork_is_blamed_as_in_a_run():
    with pytest.raises(PlayError, match="divided by zero"):
        montecard.claim(KUHN, strategy="random but call when 1 / card > 5", beats="random", seed=1)


def test_the_terms_of_single_games_add_up_to_those_of_their_block():
    (setup,) = setups_for("spicy", ["threshold(pile=3)"], ["random", "threshold"], 4)
    text = "win_rate + win_rate(2) + score(3) + seat_win_rate(1) + seat_score(0) + plays"
    terms, outcomes = read_expression(setup.game, text, 4).terms, setup.play(0, 200)
    by_game = game_terms(setup, terms, outcomes).reshape(50, 4, -1).sum(axis=1)
    assert np.array_equal(by_game, term_rows(setup, terms, outcomes)[0][:, -len(terms) :])


def test_a_sweep_has_the_same_figures_whether_or_not_its_points_are_forked(monkeypatch, tmp_path):
    def figures(joined, **more):
        monkeypatch.setattr(BatchMeansTask, "joined", lambda _, tasks: JointTask(tasks) if joined else None)
        options = {"players": 4, "vary": "n=3:7", "games": 2000, "seed": 1, **more}
        rows = montecard.sweep("spicy", ["threshold but challenge when pile >= {n}", "threshold"], **options).to_dict()
        return [row | {"seconds": 0} for row in rows["rows"]]

    alone = figures(False)
    assert figures(True, out=tmp_path) == alone
    with watching_all((played := []).append):
        assert figures(False, out=tmp_path) == alone and not sum(played)
