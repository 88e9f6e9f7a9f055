import random
from collections import Counter

import pytest

from montecard.sim.kernel.records import copy_record
from montecard.sim.kernel.streams import Stream
from montecard.sim.loading.registry import find_game
from montecard.sim.model.position import Position
from montecard.sim.notation import files
from montecard.sim.notation.documents import read_document
from tests.refusals import refused

SPICY = "hand: chili 3, wasabi 9, spice wild\ndeclared: wasabi 7\npile: 4\n"
RUMMY = "hand: 5 12 80 31 44 9 58 66 71 20 95 104\nmarket: 37, ?, 101\n"
CHEESE = """\
players: 3
hand: mouse, mouse, cat
cheeses: 2, 3, 3, 4, 4, 5
queue 0: me dog
queue 1: me mouse, 1 ?
queue 2: me marked cat face down, 1 marked ?
queue 3: 1 cat, 2 ?
queue 4: 2 mouse
queue 5: 2 king mouse
"""
MOUSTACHE = "hand: blue 3, blue 9, green 5, pink 4\ntrick: blue 7, orange 5\nobjectives: pink_plus, twos_win\n"


@pytest.fixture
def told(tmp_path):
    def read(name, text, count=2):
        (tmp_path / "position.txt").write_text(text, encoding="utf-8")
        document = read_document(find_game(name), tmp_path / "position.txt", "position", None, None)
        return files.read_position(document).fillings(count)

    return read


def test_objectives_that_a_rule_fixes_are_assumed_and_others_refused(told):
    text = "rule: objectives=pink_plus,twos_win,pink_open\n" + MOUSTACHE
    assumed = files.assumed_in(told("moustache", text.replace("objectives: pink_plus, twos_win", "round: 2")))
    assert assumed["objectives"] == "pink_plus, twos_win"
    with refused("impossible_position", "round 2", "twos_win"):
        told("moustache", text.replace("pink_plus, twos_win", "pink_plus, pink_open"))


def names(name, view):
    game = find_game(name)
    moves = game.move_list().moves
    return [game.name_move(view, move) for move in moves[: game.legal_moves(view, moves)]]


@pytest.mark.parametrize(
    ("name", "text", "moves"),
    [
        ("spicy", SPICY, ["challenge spice", "challenge number", "decline"]),
        ("spicy", "hand: chili 3\ndeclared: wasabi 9\ndecide: play\nby: left", ["play chili 3 as wasabi 10", "pass"]),
        (
            "spicy",
            SPICY + "scores: 3, -2, ?, 12\ntrophies: 0 0 0 1\ndeck: 12",
            ["challenge spice", "challenge number", "decline"],
        ),
        ("rummy111", RUMMY, ["take slot 0", "take slot 1", "take slot 2"]),
        (
            "rummy111",
            "rule: hand_size=2\nhand: 5 9\ntaken: 7",
            ["add left", "add right", "replace position 0", "replace position 1"],
        ),
        ("cheese", CHEESE, ["draw", "place"]),
        ("cheese", CHEESE + "at: 4", ["lay mouse", "lay cat"]),
        ("moustache", MOUSTACHE, ["play blue 3", "play blue 9"]),
        (
            "moustache",
            MOUSTACHE.replace("pink_plus, twos_win", "pink_open, reserve_last"),
            ["play blue 3", "play blue 9"],
        ),
        (
            "moustache",
            "players: 3\nhand: green 1, unicorn\nobjectives: zero_passes\ndecide: pass",
            ["pass green 1", "pass Unicorn"],
        ),
    ],
)
def test_a_position_has_its_moves_and_can_be_played_on_with_every_card_in_place(told, name, text, moves):
    game, view = find_game(name), told(name, text)[-1].view
    assert names(name, view) == moves
    position = Position(game, view.players, {"hand_size": 2} if "hand_size" in text else {})
    deck, state = Counter(game.all_cards(position.state)), type(position.state)()
    copy_record(state.view, view)
    state.mover, position.state = view.seat, state
    game.sample(state, Stream())
    rng = random.Random(0)
    for _ in range(12):
        assert Counter(game.all_cards(position.state)) == deck
        if not position.over:
            position.play(rng.choice(position.moves()))


def test_what_is_left_out_varies_and_what_is_told_does_not(told):
    fillings = told("spicy", SPICY + "hands: ?, 6, ?, 1\nwon: 9, ?, 4, 0", 40)
    hands, won = ({tuple(getattr(each.view, name)[:4]) for each in fillings} for name in ("hand_sizes", "cards_won"))
    assert {(own, left, right) for own, left, _, right in hands} == {(3, 6, 1)}
    assert {(own, across, right) for own, _, across, right in won} == {(9, 4, 0)}
    assert min(len(hands), len(won)) > 4
    assert {each.view.owner for each in fillings} == {1, 2, 3}
    assert files.assumed_in(fillings).items() >= {"decide": "challenge", "by": None, "hands": None, "won": None}.items()
    assert ("hands", "3, ?, ?, 0") in files.missing_lines(told("spicy", SPICY, 8))


@pytest.mark.parametrize(
    ("name", "text", "keys"),
    [
        ("spicy", "hand: chili 3\ndeclared: wasabi 7", {"pile", "by", "hands", "won", "deck"}),
        ("rummy111", RUMMY, {"scores", "round", "turn", "in order"}),
        ("rummy111", RUMMY.partition("\n")[0] + "\ntaken: 7", {"market"}),
        ("moustache", "hand: blue 3, green 5", {"round", "objectives", "team", "crown", "tricks", "stars"}),
        ("cheese", CHEESE.replace("cheeses", "#"), {"cheeses"}),
    ],
)
def test_no_missing_line_is_fixed_at_one_guess_and_each_is_tried(told, name, text, keys):
    fillings = told(name, text, 12)
    assert {key for key, _ in files.missing_lines(fillings)} >= keys
    assert {key for key, value in files.assumed_in(fillings).items() if value} <= {"decide", "trophies"}


def test_a_guess_gives_way_to_what_is_told(told):
    assert files.assumed_in(told("spicy", SPICY + "hands: 3, 0, 4, 4", 6))["by"] == "seat 1"


def test_scores_give_the_cards_won(told):
    view = told("spicy", SPICY + "hands: 3, 6, 5, 1\nscores: 2, -6, 10, 4\ntrophies: 0, 0, 1, 0")[0].view
    assert list(view.cards_won[:4]) == [5, 0, 5, 5]


def test_the_others_hands_in_cheese_follow_from_the_turns(told):
    view = told("cheese", CHEESE.replace("mouse, mouse, cat", "none"))[0].view
    assert [(seat.hand, seat.deck) for seat in view.seats[:3]] == [(0, 12)] * 3
    view = told("cheese", CHEESE)[0].view
    assert [(seat.hand, seat.deck) for seat in view.seats[:3]] == [(3, 9)] * 3


@pytest.mark.parametrize(
    ("name", "text", "why"),
    [
        ("spicy", "pile: 3", ["bad_line", '"hand:"']),
        ("spicy", SPICY + "pille: 3", ["unknown_name", "line 4", '"pile"']),
        ("spicy", SPICY + "pile: 3", ["given_twice", "line 4", "line 3"]),
        ("spicy", SPICY.replace("pile: 4", "pile: 1"), ["impossible_position", "line 3", "wasabi 7"]),
        ("spicy", SPICY + "before: wasabi 8", ["impossible_position", "wasabi 8", "wasabi 7"]),
        ("spicy", SPICY + "shown: chili 3, chili 3, chili 3", ["impossible_position", "line 4", "chili 3"]),
        ("spicy", SPICY + "hands: 4, 4, 4, 4", ["impossible_position", "line 4", "seat 0"]),
        ("spicy", SPICY + "by: 3\nhands: 3, 0, 4, 4", ["impossible_position", "seat 1"]),
        ("spicy", SPICY + "won: 30, 30, 0, 0", ["impossible_position", "24", "62"]),
        ("spicy", SPICY + "trophies: 0, 2, 0, 0", ["impossible_position", "line 4"]),
        ("rummy111", RUMMY.replace("101", "80"), ["impossible_position", "line 2", "80"]),
        ("rummy111", RUMMY + "decide: call", ["impossible_position", "decide: call"]),
        ("rummy111", RUMMY + "scores: 61, 3", ["impossible_position", "60"]),
        ("cheese", CHEESE.replace("1 ?", "1 mouse"), ["impossible_position", '"?"']),
        ("cheese", CHEESE.replace("mouse, cat", "mouse, dog"), ["impossible_position", "dog"]),
        ("cheese", CHEESE.replace("mouse, cat", "cat"), ["impossible_position", "2 cards"]),
        ("moustache", MOUSTACHE.replace("orange 5", "green 5"), ["impossible_position", "line 2", "green 5"]),
        ("moustache", MOUSTACHE + "team: 1, 2", ["impossible_position", "team: 1, 2", "4"]),
        ("moustache", MOUSTACHE + "void 1: green, pink, orange, blue", ["impossible_position"]),
    ],
)
def test_a_position_that_cannot_occur_is_refused_with_the_reason(told, name, text, why):
    with refused(*why):
        told(name, text)
