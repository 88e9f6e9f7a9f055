"""Reads a typed position of Moustache. Earlier passes are ignored, and the hands are taken as they are now."""

import copy
import random

from montecard.sim.games.moustache.cards import (
    ANIMALS,
    CARD_NAMES,
    CHAMELEON,
    COLOURS,
    FIRST_CHAMELEON,
    JOKERS,
    PINKS,
    all_of_colour,
    listed,
)
from montecard.sim.games.moustache.moves import observe
from montecard.sim.games.moustache.notation.record import card_set, hands_can_be_dealt, reveal_objective, set_teams
from montecard.sim.games.moustache.objectives import (
    BLACK,
    NAMES,
    NO_OBJECTIVE,
    PASS_THREE,
    PINK_OPEN,
    RESERVE_LAST,
    WHITE,
    ZERO_PASSES,
)
from montecard.sim.games.moustache.rounds import token_worth
from montecard.sim.games.moustache.state import (
    PASSING,
    PLAYING,
    RESERVING,
    ROUNDS,
    State,
    View,
    applies,
    hand_size,
    in_small_team,
)
from montecard.sim.games.moustache.tricks import lay, stars_on
from montecard.sim.kit import copy_record, count_bits, has_bit
from montecard.sim.notation import PositionLines, impossible, read_cards

KEYS = (
    "hand", "trick", "decide", "picked", "objectives", "round", "team", "crown", "played", "stars", "tricks", "reserve",
    "void N", "shows N", "winners N",
)  # fmt: skip
ATTEMPTS = 8
PHASES = {"play": PLAYING, "pass": PASSING, "reserve": RESERVING}


def _read_rounds(lines: PositionLines, state: State, rng: random.Random) -> None:
    view, objectives = state.view, lines.cards("objectives", NAMES, "objective")
    if "objectives" not in lines:
        rules = view.rules
        for place in range(min(lines.whole("round", 1, ROUNDS, rng.randint(1, ROUNDS)), rules.objective_count)):
            pool = [each for each in listed(rules.pool & (BLACK if place & 1 else WHITE)) if each not in objectives]
            fixed = int(rules.fixed_objectives[place])
            objectives.append(rng.choice(pool) if fixed == NO_OBJECTIVE else fixed)
        lines.assume("objectives", [NAMES[each] for each in objectives] or "none")
    if len(objectives) > ROUNDS:
        raise impossible("a game has at most {rounds} objectives", rounds=ROUNDS)
    for view.round, objective in enumerate(objectives):
        reveal_objective(view, objective)
    least = max(len(objectives), 1)
    latest = ROUNDS if len(objectives) >= view.rules.objective_count else least
    view.round = lines.whole("round", least, ROUNDS, rng.randint(least, latest)) - 1
    view.carried_out = view.round + 1
    for key, told in lines.each("winners"):
        if told not in map(str, range(1, view.round + 1)):
            lines.blame(key)
            raise impossible("this is round {number}, and only an earlier one has winners", number=view.round + 1)
    for number in range(view.round):
        key, sizes = f"winners {number + 1}", (view.players // 2, (view.players + 1) // 2)
        winners = lines.seats(key) if key in lines else rng.sample(range(view.players), rng.choice(sizes))
        if len(winners) not in sizes:
            raise impossible("those seats cannot have been one team")
        if key not in lines:
            lines.assume(key, sorted(winners))
        for seat in winners:
            view.rounds_won[seat] |= 1 << number
        state.secrets[view.seat].tokens[number] = token_worth(view, number, 1) * (view.seat in winners)


def _read_decision(lines: PositionLines, state: State, hand: int) -> None:
    view, order = state.view, list(state.view.objectives)
    view.phase = PHASES[lines.word("decide", tuple(PHASES), "play")]
    view.reserved = applies(view, RESERVE_LAST)
    if view.phase != PLAYING:
        if "trick" in lines and lines.cards("trick", CARD_NAMES):
            raise impossible("cards are passed or laid aside only between tricks")
        objective = PASS_THREE if view.phase == PASSING else RESERVE_LAST
        has_reserved = view.reserved and applies(view, objective) and order.index(RESERVE_LAST) < order.index(objective)
        is_first = applies(view, objective) and count_bits(hand) + has_reserved == view.rules.hand_size
        if not (is_first or (view.phase == PASSING and applies(view, ZERO_PASSES))):
            raise impossible(
                "that needs the objective {card}, and the hand that a round begins with", card=NAMES[objective]
            )
        if is_first:
            view.carried_out = order.index(objective) + 1
            view.reserved = has_reserved
        view.picks_left = 3 if is_first and view.phase == PASSING else 1
        view.stretches[0].passed = view.picks_left * (view.phase == PASSING)
    picked = state.secrets[view.seat].picked = card_set(view, lines.cards("picked", CARD_NAMES))
    if picked and (picked & ~hand or count_bits(picked) >= view.picks_left):
        raise impossible("these are cards of your hand that you have picked to pass, with one at least still to pick")
    view.picks_left -= count_bits(picked)
    view.reserved_in, view.tricks_left = 0 if view.reserved else -1, count_bits(hand) + view.reserved
    if not hand or view.tricks_left > view.rules.hand_size:
        lines.blame("hand")
        raise impossible("a hand has from 1 to {number} cards here", number=view.rules.hand_size - view.reserved)


def _read_teams(lines: PositionLines, view: View, hand: int, in_trick: int, rng: random.Random) -> None:
    me, leader, is_first = view.seat, (view.seat - in_trick) % view.players, view.tricks_left == view.rules.hand_size
    if "team" in lines:
        team = {me} | lines.seats("team")
    else:
        small = set(rng.sample(range(view.players), view.players // 2))
        if is_first and view.rules.jokers_each and not hand & JOKERS:
            small = set(rng.sample(sorted(set(range(view.players)) - {me}), len(small)))
        team = small if me in small else set(range(view.players)) - small
        lines.assume("team", sorted(team))
    crown = lines.seat_of("crown", leader if is_first and view.phase == PLAYING else rng.randrange(view.players))
    if is_first and view.phase == PLAYING and crown != leader:
        raise impossible("the crown leads the first trick, and seat {leader} has led this one", leader=leader)
    lines.blame("team")
    set_teams(view, crown, team)
    view.leader = crown if is_first else leader


def _note_play(view: View, seat: int, card: int) -> None:
    view.played |= 1 << card
    view.stretches[0].played[seat] |= 1 << card
    view.played_by[card] = seat
    view.history_cards[view.history_length], view.history_seats[view.history_length] = card, seat
    view.history_length += 1


def _fill_tricks(lines: PositionLines, view: View, played: list[int], free: list[int], rng: random.Random) -> None:
    """Makes up the finished tricks from the typed cards and random others, and gives each trick to a team."""
    done, ours = view.rules.hand_size - view.tricks_left, view.team[view.seat]
    if len(played) > done * view.players:
        lines.blame("played")
        raise impossible(
            "with your hand, the finished tricks of this round have {number} cards", number=done * view.players
        )
    if len(played) < done * view.players:
        lines.assume("played")
    cards = played + [free.pop() for _ in range(done * view.players - len(played))]
    rng.shuffle(cards)
    won, lost = lines.wholes("tricks", 2, 0, done)
    won = won if won is not None else done - lost if lost is not None else rng.randint(0, done)
    if won + (lost or 0) > done:
        raise impossible("with your hand, {done} tricks of this round are finished", done=done)
    view.history_length = view.round * view.rules.hand_size * view.players
    for trick in range(done):
        team, laid = ours if trick < won else 1 - ours, cards[trick * view.players : (trick + 1) * view.players]
        for seat, card in enumerate(laid):
            _note_play(view, seat, card)
        if trick < won or lost is None or trick < won + lost:
            view.tricks_won[team] += 1
            view.taken[team] |= sum(1 << card for card in laid) & ANIMALS
    for team, stars in zip((ours, 1 - ours), lines.wholes("stars", 2, -999, 999), strict=True):
        view.team_stars[team] = stars_on(view, view.taken[team]) if stars is None else stars
    for key in ("tricks", "stars") if done else ():
        if key not in lines:
            lines.assume(key)
    lines.suppose("tricks", [done, 0], [0, done])
    stars = sum(stars_on(view, taken) for taken in view.taken)
    lines.suppose("stars", [stars, 0], [0, stars], [stars // 2, stars // 2])


def _fill_pinks(lines: PositionLines, view: View, shown: dict[int, int], free: list[int], rng: random.Random) -> None:
    """Deals the unseen cards, to see where the pink ones fall."""
    lacks = view.stretches[0].lacks
    for seat in range(view.players):
        if seat not in shown:
            lines.assume(f"shows {seat}")
            hand = sum(1 << free.pop() for _ in range(min(hand_size(view, seat), len(free))))
            shown[seat] = hand & PINKS & ~lacks[seat]
        view.open_cards[seat] = shown[seat]
        lacks[seat] |= PINKS ^ shown[seat]


def _fill_cards(lines: PositionLines, state: State, trick: list[int], rng: random.Random) -> None:
    view, own = state.view, state.secrets[state.view.seat]
    taken = own.hand | sum(1 << card for card in trick)
    played = lines.cards("played", CARD_NAMES)
    taken |= card_set(view, played, taken)
    own.reserve = card_set(view, lines.cards("reserve", CARD_NAMES), taken)
    if count_bits(own.reserve) > view.reserved:
        raise impossible("one card is laid aside, and only under reserve_last")
    shown, taken = {view.seat: own.hand & PINKS}, taken | own.reserve
    for key, name in lines.each("shows"):
        cards = card_set(view, lines.cards(key, CARD_NAMES), taken)
        if cards & ~PINKS or not applies(view, PINK_OPEN):
            raise impossible("only pink cards are shown, and only under pink_open")
        shown[lines.document.read_seat(name)], taken = cards, taken | cards
    # Jokers that were dealt to you and are not in your hand have been played.
    if view.rules.jokers_each == count_bits(JOKERS) and in_small_team(view, view.seat):
        room = (view.rules.hand_size - view.tricks_left) * view.players - len(played)
        played += listed(JOKERS & ~taken)[: max(room, 0)]
    free = listed(view.rules.deck & ANIMALS & ~taken)
    rng.shuffle(free)
    if view.reserved and not own.reserve:
        own.reserve = 1 << free.pop()
        lines.assume("reserve")
    _fill_tricks(lines, view, played, free, rng)
    for place, card in enumerate(trick):
        seat = (view.leader + place) % view.players
        if card < FIRST_CHAMELEON and not has_bit(view.trick.lead, card):
            view.stretches[0].lacks[seat] |= view.trick.lead
        _note_play(view, seat, card)
        lay(view, view.trick, card)
    for key, name in lines.each("void"):
        for colour in lines.cards(key, COLOURS[:CHAMELEON], "colour"):
            view.stretches[0].lacks[lines.document.read_seat(name)] |= all_of_colour(colour)
    if applies(view, PINK_OPEN):
        _fill_pinks(lines, view, shown, free, rng)


def position(lines: PositionLines, state: State, rng: random.Random) -> int:
    """Fills the view from a position's lines, and returns how many cards of the trick were told."""
    view = state.view
    hand = state.secrets[view.seat].hand = card_set(view, read_cards(lines.text("hand"), CARD_NAMES))
    trick = lines.cards("trick", CARD_NAMES)
    card_set(view, trick, hand)
    if len(trick) >= view.players:
        raise impossible("at most {number} cards come before yours in a trick", number=view.players - 1)
    _read_rounds(lines, state, rng)
    _read_decision(lines, state, hand)
    _read_teams(lines, view, hand, len(trick), rng)
    has_passes = applies(view, PASS_THREE) or applies(view, ZERO_PASSES)
    if hand & JOKERS and not (in_small_team(view, view.seat) or has_passes):
        lines.blame("hand")
        raise impossible("only the smaller team is dealt jokers")
    for _ in range(ATTEMPTS):
        trial = copy.copy(state)
        _fill_cards(lines, trial, trick, rng)
        observe(trial, view.seat)
        if hands_can_be_dealt(trial.view):
            copy_record(state, trial)
            return len(trick)
    lines.blame()
    raise impossible("the unseen cards cannot fill the other hands, given the colours that those hands lack")
