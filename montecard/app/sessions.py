"""Games that a person plays against strategies, one move at a time and with hints. Each is saved after every move."""

import itertools
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from montecard.analyses.advice.aims import read_aim
from montecard.analyses.advice.ask import USUAL_TABLE
from montecard.analyses.advice.decisions import advise_on_decision, weighed_decisions
from montecard.analyses.experiment.question import derived_seed
from montecard.analyses.experiment.setup import Setup, set_up
from montecard.analyses.request import Analysis
from montecard.app.questions import JobMonitor
from montecard.app.tables import look_of
from montecard.app.tables.moments import Moment, Step, Steps
from montecard.app.workspace import GAMES, Missing, Repository, new_name
from montecard.jobs import Job
from montecard.pipeline import running
from montecard.position import Seated
from montecard.reports.forms.progress import progress_shown
from montecard.result import Result
from montecard.sim.errors import MontecardError, quoted, refusal
from montecard.sim.language import msg, tr
from montecard.sim.model.deals import block_key
from montecard.sim.model.game import Game
from montecard.sim.model.position import Position
from montecard.sim.notation import notation_of
from montecard.sim.notation.files import write_record
from montecard.sim.parallel.runner import Runner
from montecard.sim.parsing.values import read_whole


@dataclass(frozen=True)
class SavedSession:
    """A saved game, with all seats' `moves`.

    Its seed reveals every card, so no page shows the seed before the game is over. `fields` is what was typed to set it
    up. A game that `is_deleted` is kept, unlisted, for as long as its review is.
    """

    game: str
    rules_version: int
    opponents: str
    players: Any
    rules: dict[str, str]
    seed: Any
    seat: Any
    moves: list[int] = field(default_factory=list)
    over: bool = False
    review: str = ""
    time: float = field(default_factory=time.time)
    fields: dict[str, list[str]] = field(default_factory=dict)
    is_deleted: bool = False


def in_background(work: Callable[[Runner], Mapping[str, object]]) -> JobMonitor:
    """Runs some work as a job that shows progress, may train a player, and can be cancelled. Nothing is stored."""

    def run() -> Result:
        with progress_shown() as progress, running(Analysis(), progress) as runner:
            return Result({"partial": False, **work(runner)})

    return JobMonitor(Job(run))


class Session:
    """A game that a person is playing. `position` is there once `dealing` is done. Hold `lock` to use it."""

    def __init__(self, game: Game, saved: SavedSession, save: Callable[[SavedSession], None]) -> None:
        self.setup: Setup = set_up(game, [saved.opponents], saved.players, saved.rules, saved.seed, only_describes=True)
        players = len(self.setup.players)
        self.seat = read_whole("seat", saved.seat, 0, players - 1)
        self.saved, self._save, self.lock = replace(saved, players=players, seat=self.seat), save, threading.RLock()
        self.adviser = USUAL_TABLE[0] if game.extras.master else saved.opponents  # how the player is taken to play on
        self.hint: JobMonitor | None = None
        self.steps: list[Step] = []  # from the person's last move to now
        self.position, self._since = self.dealt(), 0
        self.dealing = in_background(self._take_seats)

    def dealt(self) -> Position:
        return Position(self.setup.game, len(self.setup.players), self.setup.rules.given, self.setup.seed)

    def _take_seats(self, runner: Runner) -> Mapping[str, object]:
        """Sets up the opponents and replays the saved moves, asking the strategies again to rebuild their memories."""
        runner.progress.describe(tr("Dealing"))
        self.setup.key  # noqa: B018, since it may train a player
        key = block_key(self.setup.seed, 0)
        self._seated = [Seated(program, key, seat) for seat, program in enumerate(self.setup.match.programs)]
        with self.lock:
            for move in self.saved.moves:
                if self.position.mover == self.seat:
                    self._since = len(self.position.log)
                else:
                    self._seated[self.position.mover].choose(self.position.view())
                self.position.play(move)
            self._play_on()
        return {}

    def _play_on(self, *own: int) -> None:
        position, game, moves = self.position, self.setup.game, list(own)
        steps = Steps(position, self.seat, look_of(game).trick_end, look_of(game).round_start)
        self.steps = steps.found
        for move in own:
            steps.play(move)
        try:
            while not position.over and position.mover != self.seat:
                move = self._seated[position.mover].choose(view := position.view())
                if not game.allows(view, move) or len(self.saved.moves) + len(moves) > game.step_limit:
                    raise MontecardError(tr("The player in the {seat:nth} seat cannot go on.", seat=position.mover))
                steps.play(move)
                moves.append(move)
        finally:
            self.change(moves=self.saved.moves + moves, over=position.over)

    def change(self, **changes: Any) -> None:
        self.saved = replace(self.saved, **changes)
        self._save(self.saved)

    @property
    def turn(self) -> int:
        return len(self.saved.moves)

    @property
    def advice_seed(self) -> int:
        """The seed of hints and of the review, which must have nothing to do with the deal's."""
        return derived_seed(self.setup.seed, "advice")

    def play(self, move: int) -> None:
        """Makes the person's move, and then the others' until it is the person's turn again."""
        self.drop_hint()
        self._since = len(self.position.log)
        self._play_on(move)

    def start_hint(self, view: Any) -> None:
        """Starts `advise` on this view. If hidden cards cannot be sampled, the hint is just the adviser's move."""
        game, saved = self.setup.game, self.saved
        setup = set_up(game, [self.adviser, saved.opponents], saved.players, saved.rules, self.advice_seed)

        def hint(runner: Runner) -> Mapping[str, object]:
            if game.sample is not None:
                past = (
                    []
                    if game.take_back or game.zoning
                    else [(position.view(), move) for position, _, move in self._turns()]
                )
                if len(decisions := weighed_decisions(runner, setup, [*past, (view, 0)])) == len(past) + 1:
                    return dict(advise_on_decision(runner, setup, view, decisions[-1], read_aim(game, None)))
            move = Seated(self.setup.match.programs[0], block_key(setup.seed, 0), self.seat).choose(view)
            return {"options": [{"name": game.name_move(view, move), "value": None}]}

        self.hint = in_background(hint)

    def drop_hint(self) -> None:
        if self.hint:
            self.hint.cancel()
        self.hint = None

    def now(self) -> Moment:
        rounds = [len(step.moment.log) for step in self.steps if step.ends_round]
        return Moment(self.position, self.seat, max([self._since, *rounds]))

    def _turns(self) -> Iterator[tuple[Position, int, int]]:
        """The person's turns so far: the position, the log index at their previous turn, and the move made."""
        position, since = self.dealt(), 0
        for move in self.saved.moves:
            if position.mover == self.seat:
                yield position, since, move
                since = len(position.log)
            position.play(move)

    def choices(self) -> Iterator[tuple[Position, int, int]]:
        """The turns that offered a real choice, as a review counts them."""
        return (turn for turn in self._turns() if len(turn[0].moves()) > 1)

    def choice(self, number: int) -> Moment:
        """The game as it stood at one of `choices`, counted from 1."""
        for position, since, _ in itertools.islice(self.choices(), number - 1, None):
            return Moment(position, self.seat, since)
        raise Missing(number)

    def record(self) -> str:
        """The game's record, as its player knows it. In a game with no notation, it tells every card."""
        seat = self.seat if notation_of(self.setup.game) else None
        return "\n".join([*write_record(self.dealt(), self.saved.moves, seat, (self.setup.seed, 0)), ""])


class Sessions:
    """The workspace's games, of which those being played are kept open."""

    def __init__(self, games: dict[str, Game]) -> None:
        self.games, self._repository, self._lock = games, Repository(GAMES, SavedSession), threading.Lock()
        self._open: dict[str, Session] = {}

    def all(self) -> dict[str, SavedSession]:
        """All saved games by name, the newest first."""
        listed = [(name, saved) for name, saved in self._repository.all().items() if not saved.is_deleted]
        return dict(sorted(listed, key=lambda pair: -pair[1].time))

    def saved(self, name: str) -> SavedSession | None:
        return self._repository.get(name)

    def _sit(self, name: str, saved: SavedSession) -> None:
        if (game := self.games.get(saved.game)) is None:
            message = msg("Start the app with the file of the game {game} to go on.")
            raise refusal("wrong_game", message, game=quoted(saved.game))
        if game.version != saved.rules_version:
            message = msg("This game was dealt under an earlier version of the rules, and cannot go on.")
            raise refusal("other_version", message)

        def save(saved: SavedSession) -> None:
            with self._lock:
                if name in self._open:
                    self._repository.put(name, saved)

        self._open[name] = Session(game, saved, save)

    def begin(self, saved: SavedSession) -> str:
        with self._lock:
            self._sit(name := new_name("game"), saved)
            self._repository.put(name, self._open[name].saved)
        return name

    def get(self, name: str) -> Session:
        with self._lock:
            if name not in self._open:
                if not (saved := self._repository.get(name)):
                    raise Missing(name)
                self._sit(name, saved)
            return self._open[name]

    def delete(self, name: str, reviews: Collection[str] = ()) -> None:
        """Deletes a game, or only unlists it if its review, which leads back to it, is among the `reviews`."""
        with self._lock:
            if session := self._open.pop(name, None):
                session.dealing.cancel()
                session.drop_hint()
            if (saved := self._repository.get(name)) and saved.review in reviews:
                self._repository.put(name, replace(saved, is_deleted=True))
            elif saved:
                self._repository.remove(name)
