"""A game loop that watches every decision, and at a random few copies the game and plays other moves out.

The games are those of a run with the same seed. A copy has the same hidden cards and the same random numbers, so the
difference between two of them is what the move caused.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from montecard.analyses.experiment.question import check_command
from montecard.analyses.experiment.setup import Setup
from montecard.sim.engine import driver
from montecard.sim.engine.clock import time_taker
from montecard.sim.engine.driver import BAD_MOVE, ENDLESS, FINISHED, Workplace, draw_seating, take_seats
from montecard.sim.engine.match import Outcomes, seat_program
from montecard.sim.errors import PlayError
from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import (
    WORD,
    Row,
    address_of,
    blank,
    copy_bytes,
    copy_record,
    nested,
    real,
    record_at,
    whole,
    wholes,
)
from montecard.sim.kernel.streams import Stream, below, chance, open_stream, subkey
from montecard.sim.language import msg, tr
from montecard.sim.model.deals import block_key, open_table_streams
from montecard.sim.model.game import Game
from montecard.sim.model.parts import MAX_PLAYERS, OVER
from montecard.strategies.lookahead.rollouts import ask_chair, rollout_of
from montecard.strategies.text.steps import action_lister

MOST_TRIED = 12  # of the moves on offer at one decision; of more, a random sample
MOST_NAMED = 24  # a game with more named moves is followed by its actions alone
PROBING_STREAM, REPLAY_STREAM, NO_CARD = -3, -4, -1

TIMED, OFFERED, CHOSEN = range(3)  # of a kind of move: how often it took time, and then where there was a choice
DEALT, TAKEN, SEEN, PICKED, TURNS = range(5)  # of a card. SEEN and PICKED count choices, and TURNS adds up pick numbers
# A rollout's row. Those of one decision share a NUMBER. The move that was really made IS_OWN, and is not played again.
GAME, NUMBER, SEAT, CARD, IS_OWN, LEGAL, WINNERS, SCORE = range(8)


class ProbeJob(driver.DriverJob):
    """The probing driver's job, and its counts so far."""

    rate: float = real("the chance that a decision with a choice is probed")
    by_card: int = whole("1 to try every move where a card is on offer, and 0 to try one other move anywhere")
    is_replay: int = whole("1 to give the players other luck than a run does, on the same deals")
    spare: int = whole("the address of room for a copy of all the players' memories")
    rng: Stream = nested(Stream)
    rollouts: int = whole("so far, also those for which there was no room")
    probed: int = whole("decisions so far")
    probable: int = whole("the rollouts that a rate of 1 would have made")
    choices: int = whole("in this game")
    picks: Row = wholes(MAX_PLAYERS, "by seat, the cards taken from this hand")
    held: Row = wholes(MAX_PLAYERS, "by seat, the size of its hand at its last pick")


@kernel
def _no_card(view: Any, move: int) -> int:
    return NO_CARD


@kernel
def _no_hand(state: Any, seat: int, counts: Row) -> None:
    pass


@kernel
def copy_seats(twin: Workplace, work: Workplace, players: int, memory: int) -> None:
    """Copies the seated players, with their memories, for which there must be room at the address `memory`."""
    for seat in range(players):
        chair = twin.seats[seat]
        copy_record(chair, work.seats[seat])
        copy_bytes(memory, chair.memory, chair.memory_size)
        chair.memory, memory = memory, memory + chair.memory_size


def named_moves(game: Game) -> list[str]:
    """The moves that are followed one by one, after the game's actions."""
    return list(game.moves) if len(game.moves) <= MOST_NAMED else []


def _build_watcher(game: Game) -> Callable[..., int]:
    card_taken, count_held, move_list = game.card_taken or _no_card, game.count_held or _no_hand, game.move_list
    list_action, takes_time = action_lister(game), time_taker(game)
    actions, named = len(game.actions), len(named_moves(game))

    @kernel
    def note_kinds(view: Any, moves: Row, legal: int, move: int, kinds: np.ndarray) -> None:
        own = blank(move_list).moves
        for action in range(actions):
            count, is_made = list_action(view, action, own), False
            for place in range(count):
                is_made |= own[place] == move
            kinds[TIMED, action] += is_made and takes_time(view)
            if 0 < count < legal:
                kinds[OFFERED, action] += 1
                kinds[CHOSEN, action] += is_made
        for place in range(legal if legal > 1 else 0):
            if moves[place] < named and card_taken(view, moves[place]) == NO_CARD:
                kinds[OFFERED, actions + moves[place]] += 1
                kinds[CHOSEN, actions + moves[place]] += moves[place] == move

    @outlined
    def watch(job: Any, state: Any, moves: Row, legal: int, move: int, kinds: Any, cards: Any, marks: Any) -> int:
        """Counts a decision, and returns how many different cards it offered."""
        seat, offered = state.mover, 0
        note_kinds(state.view, moves, legal, move, kinds)
        for place in range(legal if legal > 1 else 0):
            card = card_taken(state.view, moves[place])
            if card != NO_CARD and marks[0, card] != job.choices:  # two moves may take the same card
                marks[0, card], offered = job.choices, offered + 1
                cards[SEEN, seat, card] += 1
        card = card_taken(state.view, move)
        if card != NO_CARD:
            hand, size = marks[1], 0
            count_held(state, seat, hand)
            for each in range(len(hand)):
                size, hand[each] = size + hand[each], 0
            job.picks[seat] = 1 if size > job.held[seat] + 1 else job.picks[seat] + 1
            job.held[seat] = size
            cards[TAKEN, seat, card] += 1
            cards[PICKED, seat, card] += legal > 1
            cards[TURNS, seat, card] += job.picks[seat]
        return offered

    return watch


def _build_prober(game: Game) -> Callable[..., int]:
    play_on, layout, card_taken = rollout_of(game), game.state, game.card_taken or _no_card
    score, winning_seats = game.score, game.winning_seats

    @outlined
    def probe(job: Any, work: Workplace, state: Any, moves: Row, legal: int, move: int, rollouts: np.ndarray) -> int:
        """Plays out a sample of the moves or, unless the job is `by_card`, one besides the move that was made."""
        twin, seats, tried = blank(layout), blank(Workplace), min(legal, MOST_TRIED) if job.by_card else 1
        job.probed += 1
        for place in range(tried):
            pick = place + below(job.rng, legal - place)
            while not job.by_card and moves[pick] == move:
                pick = below(job.rng, legal)
            other, moves[pick] = moves[pick], moves[place]
            row = rollouts[min(job.rollouts, len(rollouts) - 1)]
            job.rollouts += 1
            row[GAME], row[NUMBER], row[SEAT] = job.game - job.first_game, job.probed, state.mover
            row[CARD], row[IS_OWN], row[LEGAL] = card_taken(state.view, other), other == move, legal
            if other != move:
                copy_record(twin, state)
                copy_seats(seats, work, state.view.players, job.spare)
                status = play_on(twin, other, seats, job.step_limit)
                if status != FINISHED:
                    return status
                score(twin, seats.scores)
                row[WINNERS], row[SCORE] = winning_seats(twin, seats.scores), seats.scores[state.mover]
        return FINISHED

    return probe


def _build_driver(game: Game) -> Callable[..., int]:
    start, observe, apply, is_legal, legal_moves = game.start, game.observe, game.apply, game.allows, game.legal_moves
    layout, move_list, count_held = game.state, game.move_list, game.count_held or _no_hand
    watch, probe, write_outcome = _build_watcher(game), _build_prober(game), driver.outcome_writer(game)

    @kernel
    def play_game(job: Any, work: Workplace, state: Any, kinds: Any, cards: Any, marks: Any, rollouts: Any) -> int:
        moves = blank(move_list).moves
        for step in range(job.step_limit + 1):
            seat, job.deciding = state.mover, step
            if seat == OVER:
                return FINISHED
            state.view.seat = seat
            observe(state, seat)
            move = ask_chair(work.seats[seat], state.view)
            if not is_legal(state.view, move):
                return BAD_MOVE
            legal = legal_moves(state.view, moves)
            job.choices += legal > 1
            offered = watch(job, state, moves, legal, move, kinds, cards, marks)
            if legal > 1 and (offered or not job.by_card):
                job.probable += min(legal, MOST_TRIED) - 1 if job.by_card else 1
                if chance(job.rng, job.rate):
                    status = probe(job, work, state, moves, legal, move, rollouts)
                    if status != FINISHED:
                        return status
            apply(state, move)
        return ENDLESS

    def drive(address: int, rows: Any, choices: Any, kinds: Any, cards: Any, marks: Any, rollouts: Any) -> int:
        job, work, state = record_at(ProbeJob, address), blank(Workplace), blank(layout)
        for place in range(len(rows)):
            job.game, job.choices = job.first_game + place, 0
            key, rotation = block_key(job.seed, job.game // job.rotations), job.game % job.rotations
            copy_record(state, record_at(layout, job.prepared))
            draw_seating(job, work, state.view.players, key)
            luck = subkey(key, REPLAY_STREAM) if job.is_replay else key
            rows[place, driver.SEATING] = take_seats(job, work, state, rotation, luck)
            open_table_streams(state, key)
            open_stream(job.rng, subkey(subkey(key, PROBING_STREAM), rotation))
            start(state)
            for seat in range(state.view.players):
                job.picks[seat] = job.held[seat] = 0
                count_held(state, seat, cards[place, DEALT, seat])
            for card in range(marks.shape[1]):
                marks[0, card] = 0
            status = play_game(job, work, state, kinds[place], cards[place], marks, rollouts)
            if status != FINISHED:
                return status
            rows[place, driver.DECISIONS], choices[place] = job.deciding, job.choices
            write_outcome(work, state, rows[place])
        return FINISHED

    return drive


@functools.lru_cache(maxsize=64)
def _driver(game: Game) -> Callable[..., int]:
    from montecard.sim.compiler.graph import compiled

    return compiled(_build_driver(game), checked=game.is_checked)


@dataclass(frozen=True)
class Probed:
    """Some games with what was seen in them.

    `kinds` is by game, count and kind of move, and `cards` by game, count, seat and card. `probable` is the number of
    rollouts that probing every decision would have made.
    """

    outcomes: Outcomes
    choices: np.ndarray
    kinds: np.ndarray
    cards: np.ndarray
    rollouts: np.ndarray
    probable: int

    def gains(self) -> tuple[np.ndarray, np.ndarray]:
        """For each rollout, how much more of the win, and of the score, it gave its seat than the real game did."""
        rows, real = self.rollouts, self.outcomes
        games, seats, is_other = rows[:, GAME], rows[:, SEAT], rows[:, IS_OWN] == 0
        ends = np.zeros((len(rows), driver.WINNERS + 1), np.int64)
        ends[:, driver.WINNERS] = rows[:, WINNERS]
        shares = Outcomes(real.rules, ends, real.trace, []).win_shares[np.arange(len(rows)), seats]
        wins, scores = shares - real.win_shares[games, seats], rows[:, SCORE] - real.scores[games, seats]
        return wins * is_other, scores * is_other


def probe_games(
    setup: Setup, first_game: int, games: int, rate: float = 0.0, by_card: bool = False, is_replay: bool = False
) -> Probed:
    """Plays some games, and probes each decision with the chance `rate`. The options are those of a `ProbeJob`."""
    game, job, players, programs = setup.game, ProbeJob(), len(setup.players), setup.match.programs
    spaces = [seat_program(program, chair) for program, chair in zip(programs, job.players, strict=False)]
    spaces.append(np.zeros(sum(program.memory_size for program in programs) // WORD + 1, np.int64))
    job.seed, job.rotations, job.step_limit = setup.seed, setup.games_per_block, game.step_limit
    job.first_game, job.prepared, job.spare = first_game, address_of(setup.rules.prepared), spaces[-1].ctypes.data
    job.rate, job.by_card, job.is_replay = rate, by_card, is_replay
    count, room = len(game.cards.names) if game.cards else 0, 32 * games + 1
    while True:
        job.rollouts = job.probed = job.probable = 0
        rows = np.zeros((games, driver.GAME_METRICS + len(game.metrics) + players), np.int64)
        choices, rollouts = np.zeros(games, np.int64), np.zeros((room, SCORE + 1), np.int64)
        kinds = np.zeros((games, CHOSEN + 1, len(game.actions) + len(named_moves(game))), np.int64)
        cards, marks = np.zeros((games, TURNS + 1, players, count), np.int64), np.zeros((2, count), np.int64)
        try:
            status = _driver(game)(address_of(job), rows, choices, kinds, cards, marks, rollouts)
        except Exception as error:
            raise _failure(setup, job.game, f"{type(error).__name__}: {error}") from error
        if status != FINISHED:
            raise _failure(setup, job.game, tr("it did not end") if status == ENDLESS else tr("a player failed"))
        if job.rollouts <= room:
            outcomes = Outcomes(setup.rules, rows, np.empty(0), [])
            return Probed(outcomes, choices, kinds, cards, rollouts[: job.rollouts], job.probable)
        room = job.rollouts


def _failure(setup: Setup, index: int, cause: str) -> PlayError:
    setup.play(index, 1)  # if the game itself fails, this says why
    message = msg("game {index} of {game} failed when another move or card was tried in it ({cause}). Try: {command}")
    told = {"index": index, "game": setup.game.name, "cause": cause, "command": check_command(setup.game)}
    return PlayError(tr(message, **told), index)
