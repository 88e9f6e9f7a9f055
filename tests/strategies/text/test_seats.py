"""Words about other players, and the hints for words that a rule cannot use."""

import dataclasses
import random

import pytest

from montecard.analyses.experiment.setup import set_up
from montecard.sim.errors import InputError
from montecard.sim.games import BUILT_IN
from montecard.sim.loading.registry import find_game
from montecard.sim.model.position import Position
from montecard.strategies.text.expressions import evaluate
from montecard.strategies.text.interpreter import encode, feature_reader, interpreted_program
from montecard.strategies.text.rules import read_script
from montecard.strategies.text.seats import all_facts, seat_words, seats_of
from montecard.strategies.text.vocabulary import features_of
from tests.strategies.seating import SPICY, policy_of, rows, table_with

ADVICE = [
    ("spicy", "challenge when owner == leader"),
    ("spicy", "challenge when owner.passed_on_spice and trait == spice"),
    ("spicy", "never play when truth < 2 and next.challenge_rate > 0.2"),
    ("moustache", "play when position == 1 and partner.lacks"),
    ("cheese", "lay when card == cat and behind"),
    ("rummy111", "take when next.wants"),
]


def holds(condition, cards_won, seat=0, owner=-1):
    view = SPICY.view()
    view.players, view.seat, view.owner = len(cards_won), seat, owner
    view.cards_won[: len(cards_won)] = cards_won
    (rule,) = read_script(SPICY, f"decline when {condition}").rules
    return bool(evaluate(rule.condition, lambda leaf: features_of(SPICY)[leaf.value].value(view)))


@pytest.mark.parametrize(
    ("condition", "table"),
    [
        ("next.score == 7 and previous.score == 5 and me.score == 9", {"seat": 3}),
        ("next.score == 2 and previous.score == 9 and next.offset == 1 and previous.offset == 3", {}),
        ("leader.score == 9 and trailer.score == 2 and leader == previous and trailer != me", {}),
        ("behind and not leading and rank == 2 and next.rank == 4 and previous.leading", {}),
        ("max(others.score) == 7 and min(others.score) == 2 and all(others.behind) and leading", {"seat": 3}),
        ("any(others.leading) and not all(others.behind)", {}),
        ("owner == leader and leader == owner and owner.score == 9 and owner != next", {"owner": 3}),
        ("owner.score == 0 and owner != leader and owner != me", {}),
    ],
)
def test_seats_are_counted_from_the_mover(condition, table):
    assert holds(condition, [7, 2, 5, 9], **table)
    assert not holds(f"not ({condition})", [7, 2, 5, 9], **table)


def test_all_who_tie_are_leaders_and_the_first_clockwise_speaks_for_them():
    tie = "owner == leader and me == leader and leader.offset == 2 and not behind and not leading and rank == 1"
    assert holds(tie, [4, 4, 0, 4], seat=1, owner=0)


@pytest.mark.parametrize("name", ["leader", "behind", "next", "rank", "any", "lies"])
def test_a_files_own_parameter_wins_over_a_new_word(name):
    (rule,) = read_script(SPICY, f"param {name} = 3; challenge when pile == {name} and next.hand > 1").rules
    assert [(node.kind, node.value) for node in rule.nodes if not node.parts][:2] == [
        ("feature", "pile"),
        ("param", name),
    ]


@pytest.mark.parametrize(
    ("game", "advice"), [ADVICE[0], *(pytest.param(*each, marks=pytest.mark.slow) for each in ADVICE[1:])]
)
def test_ordinary_advice_applies_sometimes(game, advice):
    outcomes = set_up(game, [f"random but {advice}", "casual"], 4, None, 1).play(0, 200)
    assert 0 < outcomes.counts[0][advice] < outcomes.metric("decisions").sum() / 4


def test_a_word_about_the_owner_plays_as_the_feature_that_says_the_same():
    assert rows("threshold but challenge when owner.lies > 0 and owner.hand < 5") == rows(
        "threshold but challenge when owner_lies > 0 and owner_hand < 5"
    )


@pytest.mark.slow
def test_interpreted_rules_read_seats_as_compiled_ones_do():
    text = "challenge when owner == leader"
    table, (rule,) = table_with(f"random but {text}"), read_script(SPICY, text).rules
    compiled = table.play(0, 20).rows.tolist()
    interpreted = interpreted_program(SPICY, encode(SPICY, rule, {}), policy_of("random").program(SPICY))
    assert dataclasses.replace(table, programs=[interpreted, *table.programs[1:]]).play(0, 20).rows.tolist() == compiled


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_word_has_the_same_value_by_name_and_by_number(name):
    game, rng = find_game(name), random.Random(1)
    position, features, listed = Position(game, players=4, seed=1), features_of(game), game.move_list().moves
    for _ in range(40):
        position.play(rng.choice(position.moves()))
    view = position.view()
    action = next(each for each in game.actions if each.moves(view, listed))
    for word, (_, who, fact) in rng.sample(list(seat_words(game).items()), 60):
        if all(action.name in (each.actions or [action.name]) for each in (seats_of(game)[who], all_facts(game)[fact])):
            value = features[word].value(view, *[listed[0]] * bool(features[word].actions))
            assert feature_reader(game)(view, listed[0], features.number(word)) == value, word


@pytest.mark.parametrize(
    ("game", "rule", "hint"),
    [
        ("cheese", "never lay dog", 'write "never lay when card == dog"'),
        ("cheese", "lay the cat when behind", 'write "lay when card == cat and ..."'),
        ("moustache", "play unicorn", 'write "play when is_unicorn"'),
        ("spicy", "challenge the leader", 'write "challenge when owner == leader"'),
        ("spicy", "challenge when losing", 'Did you mean "behind"?'),
        ("spicy", "challenge when next_hand < 2", 'Did you mean "next.hand"?'),
        ("spicy", "challenge when opponent_score > 2", 'Did you mean "max(others.score)"?'),
        ("spicy", "challenge when leader > 2", 'join it to a fact, as in "leader.score"'),
        ("spicy", "challenge when next hand < 2", "with a point: next.hand"),
        ("spicy", "challenge when next's hand < 2", "as in next.hand"),
        ("spicy", "challenge when left.hand < 2", 'Did you mean "next"?'),
        ("spicy", "challenge when next.cards < 2", 'Did you mean "hand"?'),
        ("spicy", "challenge when others.hand < 2", "write max(others.hand) or min(others.hand)"),
        ("spicy", "challenge when any(others.hand < 2)", "compare its highest or lowest"),
        ("spicy", "challenge when next.hand", "next.hand is a number, not true or false"),
        ("spicy", "challenge when world > 2", "These speak of it: deck_left (cards left above World's End"),
        ("spicy", "pass when next.passed_on_spice", "a rule for pass cannot use it"),
        ("cheese", "draw when in_front == me", "a rule for draw cannot use it"),
        ("spicy", "param next.hand = 1", "has no point in it"),
        ("examples/kuhn.py", "bet when next.hand > 1", "lists no facts about seats"),
    ],
)
def test_a_hint_leads_somewhere(game, rule, hint):
    with pytest.raises(InputError) as caught:
        read_script(find_game(game), rule)
    assert hint in str(caught.value)
