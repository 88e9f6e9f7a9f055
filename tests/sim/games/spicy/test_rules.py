from collections import Counter

import pytest

from montecard.sim.games.spicy import GAME
from montecard.sim.games.spicy.cards import DECLINE, NUMBER_WILD, SPICE_WILD, SPICES
from montecard.sim.model.position import Position
from tests.refusals import refused
from tests.sim.games.spicy.positions import by_seat, declarations, position, run_of, unchallenged

TWO = "chili 1, pepper 7"


def ending(table):
    names = ("end_two_trophies", "end_all_trophies", "end_worlds_end")
    return [name for name in names if getattr(table.state.metrics, name)]


@pytest.mark.parametrize(
    ("rules", "plain", "wilds"),
    [({}, 3, (5, 5)), ({"copies": 4, "spice_wilds": 0, "number_wilds": 7}, 4, (0, 7))],
)
def test_the_deck_has_the_copies_and_wilds_asked_for(rules, plain, wilds):
    deck = Counter(GAME.all_cards(Position(GAME, 4, rules).state))
    assert [deck[card] for card in range(30)] == [plain] * 30
    assert (deck[SPICE_WILD], deck[NUMBER_WILD]) == wilds


@pytest.mark.parametrize(("players", "depth"), [(2, 31), (3, 45), (4, 39), (5, 55), (6, 49)])
def test_six_cards_are_dealt_and_worlds_end_lies_at_the_mark_for_the_player_count(players, depth):
    table = Position(GAME, players)
    assert (table.mover, by_seat(table, "hand_sizes")) == (0, [6] * players)
    assert table.state.worlds_end - table.state.view.drawn == depth


@pytest.mark.parametrize(("depth", "depths"), [(10, {8, 9, 10, 11, 12}), (1, {1, 2, 3}), (98, {96, 97, 98})])
def test_jitter_moves_worlds_end_both_ways_within_the_draw_pile(depth, depths):
    rules = {"end_depth": depth, "end_jitter": 2, "hand_size": 1}
    assert {Position(GAME, 2, rules, block=block).state.worlds_end - 2 for block in range(50)} == depths


def test_options_that_do_not_concern_the_deck_leave_the_deal_alone():
    plain, other = Position(GAME, 4, seed=3), Position(GAME, 4, {"end_jitter": 9, "copy_cat": True}, seed=3)
    assert plain.story() == other.story()


@pytest.mark.parametrize(
    ("rules", "why"),
    [
        ({"end_depth": 77}, ["rules_do_not_fit", "end_depth=77", "76"]),
        ({"hand_size": 25}, ["rules_do_not_fit", "hand_size=25", "24"]),
    ],
)
def test_options_that_the_deck_cannot_cover_are_refused(rules, why):
    with refused(*why):
        Position(GAME, 4, rules)


def test_an_empty_pile_takes_one_to_three_of_any_spice():
    assert declarations(position(TWO)) == set().union(*(run_of(spice, 1, 2, 3) for spice in SPICES))


@pytest.mark.parametrize(("top", "numbers"), [(1, range(2, 11)), (8, (9, 10)), (9, (10,)), (10, (1, 2, 3))])
def test_the_numbers_rise_in_one_spice_and_start_again_after_ten(top, numbers):
    assert declarations(position(TWO, after=f"wasabi {top}", pile=1)) == run_of("wasabi", *numbers)


def test_identical_cards_make_one_move():
    assert len(position("chili 1, chili 1, pepper 7").moves()) == 2 * 9 + 1


@pytest.mark.parametrize("count", [1, 3])
def test_a_pass_on_an_empty_pile_draws_and_gives_the_turn_on(count):
    table = position(TWO, pass_draw=count)
    table.play("pass")
    assert (table.mover, by_seat(table, "hand_sizes")) == (1, [2 + count, 6, 6])
    assert "pass" in table.named_moves()


def test_a_pass_opens_the_top_card_to_challenge_again_even_by_the_passer():
    table = position(TWO)
    unchallenged(table, "play pepper 7 as chili 2")
    table.play("pass", "challenge spice")
    assert by_seat(table, "cards_won") == [0, 1, 0]


def test_after_a_pass_play_goes_on_from_the_passer_and_may_come_back_to_the_owner():
    table = position(TWO)
    unchallenged(table, "play pepper 7 as chili 2", "pass")
    assert table.mover == 2
    unchallenged(table, "pass")
    assert (table.mover, declarations(table)) == (0, run_of("chili", *range(3, 11)))


def asking_order(table):
    table.play(table.moves()[0])
    order = []
    while DECLINE in table.moves():
        order.append(table.mover)
        table.play(DECLINE)
    return tuple(order)


def test_clockwise_asks_from_the_owners_left():
    table = position(players=5)
    table.play("pass", "pass")
    assert asking_order(table) == (3, 4, 0, 1)


def test_by_default_the_others_are_asked_in_any_order_equally_often():
    orders = Counter(asking_order(Position(GAME, 4, {"hand_size": 2}, block=block)) for block in range(240))
    assert {tuple(sorted(order)) for order in orders} == {(1, 2, 3)}
    assert len(orders) == 6
    assert all(22 <= count <= 58 for count in orders.values())


@pytest.mark.parametrize(
    ("card", "right_on"),
    [
        ("wasabi 5", {"spice", "number"}),
        ("wasabi 6", {"spice"}),
        ("chili 5", {"number"}),
        ("chili 6", set()),
        ("spice wild", {"spice"}),
        ("number wild", {"number"}),
    ],
)
@pytest.mark.parametrize("trait", ["spice", "number"])
def test_only_the_named_trait_counts_and_the_loser_draws_two_and_moves(card, right_on, trait):
    table = position(f"{card}, pepper 7", after="wasabi 2", pile=2)
    table.play(f"play {card} as wasabi 5", "decline", f"challenge {trait}")
    outcome = (by_seat(table, "cards_won"), by_seat(table, "hand_sizes"), table.mover)
    assert outcome == (([3, 0, 0], [1, 6, 8], 2) if trait in right_on else ([0, 0, 3], [3, 6, 6], 0))
    assert (table.state.view.pile, len(declarations(table))) == (0, 9)
    assert (table.state.metrics.challenges, table.state.metrics.challenges_won) == (1, trait not in right_on)


def test_penalty_draw_sets_the_losers_cards():
    table = position(TWO, penalty_draw=5)
    table.play("play chili 1 as chili 1", "challenge spice")
    assert by_seat(table, "hand_sizes") == [1, 11, 6]


def test_a_last_card_that_is_caught_is_an_ordinary_lost_challenge():
    table = position("pepper 7")
    table.play("play pepper 7 as chili 1", "challenge number")
    assert (by_seat(table, "trophies"), by_seat(table, "hand_sizes"), table.mover) == ([0, 0, 0], [2, 6, 6], 0)


def test_an_unchallenged_last_card_earns_a_trophy_and_a_new_hand_and_the_pile_stays():
    table = position("pepper 7", hand_size=4)
    unchallenged(table, "play pepper 7 as chili 3")
    assert (by_seat(table, "trophies"), by_seat(table, "hand_sizes")) == ([1, 0, 0], [4, 6, 6])
    assert (table.mover, table.state.view.pile, declarations(table)) == (1, 1, run_of("chili", *range(4, 11)))


def test_a_card_that_earned_a_trophy_cannot_be_challenged_after_a_pass():
    table = position("pepper 7")
    unchallenged(table, "play pepper 7 as chili 3")
    table.play("pass")
    assert table.mover == 2
    assert "pass" in table.named_moves()


def test_after_a_vain_challenge_to_a_last_card_the_loser_draws_before_the_owner_and_moves():
    table = position("chili 1")
    table.play("play chili 1 as chili 1", "decline", "challenge spice")
    told = [(event.name, fields.seat) for event, fields in table.log[1:]]
    assert told == [("challenge", 2), ("trophy", 0), *[("draw", 2)] * 2, *[("draw", 0)] * 6]
    assert (table.mover, table.scores) == (2, [1 + 10 - 6, -6, -8])


def test_a_second_trophy_wins_whatever_the_score_and_the_loser_still_draws():
    table = position("chili 1")
    table.state.view.trophies[0], table.state.metrics.trophies, table.state.view.cards_won[2] = 1, 1, 50
    table.play("play chili 1 as chili 1", "challenge spice")
    assert (table.over, table.winners, table.scores) == (True, [0], [21, -8, 44])
    assert ending(table) == ["end_two_trophies"]


def test_the_last_trophy_ends_the_game_and_the_highest_score_wins():
    table = position("chili 1", trophy_points=3)
    table.state.view.trophies[1:3], table.state.metrics.trophies, table.state.view.cards_won[2] = 1, 2, 7
    unchallenged(table, "play chili 1 as chili 1")
    assert (table.over, table.winners, table.scores, ending(table)) == (True, [2], [3, -3, 4], ["end_all_trophies"])


@pytest.mark.parametrize(
    ("rules", "named"),
    [
        ({"trophies_to_win": 1, "trophies": 1}, "end_two_trophies"),
        ({"trophies": 1}, "end_all_trophies"),
        ({}, "end_worlds_end"),
    ],
)
def test_where_several_endings_hold_the_first_names_it(rules, named):
    table = position("chili 1", end_depth=1, **rules)
    table.play("play chili 1 as chili 1", "challenge spice")
    assert (table.over, ending(table), by_seat(table, "hand_sizes")) == (True, [named], [0, 7, 6])


def test_worlds_end_stops_a_draw_at_once():
    table = position("chili 1", end_depth=4)
    unchallenged(table, "play chili 1 as chili 1")
    assert (table.over, by_seat(table, "hand_sizes"), ending(table)) == (True, [4, 6, 6], ["end_worlds_end"])


def test_a_pile_left_on_the_table_counts_for_nobody_and_a_tie_is_shared():
    table = position(TWO, "chili 2", "chili 3", end_depth=1)
    unchallenged(table, "play pepper 7 as chili 1")
    table.play("pass")
    assert (table.over, table.scores, table.winners) == (True, [-1, -2, -1], [0, 2])
    assert (table.state.metrics.plays, table.state.metrics.passes, table.state.metrics.lies) == (1, 1, 1)


def test_a_story_names_a_face_down_card_only_to_its_owner():
    table = position(TWO)
    table.play("play pepper 7 as chili 2")
    assert table.story(0) == table.story() == ["The first seat declares chili 2 with pepper 7 (a lie). Pile 1, hand 1."]
    assert table.story(1) == ["The first seat declares chili 2. Pile 1, hand 1."]


@pytest.mark.parametrize(("after", "restart"), [(None, 0), ("chili 1", 0), ("chili 10", 1)])
def test_a_play_reports_a_restart_only_on_a_pile_that_goes_on(after, restart):
    table = position(TWO, after=after, pile=1)
    table.play("play pepper 7 as chili 2")
    (play,) = table.events("play")
    assert (play.restart, play.must_lie, play.truth) == (restart, after == "chili 1", 0)
