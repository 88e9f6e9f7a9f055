"""Typed positions and records of games with zones."""

import random
from collections import Counter

import pytest

from montecard.kit import Cards, InputError, Position
from montecard.sim.kernel.streams import Stream, open_stream
from montecard.sim.notation.documents import read_document
from montecard.sim.notation.files import read_position, read_record, write_record
from montecard.sim.zones.lines import read_cards
from montecard.sim.zones.sampling import even_dealer_of
from tests.sim.zones.tables import after, game_named


@pytest.fixture(autouse=True)
def few_examples(monkeypatch):
    monkeypatch.setattr("montecard.sim.zones.positions.STEPS_PLAYED", (250,))


def document(folder, name, kind, text):
    (folder / "typed.txt").write_text(text, encoding="utf-8")
    return read_document(game_named(name), folder / "typed.txt", kind, None, None)


def worlds(folder, name, text):
    game, rng = game_named(name), Stream()
    open_stream(rng, 1)
    for filling in read_position(document(folder, name, "position", text)).fillings(6):
        even_dealer_of(game)(world := game.state(), filling.view, rng)
        yield world


@pytest.mark.parametrize(
    ("text", "cards"),
    [
        ("fire and ice, 2 x wall; wall x2", [0, 2, 2, 2, 2]),
        ("fire wall and big bad wolf", [1, 2, 3]),
        ("big, bad wolf, ?, fire", [3, -1, 1]),
        ("none", []),
    ],
)
def test_cards_are_read_as_people_list_them(text, cards):
    assert read_cards(Cards(["Fire and Ice", "fire", "wall", "Big, Bad Wolf"]), text) == cards


def test_a_position_is_filled_in_with_every_card_once(tmp_path):
    found = list(
        worlds(tmp_path, "draft", "seat: 2\nHand: maki x2, Squid\ntables 0: wasabi\nhand 3: pudding\nround: 1\n")
    )
    for world in found:
        assert (list(world.hands[2]), list(world.tables[0]), world.hands[3][0], world.round) == ([3, 3, 5], [6], 7, 1)
        assert list(map(len, world.hands)) == [3, 3, 3, 3, 0]
        assert Counter(game_named("draft").all_cards(world)) == dict(
            enumerate(game_named("draft").cards.columns["count"])
        )
    assert len({tuple(world.hands[0]) for world in found}) > 1


def test_cards_are_dealt_only_where_they_can_be(tmp_path):
    text = "rule: ranks=4\nhand: 1, 2\nbid 0: 3, 4\nbid 1: 1, 4\nprize: prize 2\n"
    for world in worlds(tmp_path, "goofspiel", text):
        assert sorted(world.hands[1]) == [1, 2] and world.prizes[0] in (13, 15, 16)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("hand: king\nboard: king\nhand 1: king\n", 'too few of "king"'),
        ("hand: king, jack\n", "line 1.*at most 1 cards"),
        ("hand: ace\n", 'no card "ace"'),
        ("pot: 3\n", 'no key "pot"'),
        ("hand: king\nstaked: 1\n", "line 2.*needs 2 numbers"),
    ],
)
def test_a_position_that_cannot_be_says_why(tmp_path, text, said):
    with pytest.raises(InputError, match=said):
        list(worlds(tmp_path, "poker", text))


def record_of(name, steps, seat, seed, players=None):
    table, moves = after(name, steps, seed, players)
    again, views = Position(table.game, players, seed=seed), []
    lines = write_record(Position(table.game, players, seed=seed), moves, seat, (seed, 0))
    for move in moves:
        views += [(again.view(), move)] * (again.mover == seat)
        again.play(move)
    return lines, views


def test_a_record_has_only_what_its_seat_saw():
    lines, _ = record_of("hearts", 13, 1, 3)
    assert [line.partition(": ")[0] for line in lines[5:-2]] == ["roll", "hand", *"000111222333", "hand"]
    assert [line for line in lines if "pass" in line and not line.startswith("1:")] == []


@pytest.mark.slow
@pytest.mark.parametrize(("name", "players"), [("hanabi", 3), ("draft", 3)])
def test_a_record_gives_its_seat_the_views_that_it_had(tmp_path, name, players):
    for seed in range(3):
        lines, views = record_of(name, 33, 1, seed, players)
        if name == "draft":  # as a person would write it: the own pick first, and each hand in any order
            starts = [at for at, line in enumerate(lines) if line.startswith("0: ")]
            for at in starts:
                lines[at], lines[at + 1] = lines[at + 1], lines[at]
            for at in (at for at, line in enumerate(lines) if line.startswith("hand: ")):
                cards = lines[at].removeprefix("hand: ").split(", ")
                lines[at] = f"hand: {', '.join(random.Random(at).sample(cards, len(cards)))}"
        choices = read_record(document(tmp_path, name, "record", "\n".join(lines)), 1)
        assert [each.move for each in choices] == [move for _, move in views]
        for choice, (view, _) in zip(choices, views, strict=True):
            assert list(map(sorted, choice.view.hands)) == list(map(sorted, view.hands))
            assert name == "draft" or bytes(choice.view) == bytes(view)


def test_hints_that_an_even_deal_would_ignore_are_refused(tmp_path):
    hand = "hand 1: red 1, blue 2, green 3\n"
    assert all(not any(world.fireworks) and not world.ranks[0].any() for world in worlds(tmp_path, "hanabi", hand))
    with pytest.raises(InputError, match=r"line 2.*give the moves so far"):
        list(worlds(tmp_path, "hanabi", hand + "ranks 0: 1, 0, 0\n"))
