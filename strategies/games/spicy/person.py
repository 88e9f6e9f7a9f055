"""A simulated human for Spicy: lies and challenges by habit, and only sometimes follows a strong player."""

from montecard.sim.games.spicy import state as spicy
from montecard.sim.games.spicy.cards import COPY, DECLINE, KINDS, PASS, TUCK, card_of, declaration_of, play_move
from montecard.sim.games.spicy.moves import is_legal, right_declarations, true_cards, true_declarations, truth
from montecard.sim.games.spicy.state import View
from montecard.sim.kit import (
    Record,
    Row,
    Stream,
    below,
    chance,
    either,
    kernel,
    lowest_bit,
    outlined,
    random_bit,
    small,
    whole,
    wholes,
    without_lowest,
)
from montecard.sim.language import msg
from montecard.sim.model.programs import ask
from montecard.strategies.contract import Strategy
from montecard.strategies.crowd.dials import Style, dial, lean
from montecard.strategies.games.spicy.reference import challenge_at_random, copy_if_true, first_declaration

# About what a strong player does. At these settings its moves are left as they are.
USUAL_BLUFF, USUAL_BRAZEN, USUAL_CHALLENGE = 0.62, 0.12, 0.13
STUCK = 0.5  # the share of turns with no true card
BY_FEEL = -1  # in place of the strong move, at a decision that it does not think through
LAST_CARD = 0.85  # the chance of challenging a last card by habit


class Dials(Style):
    """A person's habits at Spicy."""

    bluff: float = dial(
        USUAL_BLUFF,
        (0.05, 0.7),
        msg("about the share of its turns on which it lies; with no true card, it otherwise passes"),
        msg("people lie on {share} of their plays"),
        ("lies", "plays"),
    )
    brazen: float = dial(
        USUAL_BRAZEN,
        (0, 0.7),
        msg("about the share of its lies that are wrong on both traits"),
        msg("lies are so bare that {share} of the challenges succeed"),
        ("challenges_won", "challenges"),
    )
    challenge: float = dial(
        USUAL_CHALLENGE,
        (0.02, 0.3),
        msg("about the share of its chances to challenge that it takes, last cards aside"),
        msg("{share} of the plays are challenged"),
        ("challenges", "plays"),
    )
    memory: float = dial(
        0.5,
        (0, 1),
        msg("the share of the cards shown by challenges that it remembers when it goes by feel"),
        msg("people remember {share} of the cards that challenges have shown"),
    )


class Recollection(Record):
    """What a person remembers of the cards that challenges have shown."""

    read: int = whole("entries of the history taken in")
    owner: int = whole("of the last card read")
    declaration: int = whole()
    shown: Row = small(KINDS, "by card")
    lies: Row = wholes(spicy.SEATS, "by seat")
    truths: Row = wholes(spicy.SEATS, "by seat")


@kernel
def recollect(view: View, dials: Dials, past: Recollection, rng: Stream) -> None:
    """Takes in the history since the last call, remembering only some of the cards shown."""
    for index in range(max(past.read, spicy.oldest_entry(view)), view.history_length):
        entry = spicy.entry_at(view, index)
        if spicy.entry_kind(entry) <= spicy.COPIED:
            past.owner, past.declaration = spicy.entry_seat(entry), spicy.entry_card(entry)
        elif spicy.entry_kind(entry) == spicy.CHALLENGED and chance(rng, dials.memory):
            was_true = truth(view, spicy.entry_card(entry), past.declaration) == 2
            past.shown[spicy.entry_card(entry)] += 1
            past.truths[past.owner] += was_true
            past.lies[past.owner] += not was_true
    past.read = view.history_length


@kernel
def suspicion(view: View, past: Recollection) -> float:
    """A factor on the odds of challenging, about 1. It grows with the pile, an emptying hand and what is remembered."""
    card, owner = view.declaration, view.owner
    unseen = max(view.rules.copies - past.shown[card] - view.own.copies[card], 0) / view.rules.copies
    record = 2 * (1 + past.lies[owner]) / (2 + past.lies[owner] + past.truths[owner])
    return (0.2 + 0.14 * view.pile) * record * (1 + (view.hand_sizes[owner] <= 2)) * (1 + 6 * (1 - unseen) ** 2)


@kernel
def consider_challenge(view: View, dials: Dials, past: Recollection, strong: int, rng: Stream) -> int:
    """Challenges or declines: the `strong` move, biased towards the rate `challenge`, or else by a rough rule."""
    is_last, wish = view.hand_sizes[view.owner] == 0, strong != DECLINE
    if strong != BY_FEEL:
        challenges = wish if is_last else lean(wish, dials.challenge, USUAL_CHALLENGE, rng)
        if challenges == wish:
            return strong
    else:
        recollect(view, dials, past, rng)
        odds = dials.challenge * suspicion(view, past)
        challenges = chance(rng, LAST_CARD if is_last else odds / (odds + 1 - dials.challenge))
    if not challenges:
        return DECLINE
    return challenge_at_random(view, rng)


@kernel
def false_declarations(view: View, card: int, plain_lie: bool) -> int:
    """The legal declarations for which a card is wrong on both traits, or else on just one."""
    by_spice, by_number = right_declarations(view, card)
    return view.legal & either(plain_lie, ~(by_spice | by_number), by_spice ^ by_number)


@outlined
def tell_lie(view: View, plain_lie: bool, rng: Stream) -> int:
    """A random lie, wrong on both traits if `plain_lie`, else on one; half the time the lowest. PASS if none."""
    cards, fitting = view.held, 0
    while cards:
        fitting |= int(false_declarations(view, lowest_bit(cards), plain_lie) != 0) << lowest_bit(cards)
        cards = without_lowest(cards)
    if fitting == 0:
        return PASS
    card = random_bit(rng, fitting)
    declarations = false_declarations(view, card, plain_lie)
    return play_move(card, first_declaration(declarations) if below(rng, 2) else random_bit(rng, declarations))


@kernel
def tell_truth(view: View, rng: Stream) -> int:
    """A true play, half the time with the lowest number that will do. PASS if there is none."""
    true = true_declarations(view)
    if true == 0:
        return PASS
    declaration = first_declaration(true) if below(rng, 2) else random_bit(rng, true)
    return play_move(lowest_bit(view.held & true_cards(view, declaration)), declaration)


@kernel
def take_turn(view: View, dials: Dials, strong: int, rng: Stream) -> int:
    """Plays or passes. The dials set how often it lies, and how often a lie is wrong on both traits."""
    if strong != BY_FEEL:
        right = 2 if strong == PASS else truth(view, card_of(strong), declaration_of(strong))
        lies = lean(right < 2, dials.bluff, USUAL_BLUFF, rng)
        plain_lie = lean(right == 0, dials.brazen, USUAL_BRAZEN, rng) if right < 2 else chance(rng, dials.brazen)
        if right == (1 - plain_lie if lies else 2):
            return strong
    else:
        lies = lean(true_declarations(view) == 0, dials.bluff, STUCK, rng) or chance(rng, 0.05 * dials.bluff)
        plain_lie = chance(rng, dials.brazen)
    move = tell_lie(view, plain_lie, rng) if lies else PASS
    if lies and move == PASS and dials.brazen > 0:
        move = tell_lie(view, not plain_lie, rng)
    return tell_truth(view, rng) if move == PASS else move


@kernel
def copy_or_tuck(view: View, dials: Dials, rng: Stream) -> int:
    """Copies with a true card, and now and then with any; tucks half the time."""
    move = copy_if_true(view)
    if view.phase != spicy.COPYING:
        return TUCK + random_bit(rng, view.held) if below(rng, 2) else move
    return COPY + random_bit(rng, view.held) if move == DECLINE and chance(rng, 0.1 * dials.bluff) else move


def person(view: View, dials: Dials, past: Recollection, rng: Stream) -> int:
    """Follows the strong player or rough rules, and lies and challenges as often as its dials say."""
    strong = BY_FEEL
    if chance(rng, dials.skill):
        strong = ask(dials.base, view, past, 0, rng)
        if not is_legal(view, strong):
            return strong
    if view.phase == spicy.CHALLENGING:
        return consider_challenge(view, dials, past, strong, rng)
    if view.phase == spicy.TURN:
        return take_turn(view, dials, strong, rng)
    return copy_or_tuck(view, dials, rng) if strong == BY_FEEL else strong


PERSON = Strategy(
    "person", msg("a fallible player, who lies and challenges as often as its dials say"), person, Dials, Recollection
)
