"""What a Spicy player sees and may do, and how true a card would be."""

from montecard.sim.games.spicy.cards import (
    CHALLENGE_COPY,
    CHALLENGE_NUMBER,
    CHALLENGE_SPICE,
    COPY,
    DECLINE,
    KINDS,
    NUMBER_WILD,
    ONES,
    PASS,
    PLAIN,
    SIXES,
    SPICE_WILD,
    STOP,
    TUCK,
    numbers_in,
    play_move,
    whole_spices,
)
from montecard.sim.games.spicy.state import CHALLENGING, COPYING, TUCKING, TURN, State, View
from montecard.sim.kit import (
    Lanes,
    Row,
    Stream,
    below,
    copy_record,
    count_bits,
    either,
    has_bit,
    kernel,
    lanes_of,
    lowest_bit,
    nth_bit,
    random_bit,
    rarely,
    without_lowest,
    write_lanes,
)

MAX_MOVES = KINDS * 9 + 1  # no more than nine declarations are ever legal at once
SHIFTS = lanes_of(range(0, 56, 7))


@kernel
def observe(state: State, seat: int) -> None:
    """Shows a seat its hand and the cards that it has laid."""
    state.view.held = state.held[seat]
    copy_record(state.view.own, state.hands[seat])


@kernel
def truth(view: View, card: int, declaration: int) -> int:
    """The number of traits, 0 to 2, on which a card would be right."""
    return (view.rules.spice_right[declaration] >> card & 1) + (view.rules.number_right[declaration] >> card & 1)


@kernel
def true_cards(view: View, declaration: int) -> int:
    """The set of cards that are right on both traits."""
    return view.rules.spice_right[declaration] & view.rules.number_right[declaration]


@kernel
def turned(view: View, cards: int) -> int:
    """A set of cards, with the 9 for each 6 and the 6 for each 9 added under Turn It Up."""
    if rarely(view.rules.turn_it_up != 0):
        cards |= (cards & SIXES) << 3 | (cards >> 3) & SIXES
    return cards


@kernel
def right_declarations(view: View, card: int) -> tuple[int, int]:
    """The sets of declarations for which a card is right on the spice, and on the number."""
    plain = 1 << card & PLAIN
    by_spice = either(card == SPICE_WILD, PLAIN, whole_spices(plain))
    return by_spice, either(card == NUMBER_WILD, PLAIN, numbers_in(turned(view, plain)) * ONES)


@kernel
def true_declarations(view: View) -> int:
    """The set of legal declarations for which a card in hand is right on both traits."""
    return turned(view, view.held) & view.legal


@kernel
def half_true_declarations(view: View) -> int:
    """The set of legal declarations for which a card in hand is right on at least one trait."""
    held = view.held & PLAIN
    numbers = turned(view, numbers_in(held))
    return either(view.held != held, view.legal, (numbers * ONES | whole_spices(held)) & view.legal)


@kernel
def best_truth(view: View) -> int:
    """The highest truth of any legal play."""
    return int(true_declarations(view) != 0) + int(half_true_declarations(view) != 0)


@kernel
def _list_card(moves: Row, place: int, cards: int, first: Lanes, ninth: int) -> None:
    """Writes the plays of the lowest of some cards, for the `first` eight declarations and a ninth."""
    write_lanes(moves, place, play_move(lowest_bit(cards), first))
    moves[place + 8] = play_move(lowest_bit(cards), ninth)


@kernel
def list_plays(view: View, moves: Row) -> int:
    """Lists every card in hand with every legal declaration.

    Nine entries a card, for eight cards at a time, are quicker than loops of unknown length. Those too many are
    overwritten, or not counted.
    """
    cards, later, packed, each = view.held, view.legal, 0, count_bits(view.legal)
    for shift in range(0, 56, 7):
        packed, later = packed | lowest_bit(later) << shift, without_lowest(later)
    first, ninth, place = packed >> SHIFTS & 127, lowest_bit(later), 0
    for _ in range(count_bits(cards) + 7 >> 3 << 2):
        _list_card(moves, place, cards, first, ninth)
        _list_card(moves, place + each, without_lowest(cards), first, ninth)
        place, cards = place + 2 * each, without_lowest(without_lowest(cards))
    return count_bits(view.held) * each


@kernel
def list_challenges(view: View, moves: Row) -> int:
    """Lists the challenges of the top card: one of a copy, else one for each trait."""
    if view.is_copy:
        moves[0] = CHALLENGE_COPY
        return 1
    moves[0], moves[1] = CHALLENGE_SPICE, CHALLENGE_NUMBER
    return 2


@kernel
def list_cards(view: View, moves: Row, action: int) -> int:
    """Lists a COPY or a TUCK for each different card in hand."""
    count, cards = 0, view.held
    while cards:
        moves[count] = action + lowest_bit(cards)
        count, cards = count + 1, without_lowest(cards)
    return count


@kernel
def legal_moves(view: View, moves: Row) -> int:
    """Lists the legal moves."""
    if view.phase == TURN:
        count, last = list_plays(view, moves), PASS
    elif view.phase == CHALLENGING:
        count, last = list_challenges(view, moves), DECLINE
    elif view.phase == COPYING:
        count, last = list_cards(view, moves, COPY), DECLINE
    else:
        count, last = list_cards(view, moves, TUCK), STOP
    moves[count] = last
    return count + 1


@kernel
def is_legal(view: View, move: int) -> bool:
    """Whether a number is a legal move."""
    # In the order of `apply`, and with a branch for each test of a play, so that the compiler can join the two.
    if move == DECLINE:
        return CHALLENGING <= view.phase <= COPYING
    if move < PASS:
        if rarely(move < 0 or view.phase != TURN or not has_bit(view.held, move >> 5)):
            return False
        if rarely(not has_bit(view.legal, move & 31)):  # noqa: SIM103
            return False
        return True
    if move == PASS:
        return view.phase == TURN
    if move <= CHALLENGE_COPY:
        return view.phase == CHALLENGING and (move == CHALLENGE_COPY) == view.is_copy
    if move >= COPY:
        return view.phase == COPYING and move < COPY + KINDS and has_bit(view.held, move - COPY)
    return view.phase == TUCKING and (move == STOP or (move >= TUCK and has_bit(view.held, move - TUCK)))


@kernel
def random_move(view: View, rng: Stream) -> int:
    """A uniform pick among the legal moves."""
    if view.phase == CHALLENGING:
        return DECLINE + (below(rng, 2) * (CHALLENGE_COPY - DECLINE) if view.is_copy else below(rng, 3))
    cards = count_bits(view.held)
    if view.phase == TURN:
        if below(rng, cards * count_bits(view.legal) + 1) == 0:
            return PASS
        return play_move(random_bit(rng, view.held), random_bit(rng, view.legal))
    action, last = (COPY, DECLINE) if view.phase == COPYING else (TUCK, STOP)
    pick = below(rng, cards + 1)
    return last if pick == cards else action + nth_bit(view.held, pick)
