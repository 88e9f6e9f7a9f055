from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from montecard.sim.games.rummy111 import GAME
from montecard.sim.games.rummy111.hands import Hands, keepers_in, spread
from montecard.sim.games.rummy111.state import EITHER, Hand, Rules
from tests.sim.games.rummy111.positions import NEARLY, position

FEATURES = {feature.name: feature.value for feature in GAME.features}


def values(table, names, move=None):
    moves = [] if move is None else [table.named_moves()[move]]
    return {name: FEATURES[name](table.view(), *moves) for name in names}


def test_features_of_the_view():
    table = position(NEARLY, totals=[20, 30])
    table.play("take slot 0", "replace position 4", "take slot 0", "replace position 0")
    expected = {
        "round": 1, "turn": 2, "hand": 5, "total": 20, "rival_total": 30, "to_target": 40, "call_points": 13,
        "rival_known": 1, "deck_left": 97, "leaning": EITHER, "missing": 2, "missing_up": 2, "missing_down": 2,
        "run_length": 3, "run_clowns": 6, "hand_clowns": 8,
    }  # fmt: skip
    assert values(table, expected) == expected


@pytest.mark.parametrize(
    ("move", "expected"),
    [
        ("take slot 0", {"card": 31, "clowns": 2, "face_up": 1, "missing_after": 0, "run_clowns_after": 6, "slot": 0}),
        ("take slot 1", {"card": 0, "clowns": 0, "face_up": 0, "missing_after": 1, "run_clowns_after": 5, "slot": 1}),
    ],
)
def test_a_take_is_measured_by_its_best_placing_unless_it_is_face_down(move, expected):
    assert values(position(NEARLY, face_up=(0,)), expected, move) == expected


@pytest.mark.parametrize(
    ("move", "expected"),
    [
        ("replace position 2", (2, 2, 99, 3, 8, 1, 1, 0, 5, 7)),
        ("add left", (0, 0, 50, 1, 22, 1, 3, 2, 3, 9)),
        ("add right", (1, 4, 10, 1, 18, 3, 1, 2, 2, 9)),
    ],
)
def test_features_of_a_placing(move, expected):
    table = position(NEARLY, face_up=())
    table.play("take slot 1")
    names = ["placing", "position", "dropped", "dropped_clowns", "gap", "off_band_up", "off_band_down"]
    names += ["missing_up_after", "run_length_after", "hand_clowns_after"]
    assert tuple(values(table, names, move).values()) == expected


def _keepers_by_trying_all(cards):
    room, found = 2 * 110 // (3 * len(cards)), []
    for row in (cards, [113 - card for card in cards]):
        for count in range(len(row) + 1):
            for kept in combinations(enumerate(row), count):
                gaps = [(j - i - 1, b - a - 1) for (i, a), (j, b) in pairwise([(-1, 1), *kept, (len(row), 112)])]
                if all(numbers >= holes * room for holes, numbers in gaps):
                    found.append((count, sum(numbers for holes, numbers in gaps if holes)))
    return max(found)


@given(st.lists(st.integers(2, 111), min_size=2, max_size=7, unique=True))
def test_keepers_are_the_most_cards_in_order_with_room_in_their_gaps(cards):
    hand = Hand()
    hand.size, hand.cards[: len(cards)] = len(cards), cards
    assert tuple(each[0] for each in keepers_in(spread(Rules(), hand, Hands()))) == _keepers_by_trying_all(cards)


def test_a_card_adds_a_keeper_only_if_it_is_seen_and_fits():
    table = position([10, 40, 5, 80, 100], market=(60, 3, 62), face_up=(0, 1))
    assert values(table, ["keepers"]) == {"keepers": 4}
    assert [values(table, ["new_keepers"], f"take slot {slot}")["new_keepers"] for slot in range(3)] == [1, 0, 0]
    table.play("take slot 0")
    assert values(table, ["new_keepers", "fitting_after"], "replace position 2") == {
        "new_keepers": 1,
        "fitting_after": 0,
    }
    assert values(table, ["keepers_after", "fitting_after"], "replace position 3") == {
        "keepers_after": 4,
        "fitting_after": 19,
    }
