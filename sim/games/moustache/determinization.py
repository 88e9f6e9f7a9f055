"""Determinizations that a seat cannot tell from the true game: for search, and for the check that nothing leaks."""

import random

from montecard.sim.games.moustache.cards import ANIMALS, CARDS, JOKERS, PINKS, listed
from montecard.sim.games.moustache.hindsight import Draft, Puzzle, cards_of, pose, solve
from montecard.sim.games.moustache.objectives import PINK_OPEN
from montecard.sim.games.moustache.rounds import ALL_TOKENS, draw_objectives, token_worth
from montecard.sim.games.moustache.rules import picks_each
from montecard.sim.games.moustache.state import PASSING, RESERVING, ROUNDS, Secrets, State, View, after_leader, applies
from montecard.sim.kit import Row, Stream, blank, copy_record, has_bit, kernel, random_bit


@kernel
def _picked_so_far(state: State, seat: int) -> int:
    view = state.view
    if view.phase != PASSING and view.phase != RESERVING:
        return 0
    if seat == state.mover:
        return picks_each(view) - view.picks_left
    return picks_each(view) * (after_leader(view, seat) < after_leader(view, state.mover))


@kernel
def _pick_afresh(state: State, seat: int, rng: Stream) -> None:
    secrets = state.secrets[seat]
    secrets.picked = 0
    for _ in range(_picked_so_far(state, seat)):
        secrets.picked |= 1 << random_bit(rng, secrets.hand ^ secrets.picked)


@kernel
def draw_tokens_afresh(state: State, viewer: int, rng: Stream) -> None:
    """Draws the other seats' tokens again, from those that the viewer did not get."""
    view = state.view
    for index in range(ROUNDS):
        own = state.secrets[viewer].tokens[index]
        tokens = ALL_TOKENS & ~(1 << own - index - 1) if own else ALL_TOKENS
        for seat in range(view.players):
            if seat != viewer and has_bit(view.rounds_won[seat], index):
                token = random_bit(rng, tokens)
                tokens ^= 1 << token
                state.secrets[seat].tokens[index] = token_worth(view, index, token)


@kernel
def _write_cards(view: View, draft: Draft, seat: int, secrets: Secrets) -> None:
    reserve = cards_of(draft, draft.reserves, seat)
    secrets.hand = cards_of(draft, draft.hands, seat) | (0 if view.reserved else reserve)
    secrets.reserve = reserve if view.reserved else 0
    for index in range(view.passes):
        secrets.passed[index] = cards_of(draft, draft.passes[index], seat)
        secrets.received[index] = cards_of(draft, draft.passes[index], (seat or view.players) - 1)


@kernel
def sample(state: State, rng: Stream) -> None:
    """Deals the hidden cards, picks, tokens and objectives at random, to fit the view."""
    view, puzzle, draft = state.view, blank(Puzzle), blank(Draft)
    pose(view, puzzle)
    solve(view, puzzle, draft, rng)
    copy_record(state.secrets[view.seat], view.own)
    state.undealt = view.rules.deck & ~view.played
    for seat in range(view.players):
        if seat != view.seat:
            _write_cards(view, draft, seat, state.secrets[seat])
            _pick_afresh(state, seat, rng)
        state.undealt &= ~(state.secrets[seat].hand | state.secrets[seat].reserve)
    draw_tokens_afresh(state, view.seat, rng)
    for index in range(ROUNDS):
        state.objectives[index] = view.objectives[index]
    draw_objectives(state, view.round + 1, rng)


@kernel
def count_held(state: State, seat: int, counts: Row) -> None:
    """Adds up the cards in a seat's hand."""
    for card in range(CARDS):
        counts[card] += has_bit(state.secrets[seat].hand, card)


def all_cards(state: State) -> list[int]:
    """Every card: undealt, played, held or laid aside."""
    holdings = [cards for secrets in state.secrets for cards in (secrets.hand, secrets.reserve)]
    return [card for cards in (state.undealt, state.view.played, *holdings) for card in listed(cards)]


def scramble(state: State, seat: int, shuffler: random.Random) -> None:
    """Permutes the cards that the seat cannot locate, and redraws picks, tokens, objectives and the random streams."""
    view, own = state.view, state.secrets[seat]
    hidden = view.rules.deck & ~(view.played | own.hand | own.reserve | (PINKS if applies(view, PINK_OPEN) else 0))
    for cards in own.passed:
        hidden &= ~cards
    names: dict[int, int] = {}
    for kind in (listed(hidden & ANIMALS), listed(hidden & JOKERS)):
        names.update(zip(kind, shuffler.sample(kind, len(kind)), strict=True))

    def renamed(cards: int) -> int:
        return sum(1 << names.get(card, card) for card in listed(cards))

    rng = Stream()
    for stream in (rng, state.cards, state.order):
        stream.key = stream.position = shuffler.getrandbits(63)
    state.undealt = renamed(state.undealt)
    for other in set(range(view.players)) - {seat}:
        secrets = state.secrets[other]
        secrets.hand, secrets.reserve = renamed(secrets.hand), renamed(secrets.reserve)
        state.dealt[other] = renamed(state.dealt[other])
        for passes in (secrets.passed, secrets.received):
            passes[:] = [renamed(cards) for cards in passes]
        _pick_afresh(state, other, rng)
    draw_tokens_afresh(state, seat, rng)
    draw_objectives(state, view.round + 1, rng)
