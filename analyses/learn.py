"""The `learn` command: trains a player into a file, follows how it does on the way, and checks it on fresh seeds."""

import functools
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import filelock

from montecard.analyses.best_reply.rule_check import one_line_check, stronger_rule
from montecard.analyses.commands import LearnRequest, SweepRequest
from montecard.analyses.comparison.space import PLAYERS, RULE, Space, spec_text
from montecard.analyses.experiment.question import derived_seed, read_games
from montecard.analyses.experiment.setup import Setup, player_from, set_up
from montecard.analyses.play.run import play_run
from montecard.analyses.request import Question, as_list
from montecard.analyses.results.players import LearningPoint, LearnResult
from montecard.analyses.results.shared import Values
from montecard.analyses.results.tuning import SpaceConditions
from montecard.analyses.store.disk import SaveError, set_aside, tell
from montecard.analyses.training.checkpoints import checkpoint_of, file_at, resume, train
from montecard.analyses.training.config import configure
from montecard.analyses.training.league import rule_sets
from montecard.analyses.training.on_demand import Coverage
from montecard.analyses.training.recipe import Recipe
from montecard.analyses.training.trainer import Trainer
from montecard.sim.errors import InputError, given_for, quoted, refusal, unknown, within
from montecard.sim.language import msg, tr
from montecard.sim.loading.registry import find_game
from montecard.sim.parallel.runner import Runner
from montecard.sim.parsing.values import normalize
from montecard.sim.saving import drafted, put_in_place
from montecard.strategies.built_in import strategies_of
from montecard.strategies.learned.file import SUFFIX, UNLEARNED, PlayerFile
from montecard.strategies.learned.policy import Trained, changed
from montecard.strategies.spec import Player
from montecard.strategies.spec_syntax import file_text

METRICS = ("win_rate", "score")
CURVE_POINTS, MOST_CURVES = 10, 4
CURVE_SHARE, CHECK_SHARE, FEWEST_GAMES, MOST_GAMES = 0.005, 0.1, 100, 100_000  # the shares are of the budget


def _games(share: float, budget: int) -> int:
    return min(max(round(share * budget), FEWEST_GAMES), MOST_GAMES)


@dataclass
class _Learning:
    """One run of `learn`. Each field gets a learning curve, and the first the final check, under `table`'s rules."""

    recipe: Recipe
    path: Path
    table: Setup
    fields: Sequence[Player]
    conditions: SpaceConditions
    command: str

    def _among(self, field: Player, file: PlayerFile, purpose: str) -> Setup:
        spec = file_text(str(self.path))
        learner = Player(spec, Trained.of(replace(file, checkpoint={}), spec))
        is_its_own_team = self.table.game.is_cooperative and not self.recipe.fields
        players = (learner, *[learner if is_its_own_team else field] * (self.table.rules.players - 1))
        return replace(self.table, players=players, seed=derived_seed(self.table.seed, purpose))

    def _points(self, runner: Runner, trainer: Trainer) -> list[LearningPoint]:
        """The learning curve's points for the player as it stands: one against each field."""
        file, games, points = checkpoint_of(self.recipe, trainer), trainer.state.games, list[LearningPoint]()
        for field in self.fields:
            run = play_run(runner, self._among(field, file, "curve"), _games(CURVE_SHARE, trainer.expected_games))
            if run["partial"]:
                raise KeyboardInterrupt
            own = run["players"][0]
            value, low, high = own["score"], own["score_low"], own["score_high"]
            if file.training["metric"] == "win_rate":
                value, low, high = own["win_rate"], own["win_low"], own["win_high"]
            points.append({"games": games, "field": str(field.name), "value": value, "low": low, "high": high})
        return points

    def _save(self, file: PlayerFile) -> PlayerFile:
        """Writes the player's file. Any file of that name from another training is first renamed and kept."""
        with self._writing(), drafted(self.path.parent, bytes(file)) as draft:
            if os.path.lexists(self.path) and not self._own_file():
                tell(tr("What {path} held before is kept as {name}", path=self.path, name=quoted(set_aside(self.path))))
            put_in_place(draft, self.path)
        return file

    def _own_file(self) -> PlayerFile | None:
        file = file_at(self.path)
        return file if file and file.training.get("recipe") == self.recipe.key else None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except filelock.Timeout:
            message = tr("another training is writing to {path}. Wait for it, or name another file", path=self.path)
            raise InputError(message, "save", str(self.path), code="busy") from None
        except OSError as error:
            message = tr("cannot write the player to {path} ({cause})", path=self.path, cause=error.strerror)
            raise SaveError(message) from None

    def _train(self, runner: Runner, begun: PlayerFile | None) -> PlayerFile:
        for field in self.fields:  # a fault in the game or in a field is best explained by an ordinary run
            play_run(runner, replace(self.table, players=(field,) * self.table.rules.players), FEWEST_GAMES)
        runner.progress.describe(tr("Looking at the game"))
        trainer = Trainer(configure(self.recipe))
        curve = list(begun.training["curve"]) if begun and resume(trainer, self.path) else []
        shown = int(trainer.state.done * CURVE_POINTS) if curve else -1

        def save(**more: Any) -> PlayerFile:
            more |= {"budget": trainer.expected_games, "curve": curve, "command": self.command}
            return self._save(checkpoint_of(self.recipe, trainer, **more))

        def add_points() -> None:
            nonlocal shown
            if not trainer.state.games:  # a second try has a curve of its own
                curve.clear()
            if not curve or int(trainer.state.done * CURVE_POINTS) > shown:
                shown = int(trainer.state.done * CURVE_POINTS)
                curve.extend(self._points(runner, trainer))
            now = curve[-len(self.fields)]
            figure = format(now["value"], ".0%" if trainer.config.rewards.metric == "win_rate" else ".3g")
            told = {"share": min(trainer.state.done, 1), "figure": figure, "field": now["field"]}
            runner.progress.describe(tr("Learning, {share:.0%}: {figure} against {field}", **told))

        try:
            is_general = not (self.recipe.fields or self.recipe.start or self.recipe.games)
            rule = functools.partial(stronger_rule, runner) if is_general else None
            return train(trainer, runner.jobs, runner.progress, save, add_points, rule)
        except KeyboardInterrupt:
            runner.interrupted = True
            if not (saved := self._own_file()):
                raise
            return saved

    def _trained(self, runner: Runner) -> PlayerFile:
        """The trained player, after any training that is left. A lock keeps other trainings from the file."""
        lock = self.path.with_name(f".{self.path.name}.lock")
        with self._writing():
            held = filelock.FileLock(lock).acquire(blocking=False)
        with held:
            try:
                file = self._own_file()
                return file if file and file.training["finished"] else self._train(runner, file)
            finally:
                with suppress(OSError):
                    lock.unlink()

    def answer(self, runner: Runner) -> LearnResult:
        began, check, one_line = time.perf_counter(), None, None
        file = self._trained(runner)
        try:
            runner.progress.describe(tr("Checking on fresh seeds"))
            setup = self._among(self.fields[0], file, "check")
            check = play_run(runner, setup, _games(CHECK_SHARE, file.training["budget"]))
            if file.training["finished"] and not self.recipe.fields:
                effort = min(check["games"] / MOST_GAMES * 3, 1)
                one_line = one_line_check(runner, setup, file.training["metric"], effort)
        except KeyboardInterrupt:
            runner.interrupted = True
        spec, training = file_text(str(self.path)), file.training
        result: LearnResult = {
            "kind": "learn",
            **self.conditions,
            "strategy": spec,
            "against": training["against"],
            "start": training["start"],
            "metric": training["metric"],
            "games": training["games"],
            "budget": training["budget"],
            "curve": training["curve"],
            "finished": training["finished"],
            "field": str(self.fields[0].name),
            "score_sign": self.table.game.score_sign,
            "curve_players": self.table.rules.players,
            "check": check,
            "one_line": one_line and one_line.data,
            "seconds": time.perf_counter() - began,
            "partial": runner.interrupted,
            "command": self.command,
        }
        return {**result, "flawed_players": {spec: UNLEARNED}} if file.flaw == UNLEARNED else result


def read_save(save: Any) -> Path:
    """The path to which a player is to be saved, checked."""
    with given_for("save", save):
        if not isinstance(save, str | os.PathLike) or not str(save).strip():
            raise refusal("missing_option", "learn needs a file for the player: give --save NAME.player")
        path = Path(os.path.expanduser(save))  # noqa: PTH111, since Path's raises for an unknown user
        if path.suffix.casefold() != SUFFIX:
            error = refusal("bad_file_name", "a player's file ends in .player, and {name} does not", name=quoted(save))
            raise error.blaming("save", save, [f"{save}{SUFFIX}"])
        if path.is_dir() or not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
            message = msg("cannot save the player as {path}: name a file in a folder that exists and can be written")
            raise refusal("cannot_write", message, path=path)
    return path


def unfinished_seed(request: LearnRequest) -> int | None:
    """The seed of an interrupted training, so that the same command goes on with it."""
    file = file_at(read_save(request.save))
    return file.training["seed"] if file and not file.training["finished"] else None


def _as_it_is(start: Player) -> Player:
    """The starting player with on-demand adaptation switched off, since it is about to be trained anyway."""
    policy = changed(start.policy, lambda each: replace(each, adapts=False) if isinstance(each, Trained) else each)
    return Player(start.name, policy)


def ask_learn(request: LearnRequest) -> Question:
    """Checks what is to be learned, under which rules and against whom."""
    game, path = find_game(request.game), read_save(request.save)
    if (name := normalize(request.metric or METRICS[0])) not in METRICS:
        raise unknown("metric", request.metric, METRICS, within("learn"))
    size = game.usual_players if request.players is None and PLAYERS not in str(request.vary) else request.players
    sweep = SweepRequest(game, "random", players=size, rules=request.rules, vary=request.vary, seed=request.seed)
    space = Space(sweep, steps=10)
    for setting in (each for each in space.settings if each.kind not in (PLAYERS, RULE)):
        raise refusal(
            "conflicting_options", "learn varies only rules and players, and {name} is neither", name=setting.name
        ).blaming("vary", setting.name)
    counts = space.player_counts or [space.players or game.usual_players]
    tables = [set_up(game, "random", count, request.rules, request.seed, only_describes=True) for count in counts]
    counts = [table.rules.players for table in tables]
    table = tables[counts.index(game.usual_players) if game.usual_players in counts else 0]
    varied = {each.name: list(each.values) for each in space.settings if each.kind == RULE}
    trained_for = rule_sets(table.rules, counts, varied, table.seed)
    table = replace(table, coverage=Coverage([table.rules, *trained_for]))
    against = [request.against] if isinstance(request.against, tuple) else as_list(request.against)
    specs = [spec_text(game, spec) for spec in against]
    fields = [replace(table, players=(player_from(game, spec),)).players[0] for spec in specs]
    first = None
    if request.start is not None:
        first = replace(table, players=(_as_it_is(player_from(game, request.start)),)).players[0]
    budget, policies = None if request.games is None else read_games(request.games), [each.policy for each in fields]
    recipe = Recipe(trained_for, table.seed, policies, first.policy if first else None, name, budget)
    yardsticks = [player_from(game, each) for each in dict.fromkeys([list(strategies_of(game))[-1], "random"])]
    yardsticks = yardsticks[: 1 if game.is_cooperative else None]  # a team is measured by itself
    options: Values = space.table | {"save": str(path), "against": [each.spec for each in fields]}
    options |= {"start": first and first.spec, "metric": request.metric and name, "games": budget}
    del options["strategies"]
    conditions = space.conditions(tables)
    conditions["rules"] = {key: value for key, value in conditions["rules"].items() if key not in varied}
    command = replace(request, **options).command
    learning = _Learning(recipe, path, table, fields[:MOST_CURVES] or yardsticks, conditions, command)
    return Question("learn", {"recipe": replace(recipe, games=None).key, "seed": table.seed}, learning.answer)
