"""Players that are trained when a question first needs them: `learned`, and `master` under rules that it has not met.

Each is a pair of twins, trained independently. One training covers all the rules of a question.
It starts from the game's master. In a game that has none it
starts from nothing, since a player that is sure of one rule set's moves is slow to try others; there, one player serves
every question under the default rules. Players are kept in the cache. A stored result keeps its own copies, and looks
there first, since another machine would train other players.
"""

import functools
import logging
import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from montecard.analyses.training.recipe import Recipe
from montecard.sim.compiler.cache import folder as cache_folder
from montecard.sim.errors import InputError
from montecard.sim.language import tr, tr_n
from montecard.sim.model.game import Game
from montecard.sim.model.rules import Rules, settle_rules
from montecard.sim.parallel.runner import Progress
from montecard.sim.saving import write_file
from montecard.strategies.contract import Policy, settle_params
from montecard.strategies.learned import policy as learned
from montecard.strategies.learned.file import SUFFIX, UNFINISHED, PlayerFile
from montecard.strategies.learned.masters import masters_of
from montecard.strategies.learned.policy import LEARNED, TWIN, ToTrain, Trained

if TYPE_CHECKING:
    from montecard.analyses.training.checkpoints import RuleSearch
    from montecard.analyses.training.trainer import Trainer

PLAYERS = "players"  # the folder
ADAPTING_EFFORT = 0.07  # of the usual budget of `learn`
FRESH_EFFORT = 0.2  # on top of that, for a player that starts from nothing
GOING_ON = 0.5  # of the effort of adapting, for a search's players, who go on learning in its next round
MOST_BREADTH = 4  # adapting to n rule sets takes the square root of n times the effort for one, up to this
USUAL_SECONDS = 130  # of one core, roughly, for the usual budget
TIMING_SECONDS = 5  # of training, from which the time left is estimated

_tell = logging.getLogger("montecard").warning


@dataclass(frozen=True)
class TrainingContext:
    """Where players are trained for one question. `folder` is its result's, if it is stored."""

    jobs: int = 2
    progress: Progress = field(default_factory=Progress)
    folder: Path | None = None
    stronger_rule: "RuleSearch | None" = None
    known: dict[str, PlayerFile] = field(default_factory=dict)


_context: ContextVar[TrainingContext] = ContextVar("school")
_one_at_a_time = threading.RLock()


@contextmanager
def training_at(context: TrainingContext) -> Iterator[None]:
    """Sets where players are trained on demand, for the length of the block."""
    token = _context.set(context)
    try:
        yield
    finally:
        _context.reset(token)


class Coverage:
    """The rules of one game that one question plays, or a sample of them. One training covers them all, or as many as
    one of the game's masters serves. A search may give the players of its last rules as a `start`, to go on from."""

    def __init__(self, rule_sets: Sequence[Rules], start: PlayerFile | None = None) -> None:
        self.start = start
        self.rule_sets = list({_key(rules): rules for rules in rule_sets}.values())
        self._players: dict[_Order, PlayerFile] = {}
        self._is_new: dict[int, bool] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A cluster's workers get the players, and so need no more of the rules than `is_for` reads."""
        return vars(self) | {"rule_sets": self.rule_sets[:2]}

    def is_for(self, rules: Rules) -> bool:
        first, *others = self.rule_sets
        return first.game is rules.game and (bool(others) or first is rules)

    def seat(self, policy: Policy, rules: Rules) -> Policy:
        """The policy with its learned players set up for these rules. Any training waits until they are needed."""
        return learned.under_rules(learned.changed(policy, lambda each: self._with_trainer(each, rules)), rules)

    def training_seconds(self, policy: Policy) -> float:
        """About how many seconds of one core it takes to train a policy's players. Those in the cache take none."""
        from montecard.analyses.training.checkpoints import file_at

        tables = {_master_at(rules): rules for rules in self.rule_sets}.values()
        seated = [(each, rules) for rules in tables for each in learned.learned_in(self.seat(policy, rules))]
        orders = [_Order.of(each, rules) for each, rules in seated if isinstance(each, ToTrain)]
        recipes = [recipe for order in orders for recipe in self._recipes(order)]
        kept = [file_at(cache_folder() / PLAYERS / f"{recipe.key}{SUFFIX}") for recipe in recipes]
        left = [recipe for recipe, file in zip(recipes, kept, strict=True) if not file or file.flaw == UNFINISHED]
        return sum(USUAL_SECONDS * recipe.effort for recipe in left)

    def _served_by(self, master: int) -> list[Rules]:
        return [rules for rules in self.rule_sets if _master_at(rules) == master] or self.rule_sets

    def _is_new_to(self, master: Trained, rules: Rules) -> bool:
        if (place := _master_at(rules)) not in self._is_new:
            self._is_new[place] = any(map(master.at(rules.players).file.outside, self._served_by(place)))
        return self._is_new[place]

    def _with_trainer(self, player: Trained | ToTrain, rules: Rules) -> Policy:
        master = player if isinstance(player, Trained) else player.master
        if master and not (master.adapts and self._is_new_to(master, rules)):
            return master
        if isinstance(player, Trained):
            player = ToTrain(player.text, settle_params(LEARNED, learned.OnDemandParams.layout, player.values), master)
        return replace(player, trainer=functools.partial(self._player, _Order.of(player, rules)))

    def _player(self, order: "_Order") -> PlayerFile:
        if order not in self._players:
            recipes = self._recipes(order)
            first, *others = (_kept_or_trained(recipe, place, len(recipes)) for place, recipe in enumerate(recipes))
            self._players[order] = replace(first, twin=others[0]) if others else first
        return self._players[order]

    def _recipes(self, order: "_Order") -> list[Recipe]:
        game, rule_sets, start = self.rule_sets[0].game, self._served_by(order.master), None
        effort = ADAPTING_EFFORT * min(math.sqrt(len(rule_sets)), MOST_BREADTH)
        if self.start:
            start, effort = Trained.of(self.start), effort * GOING_ON
        elif game.extras.master:
            start = Trained.of(masters_of(game.home)[order.master])
        elif set(map(_key, rule_sets)) <= set(map(_key, defaults := _default_rules(game))):
            rule_sets, effort = defaults, FRESH_EFFORT + ADAPTING_EFFORT
        else:
            effort += FRESH_EFFORT
        budget, twins = (
            round(order.games * effort / ADAPTING_EFFORT) or None,
            [order.twin - 1] if order.twin else [0, 1],
        )
        return [Recipe(rule_sets, order.seed, start=start, games=budget, effort=effort, twin=twin) for twin in twins]


class _Order(NamedTuple):
    """What is to be trained: the parameters of `learned`, and the place of the master that it starts from."""

    games: int
    seed: int
    twin: int
    master: int

    @classmethod
    def of(cls, player: ToTrain, rules: Rules) -> "_Order":
        return cls(int(player.values["games"]), int(player.values["seed"]), int(player.values[TWIN]), _master_at(rules))


def _master_at(rules: Rules) -> int:
    """The place of the game's master that serves a player count. It is 0 if there is none."""
    masters = masters_of(rules.game.home) if rules.game.extras.master else ()
    return next((place for place, file in enumerate(masters) if file.serves(rules.players)), 0)


def _key(rules: Rules) -> str:
    return repr([rules.players, rules.values])


def _default_rules(game: Game) -> list[Rules]:
    """The default rules at every player count that they suit, and twice more at the usual one."""
    found = []
    for count in (*game.players, game.usual_players, game.usual_players):
        with suppress(InputError):
            found.append(settle_rules(game, count))
    return found


def _kept_or_trained(recipe: Recipe, place: int, count: int) -> PlayerFile:
    """A recipe's player: from the result's folder or the cache, or else trained, from any unfinished checkpoint.

    It is the one at `place` among so many that are needed together.
    """
    from montecard.analyses.training.checkpoints import checkpoint_of, file_at, resume, train
    from montecard.analyses.training.config import configure
    from montecard.analyses.training.trainer import Trainer

    context = _context.get(TrainingContext())
    if recipe.key in context.known:
        return context.known[recipe.key]
    paths = [folder / PLAYERS / f"{recipe.key}{SUFFIX}" for folder in (context.folder, cache_folder()) if folder]

    def keep(file: PlayerFile) -> PlayerFile:
        for path in paths:
            with suppress(OSError):  # it only means training again
                if not (there := file_at(path)) or _progress_of(there) < _progress_of(file):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    write_file(path, bytes(file))
        return file

    def save(**more: Any) -> PlayerFile:
        return keep(checkpoint_of(recipe, trainer, **more))

    with _one_at_a_time:
        kept = {path: file for path in paths if (file := file_at(path))}
        if not (file := next((each for each in kept.values() if each.flaw != UNFINISHED), None)):
            context.progress.describe(tr("Training a player"))
            trainer = Trainer(configure(recipe))
            if trainer.config.games != 1 and not place and recipe.effort >= ADAPTING_EFFORT:
                _tell(_notice(recipe))
            if kept:
                resume(trainer, max(kept, key=lambda path: kept[path].training["games"]))
            watch = _progress_teller(trainer, context.progress, place, count)
            rival = context.stronger_rule if not (recipe.start or recipe.games) else None
            file = train(trainer, context.jobs, context.progress, save, watch, rival)
            context.progress.describe(tr("Playing"))
        context.known[recipe.key] = keep(file)
    return file


def _progress_of(file: PlayerFile) -> tuple[bool, int]:
    return file.training["finished"], file.training["games"]


def _notice(recipe: Recipe) -> str:
    if recipe.start:
        return tr(
            "The players adapt to these rules first, which usually takes under a minute and is done once. "
            "-p expert needs no training."
        )
    return tr(
        "A player is trained for {game} first, which usually takes a minute or two and is done once. "
        "For a quick look with no training, give -p random.",
        game=recipe.game.title,
    )


def _progress_teller(trainer: "Trainer", progress: Progress, place: int, count: int) -> Callable[[], None]:
    """A callback that says after each stage how far the training is, as the one at `place` among so many.

    The first stage compiles, and so is not timed.
    """
    marks: list[tuple[float, float]] = []

    def watch() -> None:
        marks.append((time.monotonic(), done := (place + trainer.state.done) / count))
        if len(marks) < 3 or trainer.is_over or (seconds := marks[-1][0] - marks[1][0]) < TIMING_SECONDS:
            return
        left = seconds * (1 - done) / (done - marks[1][1])
        text = tr_n(
            "Training: {share:.0%}, at most {n} minute left",
            "Training: {share:.0%}, at most {n} minutes left",
            math.ceil(left / 60),
            share=done,
        )
        progress.describe(text)
        if marks[-2][0] - marks[1][0] < TIMING_SECONDS:
            _tell(text)

    return watch
