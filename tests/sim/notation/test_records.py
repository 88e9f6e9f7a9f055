import random

import pytest

from montecard.sim.loading.registry import find_game
from montecard.sim.model.position import Position
from montecard.sim.notation.documents import read_document
from montecard.sim.notation.files import read_record, write_record
from tests.refusals import refused

SPICE_IT_UP = {"copy_cat": True, "change_your_luck": True, "spice_raider": True, "end_depth": 20}
TABLES = [
    ("spicy", 4, {"end_depth": 20}),
    ("spicy", 3, {"hand_size": 2, "challenge_order": "clockwise", "end_jitter": 5}),
    ("spicy", 3, SPICE_IT_UP),
    ("cheese", 3, {}),
    ("cheese", 4, {"marked": "must"}),
    ("rummy111", 2, {"hand_sizes": "3,4", "target": 20}),
    ("rummy111", 5, {"hand_size": 20, "max_turns": 5, "target": 10}),
    ("moustache", 3, {"objectives": "pass_three,reserve_last,pink_open,zero_passes"}),
    ("moustache", 5, {"chameleons": True}),
]


def played(name, players, rules, seed):
    """A random game: its moves, and by seat the views and moves of its decisions."""
    game, rng = find_game(name), random.Random(seed)
    position, moves, choices = Position(game, players, rules, seed), [], [[] for _ in range(players)]
    while not position.over:
        legal = position.moves()
        # Spicy's last legal move lets piles grow, and MyRummy's refreshes.
        moves.append(legal[-1] if len(legal) <= 4 and rng.random() < 0.5 else rng.choice(legal))
        choices[position.mover].append((bytes(position.view()), moves[-1]))
        position.play(moves[-1])
    return moves, choices


def read(tmp_path, name, text, seat=None):
    path = tmp_path / "game.txt"
    path.write_text(text, encoding="utf-8")
    document = read_document(find_game(name), path, "record", None, None)
    return read_record(document, document.seat if seat is None else seat)


def record(name, players, rules, seed, moves, seat):
    return "\n".join(write_record(Position(find_game(name), players, rules, seed), moves, seat, (seed, 0)))


def check_views(tmp_path, name, players, rules, seed, whole):
    moves, choices = played(name, players, rules, seed)
    seat = seed % players
    text = record(name, players, rules, seed, moves, None if whole else seat)
    assert [(bytes(each.view), each.move) for each in read(tmp_path, name, text, seat)] == choices[seat]


@pytest.mark.parametrize(("name", "players", "rules"), TABLES)
def test_a_seats_record_gives_back_all_that_it_knew_at_each_choice(tmp_path, name, players, rules):
    check_views(tmp_path, name, players, rules, 1, whole=False)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2, 5))
@pytest.mark.parametrize(("name", "players", "rules"), TABLES)
def test_so_does_a_record_of_all_the_cards(tmp_path, name, players, rules, seed):
    check_views(tmp_path, name, players, rules, seed, whole=True)


SPICY = """\
montecard record 1
players: Aki, me, Ben
me: dealt chili 1, chili 1, chili 1, wasabi 7, pepper 9, spice wild
Aki: declare wasabi 2
me: play wasabi 7
Ben: declare wasabi 9
me: challenge number, shows pepper 4
Ben: pass
"""


def test_a_typed_record_has_its_choices_with_their_lines(tmp_path):
    found = [
        (each.line.number, find_game("spicy").name_move(each.view, each.move))
        for each in read(tmp_path, "spicy", SPICY)
    ]
    assert found == [(4, "decline"), (5, "play wasabi 7 as wasabi 7"), (7, "challenge number")]


def test_it_may_be_typed_loosely(tmp_path):
    loose = (
        SPICY.upper().replace("1, ", "１、").replace(": ", "：").replace("DECLARE", "declares").replace("\n", ".\n\n")
    )
    loose = (
        loose.replace("RECORD 1.", "record 1 # at the club")
        .replace("PEPPER 4", "4 pepper")
        .replace("WASABI 9", "わさび９")
    )
    assert [bytes(each.view) for each in read(tmp_path, "spicy", loose)] == [
        bytes(each.view) for each in read(tmp_path, "spicy", SPICY)
    ]


RUMMY = "rule: hand_size=3\n0: dealt 50 9 70\n0: take slot 0, 30\n0: add left\n1: take 70\n1: add right, drop 11\n"
CHEESE = """\
players: 3
cheeses: 2 2 3 3 4 5
0: dealt mouse, cat, dog
0: draw mouse, mouse, mouse
1: place at 1: ?, dog, mouse
"""
MOUSTACHE = f"""\
objective: none
crown: 3
team: 3, 1
0: dealt blue 1, {", ".join(f"green {number}" for number in range(9))}
3: play blue 5
0: play blue 1
1: play pink 2
2: play blue 9
2: play blue 8
3: play blue 2
0: play green 0
"""


@pytest.mark.parametrize(
    ("name", "text", "old", "new", "why"),
    [
        ("spicy", SPICY, "record 1", "record 2", ["newer_format", "line 1"]),
        ("spicy", SPICY, "record 1", "position 1", ["bad_line", "--position"]),
        ("spicy", SPICY, "montecard record 1", "game: cheese", ["wrong_game", "line 1"]),
        ("spicy", SPICY, "montecard record 1", "Friday at the club", ["bad_line", "line 1", "#"]),
        ("spicy", SPICY, ", spice wild", "", ["impossible_record", "line 3", "6", "5"]),
        ("spicy", SPICY, "wasabi 2", "wasabi 4", ["impossible_record", "line 4", "wasabi 3"]),
        ("spicy", SPICY, "play wasabi 7", "play wasabi 8", ["impossible_record", "line 5", "wasabi 7"]),
        ("spicy", SPICY, "Ben: declare", "Aki: declare", ["impossible_record", "line 6", "seat 2"]),
        ("spicy", SPICY, "Ben: declare", "Bem: declare", ["unknown_name", "line 6", '"ben"']),
        ("spicy", SPICY, "me: challenge", "Ben: challenge", ["impossible_record", "line 7", "seat 2"]),
        ("spicy", SPICY, "pepper 4", "chili 1", ["impossible_record", "line 7", "chili 1"]),
        ("spicy", SPICY, "pepper 4", "chili 9", ["impossible_record", "line 8", "seat 1", '"draw"']),
        ("rummy111", RUMMY, "slot 0, 30", "slot 0, 9", ["impossible_record", "line 3", "seat 0"]),
        ("rummy111", RUMMY, "take 70", "take 71", ["impossible_record", "line 5", "70, ?, ?"]),
        ("rummy111", RUMMY, "drop 11", "drop 50", ["impossible_record", "line 6", "seat 0"]),
        ("rummy111", RUMMY, "1: take 70", "0: call", ["impossible_record", "line 5"]),
        ("cheese", CHEESE, "dog, mouse", "dog, dog", ["impossible_record", "line 5", "dog", "seat 1"]),
        ("cheese", CHEESE, "dog, mouse", "?, mouse", ["impossible_record", "line 5", '"marked ?"']),
        ("cheese", CHEESE, "draw mouse", "draw cat", ["impossible_record", "line 4", "cat"]),
        ("moustache", MOUSTACHE, "play blue 1", "play green 1", ["impossible_record", "line 6", "blue 1"]),
        ("moustache", MOUSTACHE, "play blue 9", "play blue 5", ["impossible_record", "line 8", "blue 5"]),
        (
            "moustache",
            MOUSTACHE,
            "play green 0\n",
            "play green 0\n1: play blue 0",
            ["impossible_record", "line 12", "seat 1"],
        ),
    ],
)
def test_the_first_impossible_line_is_named(tmp_path, name, text, old, new, why):
    assert read(tmp_path, name, text)
    with refused(*why):
        read(tmp_path, name, text.replace(old, new))


def test_nothing_may_follow_the_end(tmp_path):
    with refused("impossible_record", "line 6"):
        read(
            tmp_path,
            "spicy",
            "rule: end_depth=1\nrule: hand_size=1\n0: dealt chili 1\n0: pass\n0: draw chili 2\n1: pass",
        )
