"""A small Hanabi. Together, play each colour's cards in rising order. You see every hand but your own.

On your turn, play a card, discard one to regain a hint, or spend a hint to tell a player which of their cards have one
colour, or one rank. A card that does not fit costs a life. When the deck is empty, each player has one more turn.
"""

from montecard.kit import (
    ALL,
    NOBODY,
    OTHERS,
    OVER,
    BaseState,
    Cards,
    Feature,
    Game,
    Whole,
    small,
    whole,
    zone,
    zones,
)  # fmt: skip

COLOURS, COPIES, SEATS, HAND = ("red", "green", "blue"), (3, 2, 2, 1), 3, 3
RANKS = len(COPIES)
CARDS = Cards(
    {f"{colour} {rank + 1}": COPIES[rank] for colour in COLOURS for rank in range(RANKS)},
    colour=[colour for colour in COLOURS for _ in COPIES],
    rank=[*range(1, RANKS + 1)] * len(COLOURS),
)
TRAITS = [*COLOURS, *(f"rank {rank + 1}" for rank in range(RANKS))]
MOVES = [f"{action} slot {slot}" for action in ("play", "discard") for slot in range(HAND)]
MOVES += [f"hint {trait} to {whom}" for whom in ("next", "previous") for trait in TRAITS]
DISCARD, HINT, TRAIT_COUNT = HAND, 2 * HAND, len(TRAITS)


class State(BaseState):
    deck = zone(seen_by=NOBODY)
    hands = zones(SEATS, HAND, seen_by=OTHERS)
    fireworks = zones(COLOURS, RANKS, seen_by=ALL)
    discards = zone(seen_by=ALL)
    colours = small(SEATS, HAND, "by slot, the colour that was hinted, from 1")
    ranks = small(SEATS, HAND, "by slot, the rank that was hinted")
    hints_used = whole("hints spent")
    misses = whole("lives lost")
    last_turns = whole("turns since the deck ran out")


def start(state):
    state.deck.shuffle()
    for seat in range(state.players):
        state.deck.deal(state.hands[seat], HAND)


def hinted(view, seat, move):
    """The seat that a hint is for, and its trait."""
    whom, trait = divmod(move - HINT, TRAIT_COUNT)
    return (seat + 1 - 2 * whom) % view.players, trait


def has(card, trait):
    return trait in (CARDS.colour[card], len(COLOURS) + CARDS.rank[card] - 1)


def fits(view, card):
    return CARDS.rank[card] == len(view.fireworks[CARDS.colour[card]]) + 1


def legal_moves(view):
    for slot in range(len(view.hands[view.seat])):
        yield slot
        if view.hints_used:
            yield DISCARD + slot
    for move in range(HINT, HINT + TRAIT_COUNT * (view.players - 1) * (view.hints_used < view.hints)):
        seat, trait = hinted(view, view.seat, move)
        if any(has(card, trait) for card in view.hands[seat]):
            yield move


def apply(state, move):
    seat, hand, slot = state.mover, state.hands[state.mover], move % HAND
    state.last_turns += not state.deck
    if move >= HINT:
        whom, trait = hinted(state, seat, move)
        state.hints_used += 1
        for place, card in enumerate(state.hands[whom]):
            if has(card, trait) and trait < len(COLOURS):
                state.colours[whom, place] = CARDS.colour[card] + 1
            elif has(card, trait):
                state.ranks[whom, place] = CARDS.rank[card]
    else:
        is_played = move < DISCARD and fits(state, hand[slot])
        hand.give_at(slot, state.fireworks[CARDS.colour[hand[slot]]] if is_played else state.discards)
        state.misses += move < DISCARD and not is_played
        state.hints_used -= move >= DISCARD
        for place in range(slot, HAND):  # the later cards move up, and a new one comes last
            state.colours[seat, place] = state.colours[seat, place + 1] if place + 1 < HAND else 0
            state.ranks[seat, place] = state.ranks[seat, place + 1] if place + 1 < HAND else 0
        state.deck.deal(hand, min(len(state.deck), 1))
    is_over = state.misses == state.lives or state.last_turns == state.players or played(state) == CARDS.kinds
    state.mover = OVER if is_over else (seat + 1) % state.players


def played(state):
    return sum(len(state.fireworks[colour]) for colour in range(len(COLOURS)))


def score(state, scores):
    scores[:] = played(state)


def chance_to_fit(view, move):
    """Of the cards that a slot could hold, by its hints and by what can be seen, the percentage that fit."""
    colour, rank, fitting, possible = view.colours[view.seat, move % HAND], view.ranks[view.seat, move % HAND], 0, 0
    for card in range(CARDS.kinds):
        if (not colour or colour == CARDS.colour[card] + 1) and (not rank or rank == CARDS.rank[card]):
            seen = view.discards.count(card) + view.fireworks[CARDS.colour[card]].count(card)
            unseen = CARDS.count[card] - seen - sum(view.hands[seat].count(card) for seat in range(view.players))
            fitting, possible = fitting + unseen * fits(view, card), possible + unseen
    return 100 * fitting // max(possible, 1)


def marked(view, move, fitting):
    """How many cards a hint tells something new of, among those that fit or those that do not."""
    seat, trait = hinted(view, view.seat, move)
    told, hand = view.colours[seat] if trait < len(COLOURS) else view.ranks[seat], view.hands[seat]
    return sum(has(hand[at], trait) and not told[at] and fits(view, hand[at]) == fitting for at in range(len(hand)))


GAME = Game(
    name="hanabi", title="Small Hanabi", players=range(2, SEATS + 1), cards=CARDS, state=State, moves=MOVES,
    start=start, legal_moves=legal_moves, apply=apply, score=score, won=lambda state: played(state) >= state.goal,
    options=[
        Whole("hints", "hint tokens", 4, low=1, high=8),
        Whole("lives", "misplays that end the game", 2, low=1, high=3),
        Whole("goal", "cards that must be played to win", 10, low=1, high=12),
    ],
    features=[
        Feature("chance", "the percentage chance that it fits", chance_to_fit, ["play", "discard"]),
        Feature("good", "fitting cards that it tells more of", lambda view, move: marked(view, move, True), ["hint"]),
        Feature("bad", "other cards that it tells more of", lambda view, move: marked(view, move, False), ["hint"]),
    ],
)  # fmt: skip
