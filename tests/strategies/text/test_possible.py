import itertools
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from montecard.sim.errors import InputError
from montecard.sim.games import BUILT_IN
from montecard.sim.loading.registry import find_game
from montecard.sim.model.position import Position
from montecard.strategies.text.expressions import evaluate, parse_expression
from montecard.strategies.text.possible import ANY, can_hold, declared_values, out_of_range
from montecard.strategies.text.rules import read_script
from montecard.strategies.text.scope import Scope
from montecard.strategies.text.vocabulary import actions_of, features_of


@pytest.mark.parametrize(
    ("game", "rule", "reason"),
    [
        ("moustache", "play when wins >= 2", "wins is 1 or 0"),
        ("moustache", "never play when trick > 2 and wins + is_last > 2", "is 1 or 0"),
        ("moustache", "play only when wins < 0", "wins is 1 or 0"),
        ("moustache", "play when max(others.has_played) == 2", "is 1 or 0"),
        ("cheese", "lay when card > 10", "card is one of"),
        ("spicy", "challenge when players > 6", "players is from 2 to 6"),
    ],
)
def test_a_rule_beyond_a_features_range_is_refused_as_it_is_read(game, rule, reason):
    with pytest.raises(InputError, match=f"can never apply, since .*{reason}"):
        read_script(find_game(game), rule)


@pytest.mark.parametrize(
    ("game", "rule"),
    [
        ("moustache", "play when trick == 3 and star_sign < 0"),
        ("moustache", "play when wins >= 2 or is_last"),
        ("cheese", "lay when slot == 3"),
        ("spicy", "challenge when chance(0)"),
        ("spicy", "challenge when 5 <= pile <= 3"),
    ],
)
def test_other_rules_are_read_and_so_are_the_empty_points_of_a_sweep(game, rule):
    assert read_script(find_game(game), rule).rules


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_built_in_features_keep_to_their_declared_values(name):
    game, rng = find_game(name), random.Random(1)
    features = {word: (each, declared_values(game, word)) for word, each in features_of(game).items()}
    position, listed = Position(game, game.usual_players), game.move_list().moves
    for _ in range(150):
        position = Position(game, rng.choice(game.players), seed=rng.randrange(999)) if position.over else position
        view, move = position.view(), rng.choice(position.moves())
        action = next(each.name for each in actions_of(game).values() if move in listed[: each.moves(view, listed)])
        for word, (feature, spans) in features.items():
            if spans != [ANY] and (not feature.actions or action in feature.actions):
                value = feature.value(view, move) if feature.actions else feature.value(view)
                assert any(low <= value <= high for low, high in spans), (word, value)
        position.play(move)


LEAVES = st.sampled_from(["wins", "is_last", "trick", "players", "0", "1", "2", "3", "-1", "0.5"])
NUMBERS = st.recursive(
    LEAVES,
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*/"), inner)
        | st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), inner, inner)
        | st.builds("{}({})".format, st.sampled_from(["abs", "-"]), inner)
    ),
    max_leaves=3,
)
CONDITIONS = st.recursive(
    st.builds("{} {} {}".format, NUMBERS, st.sampled_from(["<", "<=", "==", "!=", ">", ">="]), NUMBERS),
    lambda inner: st.builds("({} {} {})".format, inner, st.sampled_from(["and", "or", "and not"]), inner),
    max_leaves=3,
)


@given(CONDITIONS)
def test_a_condition_that_holds_for_some_values_is_never_called_impossible(text):
    game = find_game("moustache")
    tree = Scope(game, "play", ()).settle(parse_expression(text))
    if can_hold(game, tree) and not out_of_range(game, tree):
        return
    for values in itertools.product((0, 1), (0, 1), (-2, 0, 0.7, 1, 2, 3, 9), game.players):
        known = dict(zip(("wins", "is_last", "trick", "players"), values, strict=True))
        try:
            assert not evaluate(tree, lambda leaf, known=known: known[leaf.value])
        except ZeroDivisionError:
            continue
