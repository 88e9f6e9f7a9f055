"""A learned player's inputs in Spicy: how its hand fits the pile, and what each player has been seen to do.

Seats are counted from its own, and spices are told apart only as the declared one and the others.
"""

from collections.abc import Sequence

from montecard.sim.games.spicy import cards
from montecard.sim.games.spicy import state as spicy
from montecard.sim.games.spicy.cards import KINDS
from montecard.sim.games.spicy.moves import best_truth, true_declarations, truth
from montecard.sim.games.spicy.rules import points
from montecard.sim.games.spicy.state import View
from montecard.sim.kit import (
    Lanes,
    Record,
    Row,
    Stream,
    count_bits,
    either,
    kernel,
    lane_sum,
    lanes_in,
    left_of,
    lowest_bit,
    many,
    nested,
    outlined,
    rarely,
    read_lanes,
    seats_to,
    small,
    whole,
    wholes,
    write_lanes,
)
from montecard.strategies.learned.observation import Observation

SMALL_PILE, LARGE_PILE, MOST_LEDGER = 2, 5, 24
# A seat's habits, by their places among the inputs: its cards that challenges showed, by wrong traits (1 for the spice,
# 2 for the number); its challenges, by the size of the pile; its challenges of the number, less those of the spice;
# its passes; and 2 for each declaration of the lowest of several legal numbers on a pile, less 1 for each other one.
SHOWN, CHALLENGES, ON_NUMBER, PASSES, LOWEST, HABITS = 0, 4, 7, 8, 9, 10
OWNER, OTHERS, OWN = range(0, 3 * HABITS, HABITS)  # whose habits


class Tally(Record):
    """What one seat, or the whole table, has been seen to do."""

    habits: Row = wholes(HABITS)
    plays: Row = wholes(3, "by the size of the pile: small, middling or large")
    in_spice: Row = wholes(3, "by spice, its plays since it last had a new hand")
    passed_on: int = whole("the set of spices on which it has passed")
    since_draw: int = whole("its plays since it last drew")
    ledger: Row = wholes(2, "by trait, the points that naming it would have won or lost on all its shown cards")


class Memory(Record):
    """What the learner has gathered from the history."""

    read: int = whole("entries of the history taken in")
    pile: int = whole()
    owner: int = whole()
    declaration: int = whole()
    step: int = whole("how far the top card's number lay above the lowest legal one")
    choices: int = whole("the numbers that were legal for it")
    in_spice: Row = small(4, "by spice, the cards in hand")
    unseen: Row = small(KINDS, "by plain card, the copies that the seat has not seen")
    numbers: int = whole("the set of the numbers that may be declared")
    tallies: Sequence[Tally] = many(Tally, spicy.SEATS)
    everyone: Tally = nested(Tally)


@kernel
def _size_of(pile: int) -> int:
    return int(pile > SMALL_PILE) + int(pile >= LARGE_PILE)


@kernel
def _note(memory: Memory, seat: int, habit: int, amount: int) -> None:
    memory.tallies[seat].habits[habit] += amount
    memory.everyone.habits[habit] += amount


@kernel
def _read_play(view: View, memory: Memory, seat: int, declaration: int) -> None:
    tally = memory.tallies[seat]
    numbers = cards.numbers_in(either(memory.pile == 0, cards.OPENINGS, view.rules.legal_after[memory.declaration]))
    memory.step, memory.choices = cards.number_of(declaration) - 1 - lowest_bit(numbers), count_bits(numbers)
    _note(memory, seat, LOWEST, either((memory.pile > 0) & (memory.choices > 1), 3 * (memory.step == 0) - 1, 0))
    tally.in_spice[cards.spice_of(declaration)] += 1
    tally.since_draw += 1
    memory.pile, memory.owner, memory.declaration = memory.pile + 1, seat, declaration
    tally.plays[_size_of(memory.pile)] += 1
    memory.everyone.plays[_size_of(memory.pile)] += 1


@kernel
def _read_challenge(view: View, memory: Memory, seat: int, card: int, trait: int) -> None:
    rules = view.rules
    _note(memory, seat, CHALLENGES + _size_of(memory.pile), 1)
    _note(memory, seat, ON_NUMBER, int(trait == 1) - int(trait == 0))
    wrong = 3 - (rules.spice_right[memory.declaration] >> card & 1)
    wrong -= 2 * (rules.number_right[memory.declaration] >> card & 1)
    _note(memory, memory.owner, SHOWN + wrong, 1)
    for each in range(2):
        memory.tallies[memory.owner].ledger[each] += (memory.pile + rules.penalty_draw) * (2 * (wrong >> each & 1) - 1)
    memory.tallies[either(wrong & trait + 1 != 0, memory.owner, seat)].since_draw = 0
    memory.pile = 0


@outlined
def _catch_up(view: View, memory: Memory) -> None:
    for index in range(max(memory.read, spicy.oldest_entry(view)), view.history_length):
        entry = spicy.entry_at(view, index)
        kind, seat = spicy.entry_kind(entry), spicy.entry_seat(entry)
        tally = memory.tallies[seat]
        if kind <= spicy.COPIED:
            _read_play(view, memory, seat, spicy.entry_card(entry))
        elif kind == spicy.CHALLENGED:
            _read_challenge(view, memory, seat, spicy.entry_card(entry), spicy.entry_trait(entry))
        elif kind == spicy.PASSED:
            _note(memory, seat, PASSES, 1)
            tally.since_draw = 0
            tally.passed_on |= int(memory.pile > 0) << cards.spice_of(memory.declaration)
        elif kind == spicy.TOOK_TROPHY:
            tally.in_spice[0] = tally.in_spice[1] = tally.in_spice[2] = tally.passed_on = tally.since_draw = 0
    memory.read = view.history_length


class Facts(Record):
    """The learner's inputs about a decision. Stored players know them by these names.

    `habits` are for the top card's owner, the others together, and the seat itself. A ledger is half a `Tally`'s.
    """

    phase: int = whole()
    players: int = whole()
    pile: int = whole()
    deck_left: int = whole()
    trophies_left: int = whole()
    lead: int = whole()
    variants: Row = wholes(6)
    is_copy: int = whole()
    tucked: int = whole()
    raider: int = whole()
    passer: int = whole("who has passed since the top card was laid: 1 for another seat, 2 for its own")
    next_player: int = whole()
    top_number: int = whole()
    top_step: int = whole()
    top_choices: int = whole()
    top_unseen: int = whole()
    spice_unseen: int = whole()
    higher_unseen: int = whole()
    owner: int = whole()
    owner_hand: int = whole()
    owner_trophies: int = whole()
    owner_lead: int = whole()
    owner_in_spice: int = whole()
    owner_passed_on: int = whole()
    owner_since_draw: int = whole()
    best_truth: int = whole()
    true_plays: int = whole()
    in_spice: int = whole()
    wilds: Row = wholes(2)
    numbers: Row = wholes(4, "cards in hand from 1 to 3, 4 to 6, 7 to 9, and 10")
    hands: Row = wholes(spicy.SEATS)
    leads: Row = wholes(spicy.SEATS)
    trophies: Row = wholes(spicy.SEATS)
    habits: Row = wholes(3 * HABITS)
    owner_ledger: Row = wholes(2)
    own_ledger: Row = wholes(2)


@kernel
def _see_ledger(tally: Tally, ledger: Row) -> None:
    for trait in range(2):
        ledger[trait] = min(max(tally.ledger[trait], -MOST_LEDGER), MOST_LEDGER) >> 1


@kernel
def _see_habits(view: View, memory: Memory, habits: Row) -> None:
    own, everyone = memory.tallies[view.seat], memory.everyone
    for start in (0, HABITS - 8):
        if view.owner != spicy.NOBODY:
            write_lanes(habits, OWNER + start, read_lanes(memory.tallies[view.owner].habits, start, 8))
        write_lanes(habits, OTHERS + start, read_lanes(everyone.habits, start, 8) - read_lanes(own.habits, start, 8))
        write_lanes(habits, OWN + start, read_lanes(own.habits, start, 8))
    for size in range(3):
        chances = (view.players - 2) * everyone.plays[size] + own.plays[size]  # that the others had to challenge
        challenges = everyone.habits[CHALLENGES + size] - own.habits[CHALLENGES + size]
        habits[OTHERS + CHALLENGES + size] = int(24 * (challenges + 0.3) / (chances + 2))


@kernel
def _by_card(counts: Row) -> Lanes:
    return read_lanes(counts, 0, KINDS)


@kernel
def _total(counts: Lanes, members: int) -> int:
    return lane_sum(either(lanes_in(members, KINDS), counts, 0))


@kernel
def _see_pile(view: View, memory: Memory, facts: Facts) -> None:
    spice = cards.spice_of(view.declaration)
    facts.top_number, facts.top_unseen = cards.number_of(view.declaration), memory.unseen[view.declaration]
    facts.top_step, facts.top_choices, facts.in_spice = memory.step, memory.choices, memory.in_spice[spice]
    facts.spice_unseen = _total(_by_card(memory.unseen), cards.CHILIES << 10 * spice)
    facts.higher_unseen = _total(_by_card(memory.unseen), cards.CHILIES << 10 * spice & view.legal)
    if view.owner != spicy.NOBODY:
        tally = memory.tallies[view.owner]
        facts.owner, facts.owner_hand = 1 + seats_to(view, view.owner), 1 + view.hand_sizes[view.owner]
        facts.owner_trophies = view.trophies[view.owner]
        _see_ledger(tally, facts.owner_ledger)
        facts.owner_lead = points(view, view.owner) - points(view, view.seat)
        facts.owner_in_spice, facts.owner_passed_on = tally.in_spice[spice], tally.passed_on >> spice & 1
        facts.owner_since_draw, facts.is_copy = tally.since_draw, view.is_copy
        facts.passer = either(view.passer == spicy.NOBODY, 0, 1 + int(view.passer == view.seat))
        last_mover = either(view.passer == spicy.NOBODY, view.owner, view.passer)
        facts.next_player = 1 + seats_to(view, left_of(view, last_mover))


@kernel
def look(view: View, params: Record, memory: Memory, rng: Stream, facts: Facts) -> None:
    """Works out the inputs about a decision."""
    _catch_up(view, memory)
    rules, own, seat = view.rules, view.own.copies, view.seat
    facts.phase, facts.players, facts.pile, facts.tucked = view.phase, view.players, view.pile, view.tucked
    facts.deck_left = min(view.players * rules.hand_size + rules.end_depth - view.drawn, 50)
    facts.variants[0], facts.variants[1], facts.variants[2] = rules.we_love_chili, rules.start_it_up, rules.turn_it_up
    facts.variants[3], facts.variants[4], facts.variants[5] = rules.spice_raider, rules.change_your_luck, rules.copy_cat
    facts.raider = either(view.raider == spicy.NOBODY, 0, 1 + int(view.raider == seat))
    facts.best_truth, facts.true_plays = best_truth(view), count_bits(true_declarations(view))
    facts.wilds[0], facts.wilds[1] = own[cards.SPICE_WILD], own[cards.NUMBER_WILD]
    write_lanes(memory.unseen, 0, rules.copies - _by_card(view.shown) - _by_card(own) - _by_card(view.own.laid))
    memory.numbers = cards.numbers_in(view.legal)
    for spice in range(3):
        memory.in_spice[spice] = _total(_by_card(own), cards.CHILIES << 10 * spice)
    for group in range(4):
        facts.numbers[group] = _total(_by_card(own), (cards.ONE_TO_THREE << 3 * group & cards.CHILIES) * cards.ONES)
    facts.trophies_left, facts.lead = rules.trophies, 100
    for place in range(view.players):
        facts.hands[place], facts.trophies[place] = 1 + view.hand_sizes[seat], view.trophies[seat]
        facts.leads[place] = points(view, seat) - points(view, view.seat)
        facts.lead = min(facts.lead, either(place > 0, -facts.leads[place], 100))
        facts.trophies_left -= view.trophies[seat]
        seat = left_of(view, seat)
    if view.pile:
        _see_pile(view, memory, facts)
    _see_habits(view, memory, facts.habits)
    _see_ledger(memory.tallies[view.seat], facts.own_ledger)


class MoveFacts(Record):
    """The learner's inputs about one move."""

    trait: int = whole()
    right: int = whole("1 if on the spice, 2 if on the number, 3 if on both")
    card: int = whole("its number; 11 and 12 for the wilds")
    card_spice: int = whole("cards of its spice in hand")
    number: int = whole("as declared")
    step: int = whole()
    unseen: int = whole()
    followers: int = whole("cards in hand that could truly follow it")
    is_chili: int = whole()


@kernel
def _look_at_card(view: View, memory: Memory, card: int, declared: int, facts: MoveFacts) -> None:
    rules = view.rules
    facts.right = (rules.spice_right[declared] >> card & 1) + 2 * (rules.number_right[declared] >> card & 1)
    facts.card = either(card < cards.SPICE_WILD, cards.number_of(card), card - cards.SPICE_WILD + 11)
    facts.card_spice, facts.number = memory.in_spice[cards.spice_of(card)], cards.number_of(declared)
    facts.step, facts.unseen = count_bits(memory.numbers & (1 << facts.number - 1) - 1), memory.unseen[declared]
    facts.followers = count_bits(rules.legal_after[declared] & view.held & ~(1 << card))
    facts.is_chili = either(declared < 10, rules.we_love_chili, 0)


@kernel
def look_at(view: View, params: Record, memory: Memory, move: int, facts: MoveFacts) -> None:
    """Works out the inputs about one move."""
    if move < cards.PASS:
        _look_at_card(view, memory, move >> 5 & KINDS - 1, cards.declaration_of(move), facts)
    elif move < cards.TUCK:
        facts.trait = move - cards.CHALLENGE_SPICE
    else:
        _look_at_card(view, memory, cards.card_of(move), view.declaration, facts)


@outlined
def _lead(view: View) -> int:
    """The seat's points less those of the best other seat."""
    lead = 2**30
    for seat in range(view.players):
        if seat != view.seat:
            lead = min(lead, points(view, view.seat) - points(view, seat))
    return lead


@outlined
def _winning_last_card(view: View) -> int:
    """The true play of a last card, if its trophy ends the game with a win whatever the others do; or else -1."""
    rules, taken = view.rules, 0
    for seat in range(view.players):
        taken += view.trophies[seat]
    raided = either(view.raider == spicy.NOBODY, 0, view.pile)
    ends_ahead = taken + 1 == rules.trophies and _lead(view) + 1 + rules.trophy_points > raided
    if not (ends_ahead or view.trophies[view.seat] + 1 == rules.trophies_to_win):
        return -1
    card = lowest_bit(view.held)
    if view.phase == spicy.COPYING:
        return either(truth(view, card, view.declaration) == 2, cards.COPY + card, -1)
    true = true_declarations(view)
    return cards.play_move(card, lowest_bit(true)) if true else -1


@kernel
def sure_move(view: View) -> int:
    """A move that wins for certain, or -1: a true last card, or a pass that brings World's End while the seat leads."""
    rules = view.rules
    if rarely(view.hand_sizes[view.seat] == 1) and (view.phase == spicy.TURN or view.phase == spicy.COPYING):
        move = _winning_last_card(view)
        if move >= 0:
            return move
    left = view.players * rules.hand_size + rules.end_depth + rules.end_jitter - view.drawn  # at most
    is_ending = rarely(left <= rules.pass_draw) and view.phase == spicy.TURN
    return cards.PASS if is_ending and _lead(view) > left else -1


# A lie on a pile of one costs little, and counts as much among the habits as any other. So a master goes by the ledger,
# which weighs each shown card by what was at stake, and by how often the others challenge piles of each size.
CHEAP_TALK = frozenset(f"habits[{at}]" for at in range(3 * HABITS) if at - OTHERS - CHALLENGES not in range(3))
OBSERVATION = Observation(look, look_at, Facts, MoveFacts, Memory, sure_move=sure_move, cheap_talk=CHEAP_TALK)
