"""A set-up: rules, players and a seed, which together fix every game."""

import dataclasses
import functools
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

from montecard.analyses.commands import ReplayRequest, RunRequest, Specs
from montecard.analyses.experiment.paired_luck import with_paired_luck
from montecard.analyses.experiment.question import check_command, digest, read_seed
from montecard.analyses.request import Number, as_list
from montecard.analyses.results.shared import Conditions, FileRead, Firing, GameNaming, SharedConditions, Values
from montecard.analyses.training.on_demand import Coverage
from montecard.sim.engine.match import Match, Outcomes
from montecard.sim.engine.moments import Tally, add_to
from montecard.sim.errors import InputError, MontecardError, PlayError, given_for, refusal
from montecard.sim.language import msg, tr
from montecard.sim.loading.registry import find_game, whence
from montecard.sim.model.events import Event
from montecard.sim.model.game import Game
from montecard.sim.model.pace import MINUTES, TICKS_A_SECOND, pace_of, read_pace
from montecard.sim.model.programs import CompiledPolicy
from montecard.sim.model.rules import Rules, read_players, settle_rules
from montecard.sim.parallel.runner import Played
from montecard.strategies.contract import Policy
from montecard.strategies.crowd.person import CROWD
from montecard.strategies.learned.file import UNFINISHED, UNLEARNED
from montecard.strategies.learned.policy import ToTrain, Trained, learned_in
from montecard.strategies.spec import Player, read_player
from montecard.strategies.text.policy import TextPolicy

BATCH_GAMES = 32_768  # few enough for the processor's last cache, and enough to hide Python's share
_REFUSALS = {
    UNFINISHED: msg(
        "the training of {player} is unfinished, so no answer can rest on it. Give the command that began it again, "
        "which goes on from where it stopped"
    ),
    UNLEARNED: msg(
        "the training of {player} failed: it plays no better than at random, though choices matter in this game, so "
        "no answer can rest on it. Train it for more games, add a Feature for what a good player looks at, or name "
        "other players with -p"
    ),
}

_watcher: "ContextVar[Callable[[Setup, int, Outcomes], None] | None]" = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: "Callable[[Setup, int, Outcomes], None]") -> Iterator[None]:
    """Has `watcher(setup, first_game, outcomes)` see every game that this thread plays within the block."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def player_from(game: Game, spec: Any) -> Player:
    """The player that a SPEC names, with its files looked for where `files_from` says."""
    folder, trust = whence.get()
    with given_for("strategy", spec):
        return read_player(game, spec, folder=folder, trust=trust)


@functools.lru_cache(maxsize=64)
def reads_seating(game: Game) -> bool:
    """Whether a user's rules look at which player has a seat, and so may treat players differently."""
    if not game.origin:
        return False
    from montecard.sim.loading.guards import reach_of

    return any(use.name == "seating" for use in reach_of(game).uses)


def _faults() -> Any:
    """The module `faults`, imported late since a built-in game that does not fail has no need of it."""
    from montecard.analyses.experiment import faults

    return faults


@dataclass(frozen=True)
class Group:
    """Players with the same label, strategy and handicap, whose figures are pooled."""

    player: Player
    handicap: dict[str, int]
    members: list[int]


@dataclass(frozen=True, eq=False)
class Setup:
    """Rules, players and a seed, which together fix every game. `players` has one entry for each seat, in the order
    given. `apart` ones get a group of their own.

    Players that are trained on demand are trained for the `coverage`, which by default has these rules alone. A set-up
    that `only_describes` gives no verdict, and so may seat a player whose training failed or is unfinished. With
    `paired_luck`, each decision has random numbers of its own.
    """

    rules: Rules
    players: tuple[Player, ...]
    seed: int
    apart: tuple[int, ...] = ()
    coverage: Coverage | None = None
    only_describes: bool = False
    paired_luck: bool = False
    seconds: Mapping[str, float] = dataclasses.field(default_factory=dict)  # by action, as given with --pace

    def __post_init__(self) -> None:
        if not (learned := self._learned):
            return
        self._refuse_flawed([each for each in learned if isinstance(each, Trained)])
        coverage = self.coverage if self.coverage and self.coverage.is_for(self.rules) else Coverage([self.rules])
        vars(self)["coverage"] = coverage
        policies = {id(player.policy): player.policy for player in self.players}
        policies = {key: coverage.seat(policy, self.rules) for key, policy in policies.items()}
        if any(policies[id(player.policy)] is not player.policy for player in self.players):
            vars(self)["players"] = tuple(Player(player.name, policies[id(player.policy)]) for player in self.players)

    def _refuse_flawed(self, learned: Iterable[Trained | ToTrain]) -> None:
        """Refuses a learned player that is unfinished or has failed, after training any that are not yet trained."""
        for each in learned:
            try:
                flaw = each.file.flaw
            except InputError:
                raise
            except Exception:  # a fault of the game is best explained by an ordinary run
                Setup(self.rules, (player_from(self.game, "random"),) * len(self.players), self.seed).play(0, 1000)
                raise
            if flaw and not self.only_describes:
                raise InputError(tr(_REFUSALS[flaw], player=each.spec), "strategy", each.spec, code="flawed_player")

    def __getstate__(self) -> dict[str, Any]:
        """The fields, once any players are trained, so that a cluster's workers need not train them."""
        self.key  # noqa: B018
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    @property
    def game(self) -> Game:
        return self.rules.game

    @cached_property
    def _conduct(self) -> list[Any]:
        """What decides how each player plays: its strategy and its handicaps."""
        return [[player.policy.identity, self.rules.handicaps(place)] for place, player in enumerate(self.players)]

    @cached_property
    def groups(self) -> list[Group]:
        keys = [
            (player.name, conduct, place if place in self.apart else None)
            for place, (player, conduct) in enumerate(zip(self.players, self._conduct, strict=True))
        ]
        alike = [[place for place, other in enumerate(keys) if other == key] for key in keys]
        firsts = [place for place, members in enumerate(alike) if members[0] == place]
        return [Group(self.players[first], self.rules.handicaps(first), alike[first]) for first in firsts]

    @cached_property
    def group_names(self) -> list[str]:
        """Each group's label, numbered where it is not the only one with it."""
        names = [group.player.name for group in self.groups]
        return [
            f"{name} (player {group.members[0]})" if names.count(name) > 1 else name
            for name, group in zip(names, self.groups, strict=True)
        ]

    @cached_property
    def games_per_block(self) -> int:
        """One game for each rotation of the players; just one if all are alike, as rotating would repeat it."""
        is_alike = all(conduct == self._conduct[0] for conduct in self._conduct)
        return 1 if is_alike and not (self.paired_luck and reads_seating(self.game)) else len(self.players)

    def blocks_for(self, games: int) -> int:
        return -(-games // self.games_per_block)

    @cached_property
    def identity(self) -> Values:
        return {
            "game": self.game.identity,
            "rules": json_values(self.rules.values),
            "players": [{"name": player.name, "strategy": player.policy.identity} for player in self.players],
            "seed": self.seed,
            **({"paired_luck": True} if self.paired_luck else {}),
            **({"pace": dict(self.seconds)} if self.seconds else {}),
            # A user's `prepare` may read a file.
            **({"prepared": digest(bytes(self.rules.prepared).hex())} if self.game.origin else {}),
        }

    @cached_property
    def key(self) -> str:
        """The digest under which its sums are stored. Players are trained first, since their weights are part of it."""
        self._refuse_flawed(self._learned)
        trained = [each.file.digest for each in self._learned if isinstance(each, ToTrain)]
        return digest([self.identity, self.apart, *trained])

    @property
    def _learned(self) -> list[Trained | ToTrain]:
        return [each for player in self.players for each in learned_in(player.policy)]

    @property
    def adapts(self) -> bool:
        """Whether any player is trained for these very rules."""
        return any(isinstance(each, ToTrain) for each in self._learned)

    @cached_property
    def has_twins(self) -> bool:
        """Whether any player is two networks that take turns, one on the odd blocks and one on the even."""
        return any(each.has_twin for each in self._learned)

    @property
    def is_trained_for(self) -> bool:
        """Whether it has learned players, and these rules are new to none of them."""
        return bool(self._learned) and not self.untrained()

    def untrained(self) -> dict[str, Values]:
        """For each learned player, the values in these rules that it was not trained on, if any."""
        found = {each.spec: each.file.outside(self.rules) for each in self._learned if isinstance(each, Trained)}
        return {spec: new for spec, new in found.items() if new}

    @cached_property
    def pace(self) -> Hashable:
        """A key for set-ups of similar speed: those that differ only in numbers of like size, as in a sweep."""
        return self.game, frozenset(re.sub(r"\d", "0", re.sub(r"\.\d+", "", each.policy.spec)) for each in self.players)

    def conditions(self) -> Conditions:
        """What every result says about the table for which it holds."""
        return {**shared_conditions([self]), "player_count": len(self.players)}

    @property
    def table(self) -> Values:
        """The options of a request for this very set-up."""
        specs = [player.spec for player in self.players]
        while len(specs) > 1 and specs[-1] == specs[-2]:
            specs.pop()
        seats = {"strategies": specs, "players": len(self.players)}
        luck = {"paired_luck": True} if self.paired_luck else {}
        pace = {"pace": dict(self.seconds)} if self.seconds else {}
        return {"game": self.game.spec, **seats, "rules": self.rules.given, "seed": self.seed, **luck, **pace}

    def run_command(self, games: int | None = None) -> str:
        """The `montecard run` that plays these games."""
        return RunRequest(**self.table, games=games).command

    @cached_property
    def policies(self) -> list[Policy]:
        """Each player's strategy as it is played here."""
        self._refuse_flawed(self._learned)
        return [with_paired_luck(each.policy) if self.paired_luck else each.policy for each in self.players]

    @cached_property
    def match(self) -> Match:
        program = functools.cache(lambda group: self.policies[self.groups[group].members[0]].program(self.game))
        return Match(self.rules, [program(group) for group in self.group_of], self.seed, self.games_per_block)

    @cached_property
    def group_of(self) -> list[int]:
        """The place of each player's group."""
        places = {member: place for place, group in enumerate(self.groups) for member in group.members}
        return [places[player] for player in range(len(self.players))]

    def batches(
        self, first_block: int, blocks: int, events: Sequence[Event] = (), leads: bool = False, timed: bool = False
    ) -> Iterator[Outcomes]:
        """The games of some blocks, in batches of whole blocks. No blocks give one empty batch."""
        size, step = self.games_per_block, BATCH_GAMES // self.games_per_block // (64 if events else 1)
        for first in range(first_block, first_block + max(blocks, 1), step):
            yield self.play(first * size, min(step, first_block + blocks - first) * size, events, leads, timed=timed)

    def play(
        self,
        first_game: int,
        games: int,
        events: Sequence[Event] = (),
        leads: bool = False,
        hints: bool = True,
        timed: bool = False,
    ) -> Outcomes:
        """Plays some games. If one fails, the error lays the `blame`, and with `hints` says how to see more."""
        pace = [round(each * TICKS_A_SECOND) for each in pace_of(self.game, self.seconds).values()] if timed else ()
        try:
            outcomes = self.match.play(first_game, games, events, leads, pace)
        except PlayError as error:
            message = f"{self.blame(error)}\n{self._hint(error)}" if hints else self.blame(error)
            explained = PlayError(message, error.game_index, error.seat, error.player)
            explained.trace = error.trace
            raise explained from error
        except Exception as error:
            if isinstance(error, MontecardError) or not (fault := _faults().compile_fault(self.rules, error)):
                raise
            raise InputError(str(fault), code="faulty_game") from None
        self.show_watcher(first_game, outcomes)
        return outcomes

    def show_watcher(self, first_game: int, outcomes: Outcomes) -> None:
        """Hands some of the set-up's games to whoever is `watching`."""
        if watcher := _watcher.get():
            watcher(self, first_game, outcomes)

    def count_firings(self, tally: Tally, outcomes: Outcomes, prefix: str = "") -> None:
        """Adds up how often each text rule decided in a batch. `prefix` keeps apart the set-ups that share a tally."""
        for group, counts in zip(self.group_of, outcomes.counts, strict=True):
            add_to(tally, {f"{prefix}fired {group} {rule}": [count] for rule, count in counts.items()})

    def firings(self, tally: Tally, games: int, prefix: str = "") -> list[Firing]:
        """How often each text rule of each group decided, which exposes idle rules. `per_game` is for one seat."""
        rows: list[Firing] = []
        for place, group in enumerate(self.groups):
            start = f"{prefix}fired {place} "
            for key, (count, *_) in tally.items():
                if key.startswith(start):
                    rule, per_game = key.removeprefix(start), count / games / len(group.members)
                    rows.append({"player": group.player.name, "rule": rule, "count": count, "per_game": per_game})
        return rows

    def _hint(self, error: PlayError) -> str:
        if self.game.origin and not self.game.events:
            return f"To look for other faults: {check_command(self.game)}"
        table = {name: value for name, value in self.table.items() if name != "pace"}
        return f"To see that game: {ReplayRequest(**table, game_index=error.game_index).command}"

    def blame(self, error: PlayError) -> str:
        """A message that says whether the game or a player made the match fail, and at which line."""
        if fault := _faults().game_fault(self.match, error):
            return f"the rules of {self.game.name} failed in game {error.game_index}: {fault}"
        if error.player is None:
            return str(error)
        culprit = error.player

        def replay(program: CompiledPolicy) -> None:
            programs = [program if place == culprit else other for place, other in enumerate(self.match.programs)]
            dataclasses.replace(self.match, programs=programs).play(error.game_index, 1)

        player, policy = self.players[culprit], self.policies[culprit]
        cause = policy.explain_failure(self.game, replay) or _faults().hidden_fault(self.match, error) or error
        message = msg("{player} stopped the run in game {game}, seat {seat}: {cause}")
        return tr(message, player=player.name, game=error.game_index, seat=error.seat, cause=cause)


def shared_conditions(setups: Sequence[Setup], compared: Sequence[Setup] = ()) -> SharedConditions:
    """The conditions of a result on one or more set-ups, and on any that they are compared with.

    `rules` keeps the values that they share: some defaults follow the player count.
    """
    first, every = setups[0], [*setups, *compared]
    counts, rules = list(dict.fromkeys(len(setup.players) for setup in setups)), first.rules.values
    tables = [each.rules.values for each in setups]
    shared = {name: value for name, value in rules.items() if all(each.get(name, value) == value for each in tables)}
    conditions: SharedConditions = {
        **cast(GameNaming, first.game.naming),
        "game_title": first.game.title,
        "rules_version": first.game.version,
        "player_count": counts if counts[1:] else counts[0],
        "rules": json_values(shared),
        "changed_rules": json_values(first.rules.given),
        "stand_ins": {option.name: option.stand_in for setup in every for option in setup.rules.stand_ins},
        "seed": first.seed,
    }
    if MINUTES not in first.game.metrics:
        conditions["pace"] = pace_of(first.game, first.seconds)
    layers = [(each.name, layer) for setup in every for each in setup.players for layer in each.policy.layers()]
    if values := {
        name: dict(own.values) for name, own in reversed(layers) if isinstance(own, TextPolicy) and own.values
    }:
        conditions["parameters"] = values
    if any(setup.has_twins for setup in every):
        conditions["twins"] = True
    if untrained := _untrained_in(every):
        conditions["untrained"] = untrained
    if files := {repr(source): source for setup in every for source in setup.rules.files_read}:
        conditions["files_read"] = cast(list[FileRead], list(files.values()))
    if flawed := {each.spec: flaw for each in first._learned if first.only_describes and (flaw := each.file.flaw)}:
        conditions["flawed_players"] = flawed
    return conditions


def _untrained_in(setups: Iterable[Setup]) -> dict[str, dict[str, list[Any]]]:
    """By learned player and rule, the values that are new to that player."""
    found: dict[str, dict[str, list[Any]]] = {}
    for spec, new in (each for setup in setups for each in setup.untrained().items()):
        for name, value in new.items():
            values = found.setdefault(spec, {}).setdefault(name, [])
            values += [value] * (value not in values)
    return found


def pooled_firings(setups: Iterable[tuple[Setup, Played, str]]) -> list[Firing]:
    """The `firings` over many set-ups, each of which comes with the prefix of its counts in the tally."""
    counts: Counter[tuple[str, str]] = Counter()
    seats_held: Counter[str] = Counter()
    for setup, played, prefix in setups:
        games = played.blocks * setup.games_per_block
        for player in setup.players:
            seats_held[player.name] += games
        for row in setup.firings(played.tally, games, prefix):
            counts[row["player"], row["rule"]] += row["count"]
    return [
        {"player": player, "rule": rule, "count": count, "per_game": count / seats_held[player]}
        for (player, rule), count in counts.items()
    ]


def json_values(values: Mapping[str, Any]) -> Values:
    """Options' values as JSON has them, with lists for tuples."""
    return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}


def covering(setups: Sequence[Setup]) -> list[Setup]:
    """The set-ups, changed so that all those of one game share one on-demand training of their players."""
    games = {each.game: Coverage([other.rules for other in setups if other.game is each.game]) for each in setups}
    return [dataclasses.replace(each, coverage=games[each.game]) for each in setups]


def set_up(
    game: Any,
    strategies: Specs,
    players: Number,
    rules: Mapping[str, Any] | None,
    seed: Number,
    *,
    coverage: Coverage | None = None,
    only_describes: bool = False,
    may_be_faulty: bool = False,
    pace: Any = None,
) -> Setup:
    """Checks a table as users give it. The last strategy fills the remaining seats; with none, `crowd` fills all.

    A user's game must pass the quick checks, unless it `may_be_faulty`, so that its author can watch the fault.
    """
    game = find_game(game)
    given = [player_from(game, spec) for spec in as_list(strategies) or [CROWD]]
    if game.origin:
        (_faults().refuse_own_luck if may_be_faulty else _faults().refuse_faulty)(game)
    if players is None:
        players = len(given) if len(given) >= max(game.players[0], 2) else game.usual_players
    players = read_players(game, players)
    if len(given) > players:
        message = msg("{count} strategies are too many for players={players}: give at most one for each seat")
        error = refusal("conflicting_options", message, count=len(given), players=players)
        raise error.blaming("strategies", strategies)
    seated = (*given, *given[-1:] * (players - len(given)))
    settled = settle_rules(game, players, rules)
    return Setup(settled, seated, read_seed(seed), (), coverage, only_describes, seconds=read_pace(game, pace))
