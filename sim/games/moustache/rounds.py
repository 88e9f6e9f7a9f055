"""Sets up a round of Moustache (objective, teams and deal) and scores it (stars and tokens)."""

from montecard.sim.games.moustache.cards import ANIMALS, BLUES, JOKERS, UNICORN, all_of_colour
from montecard.sim.games.moustache.events import COUNT, DEAL, HALF, LOW_HALF, OUTCOME, ROUND, TOTAL
from montecard.sim.games.moustache.objectives import (
    BLUE_PENALTY,
    FEWEST_STARS,
    MOST_BLUE,
    NO_OBJECTIVE,
    THREE_TRICKS,
    THREES_LOW,
    TWOS_WIN,
    change_stars,
    draw_objective,
)
from montecard.sim.games.moustache.options import ANY_TEAM, SMALL_TEAM
from montecard.sim.games.moustache.state import (
    CROWN_TEAM,
    OTHER_TEAM,
    ROUNDS,
    TOKENS,
    State,
    View,
    applies,
    in_small_team,
    par,
    team_size,
    token_total,
)
from montecard.sim.games.moustache.tricks import strongest_colour
from montecard.sim.kit import (
    Row,
    Stream,
    below,
    branch,
    clear,
    count_bits,
    either,
    has_bit,
    kernel,
    nth_bit,
    random_bit,
)

# The parts of `state.order`, so that no luck depends on another, or on the play.
TEAM_LUCK, TOKEN_LUCK, OBJECTIVE_LUCK = 0, ROUNDS, 2 * ROUNDS
BY_STARS, BY_CROWN, BY_THREE_TRICKS = range(3)
ALL_TOKENS = (1 << TOKENS) - 1


@kernel
def draw_objectives(state: State, first: int, rng: Stream) -> None:
    """Draws the objectives of round `first` and after, unless the rules fix them."""
    rules = state.view.rules
    pool = rules.pool & ~state.view.in_force
    for place in range(first, rules.objective_count):
        fixed = rules.fixed_objectives[place]
        state.objectives[place] = draw_objective(pool, place, rng) if fixed == NO_OBJECTIVE else fixed
        pool ^= 1 << state.objectives[place]


@kernel
def reveal(view: View, objective: int) -> None:
    """Puts this round's objective in force."""
    view.objectives[view.round] = objective
    if objective != NO_OBJECTIVE:
        view.twos_later |= int(objective == TWOS_WIN and applies(view, THREES_LOW))
        view.in_force |= 1 << objective
        view.deck_stars += change_stars(view.stars, view.rules.deck, objective)


@kernel
def form_teams(view: View, crown: int, crown_team: int) -> None:
    """Gives out the crown, and parts the seats into its team and the other."""
    view.crown = view.leader = crown
    view.members[CROWN_TEAM], view.members[OTHER_TEAM] = crown_team, crown_team ^ (1 << view.players) - 1
    for seat in range(view.players):
        view.team[seat] = ~crown_team >> seat & 1


@kernel
def _draw_teams(view: View, rng: Stream) -> None:
    everyone = large = (1 << view.players) - 1
    for _ in range(view.players >> 1):
        large ^= 1 << random_bit(rng, large)
    small, rule = everyone ^ large, view.rules.crown
    crown = random_bit(rng, everyone if rule == ANY_TEAM else small if rule == SMALL_TEAM else large)
    form_teams(view, crown, either(has_bit(small, crown), small, large))


@kernel
def _deal(state: State) -> None:
    """Everyone draws a full hand and jokers replace its last cards, so that the same animals fall with jokers off."""
    view, rules = state.view, state.view.rules
    deck, undealt = rules.deck & ANIMALS, rules.deck
    size = count_bits(deck)
    for seat in range(view.players):
        jokers, hand = rules.jokers_each * in_small_team(view, seat), 0
        for place in range(rules.hand_size):
            card = 1 << nth_bit(deck, below(state.cards, size))
            deck, size = deck ^ card, size - 1
            hand |= either(place < rules.hand_size - jokers, card, 0)
        for _ in range(jokers):
            hand |= 1 << random_bit(state.order, undealt & ~hand & JOKERS)
        undealt ^= hand
        state.secrets[seat].hand = state.dealt[seat] = hand
        DEAL.emit(
            state,
            seat=seat,
            round=view.round + 1,
            top_cards=count_bits(hand & top_cards(view)),
            low_cards=hand & LOW_HALF,
            high_cards=hand >> HALF,
        )
    state.undealt = undealt


@kernel
def _clear_table(state: State) -> None:
    view = state.view
    for stretch in range(view.passes + 1):
        clear(view.stretches[stretch])
    for seat in range(view.players):
        clear(state.secrets[seat].passed)
        clear(state.secrets[seat].received)
    clear(view.taken)
    clear(view.team_stars)
    clear(view.tricks_won)
    clear(view.open_reserves)
    view.played = view.passes = view.carried_out = 0
    view.tricks_left, view.reserved_in = view.rules.hand_size, -1


@kernel
def set_up_round(state: State) -> None:
    """Reveals the objective, draws the teams and deals."""
    view = state.view
    _clear_table(state)
    reveal(view, state.objectives[view.round])
    branch(state.order, TEAM_LUCK + view.round)
    _draw_teams(view, state.order)
    ROUND.emit(
        state,
        round=view.round + 1,
        objective=view.objectives[view.round],
        crown=view.crown,
        crown_team=view.members[CROWN_TEAM],
        other_team=view.members[OTHER_TEAM],
    )
    branch(state.cards, view.round)
    _deal(state)


@kernel
def top_cards(view: View) -> int:
    """The set of the strongest colour's cards and the Unicorn: a rough measure of a deal."""
    return all_of_colour(strongest_colour(view, 1 | BLUES)) | 1 << UNICORN


@kernel
def star_count(view: View, team: int) -> int:
    """A team's stars if the round ended now."""
    more_blue = count_bits(view.taken[team] & BLUES) > count_bits(view.taken[1 - team] & BLUES)
    return view.team_stars[team] - BLUE_PENALTY * (applies(view, MOST_BLUE) & more_blue)


@kernel
def round_winner(view: View) -> tuple[int, int]:
    """The team that wins the round, and why."""
    if applies(view, THREE_TRICKS) and (view.tricks_won[CROWN_TEAM] == 3) != (view.tricks_won[OTHER_TEAM] == 3):
        return int(view.tricks_won[OTHER_TEAM] == 3), BY_THREE_TRICKS
    lead = star_count(view, OTHER_TEAM) - star_count(view, CROWN_TEAM)
    return int(either(applies(view, FEWEST_STARS), -lead, lead) > 0), either(lead == 0, BY_CROWN, BY_STARS)


@kernel
def token_worth(view: View, round_index: int, token: int) -> int:
    """The points on a round's lowest, middle or highest token."""
    return round_index + 1 + (token if view.rules.token_luck else 1)


@kernel
def settle_round(state: State) -> None:
    """Counts the stars, and gives each player of the winning team a token."""
    view, metrics = state.view, state.metrics
    team, reason = round_winner(view)
    small_won = 2 * count_bits(view.members[team]) < view.players
    metrics.crown_round_wins += team == CROWN_TEAM
    metrics.small_team_round_wins += small_won
    metrics.tied_rounds += reason == BY_CROWN
    metrics.stars += star_count(view, CROWN_TEAM) + star_count(view, OTHER_TEAM)
    _report_count(state, team, reason, small_won)

    branch(state.order, TOKEN_LUCK + view.round)
    tokens = ALL_TOKENS
    for place in range(count_bits(view.members[team])):
        seat, token = nth_bit(view.members[team], place), random_bit(state.order, tokens)
        tokens ^= 1 << token
        state.secrets[seat].tokens[view.round] = token_worth(view, view.round, token)
        view.rounds_won[seat] |= 1 << view.round
    for seat in range(view.players):
        _report_outcome(state, seat)


@kernel
def score(state: State, scores: Row) -> None:
    """Each seat's tokens, added up."""
    for seat in range(state.view.players):
        scores[seat] = token_total(state.secrets[seat])


@kernel
def _favourites(view: View, rounds: int) -> int:
    """The set of seats with the highest par after so many rounds."""
    best, seats = 0, 0
    for seat in range(view.players):
        points = par(view, seat, rounds)
        seats = either(points > best, 0, seats) | int(points >= best) << seat
        best = max(best, points)
    return seats


@kernel
def settle_game(state: State) -> None:
    """Measures how much the hidden tokens mattered."""
    view, metrics, best, winners = state.view, state.metrics, 0, 0
    for seat in range(view.players):
        total = token_total(state.secrets[seat])
        winners = either(total > best, 0, winners) | int(total >= best) << seat
        best = max(best, total)
        for other in range(seat):
            twins = (view.rounds_won[other] == view.rounds_won[seat]) & (total > 0)
            metrics.twins += twins
            metrics.twin_gap += twins * abs(total - token_total(state.secrets[other]))
    favourites = _favourites(view, ROUNDS - 1)
    metrics.favourites = count_bits(favourites) == 1
    metrics.favourite_wins = metrics.favourites & (favourites & winners != 0)
    metrics.token_upsets = winners & ~_favourites(view, ROUNDS) != 0
    for seat in range(view.players):
        TOTAL.emit(
            state,
            seat=seat,
            total=token_total(state.secrets[seat]),
            won=has_bit(winners, seat),
            rounds_won=count_bits(view.rounds_won[seat]),
            par=par(view, seat, ROUNDS),
            par_lead_2=par_lead(view, seat, 2),
            par_lead_3=par_lead(view, seat, 3),
            par_lead_4=par_lead(view, seat, 4),
        )


@kernel
def par_lead(view: View, seat: int, rounds: int) -> int:
    """A seat's par after so many rounds, less the best of the others'."""
    best = 0
    for other in range(view.players):
        best = max(best, either(other == seat, 0, par(view, other, rounds)))
    return par(view, seat, rounds) - best


@kernel
def _report_count(state: State, team: int, reason: int, small_won: bool) -> None:
    view = state.view
    COUNT.emit(
        state,
        round=view.round + 1,
        objective=view.objectives[view.round],
        objectives=count_bits(view.in_force),
        winners=view.members[team],
        reason=reason,
        crown_won=team == CROWN_TEAM,
        small_won=small_won,
        winner_stars=star_count(view, team),
        loser_stars=star_count(view, 1 - team),
        winner_tricks=view.tricks_won[team],
        loser_tricks=view.tricks_won[1 - team],
    )


@kernel
def _report_outcome(state: State, seat: int) -> None:
    view, edge = state.view, 0
    for other in range(view.players):
        edge += count_bits(state.dealt[other] & top_cards(view)) * either(view.team[other] == view.team[seat], 1, -1)
    OUTCOME.emit(
        state,
        seat=seat,
        round=view.round + 1,
        objective=view.objectives[view.round],
        objectives=count_bits(view.in_force),
        won=has_bit(view.rounds_won[seat], view.round),
        token=state.secrets[seat].tokens[view.round],
        has_crown=seat == view.crown,
        crown_team=view.team[seat] == CROWN_TEAM,
        team_size=team_size(view, seat),
        deal_edge=edge,
    )
