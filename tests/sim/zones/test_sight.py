"""What each seat sees of a game with zones, uncompiled."""

import copy
import random

import pytest

from montecard.kit import InputError, Position, house_rules
from montecard.sim.conformance.secrets import view_of
from montecard.sim.conformance.zoned import check_secret_moves
from montecard.sim.loading.registry import find_game
from montecard.sim.model.fault import Fault
from montecard.sim.zones.memory import memory_type, remember
from tests.sim.zones.tables import after, edited, game_named, put


def test_a_view_has_its_own_hand_and_only_the_sizes_of_the_others():
    table, _ = after("hearts", 0)
    view = view_of(table, 2)
    assert list(view.hands[2]) == list(table.state.hands[2])
    assert [list(view.hands[seat]) for seat in (0, 1, 3)] == [[-1] * 13] * 3


def test_in_hanabi_it_is_the_other_way_round():
    table, _ = after("hanabi", 0, players=3)
    assert list(map(list, view_of(table, 1).hands)) == [
        list(table.state.hands[0]),
        [-1] * 3,
        list(table.state.hands[2]),
    ]


@pytest.mark.parametrize("name", ["hearts", "draft", "hanabi", "goofspiel", "eights", "builder"])
def test_no_view_changes_with_the_cards_that_its_seat_cannot_see(name):
    table, _ = after(name, 2 if name == "hanabi" else 6, seed=2)
    twin, zoning, seat = copy.copy(table), table.game.zoning, table.mover
    hidden = [each.of(twin.state) for each in zoning.zones if not zoning.sees(seat, each.seen_by, each.owner)]
    cards = [card for zone in hidden for card in zone]
    random.Random(0).shuffle(cards)
    for zone in hidden:
        put(zone, [cards.pop() for _ in range(len(zone))])
    for other in range(table.rules.players):  # whatever was shown to another seat must not stay behind
        twin.game.observe(twin.state, other)
    assert bytes(twin.state) != bytes(table.state) and bytes(twin.view()) == bytes(table.view())


def test_a_move_that_hides_the_card_it_names_is_secret():
    table = next(each for seed in range(9) if (each := after("hearts", 0, seed)[0]).state.direction)
    twin = copy.copy(table)
    table.play(table.moves()[0])
    twin.play(twin.moves()[1])
    assert bytes(view_of(table, 1)) == bytes(view_of(twin, 1)) and table.story(1) == twin.story(1)
    assert table.story(1)[-2] == "The first seat moves in secret."
    assert table.story(0)[-1].startswith("The first seat: pass ")


def test_those_who_choose_at_once_learn_nothing_of_each_other_until_all_have():
    table, twin = after("draft", 0)[0], after("draft", 0)[0]
    table.play(table.moves()[0])
    twin.play(twin.moves()[1])
    assert table.mover == 1 and bytes(table.view()) == bytes(twin.view()) and table.story(1) == twin.story(1)
    for _ in range(3):
        table.play(table.moves()[0])
    assert table.mover == 0 and [len(each) for each in table.state.tables] == [1, 1, 1, 1, 0]


def test_hands_that_are_passed_on_are_seen_only_where_they_arrive():
    table, _ = after("draft", 3)
    passed = list(table.state.hands[0])
    passed.remove(table.state._ledger.chosen[0])
    table.play(table.moves()[0])
    assert list(table.state.hands[1]) == passed
    assert [view_of(table, seat)._past.own_count for seat in range(4)] == [8 + 7] * 4


def test_a_seat_remembers_the_hands_that_it_has_passed():
    table, _ = after("draft", 8)
    memory, zones = memory_type(table.game)(), table.game.zoning.zones
    remember(table.view(), memory)
    known = {each.owner: list(memory.known[at]) for at, each in enumerate(zones) if each.field == "hands"}
    assert [known[seat] for seat in (1, 2)] == [
        [table.state.hands[seat].count(card) for card in range(8)] for seat in (1, 2)
    ]
    assert not any(known[3])


SECRET_BID = (
    *("    raises = whole(", "    bids = wholes(2, seen_by=OWNER)\n    raises = whole("),
    *('moves=["fold", "call", "raise"]', 'moves=["bid 0", "bid 1", "bid 2"]'),
    *(
        "    if move == FOLD:",
        "    state.bids[seat] = move\n    if state.moves < 2:\n        pass\n    elif move == FOLD:",
    ),
)


def test_a_move_that_changes_only_what_is_hidden_must_be_said_to_be_secret_or_not(tmp_path):
    with pytest.raises(Fault, match=r'secret=\["bid"\]'):
        check_secret_moves(Position(edited(tmp_path, "poker", *SECRET_BID)), random.Random(0))
    table = Position(edited(tmp_path, "poker", *SECRET_BID, "score=score,", 'score=score, secret=["bid"],'))
    twin = copy.copy(table)
    table.play("bid 1")
    twin.play("bid 2")
    assert bytes(table.view()) == bytes(twin.view()) and view_of(twin, 0).bids[0] == 2


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("deck.shuffle()", "deck.shuffle(state.cards)", r"line \d+: in a game with zones, all luck comes from"),
        ("range(CARDS.kinds * state", "range(len(CARDS) * state", "write CARDS.kinds"),
        ("range(CARDS.kinds * state", "range(CARDS.kind * state", 'Did you mean "kinds"'),
        ("score=score,", "score=score, observe=apply,", "needs no observe"),
        ("score=score,", 'score=score, secret=["bet"],', 'secret names no action "bet"'),
        ("cards=CARDS, ", "", "the Game needs cards"),
        ("zones(2, 1, seen_by=OWNER)", "zone(1, seen_by=OWNER)", "one for each of 2 seats"),
    ],
)
def test_mistakes_in_a_definition_are_named(tmp_path, old, new, said):
    with pytest.raises(InputError, match=said):
        find_game(edited(tmp_path, "poker", old, new))


def test_cards_can_only_move():
    table, _ = after("poker", 0)
    with pytest.raises(TypeError, match="cards only move"):
        table.state.hands[0].append(2)
    with pytest.raises(TypeError, match="a view can only be read"):
        table.view().deck.shuffle()
    with pytest.raises(IndexError, match="the zone is full"):
        table.state.deck.deal(table.state.hands[0])


def test_a_game_with_zones_takes_house_rules():
    def tip(state, move):
        state.banked[move.seat] += 1

    table = Position(house_rules(game_named("draft"), name="tipped", after={"move": tip}), 2, {"maki.points": 9})
    table.play(table.moves()[0])
    table.play(table.moves()[0])
    assert list(table.state.banked[:2]) == [1, 1] and table.state.sheet.points[3] == 9
