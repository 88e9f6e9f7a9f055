"""The conditional effect of advice: its worth in the games in which it changes a move, where two strategies diverge."""

from montecard.analyses.claim.delta_method import DeltaMethod
from montecard.analyses.claim.sequential import Bounds, SequentialTest
from montecard.analyses.claim.task import DIVERGED
from montecard.analyses.metrics.expressions import Expression, Term
from montecard.analyses.metrics.terms import TermTask
from montecard.analyses.results.claim import UNDECIDED, WhenApplies
from montecard.analyses.stats.intervals import LEAST_SEEN, ConfidenceInterval
from montecard.strategies.text.expressions import Node


def _given_divergence(expression: Expression) -> Expression:
    """The expression with each mean per game turned into a mean per game that diverged."""
    diverged = Node("term", len(expression.terms))

    def divided(node: Node) -> Node:
        if node.kind == "term":
            return Node("arithmetic", ("/",), (node, diverged))
        return node if node.kind == "mean" else node._replace(parts=tuple(map(divided, node.parts)))

    return Expression(expression.text, divided(expression.tree), (*expression.terms, Term("parted", 0, yes_or_no=True)))


def too_rare(diverged: int, games: int) -> WhenApplies:
    """The conditional effect where too few of so many games diverged to measure it."""
    return {
        **ConfidenceInterval().effect(),
        "value": None,
        "baseline": None,
        "verdict": UNDECIDED,
        "too_rare": True,
        "parted": diverged,
        "games": games,
    }


def conditional_effect(test: SequentialTest, bounds: Bounds) -> tuple[float, WhenApplies]:
    """The share of a forked test's games that diverged, and the effect in those."""
    tally = {key.removeprefix(DIVERGED): sums for key, sums in test.tally.items() if key.startswith(DIVERGED)}
    tally |= {key: [*test.tally[key], 0] for key in ("below 0", "above 1")}
    task, seats = TermTask(test.task.setups, _given_divergence(test.task.expression)), len(test.task.setups[0].players)
    diverged, pairs = test.diverged, test.blocks * seats
    # Of a block's games, only those that diverge can add anything.
    sums = DeltaMethod(task, tally, diverged / max(tally["filled"][-1], 1) / seats)
    if diverged < LEAST_SEEN or not (interval := sums.interval(test.confidence).within(*test.sums.limits)).has_ends:
        return diverged / pairs, too_rare(diverged, 2 * pairs)
    value, baseline = sums.levels
    return diverged / pairs, {
        **interval.effect(),
        "value": value,
        "baseline": baseline,
        "verdict": bounds.verdict(interval, test.margin, True),
        "too_rare": False,
        "parted": diverged,
        "games": 2 * pairs,
    }
