"""Trains a player into a file, follows how it does on the way, and checks it on fresh seeds."""

import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from montecard.analyses.comparison.space import PLAYERS, RULE, Space, spec_text
from montecard.analyses.experiment.question import Data, Question, derived_seed, read_games
from montecard.analyses.experiment.setup import Setup, as_list, player_from, set_up
from montecard.analyses.play.run import play_run
from montecard.analyses.store.disk import SaveError, set_aside, tell
from montecard.analyses.training.course import Training
from montecard.analyses.training.recipe import Recipe
from montecard.analyses.training.saving import file_at, file_of, resume, write
from montecard.analyses.training.survey import lay_out
from montecard.sim.errors import InputError, quoted, unknown, within
from montecard.sim.language import tr
from montecard.sim.loading.registry import find_game
from montecard.sim.parallel.runner import Runner
from montecard.sim.parsing.values import plain
from montecard.strategies.built_in import strategies_of
from montecard.strategies.learned.file import SUFFIX, PlayerFile
from montecard.strategies.learned.plan import Trained
from montecard.strategies.spec import Player
from montecard.strategies.spec_syntax import file_text

METRICS = ("win_rate", "score")
CURVE_POINTS, MOST_CURVES = 10, 4
CURVE_SHARE, CHECK_SHARE, FEWEST_GAMES, MOST_GAMES = 0.005, 0.1, 100, 100_000  # the shares are of the budget
SAVE_SECONDS = 30


def _games(share: float, budget: int) -> int:
    return min(max(round(share * budget), FEWEST_GAMES), MOST_GAMES)


@dataclass
class _Learning:
    """`table` has the rules of the curve and the check. Each of `fields` gets a curve, and the first the check."""

    recipe: Recipe
    path: Path
    table: Setup
    fields: Sequence[Player]
    conditions: Data
    command: str

    def _among(self, field: Player, file: PlayerFile, purpose: str) -> Setup:
        spec = file_text(str(self.path))
        learner = Player(spec, Trained(spec, {"temperature": 1.0}, replace(file, unfinished={})))
        players = (learner, *[field] * (self.table.rules.players - 1))
        return Setup(self.table.rules, players, derived_seed(self.table.seed, purpose))

    def _points(self, runner: Runner, training: Training) -> list[Data]:
        file, rows = file_of(self.recipe, training), []
        keys = (
            ("win_rate", "win_low", "win_high")
            if self.recipe.metric == "win_rate"
            else ("score", "score_low", "score_high")
        )
        for field in self.fields:
            run = play_run(runner, self._among(field, file, "curve"), _games(CURVE_SHARE, training.course.games))
            if run["partial"]:
                raise KeyboardInterrupt
            figure = dict(zip(("value", "low", "high"), (run["players"][0][key] for key in keys), strict=True))
            rows.append({"games": training.standing.games, "field": str(field.name), **figure})
        return rows

    def _save(self, file: PlayerFile) -> PlayerFile:
        """What another training left under that name is kept."""
        try:
            there = file_at(self.path)
            if os.path.lexists(self.path) and not (there and there.training.get("recipe") == self.recipe.key):
                tell(tr("What {path} held before is kept as {name}", path=self.path, name=quoted(set_aside(self.path))))
            write(self.path, file)
        except OSError as error:
            raise SaveError(
                tr("cannot write the player to {path} ({cause})", path=self.path, cause=error.strerror)
            ) from None
        return file

    def _train(self, runner: Runner, begun: PlayerFile | None) -> PlayerFile:
        for field in self.fields:  # a fault in the game or in a field is best explained by an ordinary run
            play_run(runner, replace(self.table, players=(field,) * self.table.rules.players), FEWEST_GAMES)
        runner.progress.describe(tr("Looking at the game"))
        training, curve = Training(lay_out(self.recipe)), list(begun.training["curve"] if begun else ())
        if begun:
            resume(training, begun)
        budget, save_at = training.course.games, time.monotonic() + SAVE_SECONDS

        def file() -> PlayerFile:
            return file_of(self.recipe, training, budget=budget, curve=curve, command=self.command)

        def add_points() -> None:
            last = curve[-1]["games"] * CURVE_POINTS // budget if curve else -1
            if training.standing.games * CURVE_POINTS // budget > last:
                curve.extend(self._points(runner, training))
            now = curve[-len(self.fields)]
            figure = f"{now['value']:.0%}" if self.recipe.metric == "win_rate" else f"{now['value']:.3g}"
            runner.progress.describe(tr("Learning: {figure} against {field}", figure=figure, field=now["field"]))

        try:
            add_points()
            for _ in training.stages(runner.jobs, runner.progress):
                add_points()
                if time.monotonic() > save_at:
                    self._save(file())
                    save_at = time.monotonic() + SAVE_SECONDS
        except KeyboardInterrupt:
            runner.interrupted = True
            if not training.standing.games:
                raise
        return self._save(file())

    def answer(self, runner: Runner) -> Data:
        began, file, check = time.perf_counter(), file_at(self.path), None
        file = file if file and file.training.get("recipe") == self.recipe.key else None
        if not (file and file.training["finished"]):
            file = self._train(runner, file)
        try:
            runner.progress.describe(tr("Checking on fresh seeds"))
            check = play_run(
                runner, self._among(self.fields[0], file, "check"), _games(CHECK_SHARE, file.training["budget"])
            )
        except KeyboardInterrupt:
            runner.interrupted = True
        return {
            "kind": "learn",
            **self.conditions,
            "strategy": file_text(str(self.path)),
            **{
                key: file.training[key]
                for key in ("against", "start", "metric", "games", "budget", "curve", "finished")
            },
            "field": str(self.fields[0].name),
            "score_sign": self.table.game.score_sign,
            "curve_players": self.table.rules.players,
            "check": check,
            "seconds": time.perf_counter() - began,
            "partial": runner.interrupted,
            "command": self.command,
        }


def read_save(save: Any) -> Path:
    if not isinstance(save, str | os.PathLike) or not str(save).strip():
        raise InputError(tr("learn needs a file for the player: give --save NAME.player"), "save", save)
    path = Path(os.path.expanduser(save))  # noqa: PTH111, since Path's raises for an unknown user
    if path.suffix.casefold() != SUFFIX:
        raise InputError(
            tr("a player's file ends in .player, and {name} does not", name=quoted(save)),
            "save",
            save,
            [f"{save}{SUFFIX}"],
        )
    if path.is_dir() or not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise InputError(
            tr("cannot save the player as {path}: name a file in a folder that exists and can be written", path=path),
            "save",
            save,
        )
    return path


def unfinished_seed(save: Any) -> int | None:
    """The seed of an interrupted training, so that the same command goes on with it."""
    file = file_at(read_save(save))
    return file.training["seed"] if file and not file.training["finished"] else None


def ask_learn(
    game: Any,
    *,
    save: Any = None,
    against: Any = None,
    start: Any = None,
    players: Any = None,
    vary: Any = None,
    metric: Any = None,
    games: Any = None,
    rules: Mapping[str, Any] | None = None,
    seed: Any,
) -> Question:
    game, path = find_game(game), read_save(save)
    if (name := plain(metric or METRICS[0])) not in METRICS:
        raise unknown("metric", metric, METRICS, within("learn"))
    space = Space(
        game,
        ["random"],
        game.usual_players if players is None and PLAYERS not in str(vary) else players,
        rules,
        vary,
        seed,
        10,
    )
    for setting in (each for each in space.settings if each.kind not in (PLAYERS, RULE)):
        raise InputError(
            tr("learn varies only rules and players, and {name} is neither", name=setting.name), "vary", setting.name
        )
    counts = next((each.values for each in space.settings if each.kind == PLAYERS), None) or [
        space.players or game.usual_players
    ]
    tables = [set_up(game, None, count, rules, seed) for count in counts]
    counts = [table.rules.players for table in tables]
    table = tables[counts.index(game.usual_players) if game.usual_players in counts else 0]
    specs = [spec_text(game, spec) for spec in ([against] if isinstance(against, tuple) else as_list(against))]
    fields = [replace(table, players=(player_from(game, spec),)).players[0] for spec in specs]
    first = None if start is None else replace(table, players=(player_from(game, start),)).players[0]
    varied = {each.name: list(each.values) for each in space.settings if each.kind == RULE}
    budget = None if games is None else read_games(games)
    recipe = Recipe(
        table.rules,
        counts,
        table.seed,
        varied,
        [each.plan for each in fields],
        first.plan if first else None,
        name,
        budget,
    )
    recipe.rule_sets  # noqa: B018, since it refuses values that no table can take
    yardsticks = [player_from(game, each) for each in dict.fromkeys([list(strategies_of(game))[-1], "random"])]
    options: Data = {"save": str(path), "against": [each.spec for each in fields]}
    options |= {"start": first and first.spec, "metric": metric and name, "games": budget}
    conditions = space.conditions(tables)
    conditions["rules"] = {key: value for key, value in conditions["rules"].items() if key not in varied}
    learning = _Learning(
        recipe, path, table, fields[:MOST_CURVES] or yardsticks, conditions, space.command("learn", p=None, **options)
    )
    return Question("learn", {"recipe": replace(recipe, games=None).key, "seed": table.seed}, learning.answer)
