import runpy
from pathlib import Path

import pytest

import montecard
from montecard.kit import Position

ROOT = Path(__file__).parents[2]
FILE = ROOT / "examples" / "no_thanks.py"


def test_it_is_short():
    assert len(FILE.read_text().splitlines()) <= 80


def test_a_run_counts_its_lowest_card_chips_count_against_and_the_lowest_score_wins():
    table = Position(FILE, 3)
    table.state.view.taken[0][:], table.state.view.taken[1][:] = [17, 5, 15, 16], [6]
    table.state.gained[:3] = -1, 3, -2
    assert table.scores == [20 - 10, 6 - 14, -9] and table.winners == [2]


def test_passing_pays_a_chip_and_the_taker_gets_them_all_and_goes_on():
    table = Position(FILE, 3)
    card = table.view().card
    table.play("pass", "pass", "take")
    assert (table.mover, table.view().purse, table.view().pot, table.state.view.taken[2]) == (2, 13, 0, [card])


def test_with_no_chip_one_must_take_and_24_cards_are_taken():
    table = Position(FILE, 7, {"chips": 0})
    assert list(table.named_moves()) == ["take"]
    table.play(*["take"] * 24)
    assert table.over and len(set(table.state.view.taken[0])) == 24


@pytest.mark.parametrize(("held", "cost"), [([], 20), ([19], 0), ([21], -1), ([19, 21], -21)])
def test_the_cost_is_what_taking_adds_to_the_score(held, cost):
    table = Position(FILE, 3)
    table.state.view.card, table.state.view.taken[0][:] = 20, held
    before = table.scores[0]
    assert table.view().cost == cost
    table.play("take")
    assert table.scores[0] == before + cost


def test_the_benchmarks_version_is_the_same_game():
    bits, plain = Position(runpy.run_path(str(ROOT / "benchmarks" / "no_thanks_bits.py"))["GAME"], 4), Position(FILE, 4)
    while not bits.over:
        plain.state.view.card = bits.state.view.card
        assert (plain.mover, plain.moves(), plain.view().cost) == (bits.mover, bits.moves(), bits.view().cost)
        move = bits.moves()[-(bits.view().cost > 9)]
        bits.play(move)
        plain.play(move)
    assert plain.over and plain.scores == bits.scores


@pytest.mark.slow
def test_it_passes_check():
    assert montecard.check(FILE, games=20).to_dict()["passed"]
