"""The rules of MyRummy 111: the deal, a turn, and the scoring."""

from montecard.sim.games.rummy111 import events
from montecard.sim.games.rummy111 import state as rummy
from montecard.sim.games.rummy111.hands import all_clowns, is_sorted, put, scoring_run
from montecard.sim.games.rummy111.state import State
from montecard.sim.kit import (
    OVER,
    Row,
    branch,
    clear,
    draw_card,
    has_bit,
    highest_scores,
    kernel,
    left_of,
    outlined,
    rarely,
)


@kernel
def start(state: State) -> None:
    """Gives each seat its player's hand size, and starts the first round."""
    for seat in range(state.view.players):
        state.hands[seat].size = state.view.hand_sizes[seat] = state.sizes_by_player[state.seating[seat]]
    start_round(state)


@outlined
def start_round(state: State) -> None:
    """Gathers the cards, lays the market and deals."""
    view = state.view
    state.metrics.rounds += 1
    view.round += 1
    view.phase, view.turns, view.slot, view.refreshed = rummy.TAKING, 0, 0, 0
    state.mover = rummy.starter(view)
    events.DEAL.emit(state, round=view.round, seat=state.mover)
    gather_cards(state)
    lay_market(state)
    # Position by position, so that a larger hand size leaves the first cards of each hand as they were.
    for position in range(rummy.MAX_HAND):
        for seat in range(view.players):
            if position < view.hand_sizes[seat]:
                state.hands[seat].cards[position] = draw(state)
    for seat in range(view.players):
        clear(view.known[seat])
        events.report_hand(state, seat, True)


@kernel
def gather_cards(state: State) -> None:
    """Puts all the cards back into the draw pile."""
    view = state.view
    branch(state.cards, view.round)
    for place in range(rummy.CARDS):
        state.deck[place] = rummy.LOWEST + place
    state.drawn, view.pile, view.aside_count, view.reshuffles = 0, rummy.CARDS, 0, 0
    clear(view.out_of_reach)
    clear(view.reshuffled_in)


@kernel
def draw(state: State) -> int:
    """Takes the next card of the draw pile."""
    card = draw_card(state.deck, state.drawn, state.drawn + state.view.pile, state.cards)
    state.drawn += 1
    state.view.pile -= 1
    return card


@kernel
def lay_market(state: State) -> None:
    """Lays three cards face down. Reshuffling only at an empty pile is the same as putting the cards beneath it."""
    for slot in range(rummy.SLOTS):
        if rarely(state.view.pile == 0):
            reshuffle(state)
        state.market[slot] = draw(state)
        state.view.market[slot] = -state.view.reshuffles


@outlined
def reshuffle(state: State) -> None:
    """The cards set aside become the draw pile."""
    view = state.view
    view.reshuffles += 1
    for place in range(view.aside_count):
        card = view.aside[place]
        state.deck[place] = card
        view.reshuffled_in[card] = view.reshuffles
        rummy.mark_card(view.out_of_reach, card, False)
    state.drawn, view.pile, view.aside_count = 0, view.aside_count, 0


@kernel
def apply(state: State, move: int) -> None:
    """Makes a move: a take, a refresh, a placing, a call or playing on."""
    if move >= rummy.ADD_LEFT:
        place(state, move)
    elif move < rummy.REFRESH:
        take(state, move)
    elif move == rummy.REFRESH:
        refresh(state)
    else:
        call_or_play_on(state, move == rummy.CALL)


@kernel
def take(state: State, slot: int) -> None:
    """The mover takes the card in one of the market's slots."""
    events.report_take(state, slot)
    state.metrics.blind_takes += state.view.market[slot] <= 0
    state.view.phase, state.view.slot = rummy.PLACING, slot


@kernel
def refresh(state: State) -> None:
    """The mover sets the market's cards aside, and lays new ones."""
    view = state.view
    events.report_refresh(state)
    state.metrics.refreshes += 1
    view.refreshed = 1
    for slot in range(rummy.SLOTS):
        view.aside[view.aside_count + slot] = view.market[slot]
        rummy.mark_card(view.out_of_reach, view.market[slot], True)
    view.aside_count += rummy.SLOTS
    lay_market(state)


@kernel
def place(state: State, move: int) -> None:
    """The mover puts the card into the hand, and the one pushed out goes face up into its slot."""
    view, seat, slot = state.view, state.mover, state.view.slot
    hand, card = state.hands[seat], state.market[slot]
    dropped = put(hand.cards, hand.size, move, card)
    put(view.known[seat].cards, hand.size, move, view.market[slot])
    rummy.mark_card(view.out_of_reach, card, view.market[slot] > 0)
    rummy.mark_card(view.out_of_reach, dropped, False)
    events.report_place(state, move, dropped)
    rummy.remember_turn(view, seat, move, dropped)
    state.market[slot] = view.market[slot] = dropped
    view.turns += 1
    state.metrics.turns += 1
    state.metrics.end_moves += move < rummy.REPLACE
    if rarely(is_sorted(hand)):
        view.phase = rummy.CALLING
    else:
        end_turn(state)


@outlined
def call_or_play_on(state: State, calls: bool) -> None:
    """A mover with a sorted hand ends the round, or does not."""
    events.report_sorted(state, calls)
    if calls:
        end_round(state, state.mover)
    else:
        state.metrics.calls_declined += 1
        end_turn(state)


@kernel
def end_turn(state: State) -> None:
    """Passes the turn left, unless the round has reached max_turns."""
    view = state.view
    if rarely(view.turns == view.rules.max_turns * view.players):
        state.metrics.stalled_rounds += 1
        end_round(state, rummy.NOBODY)
    else:
        view.phase, view.refreshed = rummy.TAKING, 0
        state.mover = left_of(view, state.mover)


@outlined
def end_round(state: State, caller: int) -> None:
    """The caller scores the whole hand and the others a run. The game ends once a total reaches the target."""
    view, rules, reached = state.view, state.view.rules, False
    events.ROUND.emit(state, round=view.round, turns=view.turns, stalled=caller == rummy.NOBODY)
    for seat in range(view.players):
        hand = state.hands[seat]
        points = all_clowns(rules, hand) + rules.finish_bonus if seat == caller else scoring_run(rules, hand)[1]
        view.last_scores[seat] = points
        view.totals[seat] += points
        reached |= view.totals[seat] >= rules.target
        events.report_score(state, seat, seat == caller)
    if reached:
        state.mover = OVER
    else:
        start_round(state)


@kernel
def score(state: State, scores: Row) -> None:
    """Each seat's total. A round that is still going on counts as if it stopped now, with no caller."""
    view = state.view
    for seat in range(view.players):
        scores[seat] = view.totals[seat]
        if state.mover != OVER:
            scores[seat] += scoring_run(view.rules, state.hands[seat])[1]


@kernel
def winners(state: State, scores: Row) -> int:
    """The highest total; a tie goes to the higher score in the last round."""
    view, leaders, best, seats = state.view, highest_scores(state, scores), -1, 0
    for seat in range(view.players):
        last = view.last_scores[seat] if state.mover == OVER else scores[seat] - view.totals[seat]
        if has_bit(leaders, seat) and last >= best:
            best, seats = last, (seats if last == best else 0) | 1 << seat
    return seats
