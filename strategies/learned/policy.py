"""Policies for neural-network players: a `.player` file, a game's shipped `master`, and `learned` on demand."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from montecard.sim.errors import quoted, refusal, unknown, within
from montecard.sim.kernel.records import Record, RecordField
from montecard.sim.language import msg
from montecard.sim.model.game import Game
from montecard.sim.model.programs import CompiledPolicy
from montecard.sim.model.rules import Rules
from montecard.sim.parsing.values import call_text, normalize, read_switch
from montecard.strategies.contract import Policy, given_values, param, settle_params
from montecard.strategies.learned.file import PlayerFile, read_player_file
from montecard.strategies.learned.masters import masters_of
from montecard.strategies.learned.playing import NetworkBinding

MASTER, LEARNED, ADAPT, TWIN = "master", "learned", "adapt", "twin"
MASTER_DOC = msg("a network that learned the game in a league, at every player count, and adapts to new rules")
LEARNED_DOC = msg("a network that is trained for the rules at hand when it is first needed, and then kept")


class PlayerParams(Record):
    """The parameters of a player that has been trained."""

    temperature: float = param(1.0, 0, 100, "0 always makes the likeliest move, and above 1 it plays more at random")


class MasterParams(PlayerParams):
    """The parameters of a player of which there are two, trained independently."""

    twin: int = param(0, 0, 2, "1 or 2 for just one of its two networks; with 0 they take turns, deal by deal")


class OnDemandParams(MasterParams):
    """The parameters of `learned`, which is trained on demand."""

    games: int = param(0, 0, 10**12, "its budget for adapting to one set of rules; 0 leaves that to montecard")
    seed: int = param(1, 0, 10**9, "of its training")


@dataclass(frozen=True)
class Trained(Policy):
    """A player from a file. If it `adapts`, a `ToTrain` replaces it under rules that it was not trained for.

    The experiment's set-up fills in `rules`, if the network has game options among its inputs. It also takes `file`
    from a master's `by_count`, which has one for each group of player counts.
    """

    text: str
    values: Mapping[str, float]
    file: PlayerFile
    adapts: bool = False
    rules: Rules | None = None
    by_count: tuple[PlayerFile, ...] = ()

    @classmethod
    def of(cls, file: PlayerFile, text: str = LEARNED) -> "Trained":
        """A file's player as it was trained, with no parameter changed."""
        return cls(text, {"temperature": 1.0}, file)

    @property
    def has_twin(self) -> bool:
        return self.file.twin is not None

    def at(self, players: int) -> "Trained":
        """The player at a player count."""
        file = next((each for each in self.by_count if each.serves(players)), self.file)
        return self if file is self.file else replace(self, file=file)

    @property
    def spec(self) -> str:
        return self.text

    @property
    def identity(self) -> Any:
        return {"learned": self.file.digest, "params": dict(self.values)}

    @property
    def parameters(self) -> Mapping[str, RecordField]:
        return PlayerParams.layout

    def program(self, game: Game) -> CompiledPolicy:
        bound = [_bound(game, file, self.values["temperature"]) for file in self.file.twins]
        own, *twin = (binding.under(self.rules, program) if self.rules else program for binding, program in bound)
        return bound[0][0].in_turns(own, *twin) if twin else own

    def places(self, game: Game) -> Mapping[str, list[int]]:
        return {}


@dataclass(frozen=True)
class ToTrain(Policy):
    """A player that is trained on demand: `learned`, or a `master` that is adapted to new rules.

    The experiment's set-up fills in `rules`, and a `trainer` that returns the same file at every call.
    """

    text: str
    values: Mapping[str, float]
    master: Trained | None = None
    trainer: Callable[[], PlayerFile] | None = None
    rules: Rules | None = None

    @property
    def has_twin(self) -> bool:
        return not self.values[TWIN]

    @property
    def file(self) -> PlayerFile:
        if self.trainer is None:
            raise refusal(
                "bad_strategy", "learned cannot be used here: make a player with montecard learn, and name its file"
            )
        return self.trainer()

    @property
    def identity(self) -> Any:
        return {"built_in": LEARNED, "params": dict(self.values)}

    @property
    def parameters(self) -> Mapping[str, RecordField]:
        return self.master.parameters if self.master else OnDemandParams.layout

    @property
    def spec(self) -> str:
        return self.text

    program, places = Trained.program, Trained.places


@functools.lru_cache(maxsize=64)
def _bound(game: Game, file: PlayerFile, temperature: float) -> tuple[NetworkBinding, CompiledPolicy]:
    binding = NetworkBinding(game, file.network)
    return binding, binding.program(file.network, temperature)


def strongest(game: Game) -> str:
    """The name of the strongest player that a game can be given."""
    return MASTER if game.extras.master else LEARNED


def _settled(name: str, fields: Mapping[str, RecordField], given: Mapping[str, Any]) -> tuple[str, dict[str, float]]:
    values = settle_params(name, fields, given)
    return call_text(name, given_values(values, given)), values


def learned_policy(given: Mapping[str, Any]) -> Policy:
    """`learned`, with the given parameters."""
    return ToTrain(*_settled(LEARNED, OnDemandParams.layout, given))


def master_policy(game: Game, given: Mapping[str, Any]) -> Policy:
    """A game's `master`, with the given parameters."""
    if not game.extras.master:
        raise refusal(
            "game_lacks_part",
            "only the built-in games come with a master. For {game}, name learned, which trains a player",
            game=game.name,
        ).blaming("strategy", MASTER, [LEARNED])
    for word in (word for word in given if normalize(word) not in (*MasterParams.layout, ADAPT)):
        raise unknown("parameter", word, [*MasterParams.layout, ADAPT], within(MASTER))
    adapts = all(read_switch(ADAPT, value) for word, value in given.items() if normalize(word) == ADAPT)
    given = {word: value for word, value in given.items() if normalize(word) != ADAPT}
    values = settle_params(MASTER, MasterParams.layout, given)
    text = call_text(MASTER, given_values(values, given) | ({} if adapts else {ADAPT: False}))
    files = tuple(
        each.twins[int(values[TWIN]) - 1] if values[TWIN] and each.twin else each for each in masters_of(game.home)
    )
    return Trained(text, values, files[0], adapts, by_count=files)


def player_policy(game: Game, name: str, path: Path, given: Mapping[str, Any]) -> Policy:
    """The player in a `.player` file, if it learned this game."""
    file = read_player_file(path)
    if file.game["name"] not in (game.name, game.home.name):
        words = {"path": path, "theirs": quoted(file.game["name"]), "game": game.name}
        raise refusal("wrong_game", "{path} learned the game {theirs}, and cannot play {game}", **words).blaming(
            "strategy", str(path)
        )
    return Trained(*_settled(name, PlayerParams.layout, given), file)


def learned_in(policy: Policy) -> list[Trained | ToTrain]:
    """The learned player at the bottom of a policy's layers, if there is one."""
    return [layer for layer in policy.layers() if isinstance(layer, Trained | ToTrain)]


def changed(policy: Any, change: Callable[[Trained | ToTrain], Policy]) -> Policy:
    """Applies `change` to the learned player beneath a policy's layers. With no change, returns the same object."""
    if isinstance(policy, Trained | ToTrain):
        return change(policy)
    base = getattr(policy, "base", None)
    return policy if base is None or (new := changed(base, change)) is base else replace(policy, base=new)


def under_rules(policy: Policy, rules: Rules) -> Policy:
    """The policy, with its learned player picked for the player count, and told the rules if it may read them."""

    def told(each: Trained | ToTrain) -> Policy:
        each = each.at(rules.players) if isinstance(each, Trained) else each
        is_deaf = isinstance(each, Trained) and not any(file.network.reads_rules for file in each.file.twins)
        return each if is_deaf or each.rules is rules else replace(each, rules=rules)

    return changed(policy, told)
