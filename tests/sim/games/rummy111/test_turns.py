import pytest

from montecard.sim.games.rummy111 import GAME
from montecard.sim.games.rummy111 import state as records
from montecard.sim.model.position import Position
from montecard.sim.model.rules import settle_rules
from tests.refusals import refused
from tests.sim.games.rummy111.positions import NEARLY, hand_of, play_at_random, position

TAKES = ["take slot 0", "take slot 1", "take slot 2"]


@pytest.mark.parametrize("players", GAME.players)
def test_the_deal_gives_twelve_cards_each_and_a_face_down_market(players):
    table = Position(GAME, players)
    assert [len(hand_of(table, seat)) for seat in range(players)] == [12] * players
    assert (table.mover, list(table.view().market), table.view().pile) == (0, [0, 0, 0], 107 - 12 * players)
    assert sorted(GAME.all_cards(table.state)) == list(range(2, 112))


def test_a_handicap_follows_the_player_and_not_the_seat():
    table = Position(GAME, 3, {"hand_sizes": "12,14,9"})
    table.state.seating[:3] = [2, 0, 1]
    GAME.start(table.state)
    assert [len(hand_of(table, seat)) for seat in range(3)] == [9, 12, 14]


def test_a_larger_hand_leaves_the_first_cards_of_the_deal_as_they_were():
    even, uneven = Position(GAME, 2), Position(GAME, 2, {"hand_sizes": [12, 14]})
    assert [hand_of(uneven, seat)[:12] for seat in (0, 1)] == [hand_of(even, seat) for seat in (0, 1)]


def test_a_refresh_needs_three_face_up_cards():
    assert list(position(NEARLY, face_up=(0, 2)).named_moves()) == TAKES
    assert list(position(NEARLY).named_moves()) == [*TAKES, "refresh"]


def test_after_a_refresh_the_same_player_takes_one_of_three_new_face_down_cards():
    table = position(NEARLY, pile=[2, 3, 4])
    table.play("refresh")
    view = table.view()
    assert (table.mover, list(table.named_moves()), list(view.market)) == (0, TAKES, [0, 0, 0])
    assert sorted(table.state.market) == [2, 3, 4]
    assert list(view.aside[: view.aside_count][-3:]) == [31, 32, 33]
    assert (view.reshuffles, table.state.metrics.refreshes, table.state.metrics.turns) == (0, 1, 0)


@pytest.mark.parametrize("pile", [[], [2], [2, 3]])
def test_a_short_pile_is_drawn_first_and_all_cards_set_aside_go_beneath_it(pile):
    table = position(NEARLY, pile=pile)
    table.play("refresh")
    state = table.state
    assert sorted(state.market[: len(pile)]) == pile
    assert (state.view.aside_count, state.view.pile) == (0, 97)
    assert {31, 32, 33} <= {*state.market, *state.deck[state.drawn : state.drawn + 97]}
    assert "shuffled" in table.story(1)[-1]


def test_a_face_down_card_is_seen_by_its_taker_alone_and_cannot_go_back():
    table = position(NEARLY, face_up=())
    table.play("take slot 1")
    assert table.view().taken == 32
    assert list(table.named_moves()) == ["add left", "add right", *(f"replace position {n}" for n in range(5))]
    assert "32" in table.story(0)[-1] and "32" not in table.story(1)[-1]


@pytest.mark.parametrize(
    ("move", "hand", "dropped"),
    [
        ("replace position 0", [32, 20, 99, 40, 50], 10),
        ("replace position 4", [10, 20, 99, 40, 32], 50),
        ("add left", [32, 10, 20, 99, 40], 50),
        ("add right", [20, 99, 40, 50, 32], 10),
    ],
)
def test_the_card_pushed_out_goes_face_up_into_the_emptied_slot(move, hand, dropped):
    table = position(NEARLY, face_up=())
    table.play("take slot 1", move)
    assert (hand_of(table, 0), list(table.view().market), table.mover) == (hand, [0, dropped, 0], 1)


def test_everyone_follows_a_card_taken_face_up_as_the_hand_moves():
    table = position(NEARLY, face_up=(0,))
    table.play("take slot 0", "replace position 0", "take slot 0", "replace position 1", "take slot 2", "add left")
    view = table.view()
    assert [list(view.known[seat].cards[:5]) for seat in (0, 1)] == [[0, 31, 0, 0, 0], [0, 10, 0, 0, 0]]
    assert [card for card in range(2, 112) if records.has_card(view.out_of_reach, card)] == [10, 31]
    readers = (records.entry_seat, records.entry_slot, records.entry_move, records.entry_taken, records.entry_dropped)
    assert [[read(entry) for read in readers] for entry in view.history[1:3]] == [
        [1, 0, records.REPLACE + 1, 10, 7],
        [0, 2, records.ADD_LEFT, 0, 50],
    ]


def test_the_history_marks_only_the_turn_that_refreshed():
    table = position(NEARLY)
    table.play("refresh", "take slot 0", "replace position 0", "take slot 1", "replace position 1")
    assert [records.entry_refreshed(entry) for entry in table.view().history[:2]] == [1, 0]


@pytest.mark.parametrize("hand", [NEARLY, NEARLY[::-1]])
def test_a_hand_sorted_either_way_may_call_or_play_on(hand):
    table = position(hand)
    table.play("take slot 0", "replace position 2")
    assert (table.mover, list(table.named_moves())) == (0, ["call", "play on"])
    told = table.story(1)
    table.play("play on")
    assert (table.mover, table.view().round, table.state.metrics.calls_declined) == (1, 1, 1)
    assert table.story(1) == told


def test_the_start_moves_one_seat_left_each_round():
    table = Position(GAME, 3, {"max_turns": 1})
    while not table.over:
        play_at_random(table, 1)
    assert [deal.seat for deal in table.events("deal")][:4] == [0, 1, 2, 0]


def test_the_cards_of_a_round_do_not_depend_on_earlier_play():
    def second_deal(seed):
        table = Position(GAME, 2, {"max_turns": 9})
        while table.state.view.round == 1:
            seed += 1
            play_at_random(table, 1, seed)
        return hand_of(table, 0), hand_of(table, 1), list(table.state.market)

    assert second_deal(0) == second_deal(1000)


@pytest.mark.parametrize(
    ("players", "rules", "why"),
    [
        (5, {"hand_size": 22}, ["rules_do_not_fit", "hand_size", "110", "21"]),
        (4, {"hand_sizes": [27, 27, 27, 27]}, ["rules_do_not_fit", "hand_sizes", "108"]),
        (5, {"target": 1000, "max_turns": 101}, ["rules_do_not_fit", "max_turns=101", " 100 "]),
    ],
)
def test_options_that_cannot_work_together_are_refused_by_name(players, rules, why):
    with refused(*why):
        settle_rules(GAME, players, rules)
