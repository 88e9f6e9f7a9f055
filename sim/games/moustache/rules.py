"""The play of a round. Cards that all pass or lay aside at once are picked seat by seat, unseen, from the leader on."""

from montecard.sim.games.moustache import cards, rounds
from montecard.sim.games.moustache import state as moustache
from montecard.sim.games.moustache.events import HALF, LOW_HALF, PASS, PICK, PLAY, SHOW, SNATCH, TRICK
from montecard.sim.games.moustache.objectives import PASS_THREE, PINK_OPEN, RESERVE_LAST, ZERO_PASSES
from montecard.sim.games.moustache.state import State, View
from montecard.sim.games.moustache.tricks import animals_left, lay, stars_on, winning_card
from montecard.sim.kit import OVER, branch, clear, count_bits, either, has_bit, kernel, left_of, outlined, rarely


@kernel
def start(state: State) -> None:
    """Draws the objectives, and starts the first round."""
    branch(state.order, rounds.OBJECTIVE_LUCK)
    rounds.draw_objectives(state, 0, state.order)
    start_round(state)


@outlined
def start_round(state: State) -> None:
    """Sets a round up, and goes on to its first decision."""
    rounds.set_up_round(state)
    show_pinks(state)
    carry_on(state)


@kernel
def apply(state: State, move: int) -> None:
    """Makes a move: a card is played, snatched, or picked to pass or to reserve."""
    if state.view.phase == moustache.PLAYING:
        play(state, move)
    elif rarely(state.view.phase == moustache.SNATCHING):
        snatch(state, move)
    else:
        pick(state, move)


@kernel
def carry_on(state: State) -> None:
    """Carries out the next objective that comes before the tricks or, with none left, starts a trick."""
    view = state.view
    while view.carried_out <= view.round:
        objective = view.objectives[view.carried_out]
        view.carried_out += 1
        if objective == PASS_THREE:
            start_pass(state, 3)
            return
        if objective == RESERVE_LAST:
            view.phase, view.picks_left, state.mover = moustache.RESERVING, 1, view.leader
            return
    view.phase, state.mover = moustache.PLAYING, view.leader


@kernel
def start_pass(state: State, count: int) -> None:
    """Has each seat pick so many cards for its left neighbour."""
    view = state.view
    view.stretches[view.passes].passed = count
    view.phase, view.picks_left, state.mover = moustache.PASSING, count, view.leader


@kernel
def picks_each(view: View) -> int:
    """How many cards each seat is picking."""
    return view.stretches[view.passes].passed if view.phase == moustache.PASSING else 1


@kernel
def pick(state: State, card: int) -> None:
    """The mover picks a card to pass or to reserve."""
    view, seat = state.view, state.mover
    PICK.emit(state, seat=seat, card=card, stars=view.stars[card], reserved=view.phase == moustache.RESERVING)
    state.secrets[seat].picked |= 1 << card
    view.picks_left -= 1
    if view.picks_left == 0:
        state.mover = left_of(view, seat)
        if state.mover == view.leader:
            finish_picks(state)
        else:
            view.picks_left = picks_each(view)


@outlined
def finish_picks(state: State) -> None:
    """Passes or lays aside the cards, once all have picked."""
    if state.view.phase == moustache.PASSING:
        pass_left(state)
    else:
        lay_reserves(state)
    show_pinks(state)
    carry_on(state)


@kernel
def pass_left(state: State) -> None:
    """Each seat's picked cards go to its left neighbour."""
    view = state.view
    for seat in range(view.players):
        giver, taker = state.secrets[seat], state.secrets[left_of(view, seat)]
        gift, giver.picked = giver.picked, 0
        giver.hand ^= gift
        taker.hand |= gift
        giver.passed[view.passes] = taker.received[view.passes] = gift
        PASS.emit(state, seat=seat, to=left_of(view, seat), low_cards=gift & LOW_HALF, high_cards=gift >> HALF)
    view.passes += 1


@kernel
def lay_reserves(state: State) -> None:
    """Each seat lays its picked card aside for the last trick."""
    view = state.view
    for seat in range(view.players):
        secrets = state.secrets[seat]
        secrets.reserve, secrets.picked = secrets.picked, 0
        secrets.hand ^= secrets.reserve
        view.open_reserves[seat] = secrets.reserve & view.open_cards[seat]
    view.reserved, view.reserved_in = 1, view.passes


@outlined
def take_up_reserves(state: State) -> None:
    """Each seat takes up its card for the last trick."""
    view = state.view
    for seat in range(view.players):
        secrets = state.secrets[seat]
        secrets.hand, secrets.reserve = secrets.reserve, 0
        view.open_cards[seat] = view.open_reserves[seat]
    view.reserved = 0


@kernel
def show_pinks(state: State) -> None:
    """Under pink_open, each seat shows its pink cards."""
    view = state.view
    if moustache.applies(view, PINK_OPEN):
        for seat in range(view.players):
            pinks = state.secrets[seat].hand & cards.PINKS
            view.open_cards[seat] = pinks
            view.stretches[view.passes].lacks[seat] |= cards.PINKS ^ pinks
            SHOW.emit(state, seat=seat, numbers=pinks >> cards.NUMBERS, count=count_bits(pinks))


@kernel
def play(state: State, card: int) -> None:
    """The mover plays a card to the trick."""
    view, seat, trick = state.view, state.mover, state.view.trick
    strays = (card < cards.FIRST_CHAMELEON) & (not has_bit(trick.lead, card))
    report_play(state, card, strays)
    state.secrets[seat].hand ^= 1 << card
    stretch = view.stretches[view.passes]
    stretch.played[seat] |= 1 << card
    stretch.lacks[seat] |= either(strays, trick.lead, 0)
    view.open_cards[seat] &= ~(1 << card)
    view.played |= 1 << card
    view.played_by[card] = seat
    view.history_cards[view.history_length], view.history_seats[view.history_length] = card, seat
    view.history_length += 1

    lay(view, trick, card)
    if trick.size < view.players:
        state.mover = left_of(view, seat)
    elif rarely(has_bit(trick.cards, cards.MONKEY)) and animals_left(view, trick):
        view.phase, state.mover = moustache.SNATCHING, view.played_by[cards.MONKEY]
    else:
        settle_trick(state, 0)


@kernel
def take(view: View, seat: int, animals: int) -> None:
    """A seat's team takes some animals, with their stars."""
    view.taken[view.team[seat]] |= animals
    view.team_stars[view.team[seat]] += stars_on(view, animals)


@outlined
def snatch(state: State, card: int) -> None:
    """The Monkey's player takes an animal, before the trick is settled."""
    SNATCH.emit(state, seat=state.mover, card=card, stars=state.view.stars[card])
    take(state.view, state.mover, 1 << card)
    state.view.phase = moustache.PLAYING
    settle_trick(state, 1 << card)


@kernel
def settle_trick(state: State, snatched: int) -> None:
    """Gives the trick to its winner, who is found with the Monkey's animal still in it."""
    view, trick = state.view, state.view.trick
    left = animals_left(view, trick)
    card = winning_card(view, trick, left)
    winner = moustache.NOBODY if card == cards.NO_CARD else view.played_by[card]
    spoils = either(has_bit(trick.cards, cards.PIGEON), 0, left ^ snatched)
    report_trick(state, winner, card, left, spoils)
    state.metrics.tricks += 1
    if rarely(winner == moustache.NOBODY):
        state.metrics.unwon_tricks += 1
    else:
        state.metrics.leader_tricks += winner == view.leader
        take(view, winner, spoils)
        view.tricks_won[view.team[winner]] += 1
        view.leader = winner
    next_trick(state)


@kernel
def next_trick(state: State) -> None:
    """Goes on to a pass, the next trick or the end of the round."""
    view = state.view
    zero_passes = moustache.applies(view, ZERO_PASSES) & (view.trick.cards & cards.ZEROS != 0)
    clear(view.trick)
    view.tricks_left -= 1
    state.mover = view.leader
    if view.tricks_left > view.reserved:
        if zero_passes:
            start_pass(state, 1)
    elif view.reserved:
        take_up_reserves(state)
    else:
        end_round(state)


@outlined
def end_round(state: State) -> None:
    """Settles the round, and starts the next or ends the game."""
    rounds.settle_round(state)
    if state.view.round == moustache.ROUNDS - 1:
        rounds.settle_game(state)
        state.mover = OVER
    else:
        state.view.round += 1
        start_round(state)


@kernel
def trick_number(view: View) -> int:
    """1 for the round's first trick, and so on."""
    return view.rules.hand_size - view.tricks_left + 1


@kernel
def report_play(state: State, card: int, strays: bool) -> None:
    """Reports a card played."""
    view = state.view
    PLAY.emit(
        state,
        seat=state.mover,
        round=view.round + 1,
        trick=trick_number(view),
        position=view.trick.size + 1,
        card=card,
        colour=cards.colour_of(card),
        number=either(cards.colour_of(card) == cards.JOKER, -1, cards.number_of(card)),
        stars=view.stars[card],
        off_colour=strays & (view.trick.lead != 0),
    )


@kernel
def report_trick(state: State, winner: int, card: int, left: int, spoils: int) -> None:
    """Reports a trick settled."""
    view, discards = state.view, state.view.trick.cards & cards.ANIMALS & ~left
    TRICK.emit(
        state,
        round=view.round + 1,
        trick=trick_number(view),
        objectives=count_bits(view.in_force),
        leader=view.leader,
        winner=winner,
        winner_position=either(winner == moustache.NOBODY, 0, moustache.after_leader(view, winner) + 1),
        leader_won=winner == view.leader,
        card=either(card == cards.NO_CARD, cards.CARDS, card),
        stars=stars_on(view, spoils),
        pigeon=has_bit(view.trick.cards, cards.PIGEON),
        low_discards=discards & LOW_HALF,
        high_discards=discards >> HALF,
    )
