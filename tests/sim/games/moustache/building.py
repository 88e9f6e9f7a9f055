"""Builds Moustache positions from the names of cards."""

from montecard.sim.games.moustache import GAME, rules
from montecard.sim.games.moustache.cards import CARD_NAMES, listed
from montecard.sim.games.moustache.objectives import NAMES
from montecard.sim.games.moustache.rounds import form_teams, reveal
from montecard.sim.kernel.records import clear
from montecard.sim.model.position import Position

COLOURS = {"g": "green", "p": "pink", "o": "orange", "b": "blue", "c": "chameleon"}


def card(name):
    """`g5`, `c10`, `Pigeon`."""
    return CARD_NAMES.index(name if name in CARD_NAMES else f"{COLOURS[name[0]]} {name[1:]}")


def cards(names):
    return sum(1 << card(name) for name in names.split())


def legal(table):
    return sum(1 << move for move in table.moves())


def play(table, names):
    table.play(*map(card, names.split()))
    return table


def rewind(table, hands):
    """Starts the round again with these hands."""
    state, view = table.state, table.state.view
    state.undealt = view.rules.deck & ~sum(hands)
    for seat, hand in enumerate(hands):
        state.secrets[seat].hand = hand
    clear(view.stretches[0])
    view.tricks_left, view.carried_out, view.picks_left = len(listed(hands[0])), 0, 0
    rules.show_pinks(state)
    rules.carry_on(state)


def position(*hands, objectives="", crown=0, crown_team=(0, 2, 4), **options):
    """A round with one objective for each round so far. Seat 0 leads unless `crown` says otherwise."""
    table = Position(GAME, len(hands), {"objectives": "none", "chameleons": True, **options})
    view = table.state.view
    for view.round, name in enumerate(objectives.split()):
        reveal(view, NAMES.index(name))
    form_teams(view, crown, sum(1 << seat for seat in crown_team if seat < len(hands)))
    table.log.clear()
    rewind(table, [cards(hand) for hand in hands])
    return table


def trick(names, objectives="", **options):
    """One card from each seat, from seat 0 on, with a second card in hand so that the round goes on."""
    used = names.split()
    hands = [f"{name} c{number}" for name, number in zip(used, _spare_numbers(used), strict=False)]
    return play(position(*hands, objectives=objectives, **options), names)


def _spare_numbers(used):
    return [number for number in range(11) if f"c{number}" not in used]
