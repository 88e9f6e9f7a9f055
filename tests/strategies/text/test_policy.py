"""Generated and interpreted rules against a plain reading of their text, which Python itself evaluates."""

import copy
import functools
import itertools
import random
import re
from collections import Counter
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from montecard.sim.compiler.notices import on_compile
from montecard.sim.kernel.streams import Stream, open_stream, uniform
from montecard.sim.loading.registry import find_game, game_names
from montecard.sim.model.parts import in_grid
from montecard.sim.model.position import Position
from montecard.sim.model.programs import FAILED, call_program
from montecard.strategies.built_in import strategies_of
from montecard.strategies.spec import read_player
from montecard.strategies.text import assemble
from montecard.strategies.text.steps import grid_of
from montecard.strategies.text.vocabulary import features_of
from tests.strategies.seating import SPICY, failure, play, policy_of, rows


@pytest.fixture(autouse=True, scope="module")
def any_rule_is_read():
    """Rules that are made at random often cannot apply, and must be played rightly all the same."""
    with mock.patch("montecard.strategies.text.rules.out_of_range", return_value=[]):
        yield


@functools.cache
def views_of(game):
    return views_with(game, {"copy_cat": True, "change_your_luck": True} if game is SPICY else {})


def views_with(game, variants):
    rng, views = random.Random(1), []
    position = Position(game, game.usual_players, variants)
    while not position.over and len(views) < 120:
        views.append(position.view())
        position.play(rng.choice(position.moves()))
    return views


def made_up_rules(game, rng, count):
    """Each as (kind, action, condition, preference)."""

    def number(action, depth):
        words = [word for word, feature in features_of(game).items() if action in feature.actions] * 8
        words = [*words[:4], *words[-4:], "players", "seat", game.features[0].name]
        if depth == 0 or rng.random() < 0.4:
            return rng.choice([*words, "1", "2", "0.5", "-3"])
        a, b = number(action, depth - 1), number(action, depth - 1)
        forms = [f"{a} + {b}", f"{a} - ({b})", f"{a} * {b}", f"{a} / (abs({b}) + 1)", f"-({a})", f"min({a}, {b}, 4)"]
        return rng.choice([*forms, f"max({a}, {b})", f"({condition(action, depth - 1)})"])

    def condition(action, depth):
        a, b, sign = number(action, depth), number(action, 0), rng.choice(["<", "<=", ">", ">=", "==", "!="])
        if depth == 0 or rng.random() < 0.5:
            return rng.choice([f"{a} {sign} {b}"] * 3 + [f"0 < {a} {sign} {b}", "chance(0.6)", "chance(seat / 3)"])
        a, b = condition(action, depth - 1), condition(action, depth - 1)
        return rng.choice([f"{a} and {b}", f"{a} or {b}", f"not {a}"])

    names = [action.name for action in game.actions]
    for action in rng.choices([*names, *names[:1] * 3], k=count):
        kind = rng.choice(["when", "when", "only when", "never"])
        when = condition(action, 2) if kind == "only when" or rng.random() < 0.85 else ""
        prefer = number(action, 2) if kind != "never" and rng.random() < 0.5 else ""
        alone = features_of(game).get(prefer.strip("-()"))
        is_number = not prefer.strip("-().0123456789")
        yield kind, action, when, "" if is_number or (alone and not alone.actions) else prefer


def text_of(rules):
    def line(kind, action, when, prefer):
        start = {"never": f"never {action}", "only when": f"{action} only"}.get(kind, action)
        return start + f" when {when}" * bool(when) + f" prefer {prefer}" * bool(prefer)

    return "; ".join(line(*rule) for rule in rules)


def listed(game, view, list_moves):
    moves = game.move_list().moves
    return list(moves[: list_moves(view, moves)])


def reader(game, view, text, rng):
    """The value of an expression for a move, with one draw for each `chance` in it."""
    draws, numbers = [uniform(rng) for _ in range(text.count("chance("))], itertools.count()
    code = re.sub(r"chance\(", lambda _: f"chance({next(numbers)}, ", text)
    features = {word: feature for word, feature in features_of(game).items() if re.search(rf"\b{word}\b", text)}

    def value(move):
        words = {word: each.value(view, move) if each.actions else each.value(view) for word, each in features.items()}
        return eval(code, {"chance": lambda draw, p: draws[draw] < p, **words})

    return value


def plain_reading(game, rules, base, view, rng):
    """The moves that may be made, and how often each rule fires."""
    steps = [step for rule in rules for step in [rule, *[("never", rule[1], "", "")] * (rule[0] == "only when")]]
    left, fired, best = listed(game, view, game.legal_moves), [0] * len(steps), []
    for place, (kind, action, when, prefer) in enumerate(steps):
        own = listed(game, view, next(each.moves for each in game.actions if each.name == action))
        if not (moves := [move for move in own if move in left]):
            continue
        meets, score = reader(game, view, when or "True", rng), reader(game, view, prefer or "0", rng)
        moves = [move for move in moves if meets(move)]
        if moves and kind != "never":
            top = max(map(score, moves))
            best, fired[place] = [move for move in moves if score(move) == top], 1
            break
        if moves and len(moves) < len(left):
            left, fired[place] = [move for move in left if move not in moves], 1
    strategy = strategies_of(game)[base]
    params = strategy.params()
    for name, field in strategy.parameters.items():
        setattr(params, name, field.default)
    move = strategy.choose(view, params, strategy.memory(), rng)
    return [move] if move in (best or left) else best or left, fired


def stream(seed):
    rng = Stream()
    open_stream(rng, seed)
    return rng


def decide(program, view, rng):
    params, memory = np.frombuffer(program.params, np.int64).copy(), np.zeros(program.memory_size + 8, np.uint8)
    move = call_program(program.address, view, params.ctypes.data, memory.ctypes.data, rng)
    return move, [int(params[offset // 8]) for offset in program.counters.values()]


def check_against_plain_reading(game, rules, base, views, compiled):
    policy = read_player(game, f"{base} but {text_of(rules)}").policy
    program = policy.program(game) if compiled else policy.uncompiled_program(game, print)
    for seed, view in enumerate(views):
        allowed, fired = plain_reading(game, rules, base, copy.copy(view), stream(seed))
        move, counts = decide(program, view, stream(seed))
        assert (move in allowed, counts) == (True, fired), policy.spec


@settings(max_examples=100)
@given(st.integers(), st.sampled_from(["random", "threshold"]), st.sampled_from([0, 2, 32]))
def test_rules_choose_as_a_plain_reading_does(seed, base, most_compiled):
    rng = random.Random(seed)
    rules = list(made_up_rules(SPICY, rng, rng.randint(1, 5)))
    with mock.patch.object(assemble, "MOST_RULES_COMPILED", most_compiled):
        check_against_plain_reading(SPICY, rules, base, rng.sample(views_of(SPICY), 12), compiled=False)


@pytest.mark.parametrize("name", game_names())
def test_rules_read_alike_in_every_game(name):
    game, rng = find_game(name), random.Random(2)
    for _ in range(8):
        rules = list(made_up_rules(game, rng, 4))
        check_against_plain_reading(game, rules, "random", views_of(game)[::10], compiled=False)


def test_compiled_rules_choose_as_a_plain_reading_does():
    rules = [
        ("when", "play", "truth == 2 and chance(0.5)", "-declared_number"),
        ("never", "play", "truth == 0 or card_number / (pile + 1) > 4", ""),
        ("only when", "challenge", "1 < pile <= 3", ""),
        ("when", "play", "hand > 6 and truth == 1", "min(card_number, 7) - is_wild"),
        ("when", "play", "chance(0.9) and not is_wild", ""),
        *made_up_rules(SPICY, random.Random(3), 8),
    ]
    with mock.patch.object(assemble, "MOST_RULES_COMPILED", 5):
        check_against_plain_reading(SPICY, rules, "threshold", views_of(SPICY), compiled=True)


def ranked_rules(rng):
    def number():
        a, b = (rng.choice([word for each in grid_of(SPICY)[1].variants for word in each.features]) for _ in range(2))
        return rng.choice([f"-{a}", f"{a} - 2 * {b}", f"min({a}, 3) + 0", f"abs({a} - 4.5)", f"({a} > {b}) + {a}"])

    for _ in range(rng.randint(1, 6)):
        guard = rng.choice(["", "", "", "pile > 1 and ", "chance(0.5) and "])
        test = rng.choice([f"{number()} < 2", f"1 <= {number()} < 3", f"not ({number()} > 0 or is_wild)"])
        kind = rng.choice(["when"] * 4 + ["only when", "never", "never"])
        test += rng.choice(["", "", " and hand > 3", " and chance(0.7)"])
        yield kind, "play", guard + test, rng.choice(["", number()]) * (kind != "never")


@settings(max_examples=40)
@given(st.integers(), st.sampled_from(["random", "threshold"]))
def test_a_table_of_ranks_makes_the_very_moves_that_listing_them_does(seed, base):
    rng = random.Random(seed)
    policy = policy_of(f"{base} but {text_of(ranked_rules(rng))}")
    ranked = policy.uncompiled_program(SPICY, print)
    with mock.patch.object(assemble, "ranks_needed", lambda game, rule: 0):
        listing = policy.uncompiled_program(SPICY, print)
    for view in rng.sample([view for view in views_of(SPICY) + turned_views() if view.phase == 0], 6):
        streams = stream(seed % 99), stream(seed % 99)
        assert decide(ranked, view, streams[0]) == decide(listing, view, streams[1]), policy.spec
        assert streams[0].position == streams[1].position


@functools.cache
def turned_views():
    return views_with(SPICY, {"turn_it_up": True, "we_love_chili": True, "start_it_up": True, "hand_size": 12})


def test_a_grid_says_what_its_action_and_features_do():
    action, grid = grid_of(SPICY)
    examples = [variants.views() for variants in grid.variants]
    for view in views_of(SPICY) + turned_views():
        moves = listed(SPICY, view, SPICY.actions[action].moves)
        rows, columns = grid.rows(view), grid.columns(view)
        assert moves == [move for move in range(-1, 1030) if in_grid(rows, columns, move)]
        for variants, likes in zip(grid.variants, examples, strict=True):
            like = likes[grid.variants[-1].number(view) % len(likes)]
            assert like is likes[variants.number(view)]
            for value in (features_of(SPICY)[word].value for word in variants.features):
                assert [value(view, move) for move in moves] == [value(like, move) for move in moves]


SLOW_WORDS = {
    "spicy": "never play when truth < 2 and next.challenge_rate > 0.1 and chance(0.8);"
    " pass when behind and chance(0.2);"
    " challenge when owner.passed_on_spice or chance(0.3) prefer trait; play when unseen > 1 and behind prefer -step",
    "cheese": "lay when behind and (leader.prey >= 1 or chance(0.3)) and card != dog prefer points;"
    " never pick when max(others.score) > 1 and in_front.mice > 1; draw when behind and chance(0.5)",
    "moustache": "never play when any(rivals.lacks) and stars >= 1; play when wins and trick_stars / trick > 1"
    " prefer -stronger_out; play when chance(0.5) and winner == leader and number > 4 prefer profit",
    "rummy111": "take when new_keepers >= 1 and missing > 3 and face_up prefer -missing_after;"
    " never place when next.wants_dropped; place when missing > 3 and gap < 40 and missing_after <= missing"
    " prefer run_clowns_after + run_length_after + keepers_after - missing_up_after",
}


@pytest.mark.parametrize("name", SLOW_WORDS)
def test_testing_cheap_parts_first_makes_the_very_moves_that_the_written_order_does(name):
    game, fired = find_game(name), 0
    policy = read_player(game, f"random but {SLOW_WORDS[name]}").policy
    staged = policy.uncompiled_program(game, print)
    with mock.patch.object(assemble, "MOST_RULES_COMPILED", 0):
        interpreted = policy.uncompiled_program(game, print)
    for seed, view in list(enumerate(views_of(game)))[:: 1 if game is SPICY else 7]:
        streams = stream(seed), stream(seed)
        move, counts = decide(staged, view, streams[0])
        assert (move, counts, streams[0].position) == (*decide(interpreted, view, streams[1]), streams[1].position)
        fired += sum(counts)
    assert fired > 3


def test_a_slow_feature_is_worked_out_only_when_the_quick_parts_hold_and_only_once():
    game = find_game("cheese")
    policy = read_player(game, "random but lay when behind and card == dog; lay when behind and card == dog").policy
    program, counts = policy.uncompiled_program(game, print), Counter()
    for view in views_of(game):
        with mock.patch("montecard.sim.games.cheese.features.settle") as settle:
            decide(program, view, stream(0))
        may_lay_dog = "lay dog" in [game.name_move(view, move) for move in listed(game, view, game.legal_moves)]
        assert settle.call_count == may_lay_dog * view.queue_count
        counts[may_lay_dog] += 1
    assert min(counts[True], counts[False]) > 0


def test_any_number_of_rules_about_cards_alone_are_a_few_tables():
    rules = [("when", "play", f"card_number == {n % 11} and declared_number > {n // 11}", "truth") for n in range(100)]
    policy = policy_of(f"threshold but {text_of(rules)}")
    assert [len(group.rules) for group in assemble._compiled_groups(SPICY, policy.script.rules)] == [85, 15]
    check_against_plain_reading(SPICY, rules, "threshold", turned_views()[:40], compiled=False)


def test_500_different_rules_at_full_depth_can_be_played():
    deep = "min(9, " * 49 + "hand" + ")" * 49
    rules = [("never", "pass", f"{deep} > 5", "")] * 5 + [("when", "tuck", "0 > 1", "")] * 32
    rules += made_up_rules(SPICY, random.Random(4), 463)
    check_against_plain_reading(SPICY, rules, "random", views_of(SPICY)[::10], compiled=False)


def choices(spec, view, times=600):
    program = policy_of(spec).uncompiled_program(SPICY, print)
    return Counter(SPICY.name_move(view, decide(program, view, stream(seed))[0]) for seed in range(times))


def at_a_challenge():
    return next(view for view in views_of(SPICY) if "challenge spice" in moves_by_name(view))


def moves_by_name(view):
    return [SPICY.name_move(view, move) for move in listed(SPICY, view, SPICY.legal_moves)]


@pytest.mark.parametrize(
    ("rules", "shares"),
    [
        ("challenge when chance(0.3) and trait < 5", {"challenge spice": 0.15, "challenge number": 0.15}),
        ("challenge when trait == number and chance(1/3)", {"challenge number": 1 / 3}),
        ("never decline", {"challenge spice": 0.5, "challenge number": 0.5}),
        ("never challenge; never decline", {}),
    ],
)
def test_chance_is_drawn_once_a_decision_and_what_is_left_is_picked_evenly(rules, shares):
    counts = choices(f"honest but {rules}", at_a_challenge())
    expected = {**shares, "decline": 1 - sum(shares.values())}
    assert {move: counts[move] / 600 for move in expected} == pytest.approx(expected, abs=0.05)


def test_the_rule_for_threshold_plays_the_very_games_that_threshold_does():
    assert rows("threshold but challenge only when pile >= 3", 2000) == rows("threshold(pile=3)", 2000)


def test_other_numbers_compile_nothing():
    play("threshold but challenge only when pile >= 3")
    with on_compile(lambda: pytest.fail("compiled")):
        assert rows("threshold but challenge only when pile >= 2") == rows("threshold(pile=2)")
        assert rows("threshold(pile=9) but param k = 4; challenge only when pile >= k") == rows("threshold(pile=4)")


def test_each_rule_of_each_layer_has_its_own_count():
    counts = play("threshold but never challenge; tuck but never challenge").counts[0]
    assert list(counts) == ["never challenge #2", "never challenge", "tuck"]
    assert counts["never challenge #2"] == counts["never challenge"] > counts["tuck"] == 0


def test_a_division_by_zero_in_play_names_its_rule(tmp_path):
    (tmp_path / "mine.strategy").write_text("extends honest\ntuck\nchallenge when hand / (pile - 2) > 99")
    message = failure(f'"{tmp_path}/mine.strategy" but never pass')
    assert "mine.strategy, line 3: this divided by zero" in message


@pytest.mark.parametrize("most_compiled", [0, 32])
def test_a_test_before_a_division_guards_it(most_compiled):
    def move(condition):
        program = policy_of(f"honest but challenge when {condition}").uncompiled_program(SPICY, lambda why: None)
        return decide(program, at_a_challenge(), stream(0))[0]

    with mock.patch.object(assemble, "MOST_RULES_COMPILED", most_compiled):
        assert move("trait > 0 and pile / trait > 0") == move("trait == number") != FAILED
        assert move("pile / trait > 0") == FAILED
