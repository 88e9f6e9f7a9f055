"""The outcome that `advise` judges a rollout by (a win or a score), and the messages for rollouts that fail."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from montecard.analyses.experiment.setup import Setup
from montecard.analyses.results.advice import AdviceMetric
from montecard.analyses.stats.blocks import WHOLE_WIN
from montecard.analyses.stats.intervals import ConfidenceInterval
from montecard.sim.engine.driver import ENDLESS
from montecard.sim.errors import InputError, refusal, unknown, within
from montecard.sim.kernel.bits import count_bits, has_bit
from montecard.sim.kernel.marks import outlined
from montecard.sim.kernel.records import Row
from montecard.sim.language import msg, tr
from montecard.sim.model.game import Game
from montecard.sim.parsing.values import normalize
from montecard.sim.zones.layout import HISTORY_A_SECRET

LABELS = {"win_rate": msg("Chance of winning"), "score": msg("Score")}
KERNEL_ERRORS = (ArithmeticError, LookupError, RuntimeError, ValueError)


@dataclass(frozen=True)
class Aim:
    """What advice is judged by. A figure times `sign` is higher the better it is."""

    name: str
    sign: int

    @property
    def is_score(self) -> bool:
        return self.name == "score"

    @property
    def scale(self) -> int:
        """The outcome that stands for 1, since outcomes are whole numbers."""
        return 1 if self.is_score else WHOLE_WIN

    def about(self) -> AdviceMetric:
        rate = not self.is_score
        return {"name": self.name, "label": LABELS[self.name], "percent": rate, "share": rate, "sign": self.sign}

    def shifted(self, base: ConfidenceInterval, change: ConfidenceInterval) -> ConfidenceInterval:
        """A figure plus a change. The interval allows for both errors, and a win rate is clipped to 0 to 1."""
        value, half_width = base.value + change.value, math.hypot(base.half_width, change.half_width)
        ends = [value, value - half_width, value + half_width] if math.isfinite(half_width) else [value]
        return ConfidenceInterval(*(end if self.is_score else min(max(end, 0.0), 1.0) for end in ends))


def read_aim(game: Game, metric: str | None) -> Aim:
    """The aim that --metric names: the win rate, by default, or the score."""
    if (name := normalize(metric or "win_rate")) not in LABELS:
        raise unknown("metric", metric, LABELS, within("advise"))
    return Aim(name, game.score_sign if name == "score" else 1)


@functools.lru_cache(maxsize=64)
def outcome_of(game: Game) -> Callable[[Any, Row, int, int], int]:
    """The kernel `outcome(state, room for the scores, seat, is_score)`, for a game that is over."""
    score, winning_seats, captains = game.score, game.winning_seats, game.sides.captains

    @outlined
    def outcome(state: Any, scores: Row, seat: int, is_score: int) -> int:
        score(state, scores)
        if is_score:
            return scores[seat]
        winners = winning_seats(state, scores)
        return WHOLE_WIN // count_bits(winners & captains) if has_bit(winners, seat) else 0

    return outcome


def why_stopped(setup: Setup, status: int | None, player: int, error: Exception | None = None) -> str:
    """The message for a rollout that did not end. `status` is the driver's, and `player` the one who was to move."""
    if error:
        cause = f"{type(error).__name__}: {error}"
        return tr("the code of {game} failed while a choice was tried ({cause})", game=setup.game.name, cause=cause)
    if status == ENDLESS:
        return tr("a game that was played on had not ended after {limit:,} decisions", limit=setup.game.step_limit)
    return tr(
        "{name} failed or made an illegal move in a game that was played on. Try it with run",
        name=setup.players[player].name,
    )


def no_world(game: Game, view: Any) -> InputError:
    """The refusal of a decision of a game with zones for which no deal was found that fits all that its seat saw."""
    past = view._past
    if past.count > past.room or past.own_count > past.own_room:
        message = msg("this game has gone on for longer than a seat remembers. Give its Game history={more}")
        return refusal("over_limit", message, more=max(past.count, HISTORY_A_SECRET * past.own_count) * 3 // 2)
    message = msg("no deal was found that fits all that you have seen of this game of {game}, so no move can be valued")
    return refusal("nothing_to_judge", message, game=game.name)
