"""About how long a question will take: its games, any training, and the first compiling. It plays nothing."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import joblib

from montecard.analyses.experiment.question import read_games
from montecard.analyses.experiment.setup import player_from
from montecard.analyses.experiment.varying import read_vary
from montecard.analyses.request import as_list
from montecard.analyses.training.on_demand import Coverage
from montecard.app.tables import look_of
from montecard.sim.errors import InputError
from montecard.sim.language import tr, tr_n
from montecard.sim.model.game import Game
from montecard.sim.model.options import Choice, Switch
from montecard.sim.model.rules import Rules, find_option, read_player_counts, settle_rules
from montecard.sim.parsing.ranges import read_values
from montecard.sim.parsing.values import read_real
from montecard.strategies.crowd.person import CROWD
from montecard.strategies.learned.policy import learned_in

NETWORK_SECONDS, PLAIN_SECONDS = 0.5e-6, 0.08e-6  # of one core, for a decision
CHOICE_SECONDS = 0.4  # of one core, to judge a choice of a game that was played
DRAWING_SECONDS, COMPILING_SECONDS = 2, 15
USUAL_GAMES = {  # for one player count, where the command itself decides
    "claim": 50_000, "advise": 70_000, "guide": 2_000_000, "fit": 60_000, "published": 1_500_000, "balance": 500_000,
}  # fmt: skip
ADVICE_GAMES = {"position": 200_000, "record": 300_000}  # that take as long as weighing its worlds and playing on
GAMES_IN_ALL = 10  # of `balance` and `advise`, as a multiple of their option `games`
MOST_RULE_SETS = 16  # more take no longer to train for
_CORES = joblib.cpu_count()


@dataclass(frozen=True)
class Estimate:
    """Seconds of waiting."""

    playing: float
    training: float = 0.0


def _varied(game: Game, options: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The values of each rule that a question varies."""
    found = {}
    for name, given in read_vary(options.get("vary")).items():
        option = find_option(game, name)
        every = [False, True] if isinstance(option, Switch) else getattr(option, "choices", [option.default])
        found[name] = list(read_values(name, given, 10) if given and not isinstance(option, Choice) else every)
    return found


def _rule_sets(game: Game, options: Mapping[str, Any], counts: list[int]) -> Iterator[Rules]:
    changes = [{name: value} for name, values in _varied(game, options).items() for value in values]
    for change in changes[:: 1 + len(changes) // MOST_RULE_SETS] or [{}]:
        for count in counts:
            with suppress(InputError):
                yield settle_rules(game, count, (options.get("rules") or {}) | change)


def _games(game: Game, command: str, options: Mapping[str, Any]) -> float:
    """About how many games are played for each player count."""
    points = math.prod(map(len, _varied(game, options).values()))
    if command in ("sweep", "tune"):
        return read_games(options["games"]) * (points if command == "sweep" else 1 + max(points / 4, 1))
    games: float = next((count for kind, count in ADVICE_GAMES.items() if kind in options), USUAL_GAMES.get(command, 0))
    if options.get("games") and command in ("balance", "advise"):
        games = GAMES_IN_ALL * read_games(options["games"])
    if options.get("versus_rules"):
        games *= 2
    if margin := options.get("margin"):
        games *= (0.01 / read_real("margin", margin, 1e-9)) ** 2 if options.get("metric") != "score" else 1
    games = max(games, read_games(options.get("min_games") or 1))
    return min(games, read_games(options["max_games"])) if options.get("max_games") else games


def estimate(game: Game, command: str, options: Mapping[str, Any]) -> Estimate:
    """The wait for a question on this computer, apart from compiling. Bad input raises an error."""
    counts = read_player_counts(game, options.get("players")) or [game.usual_players]
    named = [spec for name in ("strategies", "beats", "against", "stronger") for spec in as_list(options.get(name))]
    # A club's file is not there until it is fitted, and its people are as slow as the crowd.
    specs = {CROWD if spec.startswith("club=") else spec for spec in named or [CROWD]}
    policies = [policy for spec in specs if any(learned_in(policy := player_from(game, spec).policy))]
    training = 0.0
    if policies and (rule_sets := list(_rule_sets(game, options, counts))):
        training = max(map(Coverage(rule_sets).training_seconds, policies))
    decisions = _games(game, command, options) * len(counts) * look_of(game).decisions
    playing = decisions * (NETWORK_SECONDS if policies else PLAIN_SECONDS) / _CORES
    return Estimate(playing + DRAWING_SECONDS if command in (*USUAL_GAMES, "sweep", "tune") else 0, training / _CORES)


def review_seconds(moves: int, players: int) -> float:
    """The wait for the review of one seat in a game of so many moves."""
    return DRAWING_SECONDS + CHOICE_SECONDS * moves / players / _CORES


def in_words(seconds: float, trains: bool = False) -> str:
    """A wait, as roughly as it is known."""
    if seconds < 8:
        said = tr("a few seconds")
    elif seconds < 50:
        said = tr("about {seconds} seconds", seconds=10 * round(seconds / 10))
    elif (minutes := round(seconds / 60)) < 90:
        said = tr_n("about {n} minute", "about {n} minutes", minutes if minutes < 10 else round(minutes / 5) * 5)
    else:
        said = tr_n("about {n} hour", "about {n} hours", round(minutes / 60))
    return tr("{time}, with training", time=said) if trains else said
