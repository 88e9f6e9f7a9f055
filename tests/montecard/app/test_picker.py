"""The cards and lists of a position: they can say what the manual does, and lose nothing that was typed."""

import re
from pathlib import Path

import pytest

from montecard.app.picker import Picker
from montecard.sim.games import BUILT_IN
from montecard.sim.loading.registry import find_game
from montecard.sim.model.rules import settle_rules
from montecard.sim.notation import notation_of
from montecard.sim.notation.documents import read_document
from montecard.sim.notation.files import read_position
from tests.montecard.app.visiting import TABLE, mistakes, value_of

MANUAL = (Path(__file__).parents[3] / "docs" / "files.md").read_text("utf-8")
CHOOSE = TABLE | {"base": "threshold", "mode": "position"}


def manual_position(name):
    """The game's rules, and the manual's position less its header."""
    text = re.search(rf'title="{name}-position.txt"\n(.*?)```', MANUAL, re.DOTALL)[1]
    game, players = find_game(name.replace("japanese", "spicy")), re.match(r"players: (\d)\n|ゲーム.*\n|", text)
    return settle_rules(game, players[1] or game.usual_players), text[players.end() :]


def clicks_for(rules, goal):
    """The edits by which a person who begins with nothing comes to a position."""
    wanted = Picker(rules, goal)
    assert not wanted.others
    for line in map(wanted.lines.get, wanted.told):
        for place, item in enumerate(wanted.items(line)):
            if line.kind == "numbers":
                yield line.key, str(place), item.strip("?")
            else:
                assert item in (line.faces if line.kind == "cards" else line.choices)
                yield line.key, "add" if line.kind == "cards" or line.most > 1 else "set", item


@pytest.mark.parametrize("name", [*BUILT_IN, "japanese"])
def test_the_manuals_position_can_be_made_by_clicking(name, tmp_path):
    (rules, goal), text = manual_position(name), ""
    for click in clicks_for(rules, goal):
        (picker := Picker(rules, text)).change(*click)
        text = str(picker)

    def views(text):
        (file := tmp_path / "position.txt").write_text(text, "utf-8")
        return [*map(bytes, read_position(read_document(rules.game, file, "position", rules.players, None)).views)]

    assert views(text) == views(goal)
    assert {re.sub(r"\d$", "N", key) for key in picker.lines} == {*notation_of(rules.game).keys, "seat"}


def test_a_click_keeps_the_other_lines_and_replaces_only_the_examples_hand(client):
    def click(position, edit, to="", example=()):
        sent = CHOOSE | {"position": position, "example": example, "edit": edit, "to": to, "preview": 1}
        return value_of(client.post("/choose?game=spicy", data=sent), "position")

    example = value_of(client.get("/choose?game=spicy"), "position")
    rest = example.partition("\n")[2]
    assert click(example, "add:hand", "pepper 2", ["hand"]) == f"hand: pepper 2\n{rest}"
    assert click(example, "clear:declared") == example.replace("declared: wasabi 7\n", "")
    typed = "# mine\n手札：唐辛子の3、唐辛子の3\nrule: copies=4"
    assert click(typed, "remove:hand", "0") == "# mine\nhand: chili 3\nrule: copies=4"


def test_a_mistake_stands_beside_its_line_in_the_words_of_the_labels(client):
    def told(position):
        return mistakes(client.post("/choose?game=spicy", data=CHOOSE | {"position": position}))

    assert told("hand: chili 3\ndeclared: wasabi 7\nby: me") == {
        "line.by": "The top card is another seat's: you cannot challenge your own"
    }
    assert "“What the top card was declared as”" in told("hand: chili 3\npile: 4")["position"]
