"""The forking game loop, which plays many line-ups on one deal, and plays only once what their games have in common.

The line-ups differ only in their first player, the entrant. Each of their games on a deal is a passenger. Passengers
travel together, in one branch, for as long as every move is the same for them all. Where moves differ, the game is
copied, and each copy carries its own passengers on. Every passenger gets just the game that the usual driver plays.

A learned player's estimate of winning is not used as a control variate: at the fork it is the same in both copies, and
cancels. To take luck out of the later play, as AIVAT does, the network must be run for every move that was not made,
which should cost more than the games that it saves. That is reasoned, and has not been measured.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from montecard.sim.engine import driver
from montecard.sim.engine.driver import (
    BAD_MOVE,
    DECISIONS,
    ENDLESS,
    FINISHED,
    SEATING,
    SEATING_BITS,
    Chair,
    Workplace,
    draw_seating,
    take_seats,
)
from montecard.sim.kernel.bits import has_bit, rarely
from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import (
    WORD,
    Record,
    Row,
    address_of,
    copy_bytes,
    copy_record,
    nested,
    record_at,
    whole,
    wholes,
    zero_bytes,
)
from montecard.sim.kernel.streams import Stream, open_stream, subkey
from montecard.sim.model.deals import FIRST_SEAT_STREAM, block_key, open_table_streams
from montecard.sim.model.game import Game
from montecard.sim.model.parts import MAX_PLAYERS, OVER, BaseView
from montecard.sim.model.programs import FAILED, Link, Nothing, call_program

NO_SEAT = -1


class SharedAnswer(Record):
    """The move, at the present decision, of a base strategy that several programs have in common."""

    is_known: int = whole()
    move: int = whole()
    start: int = whole("the random stream's position before the move")
    end: int = whole("and after it")
    memories: int = whole("the address of the base's memory for each seat")


class SharedParams(Record):
    """The parameters of the layer over a shared base."""

    base: Link = nested(Link)
    answer: int = whole("the address of the SharedAnswer")


class Passenger(Record):
    """One line-up's game, in one rotation of the seating."""

    chair: Chair = nested(Chair, "its entrant")
    line_up: int = whole()
    rotation: int = whole("NO_SEAT if the entrant plays as the field does, and so needs no seat")
    row: int = whole("of its game in the batch's first block")
    rows_per_block: int = whole()
    seat: int = whole("its entrant's, or NO_SEAT")
    seating: int = whole()
    move: int = whole("at the present decision")
    position: int = whole("of the mover's random stream after that move, under the job's mask")
    next: int = whole("the address of the branch's next passenger with the same seat, or 0")


class FieldCounter(Record):
    """Locates one counter among the parameters of a player of the field."""

    address: int = whole()
    player: int = whole()
    number: int = whole("among that player's counters")


class WholeWord(Record):
    """A whole number at some address."""

    value: int = whole()


class Branch(Record):
    """The start of all that a copy of a game needs. The state, the field's counts and its memories follow."""

    first: int = whole("the place of its first passenger in their order")
    stop: int = whole()
    steps_left: int = whole()
    entrants: Row = wholes(MAX_PLAYERS, "by seat, the address of the first passenger whose entrant has it, or 0")
    field_seats: int = whole("the set of seats in which some passenger has a player of the field")
    move: int = whole("at the present decision: the field's, until the passengers have parted")
    position: int = whole()
    work: Workplace = nested(Workplace)


class ForkJob(driver.DriverJob):
    """The forking driver's job. Its `players` are the field, and its `trace` has the events of the present branch."""

    first_block: int = whole()
    blocks: int = whole()
    roots: int = whole("games to start on each deal: 1, or one for each rotation")
    passengers: int = whole("their address")
    counters: int = whole("their address")
    counter_count: int = whole()
    counts: int = whole("the address of the counters' values in the present branch")
    branch: int = whole("the address of the present branch")
    branch_size: int = whole()
    waiting: int = whole("the address of room for the branches that are yet to be played")
    depth: int = whole("how many are waiting")
    shared_size: int = whole("of all the memories of a shared base")
    position_mask: int = whole("-1 with a shared base, since those who share it must have drawn alike; and else 0")
    answer: SharedAnswer = nested(SharedAnswer)
    leaves: int = whole("branches played to their end so far")
    events: int = whole("written so far, also those for which there was no room")


PASSENGER, COUNTER, BRANCH = Passenger.nbytes, FieldCounter.nbytes, Branch.nbytes


def ask_shared(view: BaseView, own: SharedParams, memory: Nothing, rng: Stream) -> int:
    """The base's move, which is worked out only for the first program that asks for it at each decision."""
    answer, base = record_at(SharedAnswer, own.answer), own.base
    if not answer.is_known:
        answer.is_known, answer.start = 1, rng.position
        params, own_memory = address_of(base) + base.params_offset, answer.memories + view.seat * base.memory_size
        answer.move = call_program(base.address, view, params, own_memory, rng)
        answer.end = rng.position
    elif rng.position != answer.start:
        return FAILED
    rng.position = answer.end
    return answer.move


@kernel
def _passenger(job: ForkJob, number: int) -> Passenger:
    return record_at(Passenger, job.passengers + number * PASSENGER)


@kernel
def _counter(job: ForkJob, number: int) -> WholeWord:
    return record_at(WholeWord, record_at(FieldCounter, job.counters + number * COUNTER).address)


@outlined
def _board(job: ForkJob, branch: Branch, order: np.ndarray, root: int, players: int, key: int) -> None:
    """Puts the passengers of one root into the branch, and seats their entrants with empty memories."""
    count = len(order) // job.roots
    branch.first, branch.stop, branch.steps_left = root * count, (root + 1) * count, job.step_limit
    for number in range(branch.first, branch.stop):
        own, order[number] = _passenger(job, number), number
        own.seat, own.seating = NO_SEAT, 0
        for seat in range(players):
            player = seat if own.rotation == NO_SEAT else branch.work.seating[(seat + own.rotation) % players]
            own.seating |= player << SEATING_BITS * seat
            if player == 0 and own.rotation != NO_SEAT:
                own.seat = seat
                open_stream(own.chair.rng, subkey(key, FIRST_SEAT_STREAM + seat))
                zero_bytes(own.chair.memory, own.chair.memory_size)
    for number in range(job.counter_count):
        _counter(job, number).value = 0
    zero_bytes(job.answer.memories, job.shared_size)


@outlined
def _list_by_seat(job: ForkJob, branch: Branch, order: np.ndarray) -> None:
    """Links the passengers of the branch into a list for each seat, so that a decision visits only its own."""
    branch.field_seats = 0
    for seat in range(MAX_PLAYERS):
        branch.entrants[seat] = 0
    for place in range(branch.first, branch.stop):
        own = _passenger(job, order[place])
        if own.seat == NO_SEAT:
            branch.field_seats = -1
        else:
            own.next, branch.entrants[own.seat] = branch.entrants[own.seat], address_of(own)
            branch.field_seats |= ~(1 << own.seat)
    own = _passenger(job, order[branch.first])
    if branch.stop == branch.first + 1 and own.seat != NO_SEAT:
        # Most moves are made for one passenger alone. With its entrant among the field, all seats take the same path.
        copy_record(branch.work.seats[own.seat], own.chair)
        branch.entrants[own.seat], branch.field_seats = 0, -1


@kernel
def _ask_all(job: ForkJob, branch: Branch, view: Any, seat: int) -> bool:
    """Asks the seat's entrants for their moves, and the field if any passenger has it there. Says if all agree."""
    job.answer.is_known, agree, at = 0, True, branch.entrants[seat]
    has_field = has_bit(branch.field_seats, seat)
    chair = branch.work.seats[seat] if has_field else record_at(Passenger, at).chair
    branch.move = call_program(chair.address, view, chair.params, chair.memory, chair.rng)
    branch.position = chair.rng.position & job.position_mask
    if not has_field:
        own = record_at(Passenger, at)
        own.move, own.position, at = branch.move, branch.position, own.next
    while at:
        own = record_at(Passenger, at)
        own.move = call_program(own.chair.address, view, own.chair.params, own.chair.memory, own.chair.rng)
        own.position, at = own.chair.rng.position & job.position_mask, own.next
        agree &= own.move == branch.move and own.position == branch.position
    return agree


@outlined
def _part(job: ForkJob, branch: Branch, order: np.ndarray, seat: int) -> None:
    """Keeps in the branch the passengers that move as its first does, and puts a copy of it aside for the others."""
    middle = branch.first
    for place in range(branch.first, branch.stop):
        own, leader = _passenger(job, order[place]), _passenger(job, order[branch.first])
        if own.seat != seat:
            own.move, own.position = branch.move, branch.position
        if own.move == leader.move and own.position == leader.position:
            order[place], order[middle] = order[middle], order[place]
            middle += 1
    if middle < branch.stop:
        for number in range(job.counter_count):
            record_at(WholeWord, job.counts + number * WORD).value = _counter(job, number).value
        copy = job.waiting + job.depth * job.branch_size
        copy_bytes(copy, job.branch, job.branch_size)
        record_at(Branch, copy).first, branch.stop, job.depth = middle, middle, job.depth + 1
    branch.move = _passenger(job, order[branch.first]).move
    _list_by_seat(job, branch, order)


@outlined
def _take_up(job: ForkJob) -> None:
    """Makes the last copy that was put aside the present branch. All that it holds returns to its old address."""
    job.depth -= 1
    copy_bytes(job.branch, job.waiting + job.depth * job.branch_size, job.branch_size)
    for number in range(job.counter_count):
        _counter(job, number).value = record_at(WholeWord, job.counts + number * WORD).value


@outlined
def _add_counts(job: ForkJob, own: Passenger, seating: int, players: int, counts: np.ndarray) -> None:
    """Credits a passenger's line-up with what the field counted in this game, in all seats but its entrant's."""
    for number in range(job.counter_count):
        counter = record_at(FieldCounter, job.counters + number * COUNTER)
        for seat in range(players):
            shift, mask = SEATING_BITS * seat, (1 << SEATING_BITS) - 1
            if seating >> shift & mask == counter.player and seat != own.seat:
                counts[own.line_up, own.seating >> shift & mask, counter.number] += _counter(job, number).value


@outlined
def _add_events(job: ForkJob, row: int, trace: np.ndarray) -> None:
    """Appends the present branch's events to the trace, as those of the game in `row`."""
    first, job.events = job.events, job.events + job.trace.count
    if job.events <= len(trace):
        copy_bytes(trace.ctypes.data + first * trace.strides[0], job.trace.rows, job.trace.count * trace.strides[0])
        for place in range(first, job.events):
            trace[place, 1] = row


def build_forking_driver(game: Game, recording: bool) -> Callable[..., int]:
    """Builds the kernel `drive(job_address, order, rows, leads, trace, counts)`, which returns a status.

    `order` has room for a number for each passenger. Each game gets a row as from the usual driver, and one more column
    with the number of its leaf: games share a leaf only if all their moves were the same. `counts` is by line-up,
    player and counter.
    """
    start, observe, apply, is_legal = game.start, game.observe, game.apply, game.allows
    layout, plain_state = game.recording_state if recording else game.state, game.state
    write_outcome, (before, after_move, at_end) = driver.outcome_writer(game), driver.recorders(game, recording)

    def drive(
        job_address: int, order: np.ndarray, rows: np.ndarray, leads: np.ndarray, trace: np.ndarray, counts: np.ndarray
    ) -> int:
        job = record_at(ForkJob, job_address)
        branch, state = record_at(Branch, job.branch), record_at(layout, job.branch + BRANCH)
        work = branch.work
        for tree in range(job.blocks * job.roots):
            block, root = divmod(tree, job.roots)
            key, row = block_key(job.seed, job.first_block + block), rows[0]
            job.game, job.trace.count = (job.first_block + block) * job.rotations + root, 0
            copy_record(state, record_at(plain_state, job.prepared))
            players = state.view.players
            draw_seating(job, work, players, key)
            seating = take_seats(job, work, state, root, key)
            _board(job, branch, order, root, players, key)
            _list_by_seat(job, branch, order)
            open_table_streams(state, key)
            before(job, work, state, leads, row)
            start(state)
            after_move(job, work, state, leads, row)

            while True:
                if state.mover == OVER:
                    own = _passenger(job, order[branch.first])
                    row = rows[own.row + block * own.rows_per_block]
                    row[DECISIONS], row[len(row) - 1] = job.step_limit - branch.steps_left, job.leaves
                    write_outcome(work, state, row)
                    at_end(job, work, state, leads, row)
                    job.leaves += 1
                    for place in range(branch.first, branch.stop):
                        own = _passenger(job, order[place])
                        at = own.row + block * own.rows_per_block
                        for column in range(len(row)):
                            rows[at, column] = row[column]
                        rows[at, SEATING] = own.seating
                        if job.counter_count:
                            _add_counts(job, own, seating, players, counts)
                        if recording:
                            _add_events(job, at, trace)
                    if job.depth == 0:
                        break
                    _take_up(job)
                    agree = False
                else:
                    branch.steps_left -= 1
                    if rarely(branch.steps_left < 0):
                        return ENDLESS
                    seat = state.view.seat = state.mover
                    observe(state, seat)
                    job.deciding += MAX_PLAYERS
                    agree = _ask_all(job, branch, state.view, seat)
                if rarely(not agree):
                    _part(job, branch, order, state.mover)
                if rarely(not is_legal(state.view, branch.move)):
                    return BAD_MOVE
                apply(state, branch.move)
                after_move(job, work, state, leads, row)
        return FINISHED

    return drive
