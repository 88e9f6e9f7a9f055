"""`learned`: a player for the rules at hand. It adapts a player that all of a game's settings share, and both are kept.

The shared player of a built-in game is its master. A stored result keeps its own copies, and looks there first, since
another machine would train other players.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from pathlib import Path

from montecard.analyses.training.recipe import Recipe
from montecard.sim.compiler.cache import folder as cache_folder
from montecard.sim.errors import InputError
from montecard.sim.language import tr
from montecard.sim.model.rules import Rules, settle_rules
from montecard.sim.parallel.runner import Progress
from montecard.sim.parsing.values import written
from montecard.strategies.contract import Plan
from montecard.strategies.learned.file import SUFFIX, PlayerFile
from montecard.strategies.learned.plan import LEARNED, ToTrain, Trained, changed, master_of

FOLDER = "players"
SHARED_EFFORT, ADAPTING_EFFORT = 0.6, 0.1  # of the usual budget of `learn`


@dataclass(frozen=True)
class School:
    """Where players are trained for one question. `folder` is its result's, if it is stored."""

    jobs: int = 2
    progress: Progress = field(default_factory=Progress)
    folder: Path | None = None
    known: dict[str, PlayerFile] = field(default_factory=dict)


_school: ContextVar[School] = ContextVar("school")
_one_at_a_time = threading.RLock()


@contextmanager
def training_at(school: School) -> Iterator[None]:
    token = _school.set(school)
    try:
        yield
    finally:
        _school.reset(token)


def _player(recipe: Recipe, purpose: str) -> PlayerFile:
    from montecard.analyses.training.course import Training
    from montecard.analyses.training.saving import file_at, file_of, write
    from montecard.analyses.training.survey import lay_out

    school = _school.get(School())
    if recipe.key in school.known:
        return school.known[recipe.key]
    paths = [folder / FOLDER / f"{recipe.key}{SUFFIX}" for folder in (school.folder, cache_folder()) if folder]
    with _one_at_a_time:
        if not (file := next(filter(None, map(file_at, paths)), None)):
            school.progress.describe(tr("Training a player for {rules}", rules=purpose))
            training = Training(lay_out(recipe))
            for _ in training.stages(school.jobs, school.progress):
                pass
            file = file_of(recipe, training)
            school.progress.describe(tr("Playing"))
        for path in paths:
            with suppress(OSError):  # it only means training again
                if not file_at(path):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    write(path, file)
    school.known[recipe.key] = file
    return file


def _shared(rules: Rules, games: int, seed: int) -> PlayerFile:
    game = rules.game
    if game.home.built_in:
        return master_of(game.home)
    usual = {}
    for count in game.players:
        with suppress(InputError):  # its default rules may not do for every table
            usual[count] = settle_rules(game, count)
    usual = usual or {rules.players: rules}
    main, budget = usual.get(game.usual_players) or usual[min(usual)], round(games * SHARED_EFFORT / ADAPTING_EFFORT)
    return _player(Recipe(main, list(usual), seed, games=budget or None, effort=SHARED_EFFORT), game.title)


@dataclass(eq=False)
class _Teacher:
    """It is pickled with its player, so that a cluster's workers need not train one."""

    rules: Rules
    games: int
    seed: int
    file: PlayerFile | None = None

    def __call__(self) -> PlayerFile:
        if self.file is None:
            rules, start = (
                self.rules,
                Trained(LEARNED, {"temperature": 1.0}, _shared(self.rules, self.games, self.seed)),
            )
            recipe = Recipe(
                rules, [rules.players], self.seed, start=start, games=self.games or None, effort=ADAPTING_EFFORT
            )
            settings = {"players": rules.players, **rules.given}
            self.file = _player(recipe, ", ".join(f"{name}={written(value)}" for name, value in settings.items()))
        return self.file

    def __reduce__(self) -> tuple[object, ...]:
        return _Teacher, (self.rules, self.games, self.seed, self())


def for_rules(plan: Plan, rules: Rules) -> Plan:
    """The plan, with any `learned` in it meant for these rules. Nothing is trained until its player is asked for."""

    def bound(each: ToTrain) -> ToTrain:
        return replace(each, teacher=_Teacher(rules, int(each.values["games"]), int(each.values["seed"])))

    return changed(plan, bound)


def trained_anew(plan: Plan) -> Plan:
    """The plan, with any `learned` in it trained on another seed. It must then be seated in a set-up again."""
    return changed(plan, lambda each: replace(each, values={**each.values, "seed": each.values["seed"] + 1}))
