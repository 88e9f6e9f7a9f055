"""Checks a request for `advise`, which is about a kind of situation, a position or a recorded game."""

import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from hashlib import sha256
from typing import Any

from montecard.analyses.advice.aims import Aim, read_aim
from montecard.analyses.commands import AdviseRequest
from montecard.analyses.experiment.by_players import PLAYERS, by_players, setups_for
from montecard.analyses.experiment.question import digest, read_games
from montecard.analyses.experiment.setup import Setup, set_up, shared_conditions
from montecard.analyses.request import Question, as_list
from montecard.analyses.results.advice import AdviceBase, AdviceResult
from montecard.analyses.results.shared import Values
from montecard.analyses.stats.intervals import CONFIDENCE
from montecard.sim.errors import quoted, refusal
from montecard.sim.language import msg
from montecard.sim.loading.registry import find_game
from montecard.sim.notation.documents import Document, read_document
from montecard.sim.notation.files import read_position, read_record
from montecard.sim.parallel.runner import Runner
from montecard.sim.parsing.values import normalize
from montecard.strategies.text.vocabulary import actions_of

USUAL_TABLE = ("master", "crowd")  # of a game with a master: you, and the others
MOST_CHOICES = 2000
BELONGS_TO = {"when": "action", "by": "action", "split": "action", "seat": "record"}


@dataclass(frozen=True)
class Subject:
    """The situation, position or record that is asked about, with its options and the function that advises on it."""

    setups: list[Setup]  # one for each number of players
    identity: str
    asked: Values
    advise: Callable[[Setup], Callable[[Runner, AdviceBase, Aim, int | None], AdviceResult]]


def _read(request: AdviseRequest, path: Any, kind: str) -> tuple[Document, Setup]:
    if not isinstance(path, str | os.PathLike):
        raise refusal(
            "wrong_type", "--{kind} is the path of a text file, and {path} is not", kind=kind, path=quoted(path)
        )
    document = read_document(request.game, path, kind, request.players, request.rules)
    players, rules = document.rules.players, document.rules.given
    return document, set_up(request.game, request.strategies, players, rules, request.seed)


def _situation(request: AdviseRequest) -> Subject:
    from montecard.analyses.advice.options import read_situation
    from montecard.analyses.advice.situations import advise_on_situation

    game, players = request.game, request.players
    situation = read_situation(game, request.action, request.when, as_list(request.by), request.split)
    every = PLAYERS in situation.by
    if players is None and not every and len(request.strategies) <= 2:
        players = max(game.usual_players, len(request.strategies))  # "-p YOU -p FIELD" is not about a table of two
    setups = setups_for(replace(request, players=players), request.strategies, every)
    asked: Values = {"action": situation.action, "when": situation.when or None, "by": list(situation.by)}
    return Subject(setups, digest(asdict(situation)), asked, lambda at: partial(advise_on_situation, at, situation))


def _position(request: AdviseRequest) -> Subject:
    from montecard.analyses.advice.decisions import advise_on_position

    document, setup = _read(request, request.position, "position")
    told = read_position(document)
    identity = sha256(b"".join(map(bytes, told.views))).hexdigest()
    return Subject([setup], identity, {"position": document.file}, lambda at: partial(advise_on_position, at, told))


def _record(request: AdviseRequest) -> Subject:
    from montecard.analyses.advice.decisions import real_choices, review

    if request.game.sample is None:
        message = msg("a review needs a sampler, and {name} has none: give its Game a `sample` kernel")
        raise refusal("game_lacks_part", message, name=request.game.name)
    path = request.record
    document, setup = _read(request, path, "record")
    seat = document.seat if request.seat is None else document.read_seat(normalize(request.seat))
    choices = real_choices(request.game, every := read_record(document, seat))
    if not choices:
        raise refusal(
            "nothing_to_judge", "{path} breaks no rule, but seat {seat} makes no choice in it", path=path, seat=seat
        )
    if len(choices) > MOST_CHOICES:
        message = msg("seat {seat} makes {count:,} choices in {path}, and the limit is {most_choices:,}")
        raise refusal("over_limit", message, seat=seat, count=len(choices), path=path, most_choices=MOST_CHOICES)
    identity = sha256(b"".join(bytes(choice.view) + b"%d" % choice.move for choice in every)).hexdigest()
    return Subject([setup], identity, {"record": document.file, "seat": seat}, lambda at: partial(review, at, every))


def _subject(request: AdviseRequest) -> Subject:
    kinds = [kind for kind in ("action", "position", "record") if getattr(request, kind) is not None]
    if len(kinds) != 1:
        raise refusal(
            "missing_option",
            "advise needs exactly one of --position FILE, --record FILE and --action NAME. The actions of "
            "{name} are: {number}",
            name=request.game.name,
            number=", ".join(actions_of(request.game)) or "none",
        )
    for name, kind in BELONGS_TO.items():
        if as_list(getattr(request, name)) and kind != kinds[0]:
            message = msg("--{name} goes with --{kind}, not with --{other}")
            raise refusal("conflicting_options", message, name=name, kind=kind, other=kinds[0])
    return {"action": _situation, "position": _position, "record": _record}[kinds[0]](request)


def ask_advice(request: AdviseRequest) -> Question:
    """Checks the table, and the situation, position or record that is asked about."""
    game = find_game(request.game)
    aim, count = read_aim(game, request.metric), None if request.games is None else read_games(request.games)
    seated = as_list(request.strategies) or (list(USUAL_TABLE) if game.extras.master else ["crowd"])
    subject = _subject(replace(request, game=game, strategies=seated))
    asked: Values = subject.asked | {"metric": aim.name, "games": count}

    def answer(setup: Setup, runner: Runner) -> AdviceResult:
        heading: AdviceBase = {
            "kind": "advise",
            **shared_conditions([setup]),
            "players": [player.name for player in setup.players],
            "metric": aim.about(),
            "confidence": CONFIDENCE,
            "situations": 0,
            "games": 0,
            "seconds": 0.0,
            "partial": False,
            "command": replace(request, **setup.table | asked).command,
        }
        result = subject.advise(setup)(runner, heading, aim, count)
        result["partial"] = runner.interrupted
        return result

    def ask(setup: Setup) -> Question:
        identity = setup.identity | {"metric": aim.name, "subject": subject.identity}
        return Question("advise", identity, partial(answer, setup))

    return by_players(request, subject.setups, ask, **asked)
