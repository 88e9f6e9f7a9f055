"""Turns a game with zones into one that keeps the game contract: it wraps the designer's kernels, and adds the rest."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from montecard.sim.kernel.bits import has_bit, rarely
from montecard.sim.kernel.marks import kernel, outlined, trusted
from montecard.sim.kernel.piles import places_of
from montecard.sim.kernel.records import Record, Row, address_of, blank, clear, wholes
from montecard.sim.kernel.streams import Stream, below
from montecard.sim.model.events import ROW_WIDTH, event_code, trace_offset, write_event
from montecard.sim.model.game import Game
from montecard.sim.model.options import Choice, Handicap, Switch, Whole
from montecard.sim.model.parts import MAX_PLAYERS, action_names, options_to_view
from montecard.sim.zones.fields import ALL, EVERYONE, NOBODY
from montecard.sim.zones.layout import Zoning
from montecard.sim.zones.moving import (
    ENTRIES,
    MOVE,
    SOURCE,
    VALUE,
    AnyZone,
    Board,
    note_own,
    record_at,
    show_all,
    teller_of,
)
from montecard.sim.zones.sampling import sampler_of
from montecard.sim.zones.sight import observer_of, opening_of
from montecard.sim.zones.story import events_of
from montecard.sim.zones.words import words_of

MOVE_EVENT, IS_SECRET = event_code("move"), 5  # and the place of that field in its row
TAKING = ("take", "pick", "draft", "buy", "keep", "gain", "choose", "recruit")  # actions that gain the card they name


class _EventRow(Record):
    """A row of a trace."""

    values: Row = wholes(ROW_WIDTH, bits=32)


class _Rows(Record):
    """By seat, the address of the row for its move."""

    at: Row = wholes(MAX_PLAYERS)


@kernel
def _open_move(board: Board, seat: int) -> int:
    """Notes that a seat moves, but not yet how, and returns the entry's index."""
    index = board.view.past.count
    board.view.past.count = index + 1
    if index < board.view.past.room:
        board.words[ENTRIES + index] = MOVE | seat << SOURCE
    return index


@outlined
def _tell_move(board: Board, seat: int, move: int, card: int) -> int:
    """Reports a move before what it does. Returns the address of its row, if it has one, as it may turn out secret."""
    trace = teller_of(board).trace
    count = trace.count
    write_event(teller_of(board), MOVE_EVENT, (seat, move, card, 0))
    return trace.rows + 4 * ROW_WIDTH * count if count < min(trace.count, trace.capacity) else 0


@kernel
def _close_move(board: Board, seat: int, move: int, index: int, is_secret: int, row: int) -> None:
    """Notes which move it was, for all or for its seat alone."""
    board.ledger.named[seat] = 0
    if is_secret or has_bit(board.ledger.secret_seats, seat):
        note_own(board, seat, index, move)
        if row:
            record_at(_EventRow, row).values[IS_SECRET] = 1
    elif index < board.view.past.room:
        board.words[ENTRIES + index] |= move + 1 << VALUE


def _unresolved(state: Any, choices: Row) -> None:
    raise ValueError("state.mover is EVERYONE, so the Game needs resolve(state, moves)")


def _unapplied(state: Any, move: int) -> None:
    raise ValueError("state.mover is one seat, so the Game needs apply(state, move). For all at once, it is EVERYONE")


def _stepping(game: Game) -> dict[str, Any]:
    """The kernels `start` and `apply`."""
    zoning: Zoning = game.zoning
    has_no_apply = game.apply is None
    own_start, own_apply, resolve = game.start, _unapplied if has_no_apply else game.apply, game.resolve or _unresolved
    card_of, offsets = np.array(zoning.card_of), np.array([each.offset for each in zoning.zones], np.int64)
    is_secret = np.array([action in (game.secret or ()) for action in action_names(game.moves)], np.int64)
    first_mover = EVERYONE if has_no_apply else 0
    tells_seating = any(isinstance(option, Handicap) for option in game.options)

    @kernel
    def count_turn(state: Any) -> None:
        state.metrics.turns += 1

    count = count_turn if zoning.counts_turns else kernel(lambda state: None)

    @outlined
    def show_swapped(board: Board) -> None:
        board.ledger.has_swapped = 0
        for offset in offsets:
            zone = record_at(AnyZone, address_of(board) + int(offset))
            if zone.viewers & ~zone.knowers:
                show_all(address_of(zone), zone.viewers)
            zone.knowers = zone.viewers

    @kernel
    def settle(board: Board) -> None:
        if board.ledger.has_swapped:
            show_swapped(board)
        board.ledger.secret_seats = board.ledger.trace_at = 0
        if board.mover == EVERYONE:
            board.mover, board.view.past.is_choosing = 0, 1

    @kernel
    def start(state: Any) -> None:
        board = record_at(Board, address_of(state))
        board.ledger.trace_at, board.mover = trace_offset(state), first_mover
        for seat in range(MAX_PLAYERS * tells_seating):
            state.view._past.seating[seat] = state.seating[seat]
        own_start(state)
        settle(board)

    @outlined
    def resolve_all(state: Any) -> None:
        board, rows = record_at(Board, address_of(state)), blank(_Rows).at
        chosen, first = blank(_Rows).at, board.view.past.count - board.view.players
        for seat in range(board.view.players):
            chosen[seat] = board.ledger.chosen[seat]
            board.ledger.named[seat] = card_of[chosen[seat]] + 1
            if board.ledger.trace_at:
                rows[seat] = _tell_move(board, seat, chosen[seat], card_of[chosen[seat]])
        board.mover, board.view.past.is_choosing = EVERYONE, 0
        resolve(state, chosen)
        for seat in range(board.view.players):
            move = board.ledger.chosen[seat]
            if first + seat >= 0:  # a typed position has no entries for those who had chosen already
                _close_move(board, seat, move, first + seat, is_secret[move], rows[seat])
        clear(board.ledger.chosen)
        clear(board.ledger.named)

    @kernel
    def apply(state: Any, move: int) -> None:
        board, seat = record_at(Board, address_of(state)), state.mover
        board.ledger.trace_at, index = trace_offset(state), _open_move(board, seat)
        count(state)
        if board.view.past.is_choosing:
            board.ledger.chosen[seat], board.mover = move, seat + 1
            if seat + 1 == board.view.players:
                resolve_all(state)
        else:
            board.ledger.named[seat] = card_of[move] + 1
            row = _tell_move(board, seat, move, card_of[move]) if rarely(trace_offset(state) != 0) else 0
            own_apply(state, move)
            _close_move(board, seat, move, index, is_secret[move], row)
        settle(board)

    return {"start": start, "apply": apply}


@kernel
def _listed(view: Any, moves: Row) -> int:
    legal = view._past.legal
    for place in range(legal.size):
        moves[place] = legal.cards[place]
    return legal.size


@trusted
def _is_listed(view: Any, move: int) -> bool:
    legal = view._past.legal
    return places_of(legal.cards, move) & (1 << legal.size) - 1 != 0 if len(legal.cards) <= 32 else move in legal


@trusted
def _any_listed(view: Any, rng: Stream) -> int:
    return view._past.legal.cards[below(rng, view._past.legal.size)] + 0


def _preparing(game: Game) -> Callable[[Any, Mapping[str, Any]], None]:
    plain = [option for option in game.options if isinstance(option, Whole | Switch | Choice)]
    plain = [option for option in plain if game.zoning.fields[option.name].length is None]
    own_prepare = game.prepare

    def prepare(state: Any, rules: Mapping[str, Any]) -> None:
        for option in plain:
            value = rules[option.name]
            setattr(state, option.name, option.choices.index(value) if isinstance(option, Choice) else value)
        if own_prepare is not options_to_view:
            own_prepare(state, rules)
        opening_of(game)[0](state)

    return prepare


def _of_cards(game: Game) -> dict[str, Any]:
    """The parts of a Game that are about its cards."""
    zoning: Zoning = game.zoning
    owned = [each for each in zoning.zones if each.owner >= 0 and each.seen_by != NOBODY]
    hands = np.array([(each.offset, each.owner) for each in [each for each in owned if each.seen_by != ALL] or owned])
    taking = [action.casefold() in TAKING for action in action_names(game.moves)]
    taken = np.where(taking, zoning.card_of, -1)

    @kernel
    def count_held(state: Any, seat: int, counts: Row) -> None:
        for row in range(len(hands)):
            zone = record_at(AnyZone, address_of(state) + int(hands[row, 0]))
            for place in range(zone.size if hands[row, 1] == seat else 0):
                counts[zone.cards[place]] += 1

    return {
        "all_cards": lambda state: [card for zone in zoning.zones for card in zone.of(state)],
        "count_held": game.count_held or (count_held if len(hands) else None),
        "card_taken": game.card_taken or (kernel(lambda view, move: taken[move]) if taken.max() >= 0 else None),
    }


def played(game: Game) -> Game:
    """A game that has been `laid_out`, with all the kernels, events and features of the game contract."""
    features, facts = words_of(game)
    whole = dataclasses.replace(
        game,
        **_stepping(game),
        **_of_cards(game),
        observe=observer_of(game),
        legal_moves=_listed,
        is_legal=_is_listed,
        random_move=_any_listed,
        prepare=_preparing(game),
        events=[*events_of(game), *game.events],
        features=features,
        facts=facts,
    )
    return dataclasses.replace(whole, sample=sampler_of(whole))
