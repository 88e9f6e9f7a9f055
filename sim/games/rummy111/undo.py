"""Takes back the moves of the present round, so that determinizations can be weighed by how likely they were."""

from montecard.sim.games.rummy111 import state as rummy
from montecard.sim.games.rummy111.hands import is_sorted, put
from montecard.sim.games.rummy111.state import State, View
from montecard.sim.kit import NO_MORE, Row, Stream, below, kernel, random_rival


@kernel
def _was_taken_face_up(view: View, card: int) -> bool:
    """Whether the table knew where a card was, before the turn that is being taken back dropped it."""
    for turn in range(view.turns - view.players, max(view.turns - rummy.HISTORY, -1), -view.players):
        entry = view.history[turn & rummy.HISTORY - 1]
        if rummy.entry_taken(entry) == card or rummy.entry_dropped(entry) == card:
            return rummy.entry_taken(entry) == card
    return False


@kernel
def _unplace(state: State) -> int:
    view = state.view
    view.turns -= 1
    entry = view.history[view.turns & rummy.HISTORY - 1]
    seat, slot = rummy.entry_seat(entry), rummy.entry_slot(entry)
    move, dropped = rummy.entry_move(entry), rummy.entry_dropped(entry)
    hand, was_known = state.hands[seat], _was_taken_face_up(view, dropped)
    reverse = move if move >= rummy.REPLACE else rummy.ADD_LEFT + rummy.ADD_RIGHT - move
    state.market[slot] = put(hand.cards, hand.size, reverse, dropped)
    view.market[slot] = put(view.known[seat].cards, hand.size, reverse, dropped * was_known)
    rummy.mark_card(view.out_of_reach, state.market[slot], False)
    rummy.mark_card(view.out_of_reach, dropped, was_known)
    state.mover, view.phase, view.slot, view.refreshed = seat, rummy.PLACING, slot, rummy.entry_refreshed(entry)
    return move


def take_back(state: State, step: int) -> tuple[int, int]:
    """Undoes the last take, placing or refresh, and returns that move."""
    view = state.view
    if view.phase == rummy.PLACING:
        view.phase = rummy.TAKING
        if not view.refreshed:  # a pick among three face-down cards says nothing
            return view.slot, 1
    if view.phase != rummy.TAKING or not view.refreshed:
        is_told = view.turns and view.history[view.turns - 1 & rummy.HISTORY - 1]  # a typed position has no history
        return (_unplace(state), 1) if is_told else NO_MORE
    if view.aside_count < rummy.SLOTS:  # they have been reshuffled
        return NO_MORE
    view.refreshed, view.aside_count, view.pile = 0, view.aside_count - rummy.SLOTS, view.pile + rummy.SLOTS
    for slot in range(rummy.SLOTS):
        state.market[slot] = view.market[slot] = view.aside[view.aside_count + slot]
        rummy.mark_card(view.out_of_reach, view.market[slot], False)
    return rummy.REFRESH, 1


@kernel
def _swap(view: View, cards: Row, place: int, others: Row, other: int) -> None:
    """Two hidden cards can change places if they came from the same reshuffle."""
    if view.reshuffled_in[cards[place]] == view.reshuffled_in[others[other]]:
        cards[place], others[other] = others[other], cards[place]


def vary(state: State, rng: Stream) -> int:
    """Swaps a hidden card of a hand, but never so as to sort it, since its holder would have called."""
    view = state.view
    for slot in range(rummy.SLOTS):
        if view.pile and view.market[slot] <= 0 and not (view.phase == rummy.PLACING and slot == view.slot):
            _swap(view, state.market, slot, state.deck, state.drawn + below(rng, view.pile))
    seat = random_rival(view, rng)
    hand, known = state.hands[seat], view.known[seat].cards
    place, other, in_deck = below(rng, hand.size), below(rng, hand.size), state.drawn + below(rng, view.pile)
    with_deck = view.pile > 0 and below(rng, 8) > 0
    if known[place] > 0 or (known[other] > 0 and not with_deck):
        return 0
    for _ in range(2):  # the second swap undoes the first
        if with_deck:
            _swap(view, hand.cards, place, state.deck, in_deck)
        else:
            _swap(view, hand.cards, place, hand.cards, other)
        if not is_sorted(hand):
            break
    return 1 << seat
