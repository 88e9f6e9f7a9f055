import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from montecard.reports.pages.guide import in_words
from montecard.reports.phrases import condition_name, rule_name
from montecard.sim.games import BUILT_IN
from montecard.sim.language import speaking
from montecard.sim.loading.registry import find_game
from montecard.strategies.text.seats import facts_of, seats_of
from montecard.strategies.text.vocabulary import actions_of, features_of, labels_of
from tests.code_in_text import code_in, latin_in

SIGNS = ("<", "<=", ">", ">=", "==", "!=")
SPICY = {"game": "spicy"}


@pytest.mark.parametrize(
    ("game", "rule", "english"),
    [
        (
            "spicy",
            "challenge when owner == leader and pile >= 3",
            "Challenge the leader once the pile holds three cards",
        ),
        ("spicy", "challenge only when 3 <= pile", "Challenge only once the pile holds three cards"),
        (
            "spicy",
            "challenge when not pile < 3 and hand == 1",
            "Challenge when the pile holds at least three cards and you hold exactly one card",
        ),
        ("spicy", "challenge when 2 <= pile <= 4", "Challenge when the pile holds between two and four cards"),
        (
            "spicy",
            "challenge when declared_number == 3 or declared_number == 7",
            "Challenge when the declared number is 3 or 7",
        ),
        (
            "spicy",
            "never challenge when not (wilds > 0 or behind)",
            "Never challenge when you hold no wilds and you are not behind",
        ),
        ("spicy", "never pass", "Never pass"),
        (
            "spicy",
            "never play when truth < 2 and next.challenge_rate > 0.2",
            "Never tell a lie when the next player has challenged more than 20% of plays",
        ),
        (
            "spicy",
            "play when truth == 2 prefer -declared_number",
            "Play a true card whenever you can, going for the lowest declaration",
        ),
        (
            "spicy",
            "play when hand > 4 prefer 100 * truth - card_number",
            "Play the truest card when you hold more than four cards, and in a tie go for your lowest card",
        ),
        (
            "spicy",
            "play prefer truth + step",
            "Play a card whenever you can, going for the move where how true the card is plus the jump in the number "
            "is highest",
        ),
        (
            "spicy",
            "challenge when chance(1/4) and owner_hand == 0",
            "Challenge 25% of the time when the card's owner has no cards left",
        ),
        ("spicy", "challenge when not chance(30%)", "Challenge 70% of the time"),
        ("spicy", "pass when max(others.hand) <= 2", "Pass when each of the other players holds at most two cards"),
        ("spicy", "pass when min(others.hand) <= 2", "Pass when one of the other players holds at most two cards"),
        (
            "spicy",
            "pass when seat == 0 and me != leader",
            "Pass when you sit in the first seat and you are not the leader",
        ),
        (
            "spicy",
            "challenge when pile > 2 * (hand + 1)",
            "Challenge when the number of cards in the pile is more than 2 times (the number of cards in your hand "
            "plus 1)",
        ),
        (
            "spicy",
            "param limit = 4 from 1 to 9; challenge when pile >= limit; never pass",
            "Challenge once the pile holds four cards; never pass",
        ),
        ("spicy", "challenge when pile >= {k}", "Challenge once the pile holds N cards"),
        (
            "spicy",
            "challenge when is_copy or (pile > 5 and after_pass)",
            "Challenge when that card is a copy or both the pile holds more than five cards and somebody has passed "
            "since",
        ),
        ("cheese", "lay when card == cat and behind", "Lay a cat when you are behind"),
        (
            "cheese",
            "lay only when card == cat and slot == 1",
            "Lay a card only when it is a cat and it is the turn's face-down first card",
        ),
        (
            "moustache",
            "play when twos_win and colour != green",
            "Play a card when the objective “2s win” is in force and the card's colour is not green",
        ),
        (
            "moustache",
            "play when not any(rivals.lacks)",
            "Play a card when each of your opponents may still hold the card's colour",
        ),
        (
            "moustache",
            "pass when stars >= 1 prefer -strength",
            "Pass on a card when the card has stars, going for the weakest card",
        ),
        ("rummy111", "place when position == 3", "Place the card when the card would stand fourth from the left"),
        ("rummy111", "take when next.wants", "Take a card when the next player could use the card"),
    ],
)
def test_a_rule_in_english(game, rule, english):
    assert rule_name({"game": game}, rule) == english


@pytest.mark.parametrize(
    ("rule", "japanese"),
    [
        ("challenge when owner == leader and pile >= 3", "場の枚数が3以上になったらトップの人にチャレンジする"),
        (
            "never challenge when pile <= 2 and wilds == 0",
            "場の枚数が2以下で、手札のワイルドの枚数が0のときはチャレンジしない",
        ),
        ("never play when is_wild and best_truth == 2", "正しいカードを持っているときはワイルドを出さない"),
        ("pass only when best_truth < 2 and behind", "正しいカードを持っていなくて、自分が負けているときだけパスする"),
        ("never decline", "見送らない"),
    ],
)
def test_a_rule_in_japanese(rule, japanese):
    with speaking("ja"):
        assert rule_name(SPICY, rule) == japanese


def test_text_that_is_no_rule_stays_as_it_is():
    assert [rule_name(SPICY, text) for text in ("steady", "a & b", "")] == ["steady", "a & b", ""]
    assert condition_name(SPICY, "pile >") == "pile >"


def test_the_two_counts_of_an_only_rule_have_two_names():
    rule = "challenge only when pile >= 3"
    assert len({rule_name(SPICY, each) for each in (rule, f"{rule} (otherwise never)", f"{rule} #2")}) == 3


def test_a_users_game_is_worded_from_the_descriptions_in_its_result():
    described = {"pot": "chips in the pot", "is_red": "1 if the card is red", "top_rank": "0 to 12; see the_table"}
    data = {"game": "mine", "descriptions": {"action": {"go_on": ""}, "feature": described}}
    assert rule_name(data, "go_on when pot >= 3 and not is_red and top_rank < 4") == (
        "Go on when the number of chips in the pot is at least 3, the card is not red and the top rank is less than 4"
    )


def test_a_condition_on_events_is_about_their_fields():
    data = {"game": "spicy", "event": "challenge"}
    said = "the challenger wins, the card is a lie and it is the second seat"
    assert condition_name(data, "won and truth < 2 and seat == 1") == said


def guide(game, *rules):
    advice = [
        {"text": text, "action": text.removeprefix("never ").split()[0], "decision": decision, "mode": mode}
        | {"has_rivals": has_rivals, "prefer": [], "tests": [{"narrows": each} for each in narrows]}
        for text, decision, mode, has_rivals, narrows in rules
    ]
    return in_words({"game": game, "advice": advice})


def test_a_guides_rule_follows_on_from_the_last_only_if_that_could_have_made_the_same_decision():
    lays = [(f"lay when card == {card}", 0, "do", False, [True]) for card in ("fat_mouse", "mouse")]
    words = guide("cheese", ("draw", 1, "do", True, []), *lays)
    assert words[1:] == ["Lay a fat mouse whenever you can.", "Otherwise, lay a plain mouse."]


def test_a_guides_rule_for_moves_that_the_last_struck_out_applies_only_if_they_are_forced():
    rules = [
        ("take only when new_keepers >= 1", 0, "only", True, [True]),
        ("take when card <= 0", 0, "do", True, [True]),
    ]
    assert guide("rummy111", *rules)[1] == "If you must, take a face-down card."


def words_of(game):
    """Each word of a game's rules that is a number, and each that is a yes or a no."""
    things = dict(features_of(game))
    for name, fact in facts_of(game).items():
        for who, seats in seats_of(game).items():
            over = ("any", "all") if fact.is_yes_or_no else ("max", "min")
            things |= {f"{each}({who}.{name})": fact for each in over} if seats.several else {f"{who}.{name}": fact}
    return list(things), [word for word, each in things.items() if each.is_yes_or_no]


def assert_in_words(say):
    assert code_in(english := say()) == [], english
    with speaking("ja"):
        assert (code_in(japanese := say()), latin_in(japanese)) == ([], []), japanese


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_word_of_a_game_has_words(name):
    game, data = find_game(name), {"game": name}
    tests = [f"{word} {test}" for word in words_of(game)[0] for test in ("== 0", ">= 1", "< 3")]
    tests += [f"{word} {sign} {each}" for word, own in labels_of(game).items() for each in own for sign in ("==", "!=")]
    rules = [f"{action} when {test}" for action in list(actions_of(game))[:1] for test in tests]
    rules += [f"{start}{action}" for action in actions_of(game) for start in ("", "never ")]
    rules += [f"{each.actions[0]} prefer -{word}" for word, each in features_of(game).items() if each.actions]
    for rule in rules:
        assert_in_words(lambda rule=rule: rule_name(data, rule))


def rules_of(game):
    numbers, switches = map(st.sampled_from, words_of(game))
    constants = st.sampled_from(["0", "1", "2", "7", "-1", "0.5", "25%", "1/3", "1000", "{k}", "{p}%"])
    amounts = st.recursive(
        numbers | constants,
        lambda inner: (
            st.builds("({} {} {})".format, inner, st.sampled_from("+-*/"), inner)
            | st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), inner, inner)
            | st.builds("{}({})".format, st.sampled_from(["abs", "-"]), inner)
        ),
        max_leaves=3,
    )
    signs, seats = st.sampled_from(SIGNS), st.sampled_from(list(seats_of(game)))
    tests = st.one_of(
        switches,
        st.builds("{} {} {}".format, amounts, signs, amounts),
        st.builds("{} {} {} {} {}".format, constants, signs, numbers, signs, constants),
        st.builds("{} {} {}".format, seats, st.sampled_from(["==", "!="]), seats),
        st.builds("chance({})".format, amounts),
    )
    conditions = st.recursive(
        tests,
        lambda inner: (
            st.builds("({} {} {})".format, inner, st.sampled_from(["and", "or"]), inner)
            | st.builds("(not {})".format, inner)
        ),
        max_leaves=4,
    )
    forms = ["{0} when {1}", "never {0} when {1}", "{0} only when {1} prefer {2}", "{0} prefer {2} + 100 * ({1})"]
    return st.builds(str.format, st.sampled_from(forms), st.sampled_from(list(actions_of(game))), conditions, amounts)


@pytest.mark.parametrize("name", BUILT_IN)
@settings(max_examples=100, derandomize=True)
@given(st.data())
def test_any_rule_has_words(name, drawn):
    rule = drawn.draw(rules_of(find_game(name)))
    assert_in_words(lambda: rule_name({"game": name}, rule))
