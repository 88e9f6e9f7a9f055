"""Takes back the last moves on the present pile, so that determinizations can be weighed by how likely they were."""

from montecard.sim.games.spicy import state as spicy
from montecard.sim.games.spicy.cards import COPY, KINDS, OPENINGS, PASS, play_move
from montecard.sim.games.spicy.determinization import sample_to_ask, sample_worlds_end
from montecard.sim.games.spicy.state import State, View
from montecard.sim.kit import NO_MORE, Row, Stream, below, kernel, nth_card, random_rival

MOST_MOVES = 6  # older ones say little about the hands of now


@kernel
def _total(counts: Row) -> int:
    total = 0
    for card in range(KINDS):
        total += counts[card]
    return total


@kernel
def _add(state: State, seat: int, card: int, count: int) -> None:
    copies = state.hands[seat].copies
    copies[card] += count
    state.held[seat] = state.held[seat] & ~(1 << card) | int(copies[card] > 0) << card


@kernel
def _uncover(state: State) -> None:
    """Makes the card beneath the top one, which has gone, the top card."""
    view, is_open = state.view, True
    view.owner, view.passer, view.raider, view.legal = spicy.NOBODY, spicy.NOBODY, spicy.NOBODY, OPENINGS
    view.is_copy = view.tucked = 0
    for index in range(view.history_length - 1, spicy.oldest_entry(view) - 1, -1):
        entry = spicy.entry_at(view, index)
        kind, laid = spicy.entry_kind(entry), state.hands[spicy.entry_seat(entry)].laid
        if kind == spicy.CHALLENGED:
            break
        is_open &= kind != spicy.TOOK_TROPHY
        if kind <= spicy.COPIED:
            view.declaration, view.is_copy = spicy.entry_card(entry), kind == spicy.COPIED
            view.legal, view.pile = view.rules.legal_after[view.declaration], max(view.pile, 1)
            view.owner = spicy.entry_seat(entry) if is_open else spicy.NOBODY
            state.top_card = nth_card(laid, below(state.order, _total(laid)))
            break


def take_back(state: State, step: int) -> tuple[int, int]:
    """Undoes the last play, copy or pass, and returns that move with how many cards were alike."""
    view = state.view
    while view.history_length and spicy.entry_kind(spicy.entry_at(view, view.history_length - 1)) == spicy.TUCKED:
        view.history_length, view.pile = view.history_length - 1, view.pile - 1
    if step == MOST_MOVES or view.owner == spicy.NOBODY or view.history_length == 0:
        return NO_MORE
    entry = spicy.entry_at(view, view.history_length - 1)
    kind, seat, card = spicy.entry_kind(entry), spicy.entry_seat(entry), state.top_card
    hand = state.hands[seat]
    if kind > spicy.PASSED or (kind != spicy.PASSED and hand.laid[card] == 0):
        return NO_MORE
    view.history_length -= 1
    state.mover, view.phase = seat, spicy.COPYING if kind == spicy.COPIED else spicy.TURN
    if kind == spicy.PASSED:
        for _ in range(min(view.rules.pass_draw, view.hand_sizes[seat] - 1)):
            _add(state, seat, nth_card(hand.copies, below(state.order, view.hand_sizes[seat])), -1)
            view.hand_sizes[seat] -= 1
            view.drawn -= 1
        view.passer = spicy.NOBODY
        return PASS, 1
    hand.laid[card] -= 1
    _add(state, seat, card, 1)
    view.hand_sizes[seat] += 1
    view.pile -= 1
    _uncover(state)
    return COPY + card if kind == spicy.COPIED else play_move(card, spicy.entry_card(entry)), int(hand.copies[card])


@kernel
def _top_is_weighed(view: View) -> bool:
    """Otherwise the top card is best left as `sample` guessed it."""
    found = False
    for index in range(max(view.history_length - MOST_MOVES, 0), view.history_length):
        found |= spicy.entry_kind(spicy.entry_at(view, index)) <= spicy.COPIED
    return found


@kernel
def _swap_with_deck(state: State, card: int, rng: Stream) -> int:
    place = state.view.drawn + below(rng, state.view.rules.deck_size - state.view.drawn)
    other, state.deck[place] = state.deck[place], card
    return other


def vary(state: State, rng: Stream) -> int:
    """Swaps a hidden card with one of the deck: as often as not the top card, on which most depends."""
    view, pick = state.view, below(rng, 16)
    if pick == 0:
        state.order.position = below(rng, 1 << 62)
        state.worlds_end = sample_worlds_end(view, rng)
        state.to_ask = sample_to_ask(view, rng) if spicy.CHALLENGING <= view.phase <= spicy.COPYING else 0
        return (1 << view.players) - 1
    if pick < 8 and view.owner != spicy.NOBODY and view.owner != view.seat and _top_is_weighed(view):
        laid = state.hands[view.owner].laid
        laid[state.top_card] -= 1
        state.top_card = _swap_with_deck(state, state.top_card, rng)
        laid[state.top_card] += 1
        return 1 << view.owner
    seat = random_rival(view, rng)
    hand, is_owner = state.hands[seat], int(seat == view.owner)
    hand.laid[state.top_card] -= is_owner
    laid_count = _total(hand.laid)
    if pick < 13 and view.hand_sizes[seat]:
        card = nth_card(hand.copies, below(rng, view.hand_sizes[seat]))
        _add(state, seat, card, -1)
        _add(state, seat, _swap_with_deck(state, card, rng), 1)
    elif laid_count:
        card = nth_card(hand.laid, below(rng, laid_count))
        hand.laid[card] -= 1
        hand.laid[_swap_with_deck(state, card, rng)] += 1
    hand.laid[state.top_card] += is_owner
    return 1 << seat
