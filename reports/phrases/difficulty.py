"""How hard a cooperative game is, in words: the win rates of a beginner, an ordinary and a strong team."""

from collections.abc import Mapping

from montecard.analyses.results.shared import Figure
from montecard.reports.numbers import RATE, briefly
from montecard.reports.page import NOTHING, Finding, say
from montecard.sim.language import msg

TEAMS = {"beginner": msg("A team of beginners"), "ordinary": msg("An ordinary team"), "strong": msg("A strong team")}


def team_rates(teams: Mapping[str, Figure], players: int) -> Finding:
    """The sentence with all three win rates, if they were measured."""
    if teams.keys() != TEAMS.keys():
        return NOTHING
    said = msg(
        "With {players} players, beginners win {beginner}, an ordinary team {ordinary} and a strong one {strong}."
    )
    return say("teams", said, players=players, **{name: briefly(RATE, figure) for name, figure in teams.items()})


def teams_defined() -> Finding:
    """The sentence on who the teams are."""
    said = msg("Beginners make about 1 move in 13 at random, and ordinary players 1 in 20. That is an assumption.")
    return say("teams_defined", said)
