import pytest

from montecard.sim.games.moustache.state import PASSING, PLAYING, RESERVING
from tests.sim.games.moustache.building import cards, legal, play, position, trick

HANDS = ("g0 g1 g2 g3 g4", "p0 p1 p2 p3 Pigeon", "o0 o1 o2 o3 o4")


def hands(table):
    return [secrets.hand for secrets in table.state.secrets[:3]]


def test_the_crown_leads_and_play_goes_clockwise():
    table = position(*HANDS, crown=2)
    assert [table.mover, play(table, "o1").mover, play(table, "g1").mover] == [2, 0, 1]


def test_pass_three_is_three_decisions_each_before_anything_is_received():
    table = play(position(*HANDS, objectives="pass_three"), "g0 g1")
    assert (table.mover, legal(table)) == (0, cards("g2 g3 g4"))
    assert legal(play(table, "g2")) == cards(HANDS[1])
    play(table, "p0 p1 Pigeon o0 o1 o2")
    assert hands(table) == [cards("g3 g4 o0 o1 o2"), cards("p2 p3 g0 g1 g2"), cards("o3 o4 p0 p1 Pigeon")]
    assert (table.view().own.passed[0], table.view().own.received[0]) == (cards("g0 g1 g2"), cards("o0 o1 o2"))


@pytest.mark.parametrize(
    ("objectives", "phases"),
    [
        ("pass_three reserve_last", [PASSING] * 9 + [RESERVING] * 3),
        ("reserve_last pass_three", [RESERVING] * 3 + [PASSING] * 9),
    ],
)
def test_passing_and_reserving_come_in_the_order_revealed(objectives, phases):
    table, seen = position(*HANDS, objectives=objectives), []
    while table.state.view.phase != PLAYING:
        seen.append(table.state.view.phase)
        table.play(table.moves()[0])
    assert seen == phases


def test_a_reserve_need_not_follow_and_is_played_last():
    table = play(position("g1 g2", "g3 p1", "o1 o2", objectives="reserve_last"), "g2 g3 o2 g1")
    assert legal(table) == cards("p1")
    play(table, "p1 o1")
    assert hands(table) == [cards("g2"), cards("g3"), cards("o2")]


def test_a_reserve_is_never_passed():
    table = play(position("g0 g2", "p3 p1", "o1 o2", objectives="reserve_last zero_passes"), "g2 p3 o2 g0 p1 o1")
    assert (table.state.view.phase, hands(table)) == (PLAYING, [cards("g2"), cards("p3"), cards("o2")])


def test_after_a_zero_everyone_passes_one_card_and_the_winner_still_leads():
    table = play(position(*HANDS, objectives="zero_passes"), "g0 p0 o1 o4 g4")
    assert legal(table) == cards("p1 p2 p3 Pigeon")
    play(table, "p1")
    assert hands(table) == [cards("g1 g2 g3 o4"), cards("p2 p3 Pigeon g4"), cards("o0 o2 o3 p1")]
    assert (table.state.view.phase, table.mover) == (PLAYING, 2)


@pytest.mark.parametrize(
    ("played", "phase"),
    [("g0 p0 o1", PASSING), ("g1 c0 o2", PASSING), ("g1 p2 o3", PLAYING), ("g1 Pigeon o3", PLAYING)],
)
def test_any_zero_passes_even_a_discarded_one(played, phase):
    assert trick(played, "zero_passes same_numbers").state.view.phase == phase


def test_pink_cards_are_public_only_under_pink_open():
    assert list(position(*HANDS, objectives="pink_open").view().open_cards[:3]) == [0, cards("p0 p1 p2 p3"), 0]
    assert not any(position(*HANDS).view().open_cards)


def test_open_cards_show_no_pick_until_everyone_has_picked():
    table = play(position(*HANDS, objectives="pink_open reserve_last"), "g0 p2")
    assert (table.view().open_cards[1], table.view().open_reserves[1]) == (cards("p0 p1 p2 p3"), 0)
    play(table, "o0 g1 p1")
    assert (table.view().open_cards[1], table.view().open_reserves[1]) == (cards("p0 p3"), cards("p2"))


def test_a_seat_is_told_only_the_passes_that_concern_it():
    table = play(position("g0 g1", "p1 p2", "o1 o2", objectives="zero_passes"), "g0 p1 o1 o2 g1 p2")
    assert table.story(0)[3:] == [
        "The third seat wins the trick with orange 1 and takes 0 stars.",
        "The third seat picks a card to pass.",
        "The first seat picks green 1 to pass.",
        "The second seat picks a card to pass.",
        "The first seat passes green 1 to the second seat.",
        "The third seat passes orange 2 to the first seat.",
    ]
