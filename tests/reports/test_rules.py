import pytest

from montecard.reports.phrases.names import names_in
from montecard.reports.phrases.rules import in_words
from montecard.sim.games import BUILT_IN
from montecard.sim.kit import Choice
from montecard.sim.language import speaking
from montecard.sim.loading.registry import find_game
from montecard.strategies.text.vocabulary import actions_of, features_of


def described(game, action, mode="do", tests=(), prefer=(), has_rivals=True):
    """Tests of a move's features narrow, except those of the queue in which a card is being laid."""
    narrow = {"truth", "colour", "stars", "trait", "new_keepers", *["card"] * (game != "mine")}
    rule = {"action": action, "decision": 0, "mode": mode, "has_rivals": has_rivals}
    rule["tests"] = [
        dict(zip(("narrows", "feature", "sign", "value", "label"), (test[0] in narrow, *test, None), strict=False))
        for test in tests
    ]
    return rule | {"prefer": [{"feature": each.lstrip("-"), "lowest": each[0] == "-"} for each in prefer]}


def worded(game, *rule):
    return in_words({"game": game, "advice": [described(game, *rule)]})[0]


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        (
            ("spicy", "challenge", "do", [("pile", ">=", 5), ("wilds", "==", 1), ("trophies", "<=", 0)]),
            "If the pile has at least 5 cards, you hold exactly 1 wild and you have no trophies, challenge.",
        ),
        (
            ("spicy", "challenge", "only", [("owner_hand", "<=", 0), ("trait", "==", 0, "spice")]),
            "If the last player has no cards left, challenge the spice. "
            "In any other case, do not challenge unless you must.",
        ),
        (("spicy", "play", "never", [("truth", "<=", 0)]), "Never tell a plain lie."),
        (("moustache", "play", "do", [("position", "<=", 1)], (), False), "If you lead, play a card as usual."),
        (("cheese", "lay", "do", (), ["-is_marked"], False), "Lay a card. Go for an unmarked card."),
        (("spicy", "pass", "never"), "Never pass."),
        (
            ("spicy", "play", "do", (), ["truth", "-card_number"]),
            "Whenever you can, play the truest card. In a tie, go for your lowest card.",
        ),
        (("moustache", "play", "do", (), ["-strength"], False), "Play the weakest card."),
        (
            ("moustache", "pass", "do", [("stars", ">=", 1)], ["-strength"], False),
            "Pass on the weakest card, as long as the card has stars.",
        ),
        (
            ("moustache", "play", "do", [("twos_win", "==", 1), ("colour", "!=", 0, "green")]),
            "Play a card if the objective twos_win is in force and the card's colour is not green.",
        ),
        (
            ("cheese", "lay", "do", [("behind_cat", "==", 1), ("card", "==", 4, "dog")], (), False),
            "If the queue ends in a rival's cat, lay your dog.",
        ),
        (
            ("rummy111", "take", "never", [("card", ">=", 2), ("new_keepers", "<=", 0)]),
            "Do not take a face-up card if it adds no keeper.",
        ),
        (("mine", "bet", "do", [("card", "<=", 0)], ["-size"]), "If card is at most 0, bet. Go for the lowest size."),
    ],
)
def test_a_rule_in_plain_words(rule, words):
    assert worded(*rule) == words


def test_a_rule_in_japanese():
    with speaking("ja"):
        words = worded("spicy", "challenge", "never", [("pile", "<=", 2), ("wilds", "<=", 0)])
    assert words == "場の枚数が2以下、かつ手札のワイルドの枚数が0なら、チャレンジするのはやめる。"


def test_a_rule_follows_on_from_the_last_only_if_that_could_have_made_the_same_decision():
    fat, plain = (described("cheese", "lay", "do", [("card", "==", 0, card)]) for card in ("fat_mouse", "mouse"))
    words = in_words({"game": "cheese", "advice": [described("cheese", "draw") | {"decision": 1}, fat, plain]})
    assert words[1:] == ["Whenever you can, lay a fat mouse.", "Otherwise, lay a plain mouse."]


def test_a_rule_for_moves_that_the_last_struck_out_applies_only_if_they_are_forced():
    rules = [("take", "only", [("new_keepers", ">=", 1)]), ("take", "do", [("card", "<=", 0)])]
    words = in_words({"game": "rummy111", "advice": [described("rummy111", *rule) for rule in rules]})
    assert words[1] == "If you must, take a face-down card."


@pytest.mark.parametrize("game", BUILT_IN)
def test_every_phrase_is_about_a_feature_of_the_game(game):
    keys = [key for kind in ("condition", "highest", "lowest") for key in names_in(game)[kind]]
    orders = [key.partition(" ") for key in names_in(game)["order"]]
    keys += [*names_in(game).get("term", ()), *(test for _, _, test in orders if test)]
    assert {key.split()[0] for key in keys} <= {"*", *features_of(find_game(game))}
    assert {action for action, _, _ in orders} <= set(actions_of(find_game(game)))


@pytest.mark.parametrize("game", BUILT_IN)
def test_no_condition_shares_its_words_and_so_its_translation_with_a_name(game):
    """In Japanese the name of a fact ends in "whether or not"."""
    assert not set(names_in(game)["condition"].values()) & set(names_in(game)["feature"].values())


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_choice_of_an_option_has_a_name(name):
    options = [option for option in find_game(name).options if isinstance(option, Choice)]
    assert set(names_in(name)["value"]) == {f"{option.name}={each}" for option in options for each in option.choices}
