import pytest

from montecard.reports.phrases.names import names_in
from montecard.reports.phrases.rules import in_words
from montecard.sim.games import BUILT_IN
from montecard.sim.language import speaking
from montecard.sim.loading.registry import find_game
from montecard.strategies.text.vocabulary import features_of


def worded(game, action, mode="do", tests=(), prefer=(), has_rivals=True):
    rule = {"action": action, "mode": mode, "has_rivals": has_rivals, "narrows": bool(prefer)}
    rule["tests"] = [dict(zip(("feature", "sign", "value", "label"), (*test, None), strict=False)) for test in tests]
    rule["prefer"] = [{"feature": each.lstrip("-"), "lowest": each[0] == "-"} for each in prefer]
    return in_words({"game": game}, rule)


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        (
            ("spicy", "challenge", "only", [("pile", ">=", 5), ("wilds", "==", 1), ("trophies", "<=", 0)]),
            "If the pile has at least 5 cards, you hold exactly 1 wild and you have no trophies, challenge, "
            "and otherwise do not.",
        ),
        (("spicy", "play", "never", [("truth", "<=", 0)]), "Do not play a card if the card is a plain lie."),
        (("moustache", "play", "do", [("position", "<=", 1)], (), False), "If you lead, play a card as usual."),
        (("spicy", "pass", "never"), "Never pass."),
        (
            ("spicy", "play", "do", (), ["truth", "-card_number"]),
            "Always play a card if you can. Go for the truest card, and then your lowest card.",
        ),
        (("moustache", "play", "do", (), ["-strength"], False), "When you play a card, go for the weakest card."),
        (
            ("moustache", "play", "do", [("twos_win", "==", 1), ("colour", "!=", 0, "green")]),
            "If the objective twos_win is in force and the card's colour is not green, play a card.",
        ),
        (("mine", "bet", "do", [("card", "<=", 0)], ["-size"]), "If card is at most 0, bet. Go for the lowest size."),
    ],
)
def test_a_rule_in_plain_words(rule, words):
    assert worded(*rule) == words


def test_a_rule_in_japanese():
    with speaking("ja"):
        words = worded("spicy", "challenge", "never", [("pile", "<=", 2), ("wilds", "<=", 0)])
    assert words == "場の枚数が2以下、かつ手札のワイルドの枚数が0なら、「チャレンジする」は選びません。"


@pytest.mark.parametrize("game", BUILT_IN)
def test_every_phrase_is_about_a_feature_of_the_game(game):
    keys = [key for kind in ("condition", "highest", "lowest") for key in names_in(game)[kind]]
    assert {key.split()[0] for key in keys} <= {"*", *features_of(find_game(game))}
