from collections import Counter

import pandas as pd
import pytest

from montecard.sim.games.cheese import GAME
from montecard.sim.games.cheese.cards import CARDS, CAT, MARKED_CAT, MARKED_MOUSE, MOUSE, UNKNOWN, UNKNOWN_MARKED
from montecard.sim.games.cheese.state import known_card
from montecard.sim.model.position import Position
from tests.refusals import refused
from tests.sim.games.cheese.positions import hold, played, table


def fronts(position):
    view = position.state.view
    return {number: queue.cards[0] for number, queue in enumerate(view.queues) if queue.length}


def cheeses(position):
    return [event.cheese for event in position.events("cheese")]


@pytest.mark.parametrize("players", [3, 4, 5])
def test_each_player_holds_three_of_their_own_fifteen_cards(players):
    state = Position(GAME, players).state
    box = dict(zip(range(7), (7, 2, 2, 1, 1, 1, 1), strict=True))
    assert Counter(GAME.all_cards(state)) == {(seat, card): box[card] for seat in range(players) for card in box}
    assert [(seat.hand, seat.deck) for seat in state.view.seats[:players]] == [(3, 12)] * players
    assert state.mover == 0


@pytest.mark.parametrize("players", [3, 4, 5])
def test_two_cheeses_a_player_are_drawn_in_random_order(players):
    circles = [cheeses(Position(GAME, players, seed=seed)) for seed in range(30)]
    assert all(len(circle) == 2 * players and Counter(circle) <= Counter([2, 3, 4] * 3 + [5, 5]) for circle in circles)
    assert {circle[0] for circle in circles} == {2, 3, 4, 5}


def test_own_cheeses_replace_the_stand_in_and_their_order_means_nothing():
    rising, falling = (Position(GAME, 3, {"cheeses": text}) for text in ("1,2,3,4,5,9", "9,5,4,3,2,1"))
    assert sorted(cheeses(rising)) == [1, 2, 3, 4, 5, 9]
    assert cheeses(rising) == cheeses(falling)
    assert not rising.rules.stand_ins


def test_the_cards_depend_on_neither_the_cheeses_nor_the_player_count():
    usual, other = Position(GAME, 3), Position(GAME, 5, {"cheeses": [7] * 12, "hand_limit": 9})
    assert [bytes(deck) for deck in usual.state.decks[:3]] == [bytes(deck) for deck in other.state.decks[:3]]


@pytest.mark.parametrize(
    ("hand", "deck", "limit", "legal"),
    [
        (0, 3, 6, ["draw"]),
        (3, 3, 6, ["draw", "place"]),
        (3, 0, 6, ["place"]),
        (6, 3, 6, ["place"]),
        (6, 3, 8, ["place"]),
        (6, 3, 9, ["draw", "place"]),
        (3, 3, 3, ["place"]),
    ],
)
def test_drawing_needs_a_deck_and_room_and_placing_needs_three_cards(hand, deck, limit, legal):
    position = hold(table(rules={"hand_limit": limit}), "mouse " * hand)
    position.state.view.seats[0].deck = deck
    assert list(position.named_moves()) == legal


def test_a_draw_takes_three_cards_and_the_whole_turn():
    position = table()
    position.play("draw")
    assert (sum(position.state.hands[0].copies), position.state.view.seats[0].deck, position.mover) == (6, 9, 1)


def test_the_first_card_is_face_down_and_the_next_two_go_face_up_clockwise():
    position = hold(table(), "dog mouse cat")
    position.play("place")
    assert len(position.moves()) == 6
    position.play("pick queue 5", "lay dog", "lay mouse", "lay cat")
    assert fronts(position) == {5: UNKNOWN, 0: MOUSE, 1: CAT}
    assert position.mover == 1


def test_identical_cards_make_one_move_and_a_marked_one_another():
    position = hold(table(), "mouse mouse marked_mouse")
    position.play("place", "pick queue 0")
    assert list(position.named_moves()) == ["lay mouse", "lay marked mouse"]


def test_a_marked_card_laid_second_or_third_may_be_hidden():
    position = hold(table(), "marked_mouse marked_mouse marked_cat")
    position.play("place", "pick queue 0", "lay marked mouse", "lay marked cat")
    assert list(position.named_moves()) == ["show", "hide"]
    position.play("hide", "lay marked mouse", "show")
    assert fronts(position) == {0: UNKNOWN, 1: UNKNOWN_MARKED, 2: MARKED_MOUSE}
    assert position.mover == 1


def test_marked_must_hides_with_no_decision():
    position = hold(table(rules={"marked": "must"}), "mouse marked_mouse marked_cat")
    position.play("place", "pick queue 0", "lay mouse", "lay marked cat", "lay marked mouse")
    assert fronts(position) == {0: UNKNOWN, 1: UNKNOWN_MARKED, 2: UNKNOWN_MARKED}
    assert position.mover == 1


def test_only_its_owner_knows_a_face_down_card():
    position = hold(table(), "cat mouse marked_cat")
    position.play("place", "pick queue 0", "lay cat", "lay marked cat", "hide")
    view = position.view()
    assert [known_card(view, queue, 0) for queue in view.queues[:2]] == [CAT, MARKED_CAT]
    position.play("lay mouse")
    view = position.view()
    assert [known_card(view, queue, 0) for queue in view.queues[:2]] == [UNKNOWN, UNKNOWN_MARKED]
    assert position.story(1)[-4:-1] == [
        "The first seat lays a card face down in the first queue (cheese 3, 0 ahead).",
        "The first seat lays a marked card face down in the second queue (cheese 3, 0 ahead).",
        "The first seat keeps it face down.",
    ]
    assert position.story(0)[-4] == "The first seat lays a cat face down in the first queue (cheese 3, 0 ahead)."


@pytest.mark.parametrize(("rules", "cards", "turns"), [({}, 15, 9), ({"copies.dog": 4, "hand_limit": 12}, 18, 11)])
def test_play_ends_when_every_card_is_placed(rules, cards, turns):
    position = played(1000, 4, rules)
    assert position.over
    assert position.state.metrics.turns == 4 * turns
    assert Counter(event.seat for event in position.events("fate")) == dict.fromkeys(range(4), cards)


@pytest.mark.parametrize(
    ("players", "rules", "why"),
    [
        (3, {"copies.dog": 2}, ["rules_do_not_fit", "36", "16", "copies.dog=2"]),
        (3, {"copies.mouse": 31}, ["rules_do_not_fit", "39"]),
        (3, {"points.dog": 1}, ["unknown_name", ": points.mouse, points.fat_mouse, points.king_mouse, points.cat."]),
        (3, {"cheeses": pd.DataFrame({"feeds": [3] * 11})}, ["wrong_type", "cheeses"]),
        (3, {f"copies.{card}": 0 for card in CARDS}, ["rules_do_not_fit", "copies.mouse=0"]),
        (5, {"cheeses": [3] * 9}, ["rules_do_not_fit", "cheeses", "9", "10"]),
        (3, {"hand_limit": 2}, ["bad_value", "hand_limit"]),
    ],
)
def test_options_that_cannot_work_are_refused_by_name(players, rules, why):
    with refused(*why):
        Position(GAME, players, rules)


def test_the_largest_decks_fit_into_one_queue():
    position = Position(GAME, 5, {"copies.mouse": 28, "cheeses": [60] * 10, "cat_catch": 60})
    while not position.over:
        position.play(position.moves()[0])
    assert [queue.length for queue in position.state.view.queues[:4]] == [60, 60, 60, 0]
    assert sum(position.scores) == sum(event.earned for event in position.events("fate"))
