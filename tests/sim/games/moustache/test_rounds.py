from collections import Counter

import pytest

from montecard.sim.games.moustache import GAME
from montecard.sim.games.moustache.cards import CHAMELEONS, JOKERS
from montecard.sim.games.moustache.objectives import NAMES
from montecard.sim.games.moustache.rounds import settle_game, settle_round
from montecard.sim.games.moustache.state import in_small_team
from montecard.sim.model.position import Position
from tests.refusals import refused
from tests.sim.games.moustache.building import card, cards, position

WHITE, BLACK = NAMES[:10], NAMES[10:]


def counted(ours, theirs, objectives="", tricks=(0, 0)):
    """The count of a round in which seats 0 and 2, with the crown, took `ours`, and seat 1 took `theirs`."""
    table = position("g0", "p0", "o0", objectives=objectives)
    view = table.state.view
    for team, names in enumerate((ours, theirs)):
        view.taken[team], view.tricks_won[team] = cards(names), tricks[team]
        view.team_stars[team] = sum(view.stars[card(name)] for name in names.split())
    table._step(settle_round)
    return table


def played_out(table, choice=0):
    while not table.over:
        table.play(table.moves()[choice])
    return table


@pytest.mark.parametrize(
    ("players", "jokers", "hand", "small_team_jokers"),
    [(3, True, 12, [3]), (4, True, 10, []), (5, True, 8, [1, 1]), (6, True, 7, []), (3, False, 12, [0])],
)
def test_the_deal(players, jokers, hand, small_team_jokers):
    state = Position(GAME, players, {"jokers": jokers}).state
    hands = [secrets.hand for secrets in state.secrets[:players]]
    assert sorted(seats.bit_count() for seats in state.view.members) == [players // 2, players - players // 2]
    assert [each.bit_count() for each in hands] == [hand] * players
    assert sum(hands).bit_count() == hand * players
    small = [each for seat, each in enumerate(hands) if in_small_team(state.view, seat)]
    assert [(each & JOKERS).bit_count() for each in small] == small_team_jokers
    assert (sum(hands) & JOKERS).bit_count() == sum(small_team_jokers)
    assert not sum(hands) & CHAMELEONS


def test_chameleons_are_shuffled_in_and_hands_stay_the_same_size():
    table = Position(GAME, 6, {"chameleons": True})
    assert sorted(GAME.all_cards(table.state)) == list(range(55))
    assert table.state.undealt.bit_count() == 55 - 42


@pytest.mark.parametrize(("crown", "low", "high"), [("any", 25, 55), ("small", 100, 100), ("large", 0, 0)])
def test_which_team_has_the_crown(crown, low, high):
    views = [Position(GAME, 5, {"crown": crown}, block=block).state.view for block in range(100)]
    assert low <= sum(in_small_team(view, view.crown) for view in views) <= high
    assert len({view.crown for view in views}) == 5
    assert all(view.team[view.crown] == 0 for view in views)


@pytest.mark.parametrize(
    ("options", "size"), [({}, 8), ({"chameleons": True}, 10), ({"chameleons": True, "pool": "beginner"}, 4)]
)
def test_objectives_are_drawn_white_black_white_black_from_the_pool(options, size):
    drawn = [[NAMES[each] for each in Position(GAME, 4, options, block=block).state.objectives] for block in range(50)]
    assert all(len(set(names)) == 4 for names in drawn)
    assert {name for names in drawn for name in names[::2]} == set(WHITE[:size])
    assert {name for names in drawn for name in names[1::2]} == set(BLACK[:size])


def test_the_beginners_objectives():
    assert WHITE[:4] == ("green_negative", "orange_double", "ones_three", "pass_three")
    assert BLACK[:4] == ("twos_win", "zero_passes", "fewest_stars", "reserve_last")


@pytest.mark.parametrize("options", [{"objectives": "twos_win,pink_plus"}, {"objective_count": 2}])
def test_rounds_beyond_the_list_add_no_rule(options):
    assert [event.objectives for event in played_out(Position(GAME, 4, options)).events("count")] == [1, 2, 2, 2]


@pytest.mark.parametrize(
    ("objectives", "name", "stars"),
    [
        ("", "b5", 3),
        ("", "c4", 2),
        ("", "Monkey", 0),
        ("green_negative", "g5", -3),
        ("green_negative", "c5", 3),
        ("orange_double", "o4", 4),
        ("pink_plus", "p0", 1),
        ("ones_three", "c1", 3),
        ("eights_minus", "c8", -3),
        ("chameleon_minus", "c5", -1),
        ("ones_three green_negative", "g1", -3),
        ("green_negative ones_three", "g1", 3),
        ("eights_minus green_negative", "g8", 3),
        ("eights_minus orange_double", "o8", -6),
        ("ones_three pink_plus", "p1", 4),
        ("chameleon_minus ones_three", "c1", 3),
        ("ones_three chameleon_minus", "c1", -1),
    ],
)
def test_white_objectives_change_the_running_stars_in_the_order_revealed(objectives, name, stars):
    view = position("g0", "p0", "o0", objectives=objectives).state.view
    assert (view.stars[card(name)], view.deck_stars) == (stars, sum(view.stars))


@pytest.mark.parametrize(
    ("ours", "theirs", "objectives", "tricks", "crown_won", "stars"),
    [
        pytest.param("g4", "g5", "", (0, 0), 0, 5, id="more stars win"),
        pytest.param("g5", "p5", "", (0, 0), 1, 6, id="a tie goes to the crown"),
        pytest.param("g4", "g5", "fewest_stars", (0, 0), 1, 5, id="fewer stars win"),
        pytest.param("g5", "p5", "fewest_stars", (0, 0), 1, 6, id="a tie still goes to the crown"),
        pytest.param("g2", "b5", "most_blue", (0, 0), 1, -1, id="more blue cards cost 5"),
        pytest.param("b2", "b5 c5", "most_blue", (0, 0), 0, 7, id="equal blue costs nothing"),
        pytest.param("g5", "b5", "most_blue fewest_stars", (0, 0), 0, 1, id="the penalty helps under fewest_stars"),
        pytest.param("g5", "g0", "three_tricks", (9, 3), 0, 3, id="three tricks win whatever the stars"),
        pytest.param("g5", "g0", "three_tricks fewest_stars", (3, 9), 1, 3, id="and under fewest_stars"),
        pytest.param("g0", "g5", "three_tricks", (3, 3), 0, 3, id="unless both teams have three"),
        pytest.param("g5", "g0", "", (9, 3), 1, 3, id="or it is not in force"),
    ],
)
def test_who_wins_the_round(ours, theirs, objectives, tricks, crown_won, stars):
    table = counted(ours, theirs, objectives, tricks)
    metrics = table.state.metrics
    assert (metrics.crown_round_wins, metrics.small_team_round_wins, metrics.stars) == (crown_won, 1 - crown_won, stars)
    assert [score > 0 for score in table.scores] == [crown_won, not crown_won, crown_won]


def test_each_winner_draws_a_different_token_of_the_round():
    table = played_out(Position(GAME, 6))
    tokens = Counter((event.round, event.token) for event in table.events("outcome") if event.won)
    assert tokens == Counter((round_, round_ + more) for round_ in range(1, 5) for more in range(3))
    assert sum(table.scores) == 42
    assert table.state.metrics.small_team_round_wins == 0


def test_without_token_luck_every_total_is_its_par():
    totals = played_out(Position(GAME, 6, {"token_luck": False})).events("total")
    assert [event.total for event in totals] == [event.par for event in totals]


def test_a_tie_is_shared_and_the_tokens_part_is_measured():
    table = position("g0", "p0", "o0", "b0")
    for seat, tokens in enumerate([(1, 2, 3, 0), (0, 0, 0, 4), (0, 0, 0, 6), (0, 0, 0, 0)]):
        table.state.secrets[seat].tokens[:] = tokens
        table.state.view.rounds_won[seat] = sum(1 << place for place, token in enumerate(tokens) if token)
    table._step(settle_game)
    metrics = table.state.metrics
    assert table.winners == [0, 2]
    assert (metrics.twins, metrics.twin_gap, metrics.token_upsets) == (1, 2, 1)
    assert (metrics.favourites, metrics.favourite_wins) == (1, 1)
    assert [event.par_lead_3 for event in table.events("total")] == [9, -9, -9, -9]


def test_teams_and_deals_depend_on_neither_the_play_nor_the_objectives():
    one, other = played_out(Position(GAME, 5)), played_out(Position(GAME, 5, {"objectives": "pass_three"}), -1)
    assert [(event.low_cards, event.high_cards) for event in one.events("deal")] == [
        (event.low_cards, event.high_cards) for event in other.events("deal")
    ]


def test_jokers_replace_animals_and_move_no_other_card():
    hands = [Position(GAME, 5, {"jokers": jokers}).state.dealt for jokers in (True, False)]
    assert sum(with_jokers & ~without for with_jokers, without in zip(*hands, strict=True)) & ~JOKERS == 0


@pytest.mark.parametrize(("length", "chameleons"), [(11, True), (44, False), (55, True), (55, False)])
def test_stars_go_by_number_or_by_colour_and_number(length, chameleons):
    given = [place % 50 for place in range(length)]
    stars = Position(GAME, 4, {"stars": given, "chameleons": chameleons, "objectives": "none"}).state.view.stars
    animals = 55 if chameleons else 44
    assert list(stars) == (given * 5)[:animals] + [0] * (58 - animals)


def test_stars_from_a_table_that_differs_by_colour(tmp_path):
    colours = ("blue", "orange", "pink", "green")
    rows = [f"{colour},{number},{len(colour)}" for colour in colours for number in range(11)]
    (tmp_path / "stars.csv").write_text("\n".join(["colour,number,stars", *rows]))
    table = Position(GAME, 4, {"stars": str(tmp_path / "stars.csv"), "objectives": "none"})
    assert list(table.state.view.stars[:44:11]) == [5, 4, 6, 4]
    assert not table.rules.stand_ins


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"stars": [1] * 44, "chameleons": True}, ["rules_do_not_fit", "stars", "44", "55"]),
        ({"objectives": "second_chameleon"}, ["rules_do_not_fit", "second_chameleon", "chameleons=true"]),
    ],
)
def test_options_that_do_not_fit_together_are_refused(options, why):
    with refused(*why):
        Position(GAME, 4, options)
