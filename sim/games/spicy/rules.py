"""The rules of Spicy. The challenge round asks one player at a time, each as a decision of its own."""

import itertools

import numpy as np

from montecard.sim.games.spicy import cards, events
from montecard.sim.games.spicy import state as spicy
from montecard.sim.games.spicy.moves import best_truth, true_cards
from montecard.sim.games.spicy.state import State, View
from montecard.sim.kit import (
    OVER,
    Row,
    Stream,
    below,
    draw_card,
    either,
    has_bit,
    highest_scores,
    kernel,
    left_of,
    outlined,
    rarely,
)

MOST_TUCKS = 2


def _ask_orders() -> np.ndarray:
    """Every order of the other seats, by player count and owner, packed as `State.to_ask`. The first is clockwise."""
    orders = np.zeros((8, 8, 128), np.int16)
    for players in range(2, spicy.SEATS + 1):
        offsets = np.array(list(itertools.permutations(range(1, players))))
        for owner in range(players):
            orders[players, owner, : len(offsets)] = ((owner + offsets) % players + 1) @ 8 ** np.arange(players - 1)
    return orders.ravel()


ASK_ORDERS = _ask_orders()


@kernel
def start(state: State) -> None:
    """Puts World's End into the draw pile, and deals."""
    view = state.view
    place_worlds_end(state, state.order)
    for seat in range(view.players):
        deal(state, seat, view.rules.hand_size, True)
    state.mover = 0


@kernel
def place_worlds_end(state: State, rng: Stream) -> None:
    """Fixes the count of cards drawn at which World's End shows."""
    rules = state.view.rules
    dealt = state.view.players * rules.hand_size
    depth = rules.end_depth - rules.end_jitter + below(rng, 2 * rules.end_jitter + 1)
    state.worlds_end = min(dealt + max(depth, 1), rules.deck_size)


@kernel
def apply(state: State, move: int) -> None:
    """Makes a move: a play, a pass, a challenge, a decline, a copy or a tuck."""
    if move == cards.DECLINE:
        if state.to_ask:
            ask_next(state)
        else:
            all_declined(state)
    elif move < cards.PASS:
        play(state, cards.card_of(move), cards.declaration_of(move), False)
    elif rarely(move == cards.PASS):
        pass_turn(state)
    elif move <= cards.CHALLENGE_COPY:
        settle_challenge(state, move - cards.CHALLENGE_SPICE)
    else:
        spice_it_up(state, move)


@outlined
def spice_it_up(state: State, move: int) -> None:
    """Makes a move that only the Spice It Up variants have: a copy or a tuck."""
    if move >= cards.COPY:
        play(state, cards.card_of(move), state.view.declaration, True)
    else:
        tuck(state, move)


@kernel
def deal(state: State, seat: int, count: int, dealt: bool) -> None:
    """Gives a seat cards from the draw pile."""
    view, held, first, size = state.view, state.held[seat], state.view.drawn, state.view.rules.deck_size
    for drawn in range(first, first + count):
        card = draw_card(state.deck, drawn, size, state.cards)
        state.hands[seat].copies[card] += 1
        held |= 1 << card
        events.DRAW.emit(state, seat=seat, card=card, card_number=cards.number_of(card), dealt=dealt)
    state.held[seat], view.drawn = held, first + count
    view.hand_sizes[seat] += count


@kernel
def draw(state: State, seat: int, count: int) -> None:
    """A seat draws cards, and stops where World's End shows."""
    deal(state, seat, min(count, state.worlds_end - state.view.drawn), False)


@kernel
def lay(state: State, seat: int, card: int) -> None:
    """A seat puts a card face down on the pile."""
    hand = state.hands[seat]
    left = hand.copies[card] - 1
    hand.copies[card] = left
    hand.laid[card] += 1
    state.held[seat] ^= int(left == 0) << card
    state.view.hand_sizes[seat] -= 1
    state.view.pile += 1


@kernel
def play(state: State, card: int, declaration: int, is_copy: bool) -> None:
    """The mover lays a card with a declaration, and the others are asked to challenge."""
    view, seat = state.view, state.mover
    if rarely(view.raider != spicy.NOBODY):
        events.RAID.emit(state, seat=view.raider, cards=view.pile)
        take_pile(view, view.raider)
    lie = not has_bit(true_cards(view, declaration), card)
    state.metrics.plays += 1
    state.metrics.lies += lie
    events.report_play(state, card, declaration, lie, is_copy)
    spicy.remember(view, spicy.COPIED if is_copy else spicy.PLAYED, seat, declaration, 0)

    lay(state, seat, card)
    state.top_card = card
    view.declaration, view.legal = declaration, view.rules.legal_after[declaration]
    view.owner, view.is_copy, view.passer, view.tucked = seat, is_copy, spicy.NOBODY, 0
    if rarely(view.rules.spice_raider != 0) and cards.number_of(declaration) == 4:
        view.raider = seat
    if rarely(view.rules.change_your_luck != 0) and cards.number_of(declaration) == 5 and view.hand_sizes[seat]:
        view.phase = spicy.TUCKING
    else:
        ask_round(state, spicy.CHALLENGING)


@kernel
def tuck(state: State, move: int) -> None:
    """The mover tucks a card beneath a 5, or stops and draws as many as were tucked."""
    view, seat = state.view, state.mover
    if move != cards.STOP:
        events.TUCKING_CARD.emit(state, seat=seat, card=cards.card_of(move))
        spicy.remember(view, spicy.TUCKED, seat, 0, 0)
        lay(state, seat, cards.card_of(move))
        view.tucked += 1
    if move == cards.STOP or view.tucked == MOST_TUCKS or view.hand_sizes[seat] == 0:
        draw(state, seat, view.tucked)
        ask_round(state, spicy.CHALLENGING)
        end_if_worlds_end(state)


@outlined
def pass_turn(state: State) -> None:
    """The mover draws instead of playing. The top card can then be challenged again."""
    view, seat = state.view, state.mover
    state.metrics.passes += 1
    events.PASSING.emit(state, seat=seat, pile=view.pile, hand=view.hand_sizes[seat], best_truth=best_truth(view))
    spicy.remember(view, spicy.PASSED, seat, 0, 0)
    draw(state, seat, view.rules.pass_draw)
    view.passer = seat
    if view.owner == spicy.NOBODY:
        give_turn(state, left_of(view, seat))
    else:
        ask_round(state, spicy.CHALLENGING)
    end_if_worlds_end(state)


@kernel
def ask_round(state: State, phase: int) -> None:
    """Starts to ask everyone but the top card's owner."""
    view = state.view
    view.phase = phase
    order = (view.players << 10) + (view.owner << 7) + below(state.order, view.rules.ask_orders)
    state.to_ask = ASK_ORDERS[order & 8191]  # the mask spares the test for a negative index
    ask_next(state)


@kernel
def ask_next(state: State) -> None:
    """Asks the next seat of the round."""
    state.mover = (state.to_ask & 7) - 1
    state.to_ask >>= 3


@kernel
def give_turn(state: State, seat: int) -> None:
    """Gives a seat the turn to play or pass."""
    state.view.phase = spicy.TURN
    state.mover = seat


@kernel
def all_declined(state: State) -> None:
    """Goes on when nobody has challenged or copied: to a trophy, a round of copying or the next turn."""
    view, owner = state.view, state.view.owner
    if rarely(view.passer != spicy.NOBODY):
        give_turn(state, left_of(view, view.passer))
    elif rarely(view.hand_sizes[owner] == 0):
        view.owner = spicy.NOBODY
        give_turn(state, left_of(view, owner))
        award_trophy(state, owner, spicy.NOBODY)
    elif rarely(view.rules.copy_cat != 0) and view.phase == spicy.CHALLENGING:
        ask_round(state, spicy.COPYING)
    else:
        give_turn(state, left_of(view, owner))


@kernel
def take_pile(view: View, seat: int) -> None:
    """A seat wins the pile's cards."""
    view.cards_won[seat] += view.pile
    view.pile, view.raider = 0, spicy.NOBODY


@kernel
def settle_challenge(state: State, trait: int) -> None:
    """The winner takes the pile; the loser draws and starts the next one."""
    view, challenger, owner, card = state.view, state.mover, state.view.owner, state.top_card
    right = either(trait == 0, view.rules.spice_right[view.declaration], view.rules.number_right[view.declaration])
    caught = not has_bit(true_cards(view, view.declaration) if view.is_copy else right, card)
    winner, loser = either(caught, challenger, owner), either(caught, owner, challenger)
    state.metrics.challenges += 1
    state.metrics.challenges_won += caught
    events.report_challenge(state, trait, caught)
    spicy.remember(view, spicy.CHALLENGED, challenger, card, trait)

    view.shown[card] += 1
    state.hands[owner].laid[card] -= 1
    take_pile(view, winner)
    view.legal, view.owner, view.is_copy = cards.OPENINGS, spicy.NOBODY, 0
    give_turn(state, loser)
    if view.hand_sizes[owner] + caught == 0:
        award_trophy(state, owner, loser)
    else:
        draw(state, loser, view.rules.penalty_draw)
        end_if_worlds_end(state)


@outlined
def award_trophy(state: State, owner: int, vain_challenger: int) -> None:
    """The trophy, then the challenger's penalty even if the trophy ends the game, then the owner's new hand."""
    view = state.view
    view.trophies[owner] += 1
    state.metrics.trophies += 1
    events.TROPHY.emit(state, seat=owner, trophies=view.trophies[owner])
    spicy.remember(view, spicy.TOOK_TROPHY, owner, 0, 0)
    if vain_challenger != spicy.NOBODY:
        draw(state, vain_challenger, view.rules.penalty_draw)
    if view.trophies[owner] == view.rules.trophies_to_win:
        state.metrics.end_two_trophies = 1
        end(state, 0)
    elif state.metrics.trophies == view.rules.trophies:
        state.metrics.end_all_trophies = 1
        end(state, 1)
    else:
        draw(state, owner, view.rules.hand_size)
        end_if_worlds_end(state)


@kernel
def end_if_worlds_end(state: State) -> None:
    """Ends the game if World's End shows."""
    if state.view.drawn == state.worlds_end:
        state.metrics.end_worlds_end = 1
        end(state, 2)


@kernel
def end(state: State, ending: int) -> None:
    """Ends the game, in one of the `ENDINGS`."""
    state.mover = OVER
    events.END.emit(state, ending=ending, plays=state.metrics.plays, pile=state.view.pile)


@kernel
def points(view: View, seat: int) -> int:
    """A seat's cards won, plus its trophies' points, less its hand."""
    return view.cards_won[seat] + view.rules.trophy_points * view.trophies[seat] - view.hand_sizes[seat]


@kernel
def score(state: State, scores: Row) -> None:
    """Each seat's points."""
    for seat in range(state.view.players):
        scores[seat] = points(state.view, seat)


@kernel
def winners(state: State, scores: Row) -> int:
    """The seat with enough trophies to win at once; failing that, those with the highest score."""
    for seat in range(state.view.players):
        if state.view.trophies[seat] == state.view.rules.trophies_to_win:
            return 1 << seat
    return highest_scores(state, scores)
