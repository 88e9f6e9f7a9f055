"""Plays a game again from a guess at all that one seat did not see, and says how far that fits what it did see.

The evidence is by step: the deal is step 0, and each move another. A guess has the order of every shuffle and the
others' secret moves. No illegal move is ever made, so the designer's code meets only positions that can arise.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from montecard.sim.cards.reading import MOST_CARDS
from montecard.sim.kernel.bits import has_bit
from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import (
    WORD,
    Record,
    Row,
    address_of,
    copy_record,
    many,
    nested,
    record_type,
    small,
    unwritten,
    whole,
    wholes,
)
from montecard.sim.kernel.streams import below, mix
from montecard.sim.model.definition import MOST_STATE_BYTES
from montecard.sim.model.game import Game
from montecard.sim.zones.moving import (
    FACE,
    GIVE,
    INDEX,
    KIND,
    LOW,
    MOST_SHUFFLED,
    MOVE,
    PLAYED,
    ROLL,
    SHAPE,
    SHOW,
    SOURCE,
    TARGET,
    VALUE,
    WITNESSES,
    ZONE,
    Luck,
    Script,
    record_at,
)
from montecard.sim.zones.sight import opening_of

# How far a replay fits: the step, then the stage within it, then a count of what is right at that stage.
MOVER, LEGAL, FACES, ROLLS, OUTLINE, NUMBERS, VIEW = range(7)
A_STAGE, A_STEP, FITS = 2**13, 2**16, 2**40
UNKNOWN, MOST_SAID = -1, 8192


class Tokens(Record):
    """What became of each shuffled card in a replay. The lists are of tokens."""

    face: Row = wholes(MOST_SHUFFLED, bits=16)
    parent: Row = wholes(MOST_SHUFFLED, "its token in the shuffle before, or -1", bits=16)
    shuffle: Row = wholes(MOST_SHUFFLED, bits=16)
    zone: Row = small(MOST_SHUFFLED, "where it is now, or -1 if it has been shuffled again")
    marks: Row = small(MOST_SHUFFLED, "MOVED and SEEN")
    moved: Row = wholes(MOST_SHUFFLED, bits=16)
    loose: Row = wholes(MOST_SHUFFLED, "those that have moved, and that the seat has not seen", bits=16)
    moved_count: int = whole()
    loose_count: int = whole()
    moved_hash: int = whole("of which tokens have moved")
    marks_hash: int = whole()
    missed: int = whole("the token of the entry at which the replay stopped fitting, or -1")


class Miss(Record):
    """Where a replay stopped fitting. Each field is -1 if it says nothing."""

    entry: int = whole("that shows the wrong card")
    wanted: int = whole("the card that should have been there")
    seat: int = whole("that could not make its move")
    blocker: int = whole("a card that this seat could have played instead")


class _Words(Record):
    """A view or a state as plain numbers."""

    words: Row = wholes(MOST_STATE_BYTES // WORD)


class _Bytes(Record):
    """A state as bytes."""

    values: Row = small(MOST_STATE_BYTES)


class _Seen(Record):
    """The entries of one step whose cards the seat saw."""

    entries: Row = wholes(4 * MOST_CARDS, bits=16)


@functools.lru_cache(maxsize=64)
def case_type(game: Game) -> type[Any]:
    """The record that holds the evidence, two guesses and their tokens. It starts with the replay's Script."""
    room = game.zoning.history + 1
    guess = record_type("Guess", {"moves": wholes(room, "by step, or UNKNOWN to have one drawn", bits=16)}, Luck)
    fields = {
        "seat": whole("whose evidence it is"),
        "is_exact": whole("1 if it is from a view, and 0 if from a written record"),
        "steps": whole(),
        "movers": small(room),
        "moves": wholes(room, "or UNKNOWN", bits=16),
        "is_open": small(room, "1 if all were told the move"),
        "outlines": wholes(room, "a hash of all that happened in the step, but for the faces"),
        "face_ends": wholes(room, bits=16),
        "faces": wholes(room, "the zone, then the card that was seen to come there", bits=32),
        "roll_ends": wholes(room, bits=16),
        "said_ends": wholes(room, bits=16),
        "said": wholes(MOST_SAID, "a byte's offset in the state, then what a record says that it was", bits=32),
        "secret_count": whole(),
        "secrets": wholes(room, "the steps whose moves are unknown", bits=16),
        "view": nested(game.view),
        "opening": nested(game.state),
        "guess": nested(guess),
        "kept": nested(guess, "the last guess that was accepted"),
        "tokens": many(Tokens, 2),
        "kept_tokens": whole("which of the two are of that guess"),
        "miss": nested(Miss),
        "best": whole("the furthest that any replay has fitted"),
    }
    return record_type("Case", fields, Script)


@kernel
def _outlined(outline: int, entry: int) -> int:
    kind = entry & KIND
    is_face = kind in (GIVE, SHOW)
    return (
        outline if kind == MOVE else mix(outline ^ (entry & SHAPE | int(entry > SHAPE) << VALUE if is_face else entry))
    )


@outlined
def read_evidence(case: Any, view: Any) -> bool:
    """Takes the evidence from a view. False if the view has no whole history."""
    past = view._past
    if past.origin != PLAYED or past.count > past.room or past.own_count > past.own_room:
        return False
    values = case.truth  # which the first replay overwrites
    for index in range(past.count):
        values[index] = (past.entries[index] >> VALUE) - 1
    for place in range(past.own_count):
        values[past.own[place] >> INDEX] = past.own[place] & LOW
    step = faces = rolls = case.outlines[0] = 0
    for index in range(past.count):
        entry = past.entries[index] + 0
        kind = entry & KIND
        if kind == MOVE:
            case.face_ends[step], case.roll_ends[step], step = faces, rolls, step + 1
            case.movers[step], case.moves[step] = entry >> SOURCE & ZONE, values[index]
            case.is_open[step], case.outlines[step] = entry > SHAPE, 0
        elif kind == ROLL:
            case.rolled[rolls], rolls = values[index], rolls + 1
        elif kind in (GIVE, SHOW) and values[index] >= 0:
            case.faces[faces], faces = (entry >> TARGET & ZONE) << INDEX | values[index], faces + 1
        case.outlines[step] = _outlined(case.outlines[step], entry)
    case.face_ends[step], case.roll_ends[step], case.steps = faces, rolls, step + 1
    case.seat, case.is_exact = view.seat, 1
    copy_record(case.view, view)
    return True


@kernel
def _face_for(world: Any, case: Any, seen: Row, count: int, item: int, by_face: bool) -> int:
    """Takes from `seen` the last entry about an item's zone. `by_face`, it must be that very card, shown."""
    for place in range(count - 1, -1, -1):
        index = seen[place]
        if index >= 0 and world.view._past.entries[index] >> TARGET & ZONE == item >> INDEX:
            is_same = case.truth[index] & FACE == item & LOW
            if not by_face or (is_same and world.view._past.entries[index] & KIND == SHOW):
                seen[place] = -1
                return index
    return -1


@outlined
def _fit_of_step(world: Any, case: Any, step: int, first: int) -> int:
    """How far the entries from `first` on fit one step's evidence, or FITS.

    A record gives only the last cards that came to a zone, and a hand that is shown in any order.
    """
    past, seen, count, outline = world.view._past, unwritten(_Seen).entries, 0, 0
    if past.count > past.room:
        return FACES * A_STAGE
    for index in range(first, past.count):
        entry = past.entries[index] + 0
        outline = _outlined(outline, entry)
        if entry & KIND in (GIVE, SHOW) and has_bit(case.truth[index] >> WITNESSES, case.seat):
            seen[count], count = index, count + 1
    start, end = case.face_ends[step - 1] if step else 0, case.face_ends[step] + 0
    done, right = unwritten(_Seen).entries, 0
    for item in range(start, end):
        done[item - start] = not case.is_exact and _face_for(world, case, seen, count, case.faces[item], True) >= 0
    for item in range(end - 1, start - 1, -1):
        index = -1 if done[item - start] else _face_for(world, case, seen, count, case.faces[item], False)
        while count and seen[count - 1] < 0:
            count -= 1
        if done[item - start] or (index >= 0 and case.truth[index] & FACE == case.faces[item] & LOW):
            right += 1
        elif index >= 0:
            case.miss.entry, case.miss.wanted = index, case.faces[item] & LOW
    if right < end - start:
        return FACES * A_STAGE + right
    if case.rolls != case.roll_ends[step]:
        return ROLLS * A_STAGE
    if case.is_exact:
        return FITS if outline == case.outlines[step] else OUTLINE * A_STAGE
    start, end, right = case.said_ends[step - 1] if step else 0, case.said_ends[step] + 0, 0
    for item in range(start, end):
        right += (record_at(_Bytes, address_of(world)).values[case.said[item] >> 8] ^ case.said[item]) & 255 == 0
    return FITS if right == end - start else NUMBERS * A_STAGE + min(right, A_STAGE - 1)


@kernel
def _bring_forward(case: Any, step: int, seat: int, players: int) -> None:
    """A record may give the moves that were chosen at once in any order."""
    for later in range(step + 1, min(step + players - seat, case.steps)):
        if case.movers[step] != seat and case.movers[later] == seat:
            for row in (case.moves, case.guess.moves, case.kept.moves):
                row[step], row[later] = row[later], row[step]
            case.movers[step], case.movers[later] = case.movers[later], case.movers[step]
            for place in range(case.secret_count):
                if case.secrets[place] + 0 in (step, later):
                    case.secrets[place] = step + later - case.secrets[place]


@functools.lru_cache(maxsize=64)
def beginning_of(game: Game) -> tuple[Callable[[Any], None], Callable[[Any, Any], None]]:
    """The kernels `open_case(case)`, for one that has its evidence and its view, and `deal(world, case)`."""
    reopen, start = opening_of(game)[1], game.start

    @outlined
    def open_case(case: Any) -> None:
        reopen(case.opening, case.view)
        case.secret_count = case.best = 0
        for step in range(1, case.steps):
            if case.moves[step] == UNKNOWN:
                case.secrets[case.secret_count], case.secret_count = step, case.secret_count + 1

    @outlined
    def deal(world: Any, case: Any) -> None:
        copy_record(world, case.opening)
        world._ledger.script, case.luck, case.shuffles, case.rolls = address_of(case), address_of(case.guess), 0, 0
        start(world)

    return open_case, deal


@functools.lru_cache(maxsize=64)
def stepper_of(game: Game) -> tuple[Callable[[Any], None], Callable[[Any, int], None]]:
    """The kernels `look(world)`, which observes for the mover, and `apply`, each compiled once for all replays."""
    observe, apply = game.observe, game.apply
    return outlined(lambda world: observe(world, world.mover)), outlined(lambda world, move: apply(world, move))


@functools.lru_cache(maxsize=64)
def replay_of(game: Game) -> Callable[[Any, Any], int]:
    """The kernel `replay(world, case)`: how far the case's guess fits. It fills in the case's `miss`."""
    (look, apply), deal, card_of = stepper_of(game), beginning_of(game)[1], np.array(game.zoning.card_of)
    view_words = game.view.nbytes // WORD

    @kernel
    def fit_of_move(world: Any, case: Any, step: int) -> int:
        past, move, seat = world.view._past, case.guess.moves[step] + 0, case.movers[step] + 0
        if world.mover != seat:
            case.miss.seat, case.miss.wanted = seat, card_of[move] if case.moves[step] >= 0 else -1
            return MOVER * A_STAGE
        look(world)
        is_drawn = case.moves[step] == UNKNOWN and (move == UNKNOWN or case.may_draw)
        if past.legal.size and is_drawn and move not in past.legal:
            move = case.guess.moves[step] = past.legal[below(case.rng, past.legal.size)]
        if move in past.legal:
            return FITS
        case.miss.seat, case.miss.wanted = seat, card_of[move]
        case.miss.blocker = card_of[past.legal[below(case.rng, past.legal.size)]] if past.legal.size else -1
        # A move is mostly forbidden by another that must be made, so the fewer there are, the nearer it is.
        return LEGAL * A_STAGE + max(A_STAGE // 2 - past.legal.size, 0)

    @kernel
    def fit_of_view(world: Any, case: Any) -> int:
        if world.mover != case.seat:
            case.miss.seat = case.seat
            return MOVER * A_STAGE
        look(world)
        own, wanted = record_at(_Words, address_of(world.view)).words, record_at(_Words, address_of(case.view)).words
        wrong = 0
        for place in range(view_words):
            wrong += own[place] != wanted[place]
        return VIEW * A_STAGE + max(A_STAGE - 1 - wrong, 0) if wrong else FITS

    @outlined
    def replay(world: Any, case: Any) -> int:
        case.miss.entry = case.miss.wanted = case.miss.seat = case.miss.blocker = -1
        deal(world, case)
        past, step = world.view._past, 0
        fit = _fit_of_step(world, case, 0, 0)
        while fit == FITS and step + 1 < case.steps:
            step, first, is_choosing = step + 1, past.count, past.is_choosing
            if is_choosing and not case.is_exact:
                _bring_forward(case, step, world.mover, world.view.players)
            fit = fit_of_move(world, case, step)
            if fit == FITS:
                apply(world, case.guess.moves[step] + 0)
                fit = _fit_of_step(world, case, step, first)
            if (
                fit == FITS
                and case.is_exact
                and not is_choosing
                and (past.entries[first] > SHAPE) != case.is_open[step]
            ):
                fit = OUTLINE * A_STAGE
        if fit == FITS and case.is_exact:
            fit, step = fit_of_view(world, case), step + 1
        world._ledger.script = 0
        return FITS if fit == FITS else step * A_STEP + fit

    return replay
