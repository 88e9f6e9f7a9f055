import pytest

from montecard.reports.phrases import metric_name, seat_name
from montecard.reports.phrases.lexicon import names_in
from montecard.reports.phrases.names import (
    display_name,
    field_name,
    placeholder_name,
    player_name,
    the_player,
    value_name,
)
from montecard.sim.engine.match import metric_names
from montecard.sim.games import BUILT_IN
from montecard.sim.kit import Choice, Names
from montecard.sim.language import speaking
from montecard.sim.loading.registry import find_game
from montecard.strategies.spec import read_player, strategy_names
from montecard.strategies.text.seats import facts_of, seats_of
from montecard.strategies.text.vocabulary import actions_of, features_of
from tests.code_in_text import code_in, latin_in

SPICY = {"game": "spicy"}


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ("crowd(bluff=0.05)", "mixed crowd (bluffing 5%)"),
        ("person(skill=0.2:0.5, base=expert)", "fallible player (skill 20% to 50%, based on the expert)"),
        ("threshold(pile=3)", "3-card challenger"),
        ("threshold(pile={k})", "N-card challenger"),
        ("casual but never pass", "casual player (never pass)"),
        (
            "casual but never pass but challenge when pile >= 5",
            "casual player (challenge once the pile holds five cards; never pass)",
        ),
        ("casual but never pass; never copy; never tuck", "casual player (never pass; and 2 more rules)"),
        ("tips/slow_start.strategy(limit=4)", "“slow start” (limit 4)"),
        ("uncompiled mine.py:careful", "“careful”"),
        ("out/reply.player", "learned player “reply”"),
        ("club.crowd", "player like “club”"),
        ("The Saint=crowd(bluff=0.05)", "The Saint"),
        ("{style}", "each strategy"),
        ("expert (player 2)", "expert (listed third)"),
        *((label, label) for label in ("The Saint", "slow but steady", "my_bot", "v1.2", "<b>x</b>", "a (b", "1 + 1")),
    ],
)
def test_any_spec_has_a_name(spec, name):
    assert player_name(SPICY, spec) == name


def test_only_a_strategy_of_the_game_takes_an_article():
    specs = ("crowd(bluff=0.05)", "veteran", "mine.strategy")
    assert [the_player(SPICY, each) for each in specs] == ["the mixed crowd (bluffing 5%)", "veteran", "“mine”"]
    assert field_name(SPICY, "expert + threshold(pile=3)") == "experts and 3-card challengers"


@pytest.mark.parametrize(
    "specs",
    [
        ["a/mine.strategy", "b/mine.strategy"],
        ["casual but never pass; never copy; never tuck", "casual but never pass; never copy; tuck"],
    ],
)
def test_two_players_of_one_result_have_two_names(specs):
    assert len({player_name(SPICY | {"strategies": specs}, spec) for spec in specs}) == 2


def test_a_player_that_is_based_on_another_of_the_result_has_a_name():
    specs = ["search(base=out/a.player)", "out/a.player"]
    assert "“a”" in player_name(SPICY | {"strategies": specs}, specs[0])


@pytest.mark.parametrize(
    ("strategies", "rules", "label", "value", "said"),
    [
        (["casual but challenge when pile >= {k}"], {}, "cards in the pile", 3, "3"),
        (["casual but challenge when chance({k})"], {}, "chance to challenge", 0.5, "0.5"),
        (["casual but challenge when trait == {k}"], {}, "what is challenged", "spice", "spice"),
        (["crowd(bluff={k})", "crowd"], {}, "bluffing", 1, "1"),
        (["{k}", "crowd"], {}, "strategy", "The Saint=crowd(bluff=0.05)", "The Saint"),
        (["crowd", "{k}"], {}, "opponents", "expert", "experts"),
        (["crowd but {k}"], {}, "rule", "never pass", "Never pass"),
        (["crowd"], {"challenge_order": "{k}"}, "order of challengers", "clockwise", "round the table"),
    ],
)
def test_a_placeholder_is_named_after_what_it_stands_for(strategies, rules, label, value, said):
    data = SPICY | {"strategies": strategies, "changed_rules": rules, "varied": [{"name": "k", "kind": "placeholder"}]}
    assert (placeholder_name(data, "k"), value_name(data, "k", value)) == (label, said)


@pytest.mark.parametrize(
    ("metric", "name"),
    [
        ("challenges_won/challenges", "share of challenges that succeed"),
        ("passes / plays", "passes per card played"),
        ("trophies / ties", "ratio of trophies taken to shared wins"),
        ("seat_win_rate(2) - seat_score(0)", "win rate of the third seat minus score of the first seat"),
        ("count(play where pile > 3)", "number of plays in which the pile holds more than three cards"),
        (
            "mean(challenge.won where is_wild)",
            "share of challenges in which the challenger wins, among those in which it is a wild",
        ),
        ("mean(challenge.pile)", "average number of cards in the pile over challenges"),
    ],
)
def test_a_metric_expression_has_a_name(metric, name):
    assert metric_name(SPICY, metric) == name


def test_places_are_counted_from_one():
    assert seat_name(0) == "the first seat"
    assert display_name({"game": "rummy111"}, "move", "replace position 3") == "replace your fourth card from the left"
    assert value_name({"game": "rummy111", "event": "take"}, "slot", 0) == "first"


def names_of(game):
    """The name of everything that a game declares."""
    data = {"game": game.name}
    kinds = {"option": [each.name for each in game.options], "action": actions_of(game), "feature": features_of(game)}
    kinds |= {"metric": metric_names(game), "event": [each.name for each in game.events]}
    yield from (display_name(data, kind, word) for kind, words in kinds.items() for word in words)
    for option in (each for each in game.options if isinstance(each, Choice | Names)):
        yield from (value_name(data, option.name, each) for each in option.choices)
    for feature in game.features:
        yield from (value_name(data, feature.name, label) for label in feature.labels)
    for event in game.events:
        own = data | {"event": event.name}
        yield from (display_name(own, "event_field", field) for field in event.fields)
        yield from (value_name(own, field, label) for field, labels in event.labels.items() for label in labels)
        yield from (metric_name(data, f"mean({event.name}.{field} where {field} > 0)") for field in event.fields)
    for strategy in strategy_names(game):
        for parameter in read_player(game, strategy).policy.parameters:
            yield from (name(data, f"{strategy}({parameter}=1)") for name in (player_name, field_name))


@pytest.mark.parametrize("name", BUILT_IN)
def test_everything_in_a_game_has_a_name_in_both_languages(name):
    assert [each for each in names_of(find_game(name)) if code_in(each)] == []
    with speaking("ja"):
        assert [each for each in names_of(find_game(name)) if code_in(each) or latin_in(each)] == []


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_phrase_is_about_a_word_of_the_game(name):
    game, names = find_game(name), names_in(name)
    orders = [key.partition(" ") for key in names["order"]]
    keys = [key for kind in ("condition", "highest", "lowest", "once", "bounds", "term") for key in names[kind]]
    words = {key.split()[0] for key in (*keys, *(test for _, _, test in orders if test))}
    assert words <= {"*", *features_of(game), *seats_of(game)}
    assert {action for action, _, _ in orders} <= set(actions_of(game))
    assert {key.split()[0] for key in names["fact_condition"]} == set(names["fact"]) == set(facts_of(game))
    assert {*names["who"], *names["several"]} == set(seats_of(game))


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_feature_of_a_move_is_known_by_its_preference_or_its_labels(name):
    unlabelled = [each for each in find_game(name).features if not each.labels]
    assert {each.name for each in unlabelled if each.actions} == set(names_in(name)["highest"])


@pytest.mark.parametrize("name", BUILT_IN)
def test_no_condition_shares_its_words_and_so_its_translation_with_a_name(name):
    """In Japanese the name of a fact ends in "whether or not"."""
    conditions = {words for kind in ("condition", "event_condition") for words in names_in(name)[kind].values()}
    assert not conditions & set(names_in(name)["feature"].values())


@pytest.mark.parametrize(
    ("description", "name"),
    [
        ("the card on offer", "the card on offer"),
        ("that each player starts with", "top chips that each player starts with"),
        ("the chips on it", "top chips"),
        ("from 2 to 14, the ace", "top chips"),
        ("a_b + c", "top chips"),
    ],
)
def test_a_users_word_is_named_by_its_description_if_that_stands_alone(description, name):
    data = {"game": "mine", "descriptions": {"feature": {"top_chips": description}}}
    assert display_name(data, "feature", "top_chips") == name
