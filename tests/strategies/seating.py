"""Seats strategies at a table of Spicy, for the tests of SPECs, text rules and Python functions."""

import dataclasses

import pytest

from montecard.sim.engine.match import Match
from montecard.sim.errors import InputError, PlayError
from montecard.sim.loading.registry import find_game
from montecard.sim.model.rules import settle_rules
from montecard.strategies.spec import read_player

SPICY = find_game("spicy")


def policy_of(spec, **options):
    return read_player(SPICY, spec, **options).policy


def table_with(spec):
    """The strategy and two `threshold` players, in that order."""
    programs = [policy_of(each).program(SPICY) for each in (spec, "threshold", "threshold")]
    return Match(settle_rules(SPICY, 3), programs, seed=1, rotations=1)


def play(spec, games=20):
    return table_with(spec).play(0, games)


def rows(spec, games=20):
    return play(spec, games).rows.tolist()


def refusal(spec, **options):
    with pytest.raises(InputError) as caught:
        policy_of(spec, **options)
    return str(caught.value)


def failure(spec):
    """Why the strategy stopped the run."""
    table = table_with(spec)
    with pytest.raises(PlayError) as caught:
        table.play(0, 20)
    assert caught.value.player == 0

    def replay(program):
        dataclasses.replace(table, programs=[program, *table.programs[1:]]).play(caught.value.game_index, 1)

    return policy_of(spec).explain_failure(SPICY, replay)
