"""The three ways to name a learned player: its file, `master`, and `learned`."""

import functools
import importlib.resources
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from montecard.sim.errors import InputError, quoted
from montecard.sim.kernel.records import Record, RecordField
from montecard.sim.language import msg, tr
from montecard.sim.model.game import Game
from montecard.sim.model.programs import Program
from montecard.strategies.contract import Plan, call_text, given_values, param, settle_params
from montecard.strategies.learned.file import PlayerFile, read_player_file
from montecard.strategies.learned.playing import Wiring

MASTER, LEARNED = "master", "learned"
MASTER_DOC = msg("a network that learned the game in a league, at every player count")
LEARNED_DOC = msg("a network that is trained for the rules at hand when it is first needed, and then kept")


class Playing(Record):
    temperature: float = param(1.0, 0, 100, "0 always makes the likeliest move, and above 1 it plays more at random")


class Learning(Playing):
    games: int = param(0, 0, 10**12, "the games that it gets to adapt to the rules; 0 leaves that to montecard")
    seed: int = param(1, 0, 10**9, "of its training: two seeds show how much is the luck of training")


@dataclass(frozen=True)
class Trained(Plan):
    text: str
    values: Mapping[str, float]
    file: PlayerFile

    @property
    def spec(self) -> str:
        return self.text

    @property
    def identity(self) -> Any:
        return {"learned": self.file.digest, "params": dict(self.values)}

    @property
    def parameters(self) -> Mapping[str, RecordField]:
        return Playing.layout

    def program(self, game: Game) -> Program:
        return _program(game, self.file, self.values["temperature"])

    def places(self, game: Game) -> Mapping[str, list[int]]:
        return {}


@dataclass(frozen=True)
class ToTrain(Plan):
    """`learned`. A set-up gives it a `teacher` for its rules, which gives the same file whenever it is asked."""

    text: str
    values: Mapping[str, float]
    teacher: Callable[[], PlayerFile] | None = None

    @property
    def file(self) -> PlayerFile:
        if self.teacher is None:
            raise InputError(tr("learned cannot be used here: make a player with montecard learn, and name its file"))
        return self.teacher()

    @property
    def identity(self) -> Any:
        return {"built_in": LEARNED, "params": dict(self.values)}

    @property
    def parameters(self) -> Mapping[str, RecordField]:
        return Learning.layout

    spec, program, places = Trained.spec, Trained.program, Trained.places


@functools.lru_cache(maxsize=64)
def _program(game: Game, file: PlayerFile, temperature: float) -> Program:
    return Wiring(game, file.network).program(file.network, temperature)


@functools.cache
def master_of(game: Game) -> PlayerFile:
    return read_player_file(
        Path(str(importlib.resources.files(f"montecard.strategies.games.{game.name}")), "master.player")
    )


def _settled(name: str, fields: Mapping[str, RecordField], given: Mapping[str, Any]) -> tuple[str, dict[str, float]]:
    values = settle_params(name, fields, given)
    return call_text(name, given_values(values, given)), values


def learned_plan(given: Mapping[str, Any]) -> Plan:
    return ToTrain(*_settled(LEARNED, Learning.layout, given))


def master_plan(game: Game, given: Mapping[str, Any]) -> Plan:
    if not game.home.built_in:
        raise InputError(
            tr(
                "only the built-in games come with a master. For {game}, name learned, which trains a player",
                game=game.name,
            ),
            "strategy",
            MASTER,
            [LEARNED],
        )
    return Trained(*_settled(MASTER, Playing.layout, given), master_of(game.home))


def player_plan(game: Game, name: str, path: Path, given: Mapping[str, Any]) -> Plan:
    file = read_player_file(path)
    if file.game["name"] not in (game.name, game.home.name):
        words = {"path": path, "theirs": quoted(file.game["name"]), "game": game.name}
        raise InputError(tr("{path} learned the game {theirs}, and cannot play {game}", **words), "strategy", str(path))
    return Trained(*_settled(name, Playing.layout, given), replace(file, unfinished={}))


def learned_in(plan: Plan | None) -> Iterator[Trained | ToTrain]:
    """The learned player at the bottom of a plan's layers, if there is one."""
    while plan is not None:
        if isinstance(plan, Trained | ToTrain):
            yield plan
        plan = getattr(plan, "base", None)


def changed(plan: Any, change: Callable[[ToTrain], ToTrain]) -> Plan:
    """The plan, with any `learned` in it changed."""
    if not any(isinstance(each, ToTrain) for each in learned_in(plan)):
        return plan
    return change(plan) if isinstance(plan, ToTrain) else replace(plan, base=changed(plan.base, change))
