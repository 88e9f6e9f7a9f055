"""The lists of a rule: they can say what the manual does, and lose nothing that was typed."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from montecard.app import labels
from montecard.app.rule_lists import edited, rules_in
from montecard.sim.errors import InputError
from montecard.sim.games import BUILT_IN
from montecard.sim.loading.registry import find_game
from montecard.strategies.text.rules import read_script

ROOT = Path(__file__).parents[3]
RULE = r"(?:never \w+|\w+ (?=only when|when|prefer))[^`\"|\n]*"
SPICY = find_game("spicy")


def manual_rules():
    """Each rule in the manual, with the built-in games in which it is one. Parameters are given a number."""
    pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("tests/promised/*.md")]
    text = "\n".join(page.read_text("utf-8") for page in pages if page.name != "findings.md")
    found = set()
    for rule in re.findall(rf"(?:^|`|\bbut )({RULE})(?=[`\"]|$)", text, re.MULTILINE):
        rule = re.sub(r"\{\w+\}|\blimit\b", "5", rule.partition("#")[0]).strip()
        rule = re.sub(r"(\d+) <= (\w+) <= ", r"\2 >= \1 and \2 <= ", rule)
        for game in map(find_game, BUILT_IN):
            try:
                read_script(game, rule)
            except InputError:
                continue
            found.add((game, rule))
    return sorted(found, key=lambda each: (each[0].name, each[1]))


def slots_of(game, text):
    """Every list and box that the page has for a text, by its address."""
    found = {}
    for number, rule in enumerate(rules_in(game, text)):
        rows = {"head.0": rule.head(False)}
        rows |= {f"test.{at}": rule.test_slots(each.text) for at, each in enumerate(rule.tests)}
        rows |= {f"wish.{at}": rule.wish_slots(each) for at, each in enumerate(rule.wishes)}
        found |= {f"{number}.{row}.{slot.part}": slot for row, slots in rows.items() for slot in slots}
    return found


def clicks_for(game, goal):
    """The edits by which a person who begins with nothing comes to a rule, and the text that they make."""
    text, clicks, wanted = "", [], slots_of(game, goal)

    def click(address, to=""):
        nonlocal text
        clicks.append((address, to))
        text = "; ".join(map(str, edited(game, text, address, to)))

    for number, rule in enumerate(rules_in(game, goal)):
        click("0.head.0.add")
        click(f"{number}.head.0.action", rule.action)
        for kind, pieces in (("test", rule.tests), ("wish", rule.wishes)):
            for at, piece in enumerate(pieces):
                click(f"{number}.{kind}.0.add")
                if kind == "test" and at:
                    click(f"{number}.test.{at}.joint", piece.joint)
    for address, slot in wanted.items():
        assert slot.part != "text", f"no list says {slot.value}"
        offered = slots_of(game, text)[address]
        assert not offered.choices or slot.value in offered.choices
        if offered.value != slot.value:
            click(address, slot.value)
    return clicks, text


def test_every_rule_in_the_manual_can_be_built_from_the_lists():
    rules = manual_rules()
    assert len(rules) > 35 and (SPICY, "challenge when owner == leader") in rules
    for game, rule in rules:
        _, built = clicks_for(game, rule)
        read_script(game, built)
        assert labels.rule(game, built) == labels.rule(game, rule) != rule


def test_a_yes_or_no_condition_keeps_no_number():
    game = find_game("moustache")
    (rule,) = edited(game, "play when stars >= 2", "0.test.0.what", "wins")
    assert str(rule) == "play when wins"
    assert str(edited(game, str(rule), "0.test.0.answer", "no")[0]) == "play when not wins"


@pytest.mark.parametrize(
    "rest",
    [
        " and pile / max(hand, 1) > 2",
        " or (truth == 2 and not is_wild) prefer -(truth + step) * 2 - card_number",
        " and 2 <= pile <= 4 prefer truth * -1; never pass",
        " and pille > 2; param limit = 5; what is this",
        " prefer declared_spice == chili",
    ],
)
def test_touching_a_list_keeps_what_the_lists_cannot_show(rest):
    rules = edited(SPICY, f"play when hand >= 3{rest}", "0.test.0.sign", "<=")
    assert "; ".join(map(str, rules)) == f"play when hand <= 3{rest}"


@pytest.mark.parametrize("name", BUILT_IN)
@settings(max_examples=8)
@given(data=st.data())
def test_whatever_is_picked_within_a_rule_makes_one_that_the_lists_can_show(name, data):
    game = find_game(name)
    text = data.draw(st.sampled_from([action.name for action in game.actions]))
    text = str(edited(game, text, "0.test.0.add", "")[0])
    for _ in range(6):
        lists = {key: slot for key, slot in slots_of(game, text).items() if slot.choices and slot.part != "action"}
        address = data.draw(st.sampled_from(list(lists)))
        text = str(edited(game, text, address, data.draw(st.sampled_from(list(lists[address].choices))))[0])
        assert "text" not in [slot.part for slot in slots_of(game, text).values()], text
        try:
            read_script(game, text)
        except InputError as error:
            assert error.code == "never_applies", text
