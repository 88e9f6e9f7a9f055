"""Plays one game uncompiled, as the driver would with random players, and checks it on the way."""

import copy
import math
import random
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from montecard.sim.conformance.secrets import check_no_leak, check_nothing_left, check_sampler, secret_places
from montecard.sim.conformance.twins import check_move_not_betrayed, check_nothing_shared, check_twins
from montecard.sim.conformance.zoned import check_secret_moves
from montecard.sim.kernel.streams import Stream, open_stream, subkey
from montecard.sim.model.deals import FIRST_SEAT_STREAM, block_key
from montecard.sim.model.fault import Fault, differing_fields
from montecard.sim.model.game import Game
from montecard.sim.model.position import Position

CLOSE_LOOKS = 6  # the slow checks run about this often each time that the count of decisions grows e-fold
BUILT_IN_WORDS = 8  # of each kind, at one look: uncompiled, some take long, and a check has hundreds of looks
PROBES = (-(2**63), -(2**31), -64, -2, -1, 2**31, 2**32, 2**63 - 1)

# attempt(check, function, *arguments) runs a check that the game can go on without.
Attempt = Callable[..., None]


def _at_once(check: str, function: Callable[..., None], *arguments: Any) -> None:
    function(*arguments)


def check_playthrough(
    game: Game,
    players: int,
    rules: Mapping[str, Any],
    seed: int,
    rng: random.Random,
    attempt: Attempt = _at_once,
    most_steps: int | None = None,
) -> Position:
    """Plays and checks game 0 of a seed, and returns it: finished, unless it is longer than `most_steps`."""
    position, streams = Position(game, players, rules, seed), [Stream() for _ in range(players)]
    for seat, stream in enumerate(streams):
        open_stream(stream, subkey(block_key(seed, 0), FIRST_SEAT_STREAM + seat))
    cards = Counter(game.all_cards(position.state)) if game.all_cards else None
    played: list[int] = []
    secrets = np.zeros(game.view.nbytes, bool)
    while not position.over and len(played) != most_steps:
        if len(played) == game.step_limit:
            raise Fault("ends", f"the game had not ended after {game.step_limit:,} decisions: set state.mover to OVER")
        if 0 <= position.mover < players and not game.zoning:
            secrets |= secret_places(position)
        moves = checked_moves(position)
        if rng.random() * (len(played) + CLOSE_LOOKS) < CLOSE_LOOKS:
            attempt("cards", _check_cards, position, cards)
            attempt("leak", check_nothing_left, position, secrets)
            look_closely(position, rng, attempt)
        played.append(game.any_move(position.view(), streams[position.mover]))
        if played[-1] not in moves:
            raise Fault("moves", f"random_move gave {played[-1]}, which legal_moves does not list", "random_move")
        position.play(played[-1])
    attempt("cards", _check_cards, position, cards)
    if position.over and not (position.winners or game.is_cooperative):
        raise Fault("winners", "the game ended with no winner: `winners` must name at least one seat")
    for listener in (None, *range(players)):
        attempt("replay", position.story, listener)
    if game.events and (game.origin or not game.scramble) and not game.zoning:
        attempt("leak", check_twins, position.rules, seed, played, rng)
    return position


def look_closely(position: Position, rng: random.Random, attempt: Attempt = _at_once) -> None:
    """Runs the slow checks on one decision: its moves, features, score, secrets and sampler."""
    game, moves = position.game, position.moves()
    attempt("moves", _check_decision, position, moves, rng)
    attempt("actions", _check_words, position, moves, rng)
    attempt("score", _check_score, position)
    if game.zoning:  # its view and its sampler are not its author's work
        attempt("leak", check_secret_moves, position, rng)
        return
    attempt("leak", check_no_leak, position, rng)
    if not (game.events or game.scramble):
        attempt("leak", check_nothing_shared, position, rng)
        attempt("leak", check_move_not_betrayed, position, rng)
    attempt("sampler", check_sampler, position, rng)


def checked_moves(position: Position) -> list[int]:
    """The mover's legal moves, or a Fault if they are not listed as the contract asks."""
    if not 0 <= position.mover < position.rules.players:
        raise Fault("moves", f"state.mover is {position.mover}, which is neither a seat nor OVER")
    game, view, listed = position.game, position.view(), position.game.move_list().moves
    count = game.legal_moves(view, listed)
    if not (isinstance(count, int | np.integer) and 0 <= count <= game.max_moves):
        raise Fault("moves", f"legal_moves must return how many moves it has listed, and gave {count}", "legal_moves")
    if not (moves := list(listed[:count])):
        what = f"seat {position.mover} must move and has no legal move: give it one, or skip its turn"
        raise Fault("moves", what, "legal_moves")
    if len(set(moves)) < len(moves) or min(moves) < 0:
        raise Fault("moves", f"legal moves must be different numbers from 0 up, and are {moves}", "legal_moves")
    if game.moves and max(moves) >= len(game.moves):
        raise Fault(
            "moves", f"{max(moves)} is a legal move, and `moves` names only 0 to {len(game.moves) - 1}", "legal_moves"
        )
    return moves


def _check_decision(position: Position, moves: list[int], rng: random.Random) -> None:
    game, view = position.game, position.view()
    untouched = copy.copy(view)
    game.legal_moves(view, game.move_list().moves)
    if len({game.name_move(view, move) for move in moves}) < len(moves):
        raise Fault("moves", "name_move gives two legal moves the same name", "name_move")
    some = rng.sample(moves, min(len(moves), 12))
    if game.is_legal:
        near = [move + shift for move in some for shift in (0, -1, 1, 32, 64, 2**32)]
        for move in (*near, *PROBES, *(rng.randrange(2 * max(moves) + 64) for _ in range(20))):
            if bool(game.is_legal(view, move)) != (move in moves):
                raise Fault("moves", f"is_legal and legal_moves disagree about the move {move}", "is_legal")
    if changed := differing_fields(view, untouched):
        raise Fault("moves", f"looking at the moves changed the view's {changed}")


def _check_words(position: Position, moves: list[int], rng: random.Random) -> None:
    game, view, some = position.game, position.view(), rng.sample(moves, min(len(moves), 12))
    listed, by_action = game.move_list().moves, {}
    for action in game.actions:
        by_action[action.name] = list(listed[: action.moves(view, listed)])
    if by_action and sorted(move for own in by_action.values() for move in own) != sorted(moves):
        raise Fault("actions", f"each of the legal moves {moves} must belong to one action, and they list {by_action}")
    seat = (rng.randrange(view.players),) if game.facts else ()
    built_in = {word.name for word in game.home.words if game.home.built_in}
    for words, whose in ((game.features, ()), (game.facts, seat), (game.seats, ())):
        ours, own = ([word for word in words if (word.name in built_in) == at] for at in (True, False))
        for word in (*own, *rng.sample(ours, min(len(ours), BUILT_IN_WORDS))):
            about = [(move,) for move in some if any(move in by_action[name] for name in word.actions)]
            for arguments in about[: 1 if word.name in built_in else None] if word.actions else [()]:
                if not math.isfinite(word.value(view, *whose, *arguments)):
                    raise Fault("actions", f"the {word.kind} {word.name} is not a finite number")
    if changed := differing_fields(view, position.view()):
        raise Fault("actions", f"an action or a feature changed the view's {changed}")


def _check_cards(position: Position, cards: Counter[Any] | None) -> None:
    if cards is None or position.game.all_cards is None:
        return
    now = Counter(position.game.all_cards(position.state))
    if now != cards:
        lost, gained = list((cards - now).elements()), list((now - cards).elements())
        raise Fault("cards", f"cards are not conserved: since the deal, {lost} were lost and {gained} appeared")


def _check_score(position: Position) -> None:
    before = copy.copy(position.state)
    first = position.scores
    if position.scores != first or differing_fields(position.state, before):
        raise Fault("score", "`score` must change nothing, since it is also called in mid-game", "score")
