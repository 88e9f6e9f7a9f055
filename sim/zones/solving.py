"""Finds a guess that fits a seat's evidence, by local search, and proposes changes to it for a Markov chain.

It has nothing but the evidence to go on, so no answer can depend on a card that the seat never saw.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from montecard.sim.kernel.bits import has_bit
from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import address_of, blank, copy_bytes, copy_record
from montecard.sim.kernel.streams import Stream, below, chance, open_stream, random_bits
from montecard.sim.model.game import Game
from montecard.sim.zones.fields import ALL
from montecard.sim.zones.layout import families_of
from montecard.sim.zones.moving import Luck
from montecard.sim.zones.replaying import (
    A_STAGE,
    A_STEP,
    FITS,
    UNKNOWN,
    Miss,
    Tokens,
    beginning_of,
    replay_of,
)
from montecard.sim.zones.tokens import SEEN, follower_of

MOST_TRIES, FIRST_PATIENCE = 400_000, 3000  # replays in all, and without getting further before it starts afresh
NEAR = 12  # places in a shuffle, within which cards often go to the same hand
ORDER_AT, LUCK_BYTES = Luck.layout["order"].offset, Luck.nbytes
# What a proposal relied on, and so must leave as it was for the way back to be as likely.
NO_CHANGE, ANY_MARKS, SAME_MOVED, SAME_MARKS = range(4)


@dataclass(frozen=True)
class Solver:
    """Kernels on a case that has its evidence.

    solve(world, case, rng) -> bool     finds a guess that fits, keeps it, and leaves its game in `world`
    propose(case, rng) -> relied_on     changes the guess a little, as likely one way as back
    stir(case, rng) -> relied_on        shuffles again the cards that have not moved
    fits(world, case, relied_on)        replays the guess, and says whether the chain may move to it
    """

    solve: Callable[[Any, Any, Stream], bool]
    propose: Callable[[Any, Stream], int]
    stir: Callable[[Any, Stream], int]
    fits: Callable[[Any, Any, int], bool]


@kernel
def _copy_guess(target: Any, source: Any, steps: int) -> None:
    copy_bytes(address_of(target), address_of(source), ORDER_AT + 2 * source.starts[source.shuffles])
    copy_bytes(address_of(target) + LUCK_BYTES, address_of(source) + LUCK_BYTES, 2 * steps)


@outlined
def keep(case: Any) -> None:
    """Accepts the guess, whose tokens have been followed."""
    _copy_guess(case.kept, case.guess, case.steps)
    case.kept_tokens = 1 - case.kept_tokens


@outlined
def undo(case: Any) -> None:
    """Goes back to the last guess that was accepted."""
    _copy_guess(case.guess, case.kept, case.steps)


@outlined
def _partner(case: Any, tokens: Tokens, token: int, face: int, is_unseen: bool, rng: Stream) -> int:
    """A random token of the same shuffle, or -1. It has that face unless that is -1, and may have to be unseen."""
    found, count, shuffle = -1, 0, tokens.shuffle[token]
    for other in range(case.guess.starts[shuffle], case.guess.starts[shuffle + 1]):
        if (
            other != token
            and (face < 0 or tokens.face[other] == face)
            and not (is_unseen and tokens.marks[other] & SEEN)
        ):
            count += 1
            found = other if below(rng, count) == 0 else found
    return found


def _build_exchange(game: Game) -> Callable[..., None]:
    card_of, (family, members) = np.array(game.zoning.card_of), families_of(game)

    @outlined
    def rename(case: Any, one: int, other: int, is_everywhere: bool, rng: Stream) -> None:
        """Exchanges two cards in all the secret moves that name either, or in one of them."""
        moves, chosen, count = case.guess.moves, -1, 0
        for place in range(case.secret_count):
            step = case.secrets[place]
            card = card_of[moves[step]] if moves[step] >= 0 else -1
            if card in (one, other) and members[family[moves[step]], one + other - card] >= 0:
                count += 1
                chosen = step if below(rng, count) == 0 else chosen
                if is_everywhere:
                    moves[step] = members[family[moves[step]], one + other - card]
        if chosen >= 0 and not is_everywhere:
            moves[chosen] = members[family[moves[chosen]], one + other - card_of[moves[chosen]]]

    @outlined
    def exchange(case: Any, tokens: Tokens, one: int, other: int, rng: Stream) -> None:
        """Exchanges two cards of a shuffle. Secret moves that name them may follow."""
        case.guess.order[one], case.guess.order[other] = case.guess.order[other], case.guess.order[one]
        way = below(rng, 4)
        if case.secret_count and way:
            rename(case, tokens.face[one] + 0, tokens.face[other] + 0, way > 1, rng)

    return exchange


def _build_proposals(game: Game) -> tuple[Callable[[Any, Stream], int], Callable[[Any, Stream], int]]:
    exchange = _build_exchange(game)

    @outlined
    def propose(case: Any, rng: Stream) -> int:
        tokens, way = case.tokens[case.kept_tokens], below(rng, 20)
        if case.secret_count and (way < 3 or not tokens.moved_count):
            case.guess.moves[case.secrets[below(rng, case.secret_count)]] = UNKNOWN
            return ANY_MARKS
        if not tokens.moved_count or (way >= 9 and not tokens.loose_count):
            return NO_CHANGE
        if way >= 9:
            one = tokens.loose[below(rng, tokens.loose_count)] + 0
            other = _partner(case, tokens, one, -1, True, rng)
        else:  # cards that were seen, too: of two that are alike, either may be the one that was played
            one = tokens.moved[below(rng, tokens.moved_count)] + 0
            other = one + below(rng, 2 * NEAR + 1) - NEAR if way >= 6 else _partner(case, tokens, one, -1, False, rng)
        shuffle = tokens.shuffle[one]
        if not case.guess.starts[shuffle] <= other < case.guess.starts[shuffle + 1] or other == one:
            return NO_CHANGE
        if tokens.face[one] == tokens.face[other]:
            return NO_CHANGE
        exchange(case, tokens, one, other, rng)
        return SAME_MARKS if way >= 9 else SAME_MOVED

    @outlined
    def stir(case: Any, rng: Stream) -> int:
        tokens, order, spare = case.tokens[case.kept_tokens], case.guess.order, case.tokens[1 - case.kept_tokens].moved
        for shuffle in range(case.guess.shuffles):
            count = 0
            for token in range(case.guess.starts[shuffle], case.guess.starts[shuffle + 1]):
                if not tokens.marks[token] and tokens.zone[token] >= 0:
                    spare[count], count = token, count + 1
                    other = spare[below(rng, count)]
                    order[token], order[other] = order[other], order[token]
        return SAME_MARKS

    return propose, stir


def _build_repair(game: Game) -> Callable[[Any, Miss, int, Stream], None]:
    exchange, propose = _build_exchange(game), _build_proposals(game)[0]
    zones = game.zoning.zones
    holders = np.array([1 << zone.owner if zone.owner >= 0 and zone.seen_by != ALL else 0 for zone in zones] + [0])
    card_of, (family, members) = np.array(game.zoning.card_of), families_of(game)

    @outlined
    def held(case: Any, tokens: Tokens, seat: int, face: int, rng: Stream) -> int:
        """A random token in a seat's hidden zones, or -1. It has that face unless that is -1."""
        found, count, skips_seen = -1, 0, face < 0 and chance(rng, 0.9)
        for place in range(tokens.moved_count):
            token = tokens.moved[place] + 0
            is_held = tokens.zone[token] >= 0 and has_bit(holders[tokens.zone[token]], seat)
            if is_held and (face < 0 or tokens.face[token] == face) and not (skips_seen and tokens.marks[token] & SEEN):
                count += 1
                found = token if below(rng, count) == 0 else found
        return found

    @outlined
    def rename_latest(case: Any, old: int, new: int, step: int, rng: Stream) -> None:
        """Has a recent secret move name another card: one that names `old`, or any if that is -1."""
        moves = case.guess.moves
        for place in range(case.secret_count - 1, -1, -1):
            at = case.secrets[place]
            if at <= step and moves[at] >= 0 and (old < 0 or card_of[moves[at]] == old) and chance(rng, 0.5):
                moves[at] = members[family[moves[at]], new] if new >= 0 and card_of[moves[at]] >= 0 else UNKNOWN
                return

    @outlined
    def repair(case: Any, miss: Miss, step: int, rng: Stream) -> None:
        tokens, wanted = case.tokens[case.kept_tokens], miss.wanted
        token = tokens.missed
        if miss.seat >= 0:
            if wanted < 0 or held(case, tokens, miss.seat, wanted, rng) >= 0:  # then something else is in the way
                token, wanted = held(case, tokens, miss.seat, miss.blocker, rng), -1
            if token < 0:
                token = held(case, tokens, miss.seat, -1, rng)
        way = below(rng, 8)
        if case.secret_count and (way == 0 or (token < 0 and way < 5)):
            rename_latest(case, tokens.face[token] + 0 if token >= 0 else -1, wanted, step, rng)
        elif token < 0 or way == 1:
            propose(case, rng)
        else:
            other = _partner(case, tokens, token, wanted, chance(rng, 0.9), rng)
            while tokens.parent[token] >= 0 and chance(rng, 0.9 if other < 0 else 0.1):
                token = tokens.parent[token] + 0
                other = _partner(case, tokens, token, wanted, chance(rng, 0.9), rng)
            other = other if other >= 0 else _partner(case, tokens, token, wanted, False, rng)
            if other >= 0:
                exchange(case, tokens, token, other, rng)
            if case.secret_count and way == 2:
                rename_latest(case, tokens.face[token] + 0, wanted, step, rng)

    return repair


@functools.lru_cache(maxsize=64)
def solver_of(game: Game) -> Solver:
    """The kernels that find and change a game's guesses."""
    replay, follow, open_case = replay_of(game), follower_of(game), beginning_of(game)[0]
    repair, (propose, stir) = _build_repair(game), _build_proposals(game)

    @outlined
    def solve(world: Any, case: Any, rng: Stream) -> bool:
        open_case(case)
        open_stream(case.rng, random_bits(rng))
        miss, fit, furthest, waited, patience = blank(Miss), -1, -1, 0, FIRST_PATIENCE
        case.may_draw = 1
        for _ in range(MOST_TRIES):
            if fit < 0 or waited > patience:
                case.guess.shuffles, patience, fit, furthest = 0, patience + patience * (fit >= 0) // 2, -1, -1
                for step in range(case.steps):
                    case.guess.moves[step] = case.moves[step]
            else:
                repair(case, miss, fit // A_STEP, rng)
            found, waited = replay(world, case), waited + 1
            # Within a stage it may lose a little, since the way on can lead past a worse count.
            if found >= fit or (found // A_STAGE == fit // A_STAGE and chance(rng, 0.2 if miss.seat >= 0 else 0.02)):
                follow(world, case, case.tokens[1 - case.kept_tokens])
                keep(case)
                copy_record(miss, case.miss)
                fit = found
            else:
                undo(case)
            if fit > furthest:
                furthest, waited, case.best = fit, 0, max(case.best, fit)
            if fit == FITS:
                break
        case.may_draw = 0
        return fit == FITS

    @outlined
    def fits(world: Any, case: Any, relied_on: int) -> bool:
        if relied_on == NO_CHANGE or replay(world, case) != FITS:
            return False
        old, new = case.tokens[case.kept_tokens], case.tokens[1 - case.kept_tokens]
        follow(world, case, new)
        if relied_on == SAME_MARKS:
            return old.marks_hash == new.marks_hash
        return relied_on == ANY_MARKS or old.moved_hash == new.moved_hash

    return Solver(solve, propose, stir, fits)
