"""No chart or headline of the four games shows a code name, a brace or an operator, in either language."""

import functools
import re
from pathlib import Path

import pytest

import montecard
from montecard.reports.charts.labels import labels_of
from montecard.reports.forms.exports import footnotes
from montecard.reports.pages import page_of
from montecard.sim.games import BUILT_IN
from montecard.sim.language import speaking
from tests.code_in_text import code_in, latin_in

FIXTURES = Path(__file__).parents[1] / "fixtures"
RULES = {
    "spicy": ("challenge", "owner == leader and pile >= {k}"),
    "rummy111": ("take", "turn >= {k}"),
    "moustache": ("play", "wins == 1 and trick >= {k}"),
    "cheese": ("lay", "card == cat and mice_held >= {k}"),
}
NAMES = {"MyRummy", "Go", "da", "Cheese", "Spicy", "Moustache"}


def _results(game):
    about, (action, when) = montecard.games(game).to_dict(), RULES[game]
    rule = f"random but {action} when {when}"
    mine, counts, (first, second, *_) = (
        rule.format(k=2),
        [about["least_players"], about["most_players"]],
        about["metrics"],
    )
    ratio, table = f"{first['name']} / {second['name']}", {"seed": 1, "games": 40}
    switches = [each["name"] for each in about["options"] if each["type"] in ("switch", "choice")]
    numbers = [each for each in about["options"] if each["type"] == "whole" and each["high"] > each["low"]]
    for players in (counts[0], counts):
        table["players"] = players
        yield montecard.run(game, [mine, "person(skill=0.5, base=casual)"], **table)
        yield montecard.tournament(game, [mine, "casual", "person(skill=0.5, base=casual)"], **table)
        yield montecard.advise(game, "casual", action=action, when=when.format(k=1), **table | {"games": 6})
        yield montecard.sweep(game, [rule, "casual"], vary="k=1:3", measures=["win_rate", ratio], **table)
        yield montecard.sweep(game, ["{style}", "casual"], vary=f"style=Careful={mine},expert", **table)
        yield montecard.tune(
            game, [rule], against="casual", vary="k=1:3", target={ratio: 1}, require="ties<=0", **table
        )
        asked = {"seed": 1, "players": players, "max_games": 200}
        yield montecard.claim(game, strategy=mine, beats="random", **asked)
        yield montecard.claim(game, "casual", metric=ratio, above=0.5, **asked)
    table = {"seed": 1, "games": 10}
    for feature in about["features"]:
        if action in feature["actions"] and feature["values"]:
            yield montecard.advise(game, "casual", action=action, split=feature["name"], seed=1, games=2)
    for event in about["events"]:
        for field in event["fields"]:
            yield montecard.events(game, "casual", event=event["name"], by=field, **table)
    for name in switches:
        yield montecard.sweep(game, "casual", vary=name, skip_invalid=True, **table)
    for option in numbers:
        usual = option["defaults"][-1]["value"] or option["low"]
        values = f"{option['name']}={max(usual - 1, option['low'])}:{min(usual + 1, option['high'])}"
        yield montecard.sweep(game, "casual", vary=values, players=counts[-1], skip_invalid=True, **table)
    for name in ("position", "record"):
        yield montecard.advise(game, "casual", **{name: FIXTURES / "files-1" / game / f"{name}.txt"}, games=4, seed=1)


@functools.cache
def played(game):
    return [result.to_dict() for result in _results(game)]


def read_by_people(data):
    """A result's headings and findings, and every text of its charts."""
    for page in page_of(data).with_sections():
        yield from (page.title, page.finding)
        for chart in page.charts:
            yield from (*labels_of(chart), *footnotes(page))


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize("game", BUILT_IN)
def test_no_chart_or_headline_shows_code(game, language):
    every = played(game)
    with speaking(language):
        texts = {str(text) for data in every for text in read_by_people(data)}
    assert len(texts) > 100
    assert [text for text in texts if code_in(text)] == []
    assert [text for text in texts if re.search(r"\b(an?|the) (an?|the)\b", text, re.IGNORECASE)] == []
    if language == "ja":
        assert [text for text in texts if set(latin_in(text)) - NAMES - {"Careful"}] == []


@pytest.mark.parametrize("language", ["en", "ja"])
def test_no_stored_result_of_any_kind_shows_code(language):
    stored = [montecard.load(each).to_dict() for each in sorted((FIXTURES / "format-1").iterdir()) if each.is_dir()]
    with speaking(language):
        texts = {str(text) for data in stored for text in read_by_people(data)}
    assert len(texts) > 100 and [text for text in texts if code_in(text)] == []
