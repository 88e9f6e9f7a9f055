"""Records the decisions that a player faces, from which a search picks the features and numbers for its rules.

`exploit` needs only a survey: counts of the values that features take. `guide` needs a log of whole choices, with a
teacher's chance of making each move.
"""

import functools
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from montecard.analyses.experiment.question import digest
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.play.recorder import DecisionRecorder, with_first
from montecard.sim.engine.moments import Tally, add_to
from montecard.sim.kernel import records
from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import Record, Row, address_of, blank, record_at
from montecard.sim.kernel.streams import Stream, below
from montecard.sim.model.game import Game
from montecard.sim.model.programs import FAILED, CompiledPolicy, Link, Nothing, ask
from montecard.strategies.contract import Policy
from montecard.strategies.learned.playing import NetworkBinding, NetworkState, WordArray
from montecard.strategies.learned.policy import ToTrain, Trained
from montecard.strategies.text.interpreter import feature_reader
from montecard.strategies.text.steps import action_lister
from montecard.strategies.text.vocabulary import actions_of, features_of

SAMPLES = 24  # of each action, from one block
MOVES = ""  # the name for an action's count of legal moves


class _SurveyParams(Record):
    """The parameters of the surveying player."""

    base: Link = records.nested(Link)
    samples: int = records.whole("their address")


@functools.lru_cache(maxsize=64)
def _samples_record(game: Game) -> type[Any]:
    """The layout of a survey's samples. Each action has rows of its count of moves and each feature's value."""
    width = 1 + len(features_of(game))
    fields = {"seen": records.whole(), "applies": records.wholes(width), "values": records.reals(SAMPLES * width)}
    return records.record_type(
        "Samples", {"actions": records.many(records.record_type("ActionSamples", fields), len(game.actions))}
    )


@functools.lru_cache(maxsize=64)
def _sampler_address(game: Game) -> int:
    from montecard.sim.compiler.graph import compiled_address

    read, list_action, layout = feature_reader(game), action_lister(game), _samples_record(game)
    actions, width, move_list = len(game.actions), 1 + len(features_of(game)), game.move_list

    def choose(view: Any, params: _SurveyParams, memory: Any, rng: Stream) -> int:
        moves = blank(move_list).moves
        for action in range(actions):
            own, count = record_at(layout, params.samples).actions[action], list_action(view, action, moves)
            own.seen += count > 0
            row = own.seen - 1 if own.seen <= SAMPLES else below(rng, own.seen)
            if count and row < SAMPLES:
                move, own.values[row * width] = moves[below(rng, count)], count
                for place in range(1, width):
                    own.values[row * width + place] = read(view, move, place - 1) if own.applies[place] else 0.0
        return ask(params.base, view, memory, 0, rng)

    return compiled_address(choose, (game.view, _SurveyParams, Nothing, Stream), checked=game.is_checked)


def features_for(game: Game, action: str) -> list[str]:
    """The features that a rule for an action may use."""
    name = actions_of(game)[action].name
    return [word for word, feature in features_of(game).items() if not feature.actions or name in feature.actions]


@dataclass(frozen=True)
class SurveyTask:
    """Counts, under "ACTION FEATURE VALUE", the values that the first player meets, and the games' `decisions`."""

    setup: Setup

    @property
    def key(self) -> str:
        return digest(["survey", self.setup.key])

    @property
    def games_per_block(self) -> int:
        return len(self.setup.players)

    @property
    def pace(self) -> Hashable:
        return "survey", self.setup.pace

    def __call__(self, first_block: int, blocks: int) -> Tally:
        game, samples = self.setup.game, _samples_record(self.setup.game)()
        params = _SurveyParams()
        params.samples = address_of(samples)
        recorder = DecisionRecorder(
            self.setup.players[0].policy, lambda _: CompiledPolicy(_sampler_address(game), bytes(params), 0)
        )
        setup = with_first(self.setup, recorder)
        words, tally = [MOVES, *features_of(game)], Tally()
        places = {action: [0, *map(words.index, features_for(game, action))] for action in actions_of(game)}
        setup.play(0, 0)
        for block in range(first_block, first_block + blocks):
            for own, used in zip(samples.actions, places.values(), strict=True):
                own.seen, own.applies[:] = 0, [place in used for place in range(len(words))]
            outcomes = setup.play(block * self.games_per_block, self.games_per_block)
            add_to(tally, {"decisions": [int(outcomes.metric("decisions").sum())]})
            for own, (action, used) in zip(samples.actions, places.items(), strict=True):
                rows = own.values[:].reshape(SAMPLES, -1)[: own.seen].tolist()
                for key in (f"{action} {words[place]} {row[place]:.4g}" for row in rows for place in used):
                    tally.setdefault(key, [0])[0] += 1
        return tally


# A choice is a row for the base's move, whose action is HEAD, and then a row for each move of each action.
ACTION, MOVE, TEACHER_CHANCE, FEATURES = range(4)
HEAD = -1
MOST_MOVES = 61  # of a choice, so that a set of its rows is one whole number; more are thinned out at random
MOST_ROWS, MOST_CHOICES, MOST_BLOCKS, BLOCKS_AT_ONCE = 150_000, 12_000, 2048, 32
UNUSED, OF_THE_VIEW, OF_THE_MOVE = range(3)


class _LogParams(Record):
    """The parameters of the player whose choices are logged."""

    player: Link = records.nested(Link)
    base: Link = records.nested(Link)
    teacher: Link = records.nested(Link)
    moves_offset: int = records.whole("among a learned teacher's parameters; 0 for any other teacher")
    odds_offset: int = records.whole()
    notebook: int = records.whole("its address")


@functools.lru_cache(maxsize=64)
def _notebook_record(game: Game) -> type[Any]:
    count = len(features_of(game))
    fields = {
        "rows": records.whole(),
        "choices": records.whole(),
        "uses": records.wholes(len(game.actions) * count, "by action and feature"),
        "cells": records.reals((MOST_ROWS + MOST_MOVES + 1) * (FEATURES + count)),
    }
    return records.record_type("Notebook", fields)


@kernel
def _teacher_chance(params: _LogParams, taught: int, move: int) -> float:
    """The teacher's probability of a move. Unless it is a network, that is 1 for the move it made, and else 0."""
    if not params.odds_offset:
        return 1.0 * (move == taught)
    at = address_of(params.teacher) + params.teacher.params_offset
    net, moves = record_at(NetworkState, at), record_at(WordArray, at + params.moves_offset).at
    for place in range(net.count):
        if moves[place] == move:
            return record_at(WordArray, at + params.odds_offset).at[place] / max(net.all_odds, 1)
    return 0.0


@functools.lru_cache(maxsize=64)
def _logger_address(game: Game) -> int:
    from montecard.sim.compiler.graph import compiled_address

    read, list_action, layout = feature_reader(game), action_lister(game), _notebook_record(game)
    actions, count, move_list, legal_moves = len(game.actions), len(features_of(game)), game.move_list, game.legal_moves

    @kernel
    def note_move(book: Any, action: int, move: int, teacher_chance: float) -> int:
        at = book.rows * (FEATURES + count)
        book.cells[at + ACTION], book.cells[at + MOVE], book.cells[at + TEACHER_CHANCE] = action, move, teacher_chance
        book.rows += 1
        return at + FEATURES

    @kernel
    def note_choice(view: Any, params: _LogParams, book: Any, moves: Row, usual: int, taught: int, rng: Stream) -> None:
        legal, head = legal_moves(view, moves), book.rows
        if legal < 2:
            return
        note_move(book, HEAD, usual, _teacher_chance(params, taught, usual))
        book.choices += 1
        for action in range(actions):
            first, listed = -1, list_action(view, action, moves)
            for place in range(listed):
                move = moves[place]
                is_kept = move in (usual, taught) or legal <= MOST_MOVES or below(rng, legal) < MOST_MOVES * 3 // 4
                if is_kept and book.rows - head <= MOST_MOVES:
                    at = note_move(book, action, move, _teacher_chance(params, taught, move))
                    for feature in range(count):
                        use = book.uses[action * count + feature]
                        if use == OF_THE_VIEW and first >= 0:
                            book.cells[at + feature] = book.cells[first + feature]
                        elif use != UNUSED:
                            book.cells[at + feature] = read(view, move, feature)
                    first = at

    def choose(view: Any, params: _LogParams, memory: Any, rng: Stream) -> int:
        usual, taught = ask(params.base, view, memory, 0, rng), ask(params.teacher, view, memory, 0, rng)
        if usual == FAILED or taught == FAILED:
            return FAILED
        book = record_at(layout, params.notebook)
        if book.rows < MOST_ROWS and book.choices < MOST_CHOICES:
            note_choice(view, params, book, blank(move_list).moves, usual, taught, rng)
        return ask(params.player, view, memory, 0, rng)

    return compiled_address(choose, (game.view, _LogParams, Nothing, Stream), checked=game.is_checked)


@dataclass(frozen=True)
class DecisionLog:
    """The choices that a player met. The rows of choice `n` are those from `starts[n]` to before `starts[n + 1]`."""

    game: Game
    rows: np.ndarray
    starts: np.ndarray
    games: int
    decisions: float  # in a game, by all its players

    @functools.cached_property
    def _choice_of(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def _choices_with(self, action: int) -> np.ndarray:
        return self._choice_of[self.rows[:, ACTION] == action]

    def survey(self) -> Tally:
        """The same counts as a `SurveyTask` gives."""
        words, tally = list(features_of(self.game)), Tally()
        for number, action in enumerate(actions_of(self.game)):
            rows = self.rows[self.rows[:, ACTION] == number]
            columns = {word: rows[:, FEATURES + words.index(word)] for word in features_for(self.game, action)}
            columns[MOVES] = np.unique(self._choices_with(number), return_counts=True)[1]
            for word, column in columns.items():
                for value, count in zip(*np.unique(column, return_counts=True), strict=True):
                    tally.setdefault(f"{action} {word} {value:.4g}", [0])[0] += int(count)
        return tally

    def telling(self) -> set[tuple[str, str]]:
        """The (action, feature) pairs for which the feature ever differed between two moves of one choice."""
        actions, words = list(actions_of(self.game)), list(features_of(self.game))
        one, other = self.rows[:-1], self.rows[1:]
        differs = (one[:, FEATURES:] != other[:, FEATURES:]) & (one[:, [ACTION]] == other[:, [ACTION]])
        return {
            (action, words[place])
            for number, action in enumerate(actions)
            for place in np.flatnonzero(differs[one[:, ACTION] == number].any(axis=0))
        }

    @functools.cached_property
    def rivals(self) -> dict[str, set[str]]:
        """For each action, the actions that were ever legal at the same time, itself included."""
        met = {action: self._choices_with(number) for number, action in enumerate(actions_of(self.game))}
        return {one: {one, *(other for other in met if np.isin(met[one], met[other]).any())} for one in met}


def log_decisions(setup: Setup, player: Policy, teacher: Policy) -> DecisionLog:
    """Logs the choices of `player`, seated first, with the moves of the set-up's first player and of the teacher."""
    game, features = setup.game, features_of(setup.game)
    book = _notebook_record(game)()
    book.uses[:] = [
        UNUSED if word not in used else OF_THE_MOVE if feature.actions else OF_THE_VIEW
        for used in (features_for(game, action) for action in actions_of(game))
        for word, feature in features.items()
    ]

    def build(game: Game) -> CompiledPolicy:
        params = _LogParams()
        params.notebook = address_of(book)
        if isinstance(teacher, Trained | ToTrain):
            layout = NetworkBinding(game, teacher.file.network).strategy.params.layout
            params.moves_offset, params.odds_offset = layout["moves"].offset, layout["logits"].offset
        return CompiledPolicy(_logger_address(game), bytes(params), 0)

    logged = with_first(setup, DecisionRecorder(player, build, [setup.players[0].policy, teacher]))
    games, decisions, step = 0, 0, BLOCKS_AT_ONCE * logged.games_per_block
    while book.rows < MOST_ROWS and book.choices < MOST_CHOICES and games < MOST_BLOCKS * logged.games_per_block:
        decisions += int(logged.play(games, step).metric("decisions").sum())
        games += step
    rows = np.nan_to_num(book.cells[:].reshape(-1, FEATURES + len(features))[: book.rows])
    starts = np.append(np.flatnonzero(rows[:, ACTION] == HEAD), len(rows))
    return DecisionLog(game, rows, starts, games, decisions / games)
