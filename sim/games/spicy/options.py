"""Spicy's options, and the tables that follow from them."""

import functools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from montecard.sim.games.spicy.cards import (
    CHILIES,
    DECLARATIONS,
    KINDS,
    NUMBER_WILD,
    ONE_TO_THREE,
    ONES,
    OPENINGS,
    SPICE_WILD,
    number_of,
    spice_of,
)
from montecard.sim.games.spicy.state import MAX_CARDS, MAX_COPIES, MAX_WILDS, NOBODY, Rules, State, View
from montecard.sim.kit import Choice, Switch, Whole, refusal
from montecard.sim.language import msg

OPTIONS = (
    Whole(
        "end_depth",
        "cards of the draw pile above World's End",
        {2: 31, 3: 45, 4: 39, 5: 55, 6: 49},
        1,
        MAX_CARDS,
        stand_in="estimated from the marks on the World's End card, which give no counts",
    ),
    Whole("end_jitter", "World's End lies up to this many cards higher or lower, by chance", 0, 0, MAX_CARDS),
    Choice("challenge_order", "the order in which players are asked to challenge", "random", ("random", "clockwise")),
    Switch("we_love_chili", "whenever 1-3 is legal, chili 1-3 is too"),
    Switch("start_it_up", "1-3 of the same spice may follow an 8 or a 9"),
    Switch("turn_it_up", "a real 6 or 9 is right for a declared 6 or 9"),
    Switch("spice_raider", "whoever declares a 4 takes the cards beneath the next card played"),
    Switch("change_your_luck", "whoever declares a 5 may tuck up to 2 cards beneath it and draw as many"),
    Switch("copy_cat", "an unchallenged play may be copied out of turn"),
    Whole("hand_size", "cards dealt, and drawn after a trophy", 6, 1, 100),
    Whole("penalty_draw", "cards drawn by the loser of a challenge", 2, 1, 100),
    Whole("pass_draw", "cards drawn for a pass", 1, 1, 100),
    Whole("trophy_points", "points for a trophy", 10, 0, 1000),
    Whole("trophies", "trophies in the game", 3, 1, 100),
    Whole("trophies_to_win", "trophies that win the game at once", 2, 1, 100),
    Whole("copies", "copies of each plain card", 3, 1, MAX_COPIES),
    Whole("spice_wilds", "wilds that are right on any spice", 5, 0, MAX_WILDS),
    Whole("number_wilds", "wilds that are right on any number", 5, 0, MAX_WILDS),
)


@functools.cache
def _legal_after(start_it_up: bool, we_love_chili: bool) -> list[int]:
    sets = []
    for declaration in range(DECLARATIONS):
        number, first = number_of(declaration), 10 * spice_of(declaration)
        legal = CHILIES >> number << number << first
        if number == 10 or (start_it_up and number >= 8):
            legal |= ONE_TO_THREE << first | (ONE_TO_THREE if we_love_chili else 0)
        sets.append(legal)
    return sets


@functools.cache
def _right_cards(turn_it_up: bool) -> tuple[list[int], list[int]]:
    on_spice, on_number = [], []
    for declaration in range(DECLARATIONS):
        number = number_of(declaration)
        numbers = (6, 9) if turn_it_up and number in (6, 9) else (number,)
        on_spice.append(CHILIES << 10 * spice_of(declaration) | 1 << SPICE_WILD)
        on_number.append(sum(ONES << each - 1 for each in numbers) | 1 << NUMBER_WILD)
    return on_spice, on_number


def truth_table() -> np.ndarray:
    """For each card and declaration, the traits (0 to 2) that are right, without and then with turn_it_up."""
    table = np.zeros((2, KINDS, KINDS), np.int8)
    for turn_it_up in (0, 1):
        for right in _right_cards(bool(turn_it_up)):
            table[turn_it_up, :, :DECLARATIONS] += np.array(right) >> np.arange(KINDS)[:, None] & 1
    return table.ravel()


def views_by_turn_it_up() -> list[View]:
    """Two views, without and with turn_it_up, that are blank but for the tables of which cards are right."""
    views = [View(), View()]
    for turn_it_up, rules in enumerate(view.rules for view in views):
        rules.turn_it_up = turn_it_up
        rules.spice_right[:DECLARATIONS], rules.number_right[:DECLARATIONS] = _right_cards(bool(turn_it_up))
    return views


def full_deck(rules: Rules) -> list[int]:
    """All the cards of the game, in order."""
    plain = sorted(list(range(DECLARATIONS)) * rules.copies)
    return plain + [SPICE_WILD] * rules.spice_wilds + [NUMBER_WILD] * rules.number_wilds


def prepare(state: State, options: Mapping[str, Any]) -> None:
    """Checks the options, and sets out the deck and the tables of what is legal and what is true."""
    view, rules = state.view, state.view.rules
    for name in options.keys() & Rules.layout.keys():
        setattr(rules, name, options[name])
    deck = full_deck(rules)
    draw_pile = len(deck) - view.players * rules.hand_size
    if draw_pile < 1:
        message = msg(
            "a deck of {count} cards cannot deal hand_size={hand_size} to {players} players and leave a draw "
            "pile: hand_size can be at most {count2}"
        )
        values = {"count": len(deck), "hand_size": rules.hand_size, "players": view.players}
        raise refusal("rules_do_not_fit", message, count2=(len(deck) - 1) // view.players, **values)
    if rules.end_depth > draw_pile:
        message = msg(
            "end_depth={end_depth} is deeper than the draw pile, which has {draw_pile} cards with {players} "
            "players: set end_depth from 1 to {draw_pile}"
        )
        raise refusal("rules_do_not_fit", message, end_depth=rules.end_depth, draw_pile=draw_pile, players=view.players)
    rules.deck_size = len(deck)
    rules.ask_orders = math.factorial(view.players - 1) if options["challenge_order"] == "random" else 1
    rules.legal_after[:DECLARATIONS] = _legal_after(options["start_it_up"], options["we_love_chili"])
    rules.spice_right[:DECLARATIONS], rules.number_right[:DECLARATIONS] = _right_cards(options["turn_it_up"])
    state.deck[: len(deck)] = deck
    view.legal = OPENINGS
    view.owner = view.passer = view.raider = NOBODY
