"""What a user's game gets with no further code, and how it runs uncompiled."""

import pickle

import pytest

import montecard
from montecard.analyses.best_reply.decision_log import MOVES
from montecard.analyses.best_reply.replies import Neighbourhood
from montecard.analyses.experiment.setup import set_up
from montecard.cli import invoke
from montecard.kit import Position, uncompiled
from montecard.sim.loading.registry import find_game
from montecard.strategies.spec import read_player
from montecard.strategies.text.vocabulary import actions_of, features_of
from tests.planted import place, planted

NAMED = {"max_moves=2": 'moves=["bid nothing", "bid all", "fold"]', 'actions=[Action("bid", "", legal_moves)], ': ""}
SAMPLED = {"events=[DEAL]": "events=[DEAL], sample=lambda state, rng: state.hands.fill(state.view.card)"}
# A class, a dict, recursion and a library: none of it compiles.
PYTHONIC = {
    "import *": "import *\nimport fractions\nclass Bid:\n    sizes = {0: 0, 1: 1}\n"
    "def down(n): return n and 1 + down(n - 1)",
    "state.bids[seat] = move": "state.bids[seat] = down(int(fractions.Fraction(Bid().sizes[move])))",
}


def test_named_moves_give_actions_and_view_fields_give_features(tmp_path):
    fields = "    open = whole()\n    high = whole()\n    held = pile(3)\n    grid = small(2, 2)\n    _own = whole()"
    game = find_game(planted(tmp_path, edits=NAMED | {"    open = whole()": fields}))
    table, moves = Position(game, 2), game.move_list().moves
    table.state.view.held[:] = 4, 4
    assert table.named_moves() == {"bid nothing": 0, "bid all": 1}
    assert {name: action.moves(table.view(), moves) for name, action in actions_of(game).items()} == {
        "bid": 2,
        "fold": 0,
    }
    assert [name for name, feature in features_of(game).items() if feature.actions] == ["which"]
    values = {name: feature.value(table.view()) for name, feature in features_of(game).items() if not feature.actions}
    assert values.keys() == {"high", "fault", "card", "extra", "open", "held", "players", "seat"}
    assert (values["card"], values["held"], values["high"]) == (table.state.hands[0], 2, 13)


def test_a_best_reply_sets_no_threshold_on_a_field_that_is_a_set_of_bits(tmp_path):
    survey = {
        f"bid {name} {value}": [5]
        for name, value in [(MOVES, 2), ("card", 2), ("card", 3), ("open", 1), ("open", 2**51)]
    }
    assert list(Neighbourhood(find_game(planted(tmp_path)), survey, {}).seen["bid"]) == ["card"]


def test_an_old_files_parameter_wins_over_a_field_of_its_name(tmp_path):
    (tmp_path / "old.strategy").write_text("extends random\nparam card = 99\nbid when card == 99 and extra == 0")
    (rule,) = read_player(find_game(planted(tmp_path)), str(tmp_path / "old.strategy")).policy.script.rules
    assert "kind='param', value='card'" in repr(rule) and "kind='feature', value='extra'" in repr(rule)


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ({"max_moves=2": 'moves=["a", "a"]'}, 'two of the moves are named "a"'),
        ({"max_moves=2": 'moves=["7 of hearts"]'}, "begins with a word for its action"),
        ({"max_moves=2": "moves=legal_moves"}, "moves is a list of names"),
        ({"deck = small(12)": "deck = []"}, "deck is an ordinary attribute of State"),
    ],
)
def test_a_slip_in_the_definition_is_explained(tmp_path, edits, words):
    with pytest.raises(montecard.InputError, match=words):
        find_game(planted(tmp_path, edits=edits))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edits", "code", "words"),
    [
        (
            {"deck = small(12)": "deck = list(range(12))"},
            "state.deck[card] =",
            "deck is an ordinary attribute of State",
        ),
        (
            {"bids = small(4)": "bids = pile(4)", "state.bids[seat] = move": "state.bids.add(1)"},
            ".add",
            'a pile has no "add"',
        ),
        ({"bids = small(4)": "bids = pile(4)"}, "state.bids[seat] = move", "the pile has no card at that place"),
        (PYTHONIC, "= down(", 'name it as "uncompiled '),
    ],
)
def test_a_slip_in_the_rules_is_explained_at_its_line(tmp_path, edits, code, words):
    path = planted(tmp_path, edits=edits)
    with pytest.raises(montecard.MontecardError) as caught:
        montecard.run(path, games=5, seed=1, jobs=1)
    assert words in str(caught.value) and (place(path, code) in str(caught.value) or edits is PYTHONIC)


@pytest.mark.slow
def test_an_uncompiled_game_plays_the_same_games_and_can_be_sent(tmp_path):
    usual, path = planted(tmp_path, edits=SAMPLED), planted(tmp_path, edits=PYTHONIC | SAMPLED, name="slow.py")
    specs = ["bold", "random but bid when card > 5", "search(rollouts=4)"]
    expected = set_up(usual, specs, 3, None, 1, may_be_faulty=True).play(0, 9, find_game(usual).events, leads=True)
    for game in (f"uncompiled {path}", uncompiled(find_game(path).origin.game)):
        setup = pickle.loads(pickle.dumps(set_up(game, specs, 3, None, 1, may_be_faulty=True)))
        played = setup.play(0, 9, setup.game.events, leads=True)
        assert (played.rows == expected.rows).all() and (played.trace[:, :4] == expected.trace[:, :4]).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "check --games 5",
        "games",
        "replay --seed 1",
        "events -p random --event deal --games 9",
        "claim --strategy bold --beats random --max-games 200",
        "tournament -p bold -p random --games 8",
        "sweep -p random --vary players=2:3 --games 9",
        "tune -p random --vary fault=0:1 --target turns=2 --games 9",
        "exploit --against random --games 20 --budget 2000",
        "advise -p bold --action bid --games 20",
    ],
)
def test_every_command_takes_an_uncompiled_game(tmp_path, monkeypatch, capsys, line):
    monkeypatch.chdir(tmp_path)
    planted(tmp_path, edits=PYTHONIC | {"max_moves=2": 'max_moves=2, options=[Whole("fault", "", 0, 0, 1)]'})
    command, *options = line.split()
    assert invoke([command, "uncompiled planted.py", *options]) == 0, capsys.readouterr()


@pytest.mark.slow
def test_an_uncompiled_game_that_fails_or_does_not_repeat_is_stopped(tmp_path):
    faults = "lambda: {}[move], lambda: os.urandom(1)[0] % 2, lambda: seen.append(1) or len(seen) < 3"
    code = f"state.bids[seat] = ({faults})[view.players - 2]()"
    path = planted(tmp_path, edits={"import *": "import *; import os; seen = []", "state.bids[seat] = move": code})
    for players, words in ((2, f"{place(path, code)}KeyError"), (3, "went otherwise"), (4, "went otherwise")):
        with pytest.raises(montecard.MontecardError) as caught:
            montecard.run(f"uncompiled {path}", "random", players=players, games=30, seed=1, jobs=1)
        assert words in str(caught.value)
