"""Why a game that was played on from the middle did not reach its end."""

from montecard.analyses.experiment.setup import Setup
from montecard.sim.engine.driver import ENDLESS
from montecard.sim.language import tr

KERNEL_ERRORS = (ArithmeticError, LookupError, RuntimeError, ValueError)


def why_stopped(setup: Setup, status: int | None, player: int, error: Exception | None = None) -> str:
    """`status` is the driver's, and `player` the one who was to move."""
    if error:
        cause = f"{type(error).__name__}: {error}"
        return tr("the code of {game} failed while a choice was tried ({cause})", game=setup.game.name, cause=cause)
    if status == ENDLESS:
        return tr("a game that was played on had not ended after {limit:,} decisions", limit=setup.game.step_limit)
    return tr(
        "{name} failed or made an illegal move in a game that was played on. Try it with run",
        name=setup.players[player].name,
    )
