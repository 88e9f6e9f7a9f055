import ast
import json
import random

import pytest

from benchmarks.hearts_points import HEARTS, STORED, counts_of, own_scores, p_values
from montecard.kit import Position
from montecard.sim.conformance.playthrough import check_playthrough
from montecard.sim.loading.registry import find_game
from tests.sim.zones.tables import put

GAME = find_game(HEARTS)
OPEN_SPIEL = json.loads(STORED.read_text())["counts"]
RISK = 0.01


def position(*hands, first_trick=False):
    """Seat 0 leads. On the first trick, each hand is made up to 13 with more of its last card."""
    table = Position(GAME, 4, {"passing": False})
    for zone, hand in zip(table.state.hands, hands, strict=True):
        cards = [GAME.cards[name] for name in hand.split()]
        put(zone, cards + cards[-1:] * (13 - len(cards)) * first_trick)
    table.state.mover = 0
    return table


def legal(table):
    return [name.removeprefix("play ") for name in table.named_moves()]


def play(table, cards):
    table.play(*(f"play {card}" for card in cards.split()))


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
    for cards in (["2C"], ["5D"], ["3H", "4H"], ["9C"]):
        assert legal(table) == cards
        play(table, cards[0])
    assert (table.mover, table.scores) == (3, [26, 26, 26, 25])


def test_hearts_are_led_only_once_broken_or_if_there_is_nothing_else():
    assert legal(position("2H 3H", "2D 3D", "4D 5D", "6D 7D")) == ["2H", "3H"]
    table = position("AD 2H 2S", "2D 3D 4D", "QS 5C 6C", "6D 7D 8D")
    assert legal(table) == ["AD", "2S"]
    play(table, "AD 2D QS 6D")
    assert legal(table) == ["2H", "2S"]


def test_whoever_takes_all_points_gives_them_to_the_others():
    table = position("AH", "2D", "3D", "4D")
    table.state.taken[0] = 25
    play(table, "AH 2D 3D 4D")
    assert (table.over, table.scores, table.state.metrics.moons) == (True, [26, 0, 0, 0], 1)


@pytest.mark.parametrize("direction", [1, 2, 3])
def test_three_cards_travel_so_many_seats_to_the_left(direction):
    table = Position(GAME, 4)
    table.state.direction, table.state.mover = direction, 0
    given = [hand[:3] for hand in table.state.hands]
    while table.state.direction:
        table.play(table.moves()[0])
    assert [table.state.hands[(seat + direction) % 4][-3:] for seat in range(4)] == given
    assert legal(table) == ["2C"]


def test_keeps_the_contract():
    for seed in range(4):
        check_playthrough(GAME, 4, {}, seed, random.Random(seed))


@pytest.mark.parametrize("name", ["hearts.py", "kuhn.py", "draft.py", "goofspiel.py", "hanabi.py"])
def test_an_example_uses_the_public_kit_alone(name):
    nodes = ast.walk(ast.parse(HEARTS.with_name(name).read_text()))
    assert {getattr(node, "module", "") for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)} == {
        "montecard.kit"
    }
