import pickle
from pathlib import Path

import pytest

import montecard
from montecard.kit import OVER, Choice, Event, Feature, Position, Whole, house_rules, steps, whole, wholes
from montecard.sim.games import BUILT_IN
from montecard.sim.loading.registry import find_game
from montecard.strategies.built_in import strategies_of
from tests.refusals import refused

ROOT = Path(__file__).parents[3]
OFF = {"spicy": "winner_draw", "cheese": "idle_cost", "moustache": "last_trick", "rummy111": "refresh_cost"}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(base, name="hot"):
    return str(montecard.new("game", name, from_=base))


def play_until(table, event):
    """Uncompiled, with moves that follow from the position alone."""
    while not table.over and not table.events(event):
        moves = table.moves()
        table.play(moves[len(table.log) * 7 % len(moves)])
    return table


def test_the_manual_shows_the_file_for_spicy_which_is_under_15_lines():
    text = Path(written("spicy")).read_text()
    assert text in (ROOT / "docs" / "tune.md").read_text() and len(text.splitlines()) < 15


@pytest.mark.parametrize("seed", range(4))
def test_the_winner_of_a_challenge_also_draws(seed):
    usual, hot = (play_until(Position(game, 4, seed=seed), "challenge") for game in ("spicy", written("spicy")))
    (challenge,) = hot.events("challenge")
    usual.state.view.hand_sizes[challenge.seat if challenge.won else challenge.owner] += 1
    assert list(hot.state.view.hand_sizes) == list(usual.state.view.hand_sizes)
    assert len(hot.events("draw")) == len(usual.events("draw")) + 1


def test_the_winners_draw_can_end_the_game_but_not_follow_its_end():
    for depth, draws in ((3, 3), (2, 2)):
        table = Position(written("spicy", f"hot{depth}"), 4, {"end_depth": depth})
        table.play(table.moves()[0], "challenge spice")
        assert table.over and len(table.events("end")) == 1 and len(table.events("draw")) == 24 + draws


def test_an_idle_cat_costs_a_point():
    usual, changed = (play_until(Position(game, 3), "result") for game in ("cheese", written("cheese")))
    idle = [result.idle_cats for result in usual.events("result")]
    assert any(idle) and changed.scores == [score - cats for score, cats in zip(usual.scores, idle, strict=True)]


def test_the_last_trick_is_worth_more():
    rules = {"objectives": "none"}
    usual, changed = (play_until(Position(game, 4, rules), "count") for game in ("moustache", written("moustache")))
    assert changed.state.metrics.stars == usual.state.metrics.stars + 3


@pytest.mark.parametrize(("total", "left"), [(5, 4), (0, 0)])
def test_refreshing_costs_a_point(total, left):
    table = Position(written("rummy111"), 2)
    table.state.view.totals[0] = total
    while "refresh" not in table.named_moves() or table.mover:
        table.play(table.moves()[0])
        table.state.view.market[:] = table.state.market
    table.play("refresh")
    assert list(table.state.view.totals[:2]) == [left, 0]


def test_functions_run_in_the_order_that_the_manual_gives():
    calls = []

    def noting(word):
        return lambda state, happening: calls.append((word, happening.seat, state.view.pile))

    game = house_rules(
        "spicy",
        name="noted",
        before={"start": lambda state: calls.append(state.view.drawn), "move": noting("move"), "play": noting("play")},
        after={
            "start": lambda state: calls.append(state.view.drawn),
            "move": noting("moved"),
            "Play": noting("played"),
        },
    )
    table = Position(game, 2)
    table.play(table.moves()[0])
    assert calls == [0, 12, ("move", 0, 0), ("play", 0, 0), ("played", 0, 1), ("moved", 0, 1)]
    calls.clear()
    Position("spicy", 2).play(Position("spicy", 2).moves()[0])
    assert calls == []


def test_house_rules_can_be_laid_over_house_rules():
    spicy, bonus = steps("spicy"), Event("bonus", "a bonus", {"seat": "whose"}, lambda event, seat: "A bonus.")

    def draw_again(state, event):
        spicy.draw(state, event.seat, 1)

    def count(state, event):
        state.view.passes[event.seat] += 1 + state.view.worth
        state.metrics.bonuses += 1
        bonus.emit(state, seat=event.seat)

    def score(state, scores):
        scores[0] += 10 * state.view.passes[0]

    first = house_rules("spicy", name="first", after={"pass": draw_again}, rules={"hand_size": 3})
    second = house_rules(
        first,
        name="second",
        after={"pass": count},
        score=score,
        options=[Choice("worth", "of a pass", "much", ("little", "much"))],
        fields={"passes": wholes(6)},
        metrics={"bonuses": whole("bonuses")},
        events=[bonus],
        features=[Feature("my_passes", "passes", lambda view: view.passes[view.seat])],
    )
    table = Position(second, 2)
    table.play("pass")
    assert table.scores == [-5 + 20, -3] and table.state.metrics.bonuses == 1 and table.story()[-1] == "A bonus."
    assert second.home is find_game("spicy") and "expert" in strategies_of(second) and table.mover != OVER


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"after": {"chalenge": lambda state, event: None}}, ["unknown_name", '"challenge"']),
        ({"after": {"challenge": lambda state: None}}, ["bad_game", "(state, event)"]),
        ({"before": [print]}, ["bad_game", 'before={"move"']),
        ({"score": print}, ["bad_game", "(state, scores)"]),
        ({"fields": {"pile": whole()}}, ["bad_game", '"pile"']),
        ({"fields": {"bonus": 0}}, ["bad_game", 'fields={"bonus"']),
        ({"options": [Whole("hand_size", "", 1, 1, 2)]}, ["bad_game", 'rules={"hand_size"']),
        ({"options": Whole("bonus", "", 1, 1, 2)}, ["bad_game", "Switch"]),
        ({"rules": {"hand_size": 0}}, ["bad_value", "hand_size"]),
    ],
)
def test_a_mistake_is_named(changes, why):
    with refused(*why):
        house_rules("spicy", name="wrong", **changes)


def test_a_game_of_ones_own_keeps_its_strategies():
    montecard.new("game", "duel")
    changed = written("duel.py")
    usual, table = Position("duel.py", 2), Position(changed, 2)
    assert table.scores == [usual.scores[0], usual.scores[1] + 1] and "thrifty" in strategies_of(table.game)
    Path("elsewhere").mkdir()
    with pytest.raises(montecard.InputError, match="in the folder"):
        written("duel.py", "elsewhere/hot")


def test_a_game_given_as_an_object_travels_to_a_worker():
    spicy = steps("spicy")
    game = house_rules("spicy", name="sent", after={"pass": lambda state, event: spicy.draw(state, event.seat, 2)})
    table = Position(pickle.loads(pickle.dumps(find_game(game))), 2)
    table.play("pass")
    assert table.state.view.hand_sizes[0] == 9


@pytest.mark.slow
@pytest.mark.parametrize("base", BUILT_IN)
def test_with_the_rule_off_the_figures_are_those_of_the_game_itself(base):
    def figures(game, **rules):
        result = montecard.run(game, ["casual", "random"], players=4, games=100, seed=1, jobs=1, rules=rules).to_dict()
        return result["seats"], result["players"], result["metrics"]

    changed = written(base)
    assert figures(changed, **{OFF[base]: 0}) == figures(base) != figures(changed)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("state.view.hand_sizes[9] = 1", "line 10"),
        ("while winner >= 0: winner += 0", "line 10: this while loop"),
        ("winner = random.randrange(2)", "line 10"),
    ],
)
def test_a_fault_in_a_house_rule_is_reported_at_its_line(line, message):
    path = Path(written("spicy"))
    text = (
        path.read_text()
        .replace("    spicy.draw", f"    {line}\n    spicy.draw")
        .replace("\n\nfrom", "\nimport random\nfrom")
    )
    path.write_text(text)
    with pytest.raises(montecard.MontecardError, match=f"hot.py, {message.replace('10', '11')}"):
        montecard.run(str(path), games=10, seed=1, jobs=1)
