import pytest

from montecard.sim.errors import InputError
from montecard.sim.loading.registry import DefinitionError, find_game
from montecard.sim.model.position import Position
from montecard.strategies.built_in import strategies_of
from tests.planted import place, planted

OPTION = 'max_moves=2, options=[Whole("{}", "", {}, 0, 9)]'


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ({"    view = nested(View)\n": ""}, 'State needs the field "view = nested(View)"'),
        ({"class View(BaseView)": "class View(Record)"}, "that extends BaseView"),
        ({"    metrics = nested(Metrics)\n": ""}, 'State needs the field "metrics = nested(Metrics)"'),
        ({"class State(BaseState)": "class State(Record)"}, "extends BaseState"),
        ({"turns = whole()": "pass"}, "a field that counts the game's length"),
        ({"turns = whole()": "turns = real()"}, "the metric turns must be a whole()"),
        ({"turns = whole()": "ties = whole()"}, "every game has a figure named ties"),
        ({"turns = whole()": "turns = whole(); bids = whole()"}, "Choose from: turns, bids"),
        ({"max_moves=2": 'max_moves=2, length="turn"'}, 'no metric "turn". Did you mean "turns"?'),
        ({"range(2, 5)": "range(2, 10)"}, "players runs from 2 to 9, and a table has from 1 to 8 seats"),
        ({"range(2, 5)": "[2, 3]"}, "players is a number, or a range"),
        ({"max_moves=2": "max_moves=2, usual_players=7"}, "usual_players must be a whole number from 2 to 4"),
        ({"max_moves=2": "max_moves=0"}, "max_moves must be a whole number from 1"),
        ({"small(12)": "wholes(9000)"}, "the limit is 65,536"),
        ({'name="planted"': 'name="my game"'}, "one word"),
        ({"def apply(state, move)": "def apply(state)"}, "apply needs a function that takes (state, move)"),
        ({'"", high)': '"", high, ["bid"])'}, "the feature high needs a function that takes (view, move)"),
        ({'"", high)': '"", high, ["bit"])'}, 'names no action "bit". Did you mean "bid"?'),
        ({"events=[DEAL]": "events=[DEAL, DEAL]"}, 'two of the events are named "deal"'),
        ({"events=[DEAL]": "events=DEAL"}, "events must be a list"),
        ({"max_moves=2": OPTION.format("size", 10)}, "the default of an option is not valid"),
        ({"max_moves=2": OPTION.format("size", {2: 1})}, "no default for 3 players"),
        ({"max_moves=2": OPTION.format("size", 1), "prepare=prepare,": ""}, 'give the view a field "size = whole()"'),
    ],
)
def test_a_game_that_is_put_together_wrongly_is_explained_where_it_is_made(tmp_path, edits, words):
    path = planted(tmp_path, edits=edits)
    with pytest.raises(DefinitionError) as caught:
        find_game(path)
    assert str(caught.value).startswith(place(path, "GAME = Game("))
    assert words in str(caught.value)


def test_what_is_left_out_has_a_default(tmp_path):
    edits = {
        "max_moves=2": OPTION.format("open", 1),
        "prepare=prepare,": "",
        "observe=observe,": "",
        "range(2, 5)": "3",
    }
    game = find_game(planted(tmp_path, edits={**edits, "view.open = state": "_ = state"}))
    assert (game.title, game.players, game.usual_players, game.length) == ("planted", range(3, 4), 3, "turns")
    position = Position(game, 3, {"open": 7})
    assert (position.view().open, position.view().card, position.named_moves()) == (7, 0, {"0": 0, "1": 1})


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('Strategy("bold"', 'Strategy("random"', "needs another name"),
        ('Strategy("bold"', 'Strategy("search"', "needs another name"),
        ('Strategy("bold"', 'Strategy("Very bold"', "small letters"),
        ('Strategy("bold", "always bids", bold)', "bold", "must be a Strategy"),
        ("bold(view, params, memory, rng)", "bold(view)", r"takes \(view, params, memory, rng\)"),
        ('bids", bold)', 'bids", bold, Metrics)', r"needs turns = param\("),
    ],
)
def test_a_games_own_strategy_that_is_put_together_wrongly_is_explained(tmp_path, old, new, words):
    with pytest.raises(InputError, match=words):
        strategies_of(find_game(planted(tmp_path, edits={old: new})))
