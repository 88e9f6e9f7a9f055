"""Reads the numbers of a claim: its bounds, its margin and its player counts."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from montecard.analyses.claim.sequential import Bounds
from montecard.analyses.claim.verdict import (
    Claim,
    Scenario,
    _is_laid_over,
    judge,
)
from montecard.analyses.commands import ClaimRequest
from montecard.analyses.experiment.other_games import label_of, option_in, rules_for
from montecard.analyses.experiment.question import Data, read_games
from montecard.analyses.experiment.setup import Setup, covering, json_values, player_from, set_up
from montecard.analyses.metrics.expressions import Expression, Term, read_expression, sloped
from montecard.analyses.request import Question, as_list
from montecard.sim.errors import InputError, given_for, quoted, refusal
from montecard.sim.language import tr
from montecard.sim.loading.registry import find_game
from montecard.sim.model.game import Game
from montecard.sim.model.rules import find_option, read_player_counts, settle_rules
from montecard.sim.parsing.values import normalize, read_list, read_real, read_switch
from montecard.strategies.spec import Player
from montecard.strategies.text.plan import refuse_idle_advice

MAX_FIELDS = 100


def _read_figure(name: str, value: Any) -> float:
    """A number, or a percentage such as 45%."""
    with given_for(name, value):
        if isinstance(value, str) and normalize(value).endswith("%"):
            return float(f"{read_real(name, normalize(value).removesuffix('%')) / 100:.15g}")
        return read_real(name, value)


def read_bounds(between: Any, above: Any, below: Any, metric: Any, compares_strategies: bool) -> tuple[Bounds, Data]:
    """The bounds, and the options that would give them again."""
    if between is not None:
        if above is not None or below is not None:
            raise refusal("conflicting_options", "--between gives both bounds, so leave out --above and --below")
        if len(pair := read_list(between)) != 2:
            raise refusal(
                "bad_bounds",
                "between takes two numbers, the lower and the upper bound, not {between}",
                between=quoted(between),
            )
        low, high = (_read_figure("between", each) for each in pair)
    else:
        low = -math.inf if above is None else _read_figure("above", above)
        high = math.inf if below is None else _read_figure("below", below)
    if low > high:
        raise refusal(
            "bad_bounds", "the bounds {low:g} and {high:g} are reversed: the lower must come first", low=low, high=high
        )
    if low == high:
        raise refusal("bad_bounds", "the bounds are equal, at {low:g}: the first must be smaller", low=low)
    given = {name: bound for name, bound in (("above", low), ("below", high)) if math.isfinite(bound)}
    if not compares_strategies and (not given or metric is None):
        raise refusal(
            "missing_option",
            "say what is claimed: --strategy A --beats B, or --metric EXPRESSION with --above, --below or --between",
        )
    return Bounds(low, high) if given else Bounds(above=0.0), {"between": (low, high)} if len(given) == 2 else given


def lower_is_better(game: Game, expression: Expression) -> bool:
    """Whether the metric is made of scores, and rises with the first player's, in a game that the lowest score wins."""
    terms, own = expression.terms, Term("score", 0)
    if not (game.lowest_wins and own in terms and all(term.kind == "score" for term in terms)):
        return False
    try:
        _, slopes = sloped(expression.tree, [math.e + place for place in range(len(terms))], game.usual_players, [])
    except ZeroDivisionError:
        return False
    return bool(slopes[terms.index(own)] > 0)


def check_rate(bounds: Bounds, margin: float | None, expression: Expression) -> None:
    """Catches 45 written for 45%, as a bound or as the margin."""
    first = expression.terms[0]
    if expression.tree in expression.shares:
        what = (
            tr("a win rate") if first.kind.endswith("win_rate") else tr("the rate {text}", text=quoted(expression.text))
        )
        for bound in (bounds.above, bounds.below):
            if 1 < abs(bound) < math.inf:
                raise refusal(
                    "bad_bounds",
                    "{what} lies from 0 to 1, so it cannot be {bound:g}. Did you mean {bound:g}%?",
                    what=what,
                    bound=bound,
                )
        if margin and margin >= 1:
            raise refusal(
                "bad_bounds",
                "{what} lies from 0 to 1, so with a margin of {margin:g} no difference could matter. Did you "
                "mean {margin:g}%?",
                what=what,
                margin=margin,
            )


def read_margin(margin: Any) -> float | None:
    if margin is None:
        return None
    if (value := _read_figure("margin", margin)) <= 0:
        raise refusal(
            "bad_bounds",
            "the margin must be above 0, such as 0.005, not {value:g}: no interval ever becomes that narrow",
            value=value,
        )
    return value


def _read_fields(game: Game, against: Any) -> list[Player]:
    fields = [player_from(game, spec) for spec in as_list(against)]
    if len(fields) > MAX_FIELDS:
        raise refusal(
            "over_limit",
            "a claim takes at most {max_fields} fields, and this one has {count}",
            max_fields=MAX_FIELDS,
            count=len(fields),
        )
    for name, count in Counter(field.name for field in fields).items():
        if count > 1:
            raise refusal(
                "given_twice",
                "--against names {name} twice: give each field once, under a name of its own",
                name=quoted(name),
            )
    return fields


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


def _other_rules(setup: Setup, versus_rules: Any) -> Setup:
    if not isinstance(versus_rules, Mapping):
        raise refusal(
            "wrong_type",
            "versus_rules must map each option's name to its value, and {versus_rules} does not",
            versus_rules=quoted(versus_rules),
        )
    return replace(setup, rules=settle_rules(setup.game, len(setup.players), {**setup.rules.given, **versus_rules}))


def _in_other_game(setup: Setup, game: Game, specs: Sequence[Any], rules: Any, versus_rules: Any) -> Setup:
    """The strategies are read again, since a word or a name may mean something else there."""
    with given_for("versus_game", game.spec):
        other = set_up(game, list(specs), len(setup.players), rules_for(game, rules or {}), setup.seed)
    other = replace(other, apart=(0,))
    return _other_rules(other, versus_rules) if versus_rules else other


def _require_same_metric(expression: Expression, game: Game, other: Game, players: int) -> None:
    theirs = read_expression(other, expression.text, players)
    if (theirs.tree, theirs.terms) != (expression.tree, expression.terms):
        message = tr(
            "the metric {metric} counts one thing in {game} and another in {other}: name one that they share",
            metric=quoted(expression.text),
            game=game.name,
            other=other.name,
        )
        raise InputError(message, code="bad_metric")


def _scenario(setup: Setup, rival: Player | None, versus_rules: Any) -> Scenario:
    setup = replace(setup, apart=(0,))
    setups = [setup]
    if rival is not None:
        setups.append(replace(setup, players=(rival, *setup.players[1:])))
    elif versus_rules:
        setups.append(_other_rules(setup, versus_rules))
    return Scenario(
        " + ".join(dict.fromkeys(player.name for player in setup.players[1:] or setup.players)), tuple(setups)
    )


def _explained(game: Game, explain: Any, counts: list[int]) -> list[int]:
    if isinstance(explain, bool) or not str(explain).strip()[:1].isdigit():
        return counts * read_switch("explain", explain)
    if not set(chosen := read_player_counts(game, explain)) <= set(counts):
        raise refusal(
            "conflicting_options", "explain names a number of players that the claim's own players key does not have"
        )
    return chosen


def ask_claim(request: ClaimRequest) -> Question:
    """Checks a claim. The seats hold `strategy`, then `strategies`, then the field; the last fills the rest."""
    game = find_game(request.game)
    _check_form(request)
    with given_for("versus_game", request.versus_game):
        other = None if request.versus_game is None else find_game(request.versus_game)
    own_rules = request.rules
    if other and isinstance(request.rules, Mapping):
        own_rules = rules_for(
            game, {option_in([game, other], name).name: value for name, value in request.rules.items()}
        )
    with given_for("between", request.between) if request.between is not None else nullcontext():
        bounds, bound_options = read_bounds(
            request.between, request.above, request.below, request.metric, request.beats is not None
        )
    first, rival = (None if spec is None else player_from(game, spec) for spec in (request.strategy, request.beats))
    listed, fields = (
        [player_from(game, spec) for spec in as_list(request.strategies)],
        _read_fields(game, request.against),
    )
    named = [first, *listed] if first else listed
    line_ups = [[*named, field] for field in fields] or [[*named, rival] if rival and not listed else named]
    # Two strategies that are compared, or a player and its field, say nothing about the size of the table.
    usual = [None if listed and not (first or fields) else max(game.usual_players, len(line_ups[0]))]
    counts = read_player_counts(game, request.players)
    first_sides = [
        set_up(game, line_up, count, own_rules, request.seed) for line_up in line_ups for count in counts or usual
    ]
    scenarios = [_scenario(setup, rival, None if other else request.versus_rules) for setup in first_sides]
    if other:
        given = [*([] if request.strategy is None else [request.strategy]), *as_list(request.strategies)]
        specs = [
            each for each in [[*given, field] for field in as_list(request.against)] or [given] for _ in counts or usual
        ]
        scenarios = [
            Scenario(
                scenario.against,
                (*scenario.setups, _in_other_game(scenario.setups[0], other, own, request.rules, request.versus_rules)),
            )
            for scenario, own in zip(scenarios, specs, strict=True)
        ]
    covered = iter(covering([setup for scenario in scenarios for setup in scenario.setups]))
    scenarios = [Scenario(scenario.against, tuple(next(covered) for _ in scenario.setups)) for scenario in scenarios]

    counts, setup = list(dict.fromkeys(len(setup.players) for setup in first_sides)), first_sides[0]
    with given_for("metric", request.metric):
        expression = read_expression(game, "win_rate" if request.metric is None else request.metric, min(counts))
        if other:
            _require_same_metric(expression, game, other, min(counts))
    with given_for("margin", request.margin):
        margin = read_margin(request.margin)
    max_games = None if request.max_games is None else read_games(request.max_games, "max_games")
    min_games = None if request.min_games is None else read_games(request.min_games, "min_games")
    if min_games and max_games and min_games > max_games:
        raise refusal("conflicting_options", "--min-games is more than --max-games")
    if first and rival:
        refuse_idle_advice(game, first.plan, rival.plan, counts)
    check_rate(bounds, margin, expression)
    if lower := rival is not None and not bound_options and lower_is_better(game, expression):
        bounds = Bounds(below=0.0)
    names = [find_option(other or game, name).name for name in request.versus_rules or ()]
    changed = {name: scenarios[0].setups[-1].rules.given[name] for name in names}
    about = {
        "strategy": setup.players[0].name,
        "beats": rival and rival.name,
        "versus_rules": json_values(changed),
        "versus_game": other and {"own": label_of(game), "other": label_of(other)},
        "lower_is_better": lower,
        "is_advice": bool(first and rival) and _is_laid_over(first, rival),
    }
    settled: Data = {
        "game": game.spec,
        **dict.fromkeys(("between", "above", "below")),
        "strategy": first and first.spec,
        "beats": rival and rival.spec,
        "strategies": [player.spec for player in listed],
        "against": [field.spec for field in fields],
        "metric": None if request.metric is None else expression.text,
        **bound_options,
        "versus_rules": {name: "random" if value is None else value for name, value in changed.items()},
        "versus_game": other and other.spec,
        "margin": margin,
        "min_games": min_games,
        "max_games": max_games,
        "players": ",".join(map(str, counts)),
        "rules": {**rules_for(other, request.rules or {}), **setup.rules.given} if other else setup.rules.given,
        "seed": setup.seed,
    }
    explained = _explained(game, request.explain, counts)
    claim = Claim(
        scenarios,
        expression,
        bounds,
        margin,
        min_games,
        max_games,
        about,
        replace(request, **settled).command,
        explained,
    )
    identity = {
        "tables": [[setup.identity for setup in scenario.setups] for scenario in scenarios],
        "metric": expression.text,
        "bounds": json_values(bound_options),
        "seed": setup.seed,
    }
    return Question("claim", identity, lambda runner: judge(runner, claim))
