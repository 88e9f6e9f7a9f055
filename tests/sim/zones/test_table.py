"""The app's table of a game with zones."""

import pytest

from montecard.app.tables import look_of
from montecard.app.tables.moments import Moment
from montecard.kit import Position
from montecard.sim.notation import notation_of
from tests.sim.zones.tables import after


def table_of(name, steps):
    position, _ = after(name, steps)
    return position, look_of(position.game).table(Moment(position, position.mover, 0))


@pytest.mark.parametrize("name", ["draft", "hearts", "hanabi", "goofspiel", "builder", "eights", "poker"])
def test_each_legal_move_is_a_card_or_a_button_and_each_line_is_a_key(name):
    position, table = table_of(name, 1)
    clicked = {move for spread in table["spreads"] for _, move in spread.cards} - {None}
    assert sorted([*clicked, *table["buttons"]]) == sorted(position.moves())
    assert {line.key for line in look_of(position.game).lines(position.rules)} <= set(notation_of(position.game).keys)


def test_cards_have_their_names_and_other_hands_lie_face_down():
    position, table = table_of("draft", 0)
    own, *others = (spread for spread in table["spreads"] if spread.title == "hand")
    names = [position.game.cards.names[card] for card in sorted(position.state.hands[0])]
    assert [face.name for face, _ in own.cards] == names
    assert all(position.game.moves[move] == f"pick {face.name}" for face, move in own.cards)
    assert [(spread.cards, spread.hidden) for spread in others] == [((), 8)] * 3


def test_a_card_is_bought_from_the_supply_and_not_from_the_hand():
    _, table = table_of("builder", 0)
    assert {spread.title for spread in table["spreads"] if any(move is not None for _, move in spread.cards)} == {
        "supply"
    }


LEADING = '''"""Lead once.

Nobody wins."""
from montecard.kit import ALL, OVER, BaseState, Cards, Game, whole, zone

class State(BaseState):
    deck = zone(seen_by=ALL)
    leader = whole("who leads")
    taker = whole("who took the trick")
    caller = whole("who called, plus 1")
    points = whole("the seat's points")

def start(state):
    state.leader, state.taker, state.caller, state.points = 1, -1, 1, 1

def apply(state, move):
    state.mover = OVER

GAME = Game(
    name="leading", players=2, cards=Cards(range(3)), state=State, moves=["lead"],
    start=start, legal_moves=lambda view: [0], apply=apply, score=lambda state, scores: None,
)
'''


def test_the_rules_come_from_the_docstring_and_a_seat_is_shown_by_its_name(tmp_path):
    (path := tmp_path / "leading.py").write_text(LEADING)
    position = Position(str(path), 2)
    look = look_of(position.game)
    assert look.how_to_play[:-1] == ["Lead once.", "Nobody wins."]
    assert [fact["value"] for fact in look.table(Moment(position, 0, 0))["facts"]] == ["Second seat", "-1", "1", "1"]
