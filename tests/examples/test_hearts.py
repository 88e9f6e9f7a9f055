import ast
import json
import random

import pytest

from benchmarks.hearts_points import HEARTS, STORED, counts_of, own_scores, p_values
from montecard.kit import Position
from montecard.sim.conformance.playthrough import check_playthrough
from montecard.sim.loading.registry import find_game

GAME = find_game(HEARTS)
NAMES = [GAME.name_move(None, card) for card in range(52)]
OPEN_SPIEL = json.loads(STORED.read_text())["counts"]
RISK = 0.01


def cards(text):
    return sum(1 << NAMES.index(name) for name in text.split())


def position(*hands, first_trick=False):
    """Seat 0 leads. Past the first trick, all other cards are gone."""
    table = Position(GAME, 4, {"passing": False})
    table.state.hands[:], table.state.mover = [cards(hand) for hand in hands], 0
    table.state.view.gone = 0 if first_trick else 2**52 - 1 - cards(" ".join(hands))
    return table


def test_points_are_distributed_as_in_open_spiel():
    """Four chi-squared tests, which share a risk of 1%."""
    assert min(p_values(counts_of(own_scores(500_000, seed=1)), OPEN_SPIEL).values()) > RISK / 4


@pytest.mark.parametrize("rule", ["passing", "queen_breaks_hearts"])
def test_each_option_changes_the_games(rule):
    assert (own_scores(200, seed=1, **{rule: False}) != own_scores(200, seed=1)).any()


def test_that_comparison_would_notice_if_the_moon_were_not_shot():
    scores = own_scores(100_000, seed=1)
    shot = scores.sum(axis=1) == 26
    scores[shot] = 26 - scores[shot]
    assert max(p_values(counts_of(scores), OPEN_SPIEL).values()) < RISK / 4


def test_the_two_of_clubs_leads_and_no_points_fall_on_it_unless_there_is_nothing_else():
    table = position("2C 3C", "QS 2H 5D", "3H 4H", "9C AD", first_trick=True)
    for legal in (["2C"], ["5D"], ["3H", "4H"], ["9C"]):
        assert list(table.named_moves()) == legal
        table.play(legal[0])
    assert (table.mover, list(table.state.view.points)) == (3, [0, 0, 0, 1])


def test_hearts_are_led_only_once_broken_or_if_there_is_nothing_else():
    assert list(position("2H 3H", "2D 3D", "4D 5D", "6D 7D").named_moves()) == ["2H", "3H"]
    table = position("AD 2H 2S", "2D 3D 4D", "QS 5C 6C", "6D 7D 8D")
    assert list(table.named_moves()) == ["AD", "2S"]
    table.play("AD", "2D", "QS", "6D")
    assert list(table.named_moves()) == ["2H", "2S"]


def test_whoever_takes_all_points_gives_them_to_the_others():
    table = position("AH", "2D", "3D", "4D")
    table.state.view.points[0] = 25
    table.play("AH", "2D", "3D", "4D")
    assert (table.over, table.scores, table.state.metrics.moons) == (True, [26, 0, 0, 0], 1)


@pytest.mark.parametrize("direction", [1, 2, 3])
def test_three_cards_travel_so_many_seats_to_the_left(direction):
    table = Position(GAME, 4)
    table.state.view.direction, table.state.view.passes_left, table.state.mover = direction, 12, 0
    while table.state.view.passes_left:
        table.play(table.moves()[0])
    for seat, given in enumerate(table.state.given):
        assert (table.state.hands[(seat + direction) % 4] & given).bit_count() == 3
    assert list(table.named_moves()) == ["2C"]


def test_keeps_the_contract():
    for seed in range(4):
        check_playthrough(GAME, 4, {}, seed, random.Random(seed))


@pytest.mark.parametrize("name", ["hearts.py", "kuhn.py"])
def test_an_example_uses_the_public_kit_alone(name):
    nodes = ast.walk(ast.parse(HEARTS.with_name(name).read_text()))
    assert {getattr(node, "module", "") for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)} == {
        "montecard.kit"
    }
