import itertools
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from montecard.sim.engine.match import Match
from montecard.sim.games.spicy import GAME
from montecard.sim.games.spicy.cards import CARD_NAMES, SPICES
from montecard.sim.games.spicy.state import HISTORY
from montecard.sim.kernel.streams import Stream, open_stream, subkey
from montecard.sim.model.position import Position
from montecard.sim.model.rules import settle_rules
from montecard.strategies.contract import settle_params
from montecard.strategies.games.spicy import CASUAL, EXPERT, HONEST, THRESHOLD
from montecard.strategies.games.spicy.reference import best_pair
from montecard.strategies.spec import read_player
from tests.sim.games.spicy.positions import SPICE_IT_UP, position, unchallenged, wander

TWO = "chili 1, pepper 7"
ALL_SIX = dict.fromkeys(SPICE_IT_UP, True)


def shares(outcomes):
    return outcomes.winners / outcomes.winners.sum(axis=1, keepdims=True)


def win_rate(spec, field, players=4, rules=None, games=3000):
    programs = [read_player(GAME, name).policy.program(GAME) for name in [spec, *[field] * (players - 1)]]
    outcomes = Match(settle_rules(GAME, players, rules), programs, 1, players).play(0, games)
    return shares(outcomes)[outcomes.seating == 0].mean()


def choices(strategy, table, tries=1, memory=None, **given):
    """The names of the moves that it makes here, over so many streams."""
    params, view, rng, names = strategy.params(), table.view(), Stream(), set()
    for name, value in settle_params(strategy.name, strategy.parameters, given).items():
        setattr(params, name, value)
    for key in range(tries):
        open_stream(rng, subkey(1, key))
        names.add(GAME.name_move(view, strategy.choose(view, params, memory or strategy.memory(), rng)))
    assert bytes(view) == bytes(table.view())
    return names


def test_four_threshold_players_match_the_c_program():
    games, program = 100_000, read_player(GAME, "threshold").policy.program(GAME)
    outcomes = Match(settle_rules(GAME, 4), [program] * 4, 1, 1).play(0, games)
    for values, expected, rounding in [
        (outcomes.metric("plays"), 36.26, 0.005),
        (shares(outcomes), [0.317, 0.220, 0.227, 0.237], 0.0005),
    ]:
        assert np.all(abs(values.mean(axis=0) - expected) < 3 * values.std(axis=0) / games**0.5 + rounding)


def rank_by_the_rule(name, turn_it_up):
    card, declaration = name.removeprefix("play ").split(" as ")
    (spice, number), (said_spice, said_number) = card.split(), declaration.split()
    on_spice = spice == said_spice or card == "spice wild"
    on_number = number == said_number or card == "number wild" or (turn_it_up and {number, said_number} == {"6", "9"})
    return -(on_spice + on_number), int(said_number), SPICES.index(said_spice), CARD_NAMES.index(card)


@given(
    hand=st.lists(st.sampled_from(CARD_NAMES), min_size=1, max_size=7, unique=True),
    top=st.sampled_from([None, *CARD_NAMES[:30]]),
    rules=st.fixed_dictionaries(dict.fromkeys(SPICE_IT_UP[:3], st.booleans())),
)
@settings(max_examples=500)
def test_the_best_pair_is_the_truest_then_by_number_spice_and_card(hand, top, rules):
    table = position(", ".join(hand), players=2, after=top, pile=1, **rules)
    plays = table.named_moves()
    del plays["pass"]
    assert best_pair(table.view()) == plays[min(plays, key=lambda name: rank_by_the_rule(name, rules["turn_it_up"]))]


@pytest.mark.parametrize(("hand", "move"), [(TWO, "play chili 1 as chili 1"), ("spice wild, pepper 7", "pass")])
def test_honest_plays_a_true_card_or_passes(hand, move):
    assert choices(HONEST, position(hand)) == {move}


def test_threshold_challenges_from_its_pile_size_on_a_coin_and_honest_never():
    table = position(TWO, after="chili 2", pile=3)
    table.play("play pepper 7 as chili 4")
    assert choices(THRESHOLD, table, 9) == choices(HONEST, table, 9) == {"decline"}
    assert choices(THRESHOLD, table, 9, pile=4) == {"challenge spice", "challenge number"}


@pytest.mark.parametrize("strategy", [HONEST, THRESHOLD])
@pytest.mark.parametrize(("hand", "move"), [("chili 9, chili 6", "copy with chili 6"), ("spice wild", "decline")])
def test_the_references_copy_only_with_the_first_true_card(strategy, hand, move):
    table = position(TWO, hand, after="chili 2", pile=1, copy_cat=True, turn_it_up=True)
    table.play("play pepper 7 as chili 9", "decline", "decline")
    assert choices(strategy, table) == {move}


@pytest.mark.parametrize("strategy", [HONEST, THRESHOLD])
def test_the_references_never_tuck(strategy):
    table = position(TWO, after="chili 2", pile=1, change_your_luck=True)
    table.play("play pepper 7 as chili 5")
    assert choices(strategy, table) == {"stop"}


def test_the_expert_wins_65_percent_against_three_threshold_players():
    assert win_rate("expert", "threshold", games=20_000) > 0.65


@pytest.mark.parametrize("players", GAME.players)
@pytest.mark.parametrize("rules", [{}, ALL_SIX], ids=["plain", "spiced"])
def test_each_rung_of_the_ladder_beats_the_one_below(players, rules):
    for upper, lower in itertools.pairwise(["expert", "casual", "random"]):
        assert win_rate(upper, lower, players, rules, 3000) > 1 / players + 0.03


@pytest.mark.parametrize(
    "reply",
    [
        "honest",
        "casual",
        *(f"threshold(pile={pile})" for pile in (1, 2, 3, 4, 5, 6, 8, 1000)),
        *(f"expert({name}={value})" for name, field in EXPERT.parameters.items() for value in (field.low, field.high)),
        "expert but play when best_truth < 2 and number_right prefer -declared_number",
    ],
)
def test_no_plain_reply_wins_30_percent_against_three_experts(reply):
    assert win_rate(reply, "expert", games=4000) < 0.30


@pytest.mark.parametrize(
    "rules",
    [
        {"copies": 1, "spice_wilds": 0, "number_wilds": 0, "hand_size": 1, "end_depth": 26},
        {"copies": 10, "hand_size": 40, "end_depth": 150, "trophies": 100, "trophies_to_win": 100},
        {"copies": 10, "end_depth": 280, "end_jitter": 300, "trophy_points": 1000, "trophies": 50, "penalty_draw": 1},
        {"spice_wilds": 30, "number_wilds": 30, "penalty_draw": 100, "pass_draw": 100, "trophy_points": 0},
    ],
    ids=["tiny", "large hands", "long", "harsh"],
)
def test_moves_stay_legal_under_extreme_options(rules):
    for spiced in ({}, ALL_SIX):
        assert 0 < win_rate("expert", "casual", rules={**rules, **spiced}, games=400) <= 1


@pytest.mark.parametrize("strategy", [CASUAL, EXPERT], ids=lambda strategy: strategy.name)
def test_moves_stay_legal_when_seldom_asked_or_with_a_blank_memory(strategy):
    rules = {**ALL_SIX, "copies": 8, "end_depth": 200, "trophies": 99, "trophies_to_win": 99}
    memories, rng, longest = [strategy.memory() for _ in range(3)], random.Random(1), 0
    for table in wander(Position(GAME, 3, rules, seed=2), rng):
        if rng.random() < 0.06:
            memory = rng.choice([None, memories[table.mover], memories[table.mover]])
            assert choices(strategy, table, memory=memory) <= table.named_moves().keys()
            longest = table.state.view.history_length
    assert longest > HISTORY


@pytest.mark.parametrize(("hand", "challenges"), [("chili 7, chili 7, chili 7", True), ("wasabi 7, pepper 7", False)])
def test_the_expert_counts_cards(hand, challenges):
    table = position("chili 1, pepper 7, pepper 1, pepper 2, pepper 3, wasabi 1", hand, TWO)
    table.play("pass", "pass")
    unchallenged(table, "play chili 1 as chili 1")
    table.state.view.pile = 3
    table.play("play pepper 7 as chili 7")
    assert ("decline" not in choices(EXPERT, table)) == challenges


def test_the_expert_challenges_a_last_card_that_would_win_the_game():
    table = position("chili 1", trophies_to_win=1)
    table.play("play chili 1 as chili 1")
    assert "decline" not in choices(EXPERT, table, 5)


def test_the_expert_plays_true_on_a_large_pile():
    table = position("chili 9, chili 4, spice wild", after="chili 7", pile=8)
    assert choices(EXPERT, table, 5) == {"play chili 9 as chili 9"}
