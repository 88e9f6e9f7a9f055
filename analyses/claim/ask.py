"""Checks the request for a claim, and turns it into a `Claim` for `verdict.judge`. Nothing is played here."""

import math
from collections import Counter
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, NamedTuple

from montecard.analyses.claim.sequential import Bounds
from montecard.analyses.claim.verdict import Claim, Scenario, is_laid_over, judge
from montecard.analyses.commands import ClaimRequest, Spec
from montecard.analyses.experiment.question import read_games
from montecard.analyses.experiment.setup import Setup, covering, json_values, player_from, set_up
from montecard.analyses.experiment.varying import label_of, option_in, rules_for
from montecard.analyses.metrics.expressions import Expression, Term, read_expression, sloped
from montecard.analyses.request import Number, Question, as_list
from montecard.analyses.results.claim import ClaimSides
from montecard.analyses.results.shared import Values
from montecard.sim.errors import given_for, quoted, refusal
from montecard.sim.language import msg, tr
from montecard.sim.loading.registry import find_game
from montecard.sim.model.game import Game
from montecard.sim.model.rules import find_option, read_player_counts, settle_rules
from montecard.sim.parsing.values import normalize, read_list, read_real, read_switch
from montecard.strategies.spec import Player
from montecard.strategies.text.policy import refuse_idle_advice

MAX_FIELDS, MOST_NARROWER = 100, 100


class _Entrants(NamedTuple):
    """The players that a claim names, by --strategy, --beats, -p and --against."""

    first: Player | None
    rival: Player | None
    listed: list[Player]
    fields: list[Player]


def ask_claim(request: ClaimRequest) -> Question:
    """Checks a claim. The seats hold `strategy`, then `strategies`, then the field; the last fills the rest."""
    game = find_game(request.game)
    _check_form(request)
    with given_for("versus_game", request.versus_game):
        other_game = None if request.versus_game is None else find_game(request.versus_game)
    with nullcontext() if request.between is None else given_for("between", request.between):
        bounds = _read_bounds(request)
    bound_options = _bound_options(bounds)

    first, rival, listed, fields = entrants = _read_entrants(game, request)
    scenarios = _scenarios(request, game, other_game, entrants)
    setup, counts = scenarios[0].setups[0], list(dict.fromkeys(scenario.players for scenario in scenarios))
    expression = _read_metric(request.metric, game, other_game, min(counts))
    margin = _read_margin(request.margin)
    with given_for("narrower", request.narrower):
        narrower = None if request.narrower is None else read_real("narrower", request.narrower, 1, MOST_NARROWER)
    max_games = None if request.max_games is None else read_games(request.max_games, "max_games")
    min_games = None if request.min_games is None else read_games(request.min_games, "min_games")
    if min_games and max_games and min_games > max_games:
        raise refusal("conflicting_options", "--min-games is more than --max-games")
    if first and rival:
        refuse_idle_advice(game, first.policy, rival.policy, counts)
    _check_rate(bounds, margin, expression)

    # With no bounds, it is only claimed that the first strategy does better.
    lower_is_better = not bound_options and _lower_is_better(game, expression)
    if not bound_options:
        bounds = Bounds(below=0.0) if lower_is_better else Bounds(above=0.0)
    names = [find_option(other_game or game, name).name for name in request.versus_rules or ()]
    changed = {name: scenarios[0].setups[-1].rules.given[name] for name in names}
    sides: ClaimSides = {
        "strategy": setup.players[0].name,
        "beats": rival.name if rival else None,
        "versus_rules": json_values(changed),
        "versus_game": {"own": label_of(game), "other": label_of(other_game)} if other_game else None,
        "lower_is_better": lower_is_better,
        "is_advice": is_laid_over(first, rival) if first and rival else False,
    }
    settled = ClaimRequest(
        game.spec,
        [player.spec for player in listed],
        strategy=first and first.spec,
        beats=rival and rival.spec,
        against=[field.spec for field in fields],
        metric=None if request.metric is None else expression.text,
        **bound_options,
        versus_rules={name: "random" if value is None else value for name, value in changed.items()},
        versus_game=other_game and other_game.spec,
        margin=margin,
        narrower=narrower,
        min_games=min_games,
        max_games=max_games,
        players=",".join(map(str, counts)),
        rules={**(rules_for(other_game, request.rules or {}) if other_game else {}), **setup.rules.given},
        pace=setup.seconds,
        seed=setup.seed,
    )
    explained = _explained(game, request.explain, counts)
    sizes = margin, narrower or 1, min_games, max_games
    claim = Claim(scenarios, expression, bounds, *sizes, sides, settled.command, explained)
    identity = {
        "tables": [[each.identity for each in scenario.setups] for scenario in scenarios],
        "metric": expression.text,
        "bounds": json_values(bound_options),
        "seed": setup.seed,
    }
    return Question("claim", identity, lambda runner: judge(runner, claim))


def _check_form(request: ClaimRequest) -> None:
    if request.beats is not None and request.strategy is None:
        raise refusal("missing_option", "--beats needs --strategy, the one that is claimed to be better")
    if request.beats is not None and request.versus_rules:
        raise refusal("conflicting_options", "a claim compares strategies (--beats) or rules (--versus-rule), not both")
    if request.beats is not None and request.versus_game is not None:
        raise refusal("conflicting_options", "a claim compares strategies (--beats) or games (--versus-game), not both")
    if as_list(request.against) and request.strategy is None and not as_list(request.strategies):
        raise refusal(
            "missing_option", "--against names the opponents of a player: give that player with --strategy or -p"
        )


def _read_figure(name: str, value: Any) -> float:
    """A number, or a percentage such as 45%."""
    with given_for(name, value):
        if isinstance(value, str) and normalize(value).endswith("%"):
            return float(f"{read_real(name, normalize(value).removesuffix('%')) / 100:.15g}")
        return read_real(name, value)


def _read_bounds(request: ClaimRequest) -> Bounds:
    if request.between is None:
        low = -math.inf if request.above is None else _read_figure("above", request.above)
        high = math.inf if request.below is None else _read_figure("below", request.below)
    elif request.above is not None or request.below is not None:
        raise refusal("conflicting_options", "--between gives both bounds, so leave out --above and --below")
    elif len(pair := read_list(request.between)) != 2:
        message = msg("between takes two numbers, the lower and the upper bound, not {between}")
        raise refusal("bad_bounds", message, between=quoted(request.between))
    else:
        low, high = (_read_figure("between", each) for each in pair)
    if low > high:
        raise refusal(
            "bad_bounds", "the bounds {low:g} and {high:g} are reversed: the lower must come first", low=low, high=high
        )
    if low == high:
        raise refusal("bad_bounds", "the bounds are equal, at {low:g}: the first must be smaller", low=low)
    if request.beats is None and (Bounds(low, high) == Bounds() or request.metric is None):
        raise refusal(
            "missing_option",
            "say what is claimed: --strategy A --beats B, or --metric EXPRESSION with --above, --below or --between",
        )
    return Bounds(low, high)


def _bound_options(bounds: Bounds) -> Values:
    """The options of a request that give these bounds."""
    given = {name: bound for name, bound in (("above", bounds.above), ("below", bounds.below)) if math.isfinite(bound)}
    return {"between": (bounds.above, bounds.below)} if len(given) == 2 else given


def _read_entrants(game: Game, request: ClaimRequest) -> _Entrants:
    first, rival = (None if spec is None else player_from(game, spec) for spec in (request.strategy, request.beats))
    listed = [player_from(game, spec) for spec in as_list(request.strategies)]
    fields = [player_from(game, spec) for spec in as_list(request.against)]
    if len(fields) > MAX_FIELDS:
        message = msg("a claim takes at most {max_fields} fields, and this one has {count}")
        raise refusal("over_limit", message, max_fields=MAX_FIELDS, count=len(fields))
    for name, count in Counter(field.name for field in fields).items():
        if count > 1:
            message = msg("--against names {name} twice: give each field once, under a name of its own")
            raise refusal("given_twice", message, name=quoted(name))
    return _Entrants(first, rival, listed, fields)


def _scenarios(request: ClaimRequest, game: Game, other_game: Game | None, entrants: _Entrants) -> list[Scenario]:
    """A scenario for each field and player count. Players that are trained on demand share one training per game."""
    (first, rival, listed, fields), rules = entrants, request.rules
    if other_game and isinstance(rules, Mapping):
        rules = rules_for(game, {option_in([game, other_game], name).name: value for name, value in rules.items()})
    named = [first, *listed] if first else listed
    line_ups = [[*named, field] for field in fields] or [[*named, rival] if rival and not listed else named]
    # Two strategies that are compared, or a player and its field, say nothing about the size of the table.
    usual = [None if listed and not (first or fields) else max(game.usual_players, len(line_ups[0]))]
    compared = []
    for line_up, field in zip(line_ups, as_list(request.against) or [None], strict=True):
        for count in read_player_counts(game, request.players) or usual:
            own = replace(set_up(game, line_up, count, rules, request.seed, pace=request.pace), apart=(0,))
            if rival:
                compared.append([own, replace(own, players=(rival, *own.players[1:]))])
                continue
            other = _in_other_game(own, other_game, request, field) if other_game else own
            other = _other_rules(other, request.versus_rules) if request.versus_rules else other
            compared.append([own] if other is own else [own, other])
    covered = iter(covering([setup for sides in compared for setup in sides]))
    return [Scenario(tuple(next(covered) for _ in sides)) for sides in compared]


def _in_other_game(setup: Setup, game: Game, request: ClaimRequest, field: Spec) -> Setup:
    """The same table in another game. The strategies are read again, since a name may mean something else there."""
    specs = [spec for spec in (request.strategy, *as_list(request.strategies), field) if spec is not None]
    with given_for("versus_game", game.spec):
        other = set_up(
            game, specs, len(setup.players), rules_for(game, request.rules or {}), setup.seed, pace=request.pace
        )
    return replace(other, apart=(0,))


def _other_rules(setup: Setup, versus_rules: Any) -> Setup:
    if not isinstance(versus_rules, Mapping):
        message = msg("versus_rules must map each option's name to its value, and {versus_rules} does not")
        raise refusal("wrong_type", message, versus_rules=quoted(versus_rules))
    return replace(setup, rules=settle_rules(setup.game, len(setup.players), {**setup.rules.given, **versus_rules}))


def _read_metric(text: str | None, game: Game, other_game: Game | None, players: int) -> Expression:
    with given_for("metric", text):
        expression = read_expression(game, "win_rate" if text is None else text, players)
        if other_game and read_expression(other_game, expression.text, players) != expression:
            message = msg(
                "the metric {metric} counts one thing in {game} and another in {other}: name one that they share"
            )
            raise refusal("bad_metric", message, metric=quoted(expression.text), game=game.name, other=other_game.name)
    return expression


def _read_margin(margin: Number) -> float | None:
    if margin is None:
        return None
    if (value := _read_figure("margin", margin)) <= 0:
        message = msg("the margin must be above 0, such as 0.005, not {value:g}: no interval ever becomes that narrow")
        raise refusal("bad_bounds", message, value=value).blaming("margin", margin)
    return value


def _check_rate(bounds: Bounds, margin: float | None, expression: Expression) -> None:
    """Catches 45 written for 45%, as a bound or as the margin."""
    if expression.tree not in expression.shares:
        return
    what = tr("a win rate") if expression.terms[0].is_win_rate else tr("the rate {text}", text=quoted(expression.text))
    for bound in (bounds.above, bounds.below):
        if 1 < abs(bound) < math.inf:
            message = msg("{what} lies from 0 to 1, so it cannot be {bound:g}. Did you mean {bound:g}%?")
            raise refusal("bad_bounds", message, what=what, bound=bound)
    if margin and margin >= 1:
        message = msg(
            "{what} lies from 0 to 1, so with a margin of {margin:g} no difference could matter. Did you "
            "mean {margin:g}%?"
        )
        raise refusal("bad_bounds", message, what=what, margin=margin)


def _lower_is_better(game: Game, expression: Expression) -> bool:
    """Whether the lowest score wins the game, and the metric is made of scores and rises with the first player's."""
    terms, own = expression.terms, Term("score", 0)
    if not (game.lowest_wins and own in terms and all(term.kind == "score" for term in terms)):
        return False
    try:
        _, slopes = sloped(expression.tree, [math.e + place for place in range(len(terms))], game.usual_players, [])
    except ZeroDivisionError:
        return False
    return bool(slopes[terms.index(own)] > 0)


def _explained(game: Game, explain: Any, counts: list[int]) -> list[int]:
    """The player counts at which a study wants to know where the claim turns."""
    if isinstance(explain, bool) or not str(explain).strip()[:1].isdigit():
        return counts * read_switch("explain", explain)
    if not set(chosen := read_player_counts(game, explain)) <= set(counts):
        raise refusal(
            "conflicting_options", "explain names a number of players that the claim's own players key does not have"
        )
    return chosen
