"""Checks what `advise` was asked about: a kind of situation, a position or a record."""

import os
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from hashlib import sha256
from typing import Any

from montecard.analyses.advice.aims import Aim, read_aim
from montecard.analyses.experiment.question import Data, Question, digest, read_games
from montecard.analyses.experiment.setup import Setup, as_list, covering, set_up, shared_conditions
from montecard.analyses.stats.intervals import CONFIDENCE
from montecard.sim.errors import quoted, refusal
from montecard.sim.loading.registry import find_game
from montecard.sim.model.game import Game
from montecard.sim.notation.files import read_position, read_record
from montecard.sim.notation.lines import Document, read_document
from montecard.sim.parallel.runner import Runner
from montecard.sim.parsing.values import plain
from montecard.strategies.text.vocabulary import actions_of

USUAL_TABLE = ("master", "crowd")  # of a built-in game: you, and the others
MOST_CHOICES = 2000
BELONGS_TO = {"when": "action", "by": "action", "split": "action", "seat": "record"}


@dataclass(frozen=True)
class Subject:
    """`asked` has its options as the command takes them. `advise` also takes the games, if they were given."""

    setups: list[Setup]  # one for each number of players
    identity: str
    asked: Data
    advise: Callable[[Runner, Aim, int | None], Data]


@dataclass(frozen=True)
class Table:
    """As it was asked for."""

    game: Game
    strategies: list[Any]
    players: Any
    rules: Mapping[str, Any] | None
    seed: Any

    def read(self, path: Any, kind: str) -> tuple[Document, Setup]:
        if not isinstance(path, str | os.PathLike):
            raise refusal(
                "wrong_type", "--{kind} is the path of a text file, and {path} is not", kind=kind, path=quoted(path)
            )
        document = read_document(self.game, path, kind, self.players, self.rules)
        return document, set_up(self.game, self.strategies, document.rules.players, document.rules.given, self.seed)


def _situation(table: Table, action: Any, when: Any, by: Any, split: Any) -> Subject:
    from montecard.analyses.advice.options import read_situation
    from montecard.analyses.advice.situations import advise_on_situation

    game, players = table.game, table.players
    situation = read_situation(game, action, when, as_list(by), split)
    counts = [players]
    if players is None and "players" in situation.by:
        counts = [count for count in game.players if count >= len(table.strategies)] or counts
    elif players is None and len(table.strategies) <= 2:  # "-p YOU -p FIELD" is about a usual table, not one of two
        counts = [max(game.usual_players, len(table.strategies))]
    setups = covering([set_up(game, table.strategies, count, table.rules, table.seed) for count in counts])
    asked = {"action": situation.action, "when": situation.when or None, "by": list(situation.by), "split": split}
    return Subject(
        setups,
        digest(asdict(situation)),
        asked | ({"players": None} if setups[1:] else {}),
        lambda runner, aim, games: advise_on_situation(runner, setups, situation, aim, games),
    )


def _position(table: Table, path: Any) -> Subject:
    from montecard.analyses.advice.positions import advise_on_position

    document, setup = table.read(path, "position")
    told = read_position(document)
    return Subject(
        [setup],
        sha256(b"".join(map(bytes, told.views))).hexdigest(),
        {"position": document.file},
        lambda runner, aim, games: advise_on_position(runner, setup, told, aim, games),
    )


def _record(table: Table, path: Any, seat: Any) -> Subject:
    from montecard.analyses.advice.review import real_choices, review

    if table.game.sample is None:
        raise refusal(
            "game_lacks_part",
            "a review needs a sampler, and {name} has none: give its Game a `sample` kernel",
            name=table.game.name,
        )
    document, setup = table.read(path, "record")
    seat = document.seat if seat is None else document.read_seat(plain(seat))
    choices = real_choices(table.game, every := read_record(document, seat))
    if not choices:
        raise refusal(
            "nothing_to_judge", "{path} breaks no rule, but seat {seat} makes no choice in it", path=path, seat=seat
        )
    if len(choices) > MOST_CHOICES:
        raise refusal(
            "over_limit",
            "seat {seat} makes {count:,} choices in {path}, and the limit is {most_choices:,}",
            seat=seat,
            count=len(choices),
            path=path,
            most_choices=MOST_CHOICES,
        )
    return Subject(
        [setup],
        sha256(b"".join(bytes(choice.view) + b"%d" % choice.move for choice in every)).hexdigest(),
        {"record": document.file, "seat": seat},
        lambda runner, aim, games: review(runner, setup, every, aim, games),
    )


def _subject(table: Table, given: Data) -> Subject:
    kinds = [kind for kind in ("action", "position", "record") if given[kind] is not None]
    if len(kinds) != 1:
        raise refusal(
            "missing_option",
            "advise needs exactly one of --position FILE, --record FILE and --action NAME. The actions of "
            "{name} are: {number}",
            name=table.game.name,
            number=", ".join(actions_of(table.game)) or "none",
        )
    for name, kind in BELONGS_TO.items():
        if as_list(given[name]) and kind != kinds[0]:
            raise refusal(
                "conflicting_options",
                "--{name} goes with --{kind}, not with --{other}",
                name=name,
                kind=kind,
                other=kinds[0],
            )
    if kinds == ["action"]:
        return _situation(table, given["action"], given["when"], given["by"], given["split"])
    return (
        _position(table, given["position"]) if kinds == ["position"] else _record(table, given["record"], given["seat"])
    )


def ask_advice(
    game: Any,
    strategies: Any,
    about: Data,
    *,
    metric: Any = None,
    players: Any = None,
    games: Any = None,
    rules: Mapping[str, Any] | None = None,
    seed: Any,
) -> Question:
    """`about` has `action`, `position`, `record` and the options that go with those."""
    game = find_game(game)
    aim, count = read_aim(game, metric), None if games is None else read_games(games)
    seated = as_list(strategies) or (list(USUAL_TABLE) if game.home.built_in else ["crowd"])
    subject = _subject(Table(game, seated, players, rules, seed), about)
    setup, counts = subject.setups[-1], [len(each.players) for each in subject.setups]

    def answer(runner: Runner) -> Data:
        return {
            "kind": "advise",
            **shared_conditions(subject.setups),
            "players": [player.name for player in setup.players],
            "metric": aim.about(),
            "confidence": CONFIDENCE,
            **subject.advise(runner, aim, count),
            "partial": runner.interrupted,
            "command": setup.command("advise", **subject.asked, metric=aim.name, games=count),
        }

    asked = {"metric": aim.name, "subject": subject.identity, **({"player_counts": counts} if counts[1:] else {})}
    return Question("advise", setup.identity | asked, answer)
