"""Takes back the cards played since the deal or the last pass, so that determinizations can be weighed by them."""

from montecard.sim.games.moustache.cards import ANIMALS, NO_CARD, PINKS
from montecard.sim.games.moustache.determinization import draw_tokens_afresh
from montecard.sim.games.moustache.objectives import PINK_OPEN
from montecard.sim.games.moustache.rounds import draw_objectives
from montecard.sim.games.moustache.state import PLAYING, SNATCHING, State, View, applies
from montecard.sim.games.moustache.tricks import animals_left, lay, stars_on, winning_card
from montecard.sim.kit import NO_MORE, Stream, below, clear, kernel, random_bit, random_rival


@kernel
def _lay_again(view: View, count: int) -> None:
    """Makes the trick of the last so many cards played."""
    clear(view.trick)
    for place in range(view.history_length - count, view.history_length):
        lay(view, view.trick, view.history_cards[place])


@kernel
def _reopen_trick(view: View) -> None:
    _lay_again(view, view.players)
    card = winning_card(view, view.trick, animals_left(view, view.trick))
    if card != NO_CARD:
        view.tricks_won[view.team[view.played_by[card]]] -= 1
    for team in range(2):
        view.team_stars[team] -= stars_on(view, view.taken[team] & view.trick.cards)
        view.taken[team] &= ~view.trick.cards
    view.leader, view.tricks_left = view.history_seats[view.history_length - view.players], view.tricks_left + 1


def take_back(state: State, step: int) -> tuple[int, int]:
    """Undoes the last card played, and returns it."""
    view = state.view
    stretch, is_last_trick = view.stretches[view.passes], view.reserved_in >= 0 and not view.reserved
    if view.phase not in (PLAYING, SNATCHING) or (view.trick.size == 0 and (is_last_trick or not stretch.played[0])):
        return NO_MORE
    if view.trick.size == 0:
        _reopen_trick(view)
    view.history_length -= 1
    card, seat = view.history_cards[view.history_length], view.history_seats[view.history_length]
    _lay_again(view, view.trick.size - 1)
    state.mover, view.phase = seat, PLAYING
    state.secrets[seat].hand |= 1 << card
    view.open_cards[seat] |= 1 << card & PINKS * applies(view, PINK_OPEN)
    stretch.played[seat] ^= 1 << card
    view.played ^= 1 << card
    return int(card), 1


@kernel
def _fixed_for(state: State, seat: int) -> int:
    """The set of cards that may neither leave a hand nor come into it."""
    view, cards = state.view, ~ANIMALS | state.view.open_cards[seat]
    for stretch in range(view.passes + 1):
        cards |= view.stretches[stretch].lacks[seat]
    for index in range(view.passes):
        for giver in range(view.players):
            cards |= state.secrets[giver].passed[index]
    return cards


def vary(state: State, rng: Stream) -> int:
    """Swaps a card of another hand with one of a third, or with one that was not dealt."""
    view = state.view
    if below(rng, 16) == 0:
        draw_tokens_afresh(state, view.seat, rng)
        draw_objectives(state, view.round + 1, rng)
        return (1 << view.players) - 1
    seat, other = random_rival(view, rng), below(rng, view.players)
    hand, others = state.secrets[seat].hand, state.undealt if other == view.seat else state.secrets[other].hand
    if other == seat or not hand or not others:
        return 0
    pair = 1 << random_bit(rng, hand) | 1 << random_bit(rng, others)
    if pair & (_fixed_for(state, seat) | (0 if other == view.seat else _fixed_for(state, other))):
        return 0
    state.secrets[seat].hand ^= pair
    if other == view.seat:
        state.undealt ^= pair
    else:
        state.secrets[other].hand ^= pair
    return 1 << seat | 1 << other
