"""Reads the numbers of a claim: its bounds, its margin and its player counts."""

import math
from typing import Any

from montecard.analyses.claim.sequential import Bounds
from montecard.analyses.experiment.question import Data
from montecard.analyses.metrics.arithmetic import sloped
from montecard.analyses.metrics.expressions import Expression, Term
from montecard.sim.errors import given_for, quoted, refusal
from montecard.sim.language import tr
from montecard.sim.model.game import Game
from montecard.sim.parsing.values import normalize, read_list, read_real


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
