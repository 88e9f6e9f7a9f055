"""The features and facts that text strategies have for Spicy. Counts of moves go back as far as the history holds."""

from montecard.sim.games.spicy import moves as legal
from montecard.sim.games.spicy.cards import (
    CHALLENGE_SPICE,
    COPY,
    DECLINE,
    NUMBER_WILD,
    OPENINGS,
    PASS,
    SPICE_WILD,
    SPICES,
    STOP,
    TRAITS,
    TUCK,
    card_of,
    declaration_of,
    number_of,
    numbers_in,
    spice_of,
)
from montecard.sim.games.spicy.determinization import unseen
from montecard.sim.games.spicy.options import truth_table, views_by_turn_it_up
from montecard.sim.games.spicy.rules import points
from montecard.sim.games.spicy.state import (
    CHALLENGED,
    CHALLENGING,
    COPIED,
    COPYING,
    HISTORY,
    NOBODY,
    PASSED,
    PLAYED,
    TUCKING,
    TURN,
    View,
    entry_at,
    entry_card,
    entry_kind,
    entry_seat,
    oldest_entry,
)
from montecard.sim.kit import (
    Action,
    Fact,
    Feature,
    GridAction,
    GridVariants,
    MoveGrid,
    Row,
    Seats,
    count_bits,
    either,
    has_bit,
    highest_bit,
    kernel,
    lane_set,
    lowest_bit,
    rarely,
    read_lanes,
    seats_to,
    without_lowest,
)

TRUTHS = truth_table()
STRETCH = 32  # entries of the history that are looked at together
ANYONE, NO_ENTRY = -2, -1


@kernel
def plays(view: View, moves: Row) -> int:
    """Lists the plays, on the mover's turn."""
    return legal.list_plays(view, moves) if view.phase == TURN else 0


@kernel
def passes(view: View, moves: Row) -> int:
    """Lists the pass, on the mover's turn."""
    moves[0] = PASS
    return int(view.phase == TURN)


@kernel
def challenges(view: View, moves: Row) -> int:
    """Lists the challenges, when the mover is asked for one."""
    return legal.list_challenges(view, moves) if view.phase == CHALLENGING else 0


@kernel
def copies(view: View, moves: Row) -> int:
    """Lists the copies, when the mover is asked for one."""
    return legal.list_cards(view, moves, COPY) if view.phase == COPYING else 0


@kernel
def tucks(view: View, moves: Row) -> int:
    """Lists the cards that may be tucked beneath a 5."""
    return legal.list_cards(view, moves, TUCK) if view.phase == TUCKING else 0


@kernel
def declines(view: View, moves: Row) -> int:
    """Lists the move that declines to challenge, copy or tuck."""
    moves[0] = STOP if view.phase == TUCKING else DECLINE
    return int(view.phase != TURN)


@kernel
def declared(view: View, move: int) -> int:
    """A play's own declaration; for any other move, that of the top card."""
    return declaration_of(move) if move < PASS else view.declaration


@kernel
def move_truth(view: View, move: int) -> int:
    """The truth of a play or a copy. A play's comes from a table, since a rule asks it of every legal one."""
    if rarely(move >= PASS):
        return legal.truth(view, card_of(move), view.declaration)
    return TRUTHS[(view.rules.turn_it_up * PASS + move) & 2 * PASS - 1]


@kernel
def lead(view: View) -> int:
    """The mover's score less the best of the others'."""
    best = -(2**62)
    for seat in range(view.players):
        if seat != view.seat:
            best = max(best, points(view, seat))
    return points(view, view.seat) - best


@kernel
def entries_of(view: View, start: int, first_kind: int, last_kind: int, seat: int) -> int:
    """The set of the entries from `start`, a multiple of STRETCH, of some kinds and by a seat, or ANYONE."""
    entries = read_lanes(view.history, start & HISTORY - STRETCH, STRETCH)
    fits = (entry_kind(entries) >= first_kind) & (entry_kind(entries) <= last_kind)
    held = (1 << min(view.history_length - start, STRETCH)) - (1 << max(oldest_entry(view) - start, 0))
    return lane_set(fits) & either(seat == ANYONE, held, lane_set(entry_seat(entries) == seat) & held)


@kernel
def last_of(entries: int, start: int, place: int, earlier: int) -> int:
    """The index of the last of a set of entries from `start` that lies before a place among them, or else `earlier`."""
    entries &= (1 << place) - 1
    return either(entries != 0, start + highest_bit(entries), earlier)


@kernel
def times_done(view: View, seat: int, kind: int) -> int:
    """A seat's entries of one kind in the history."""
    count, start = 0, oldest_entry(view) & -STRETCH
    while start < view.history_length:
        count, start = count + count_bits(entries_of(view, start, kind, kind, seat)), start + STRETCH
    return count


@kernel
def times_shown(view: View, seat: int, true: bool) -> int:
    """A seat's cards that challenges have shown to be true, or not to be."""
    count, start, last_play = 0, oldest_entry(view) & -STRETCH, NO_ENTRY
    while start < view.history_length:
        plays = entries_of(view, start, PLAYED, COPIED, ANYONE)
        challenges = entries_of(view, start, CHALLENGED, CHALLENGED, ANYONE)
        while challenges:
            place, challenges = lowest_bit(challenges), without_lowest(challenges)
            index, card = last_of(plays, start, place, last_play), entry_card(entry_at(view, start + place))
            is_true = has_bit(legal.true_cards(view, entry_card(entry_at(view, index))), card)
            count += (index != NO_ENTRY) & (entry_seat(entry_at(view, index)) == seat) & (is_true == true)
        start, last_play = start + STRETCH, last_of(plays, start, STRETCH, last_play)
    return count


@kernel
def step(view: View, move: int) -> int:
    """How far a play's number, or else the top card's, lies above the lowest that was legal for it."""
    allowed = view.legal if move < PASS else allowed_for_top(view)
    return number_of(declared(view, move)) - 1 - lowest_bit(numbers_in(allowed))


@kernel
def allowed_for_top(view: View) -> int:
    """The declarations that were legal when the top card's was first made."""
    found = False
    for index in range(view.history_length - 1, oldest_entry(view) - 1, -1):
        entry = entry_at(view, index)
        if entry_kind(entry) == CHALLENGED:
            break
        if entry_kind(entry) == PLAYED:
            if found:
                return view.rules.legal_after[entry_card(entry)]
            found = True
    return OPENINGS


def views_by_lowest_number() -> list[View]:
    """`views_by_turn_it_up` for each number that may be the lowest legal one."""
    views = [view for _ in range(10) for view in views_by_turn_it_up()]
    for place, view in enumerate(views):
        view.legal = 1 << place // 2
    return views


PLAYS = MoveGrid(
    rows=kernel(lambda view: view.held if view.phase == TURN else 0),
    columns=kernel(lambda view: view.legal),
    variants=(
        GridVariants(
            ("truth", "declared_number", "declared_spice", "spice_right", "number_right", "card_number", "is_wild"),
            kernel(lambda view: view.rules.turn_it_up),
            views_by_turn_it_up,
        ),
        GridVariants(
            ("step",),
            kernel(lambda view: view.rules.turn_it_up + 2 * lowest_bit(numbers_in(view.legal))),
            views_by_lowest_number,
        ),
    ),
)

ACTIONS = (
    GridAction("play", "play a card with a declaration", plays, PLAYS),
    Action("pass", "draw instead of playing", passes),
    Action("challenge", "challenge the top card", challenges),
    Action("copy", "copy the last play, under copy_cat", copies),
    Action("tuck", "tuck a card beneath your 5, under change_your_luck", tucks),
    Action("decline", "do not challenge, copy or tuck, when asked", declines),
)

WITH_A_CARD = ("play", "copy", "tuck")
WITH_A_DECLARATION = ("play", "challenge", "copy")

FEATURES = (
    Feature("pile", "cards in the pile", lambda view: view.pile),
    Feature("hand", "cards in your hand", lambda view: view.hand_sizes[view.seat]),
    Feature(
        "owner_hand",
        "cards held by the top card's owner; 0 if no card can be challenged",
        lambda view: view.hand_sizes[view.owner] if view.owner != NOBODY else 0,
    ),
    Feature(
        "owner_offset",
        "seats from you to the top card's owner: 1 is your left neighbour; 0 if it is you or nobody",
        lambda view: seats_to(view, view.owner) if view.owner != NOBODY else 0,
    ),
    Feature(
        "deck_left",
        "cards left above World's End, by its nominal depth",
        lambda view: max(view.players * view.rules.hand_size + view.rules.end_depth - view.drawn, 0),
    ),
    Feature("score", "your score if the game ended now", lambda view: points(view, view.seat)),
    Feature("lead", "your score less the best of the others'", lead),
    Feature("trophies", "your trophies", lambda view: view.trophies[view.seat]),
    Feature(
        "owner_trophies",
        "trophies of the top card's owner",
        lambda view: view.trophies[view.owner] if view.owner != NOBODY else 0,
    ),
    Feature(
        "owner_lies",
        "lies of the top card's owner that challenges have shown",
        lambda view: times_shown(view, view.owner, False),
    ),
    Feature(
        "owner_truths",
        "true cards of that owner that challenges have shown",
        lambda view: times_shown(view, view.owner, True),
    ),
    Feature("wilds", "wilds in your hand", lambda view: view.own.copies[SPICE_WILD] + view.own.copies[NUMBER_WILD]),
    Feature(
        "best_truth",
        "the highest truth that you could play on this pile: below 2 you must lie or pass",
        legal.best_truth,
    ),
    Feature(
        "is_copy",
        "1 if the card that can be challenged is a copy",
        lambda view: view.is_copy if view.owner != NOBODY else 0,
    ),
    Feature(
        "after_pass",
        "1 if someone has passed since the card that can be challenged was laid",
        lambda view: int(view.owner != NOBODY and view.passer != NOBODY),
    ),
    Feature("passes_made", "your passes so far", lambda view: times_done(view, view.seat, PASSED)),
    Feature("challenges_made", "your challenges so far", lambda view: times_done(view, view.seat, CHALLENGED)),
    Feature(
        "truth",
        "traits on which the card is right: 2 is true, 1 half true, 0 a plain lie",
        move_truth,
        ("play", "copy"),
    ),
    Feature(
        "declared_number",
        "the number that you declare; in a challenge or a copy, the one that was declared",
        lambda view, move: number_of(declared(view, move)),
        WITH_A_DECLARATION,
    ),
    Feature(
        "declared_spice",
        "the spice that you declare; in a challenge or a copy, the one that was declared",
        lambda view, move: spice_of(declared(view, move)),
        WITH_A_DECLARATION,
        SPICES,
    ),
    Feature(
        "step",
        "how far the declared number lies above the lowest that was legal: 0 for a 5 on a 4",
        step,
        WITH_A_DECLARATION,
    ),
    Feature(
        "unseen",
        "copies of the declared card that you have not held and no challenge has shown",
        lambda view, move: unseen(view, declared(view, move)),
        WITH_A_DECLARATION,
    ),
    Feature(
        "spice_right",
        "1 if the card is right on the spice",
        lambda view, move: view.rules.spice_right[declared(view, move)] >> card_of(move) & 1,
        ("play", "copy"),
    ),
    Feature(
        "number_right",
        "1 if the card is right on the number",
        lambda view, move: view.rules.number_right[declared(view, move)] >> card_of(move) & 1,
        ("play", "copy"),
    ),
    Feature("card_number", "the card's number; 0 for a wild", lambda view, move: number_of(card_of(move)), WITH_A_CARD),
    Feature("is_wild", "1 if the card is a wild", lambda view, move: int(card_of(move) >= SPICE_WILD), WITH_A_CARD),
    Feature("trait", "what is challenged", lambda view, move: move - CHALLENGE_SPICE, ("challenge",), TRAITS),
)


@kernel
def challenge_rate(view: View, seat: int) -> float:
    """The share of the other seats' plays that a seat has challenged."""
    plays, challenges, start = 0, 0, oldest_entry(view) & -STRETCH
    while start < view.history_length:
        own = entries_of(view, start, PLAYED, CHALLENGED, seat)
        plays += count_bits(entries_of(view, start, PLAYED, COPIED, ANYONE) & ~own)
        challenges += count_bits(entries_of(view, start, CHALLENGED, CHALLENGED, ANYONE) & own)
        start += STRETCH
    return challenges / max(plays, 1)


@kernel
def spices_passed_on(view: View, seat: int) -> int:
    """The set of the spices that the pile has had when the seat passed."""
    spices, start, last_change = 0, oldest_entry(view) & -STRETCH, NO_ENTRY
    while start < view.history_length:
        passes = entries_of(view, start, PASSED, PASSED, seat)
        changes = entries_of(view, start, PLAYED, COPIED, ANYONE) | entries_of(
            view, start, CHALLENGED, CHALLENGED, ANYONE
        )
        while passes:
            index, passes = last_of(changes, start, lowest_bit(passes), last_change), without_lowest(passes)
            has_pile = (index != NO_ENTRY) & (entry_kind(entry_at(view, index)) <= COPIED)
            spices |= int(has_pile) << spice_of(entry_card(entry_at(view, index)))
        start, last_change = start + STRETCH, last_of(changes, start, STRETCH, last_change)
    return spices


@kernel
def owner(view: View) -> int:
    """Whoever laid the card that can be challenged, as a set of seats."""
    return 0 if view.owner == NOBODY else 1 << view.owner


SEAT_WORDS = (Seats("owner", "whoever laid the card that can be challenged", owner),)
FACTS = (
    Fact("score", "its score if the game ended now", points),
    Fact("hand", "cards in its hand", lambda view, seat: view.hand_sizes[seat]),
    Fact("trophies", "its trophies", lambda view, seat: view.trophies[seat]),
    Fact("cards_won", "cards that it has won", lambda view, seat: view.cards_won[seat]),
    Fact("passes", "its passes so far", lambda view, seat: times_done(view, seat, PASSED)),
    Fact("challenges", "its challenges so far", lambda view, seat: times_done(view, seat, CHALLENGED)),
    Fact("challenge_rate", "the share of the other players' plays that it has challenged, 0 to 1", challenge_rate),
    Fact("lies", "its lies that challenges have shown", lambda view, seat: times_shown(view, seat, False)),
    Fact("truths", "its true cards that challenges have shown", lambda view, seat: times_shown(view, seat, True)),
    Fact(
        "passed_on_spice",
        "1 if it has ever passed on a pile of the declared spice",
        lambda view, seat, move: spices_passed_on(view, seat) >> spice_of(declared(view, move)) & 1,
        WITH_A_DECLARATION,
    ),
)
