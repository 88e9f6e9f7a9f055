"""The data layouts of Moustache's state and view. A set of cards, seats or objectives is a bit mask."""

from collections.abc import Sequence

from montecard.sim.games.moustache.cards import CARDS
from montecard.sim.kit import (
    BaseState,
    BaseView,
    Record,
    Row,
    count_bits,
    has_bit,
    kernel,
    many,
    nested,
    small,
    whole,
    wholes,
)

SEATS, ROUNDS, TOKENS = 6, 4, 3
MOST_PLAYS = ROUNDS * 42
MOST_PASSES = 6  # in a round: pass_three, and one for each 0
NOBODY = -1
CROWN_TEAM, OTHER_TEAM = range(2)

PLAYING, PASSING, RESERVING, SNATCHING = range(4)


class Rules(Record):
    """Moustache's options, as kernels read them."""

    hand_size: int = whole("cards dealt to each seat")
    deck: int = whole("the set of cards in the game, jokers included")
    jokers_each: int = whole("jokers dealt to each player of the smaller team")
    crown: int = whole("0 any, 1 small, 2 large")
    pool: int = whole("the set of objectives that may be drawn")
    objective_count: int = whole("how many rounds add an objective")
    token_luck: int = whole("0 if every token of round r is worth r + 1")
    fixed_objectives: Row = small(ROUNDS, "by round, what the option `objectives` gives, or NO_OBJECTIVE")


class Secrets(Record):
    """What only one seat knows."""

    hand: int = whole("the set of cards in hand, those just picked included")
    picked: int = whole("the set of cards picked to pass or to reserve, until everyone has picked")
    reserve: int = whole("the set of the one card laid aside; empty again in the last trick")
    tokens: Row = small(ROUNDS, "by round, from 0, the token drawn, or 0")
    passed: Row = wholes(MOST_PASSES, "by pass of this round, the set of cards given")
    received: Row = wholes(MOST_PASSES, "by pass of this round, the set of cards received")


class Trick(Record):
    """The cards of one trick."""

    size: int = whole("cards played to it")
    cards: int = whole("the set of those cards")
    lying: int = whole("the set of those cards, less those that second_chameleon has discarded")
    lead: int = whole("the set of all plain cards of the lead colour; empty until one is set")
    disguises: int = whole("the set of plain cards whose colour and number its chameleons have taken")


class Stretch(Record):
    """What the table saw from the deal or a pass up to the next pass."""

    played: Row = wholes(SEATS, "by seat, the set of cards played")
    lacks: Row = wholes(SEATS, "by seat, the set of cards shown not to be in that hand, by not following or pink_open")
    passed: int = whole("cards that each seat passed at its end")


class View(BaseView):
    """What a seat knows in Moustache."""

    phase: int = whole("the decision: PLAYING, PASSING, RESERVING or SNATCHING (the Monkey's pick)")
    legal: int = whole("the set of cards that you may choose; a move is a card")
    own: Secrets = nested(Secrets, "your cards and tokens")
    trick: Trick = nested(Trick, "the trick being played")
    leader: int = whole("who leads this trick")
    tricks_left: int = whole("in this round, this one included")
    picks_left: int = whole("cards that the seat to move has yet to pick, to pass or to reserve")
    round: int = whole("0 to 3")
    objectives: Row = small(ROUNDS, "by round so far, the objective revealed, or NO_OBJECTIVE")
    in_force: int = whole("the set of objectives revealed")
    twos_later: int = whole("1 if twos_win was revealed after threes_low")
    carried_out: int = whole("how many of the objectives have been gone through before this round's first trick")
    crown: int = whole("the seat that has the crown")
    team: Row = small(SEATS, "by seat, CROWN_TEAM or OTHER_TEAM")
    members: Row = wholes(2, "by team, its set of seats")
    taken: Row = wholes(2, "by team, the set of animals taken in this round")
    team_stars: Row = wholes(2, "by team, the stars on those animals")
    tricks_won: Row = wholes(2, "by team, in this round")
    stars: Row = small(CARDS, "by card, its stars under the objectives in force")
    deck_stars: int = whole("the sum of those over the deck")
    played: int = whole("the set of cards played in this round")
    played_by: Row = small(CARDS, "by card of that set, who played it")
    reserved: int = whole("1 while the reserves lie face down")
    reserved_in: int = whole("the stretch in which the reserves were laid, or -1")
    open_cards: Row = wholes(SEATS, "by seat, the set of cards in hand that pink_open shows")
    open_reserves: Row = wholes(SEATS, "by seat, the set of the pink card that it was seen to lay aside")
    passes: int = whole("passes so far in this round, and so the index of the current stretch")
    stretches: Sequence[Stretch] = many(
        Stretch, MOST_PASSES + 1, "what was shown in this round, between one pass and the next"
    )
    rounds_won: Row = small(SEATS, "by seat, the set of rounds won")
    history_length: int = whole("cards played in the game")
    history_cards: Row = small(MOST_PLAYS, "those cards, in order")
    history_seats: Row = small(MOST_PLAYS, "who played each")
    rules: Rules = nested(Rules, "the options")


class Metrics(Record):
    """What is counted in each game of Moustache."""

    tricks: int = whole("tricks played")
    crown_round_wins: int = whole("rounds won by the crown's team")
    small_team_round_wins: int = whole("rounds won by the smaller team; 0 with even teams")
    stars: int = whole("both teams' final counts added up over the rounds, most_blue included")
    unwon_tricks: int = whole("tricks that nobody won")
    leader_tricks: int = whole("tricks won by the player who led")
    tied_rounds: int = whole("rounds that went to the crown on equal stars")
    favourites: int = whole("1 if one player alone had the highest par (tokens at their mean) before the last round")
    favourite_wins: int = whole("1 if that player then had a share of the win")
    token_upsets: int = whole("1 if a winner's final par was not the highest")
    twins: int = whole("pairs of players who won the same rounds, one at least")
    twin_gap: int = whole("the gaps between the totals of those pairs, added up")


class State(BaseState):
    """A game of Moustache, with its hidden cards."""

    view: View = nested(View)
    metrics: Metrics = nested(Metrics)
    secrets: Sequence[Secrets] = many(Secrets, SEATS)
    undealt: int = whole("the set of cards that nobody was dealt in this round")
    dealt: Row = wholes(SEATS, "by seat, the set of cards dealt in this round; only events read it")
    objectives: Row = small(ROUNDS, "by round, those to come included")


@kernel
def applies(view: View, objective: int) -> bool:
    """Whether an objective is in force."""
    return has_bit(view.in_force, objective)


@kernel
def team_size(view: View, seat: int) -> int:
    """The players in a seat's team."""
    return count_bits(view.members[view.team[seat]])


@kernel
def in_small_team(view: View, seat: int) -> bool:
    """Whether a seat's team is the smaller one."""
    return 2 * team_size(view, seat) < view.players


@kernel
def after_leader(view: View, seat: int) -> int:
    """A seat's place in the trick: 0 for the leader."""
    return seat - view.leader if seat >= view.leader else seat - view.leader + view.players


@kernel
def hand_size(view: View, seat: int) -> int:
    """The cards in a seat's hand."""
    return view.tricks_left - view.reserved - int(after_leader(view, seat) < view.trick.size)


@kernel
def par(view: View, seat: int, rounds: int) -> int:
    """A seat's total after so many rounds as the table can reckon it: with each token at its mean."""
    won = view.rounds_won[seat] & (1 << rounds) - 1
    return 2 * (won & 1) + 3 * (won >> 1 & 1) + 4 * (won >> 2 & 1) + 5 * (won >> 3)


@kernel
def token_total(secrets: Secrets) -> int:
    """A seat's tokens, added up."""
    return secrets.tokens[0] + secrets.tokens[1] + secrets.tokens[2] + secrets.tokens[3]
