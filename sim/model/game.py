"""Defines `Game`, the contract that every game fulfils: a state machine over one fixed-size record."""

import pkgutil
import random
import re
import sys
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import Row, blank, nested, record_type, wholes
from montecard.sim.kernel.streams import Stream, below
from montecard.sim.model import parts
from montecard.sim.model.definition import check_definition
from montecard.sim.model.events import Event, Trace
from montecard.sim.model.metrics import COMMON_METRICS, LEAD_METRICS, rates_among
from montecard.sim.model.options import Option
from montecard.sim.model.parts import Action, BaseFeature, BaseView, Fact, Feature, Seats
from montecard.sim.model.teams import Teams, all_or_none
from montecard.sim.parsing.japanese import as_english
from montecard.sim.parsing.values import normalize

_LEFT_OUT: Any = None


@kernel
def _no_secrets(state: Any, seat: int) -> None:
    pass


def _move_by_number(view: Any, move: int) -> str:
    return str(move)


def _move_by_name(names: Sequence[str], view: Any, move: int) -> str:
    return names[move] if move < len(names) else str(move)


@dataclass(frozen=True, kw_only=True)
class Extras:
    """What a game may bring beyond its rules. Each is the thing itself, or "module:NAME" to import when needed."""

    names: Any = None  # what players call things, by kind and code name: a mapping, or the Path of a TOML file
    master: Any = None  # the Path of a `.player` file, or of a folder of them
    strategies: Any = None  # Strategy objects that come with the game, the strongest last
    person: Any = None  # a fallible Strategy with a Style, in place of the one that any game has
    observation: Any = None  # a learner's inputs, in place of the view's fields and features
    notation: Any = None  # a Notation for records and positions
    steps: Any = None  # a module of what house rules can do
    look: Any = None  # the app's table


@dataclass(frozen=True, eq=False, kw_only=True)
class Game:
    """A game. Moves are whole numbers from 0 up; scores and metrics are whole numbers.

    Kernels:
      start(state)                 deals, from a copy of the prepared state, and sets `state.mover`
      observe(state, seat)         optional: writes that seat's secrets into `state.view`, over all of the last seat's
      legal_moves(view, moves)     lists the mover's legal moves, at most `max_moves`, and returns their count;
                                   or legal_moves(view) returns them
      apply(state, move)           makes a legal move, and sets `state.mover`, to OVER at the end
      score(state, scores)         each seat's score, at the end or as if the game ended now; it changes nothing
      winners(state, scores)       optional: the set of winning seats, as bits; by default those with the best score
      won(state)                   optional: makes the game cooperative, and says whether all have won, or none
      is_legal(view, move)         optional, for speed; it must cope with any whole number
      random_move(view, rng)       optional, for speed: a uniform pick among the legal moves
      sample(state, rng)           optional, for search: makes up the hidden fields of a state that is blank but for
                                   its view, mover and streams, so that they fit what the view's seat knows
      take_back(state, step)       optional, for search and advice: in a sampled world, undoes the last telling move
                                   that is not yet undone, sets `state.mover` to who made it, and returns it with how
                                   many of that seat's cards were alike for it, or (-1, 0); `step` counts from 0
      vary(state, rng)             optional, with take_back: changes a sampled world a little, as likely one way as
                                   back, and returns the set of seats whose cards changed; by default `sample` deals
      resolve(state, moves)        with zones: makes the moves that all chose at once, while the mover was EVERYONE
      card_taken(view, move)       optional, with `cards`: the card that a move gains for its seat, or -1
      count_held(state, seat, counts)   optional, with `cards`: adds 1 to `counts[card]` for each card in a seat's hand

    Plain Python:
      prepare(state, rules)        optional: writes the options into a blank state, or raises InputError
      name_move(view, move)        optional: a legal move in words, different for each
      tell_move(view, move)        optional: a move as advice says it, where its name has a place and not the card
      all_cards(state)             optional, for checks: every card, wherever it is; the same throughout a game
      scramble(state, seat, rng)   optional, for checks: changes at random what `seat` cannot know
    """

    name: str
    title: str = ""  # by default the name
    doc: str = ""
    version: int = 1  # of the rules: it rises whenever a seed comes to give another game
    players: range  # or one number
    usual_players: int = 0  # by default the fewest
    state: type[Any]  # a BaseState
    max_moves: int = 0  # by default as many as are named
    moves: Sequence[str] = ()  # names for the moves 0, 1, ...; with no `actions`, their first words are the actions
    length: str = ""  # the metric that counts up a game's length; it may be left out if there is only one
    seconds: Mapping[str, float] = field(default_factory=dict)  # that people take over each action, for `minutes`
    lowest_wins: bool = False  # whether a lower score is the better one
    teams: int | Sequence[int] = 0  # how many, with their seats alternating; or each seat's team

    start: Callable[[Any], None]
    legal_moves: Callable[..., Any]
    apply: Callable[[Any, int], None] = _LEFT_OUT  # a game in which all always choose at once needs none
    score: Callable[[Any, Row], None]

    prepare: Callable[[Any, Mapping[str, Any]], None] = parts.options_to_view
    observe: Callable[[Any, int], None] = _no_secrets
    name_move: Callable[[Any, int], str] = _move_by_number
    tell_move: Callable[[Any, int], str] | None = None
    winners: Callable[[Any, Row], int] | None = None
    won: Callable[[Any], bool] | None = None
    is_legal: Callable[[Any, int], bool] | None = None
    random_move: Callable[[Any, Stream], int] | None = None
    sample: Callable[[Any, Stream], None] | None = None
    take_back: Callable[[Any, int], tuple[int, int]] | None = None
    vary: Callable[[Any, Stream], int] | None = None
    all_cards: Callable[[Any], Iterable[Any]] | None = None
    scramble: Callable[[Any, int, random.Random], None] | None = None

    resolve: Callable[[Any, Row], None] | None = None
    secret: Sequence[str] | None = None  # with zones: the actions whose moves only their own seat knows
    history: int = 0  # with zones: how many moves, and movements of cards, a seat can remember
    zoning: Any = field(default=None, repr=False)  # `find_game` gives a game with zones its Zoning
    cards: Any = None  # its Cards
    card_taken: Callable[[Any, int], int] | None = None
    count_held: Callable[[Any, int, Row], None] | None = None

    options: Sequence[Option] = ()
    events: Sequence[Event] = ()
    actions: Sequence[Action] = ()
    features: Sequence[Feature] = ()
    facts: Sequence[Fact] = ()
    seats: Sequence[Seats] = ()
    step_limit: int = 100_000  # decisions in one game
    horizon: int = 0  # if random play soon wipes out a move's effect: the decisions after which search scores it
    strategies: Sequence[Any] = ()  # of a user's game: each a Strategy
    extras: Extras = Extras()
    uncompiled: bool = False  # whether its kernels run as plain Python
    base: "Game | None" = field(default=None, repr=False)  # of a game with house rules: the one that they change
    house_rules: Sequence[Callable[..., None]] = field(default=(), repr=False)  # and their functions
    origin: Any = field(default=None, init=False, repr=False)  # `find_game` gives a user's game an Origin

    def __post_init__(self) -> None:
        settled, players = vars(self), vars(self)["players"]
        settled["players"] = range(players, players + 1) if isinstance(players, int) else players
        settled["title"] = self.title or self.name
        settled["legal_moves"] = parts.lister(self.legal_moves)
        if isinstance(self.actions, Sequence) and all(isinstance(each, Action) for each in self.actions):
            settled["actions"] = [replace(each, moves=parts.lister(each.moves)) for each in self.actions]
        if isinstance(self.moves, Sequence) and self.moves:
            settled["max_moves"] = self.max_moves or len(self.moves)
            if getattr(self.name_move, "func", self.name_move) in (_move_by_number, _move_by_name):
                settled["name_move"] = partial(_move_by_name, self.moves)
        with suppress(AttributeError, LookupError, TypeError, ValueError):  # the check below says what is wrong
            settled["usual_players"] = self.usual_players or self.players[0]
            if not self.length:
                (settled["length"],) = self.metrics
        check_definition(self)

    @property
    def built_in(self) -> bool:
        """Whether the game ships with montecard, and so needs no bounds checks or guards. A copy does not count."""
        home = sys.modules.get(f"montecard.sim.games.{self.name}")
        return getattr(home, "GAME", None) is self

    @property
    def is_declared(self) -> bool:
        """Whether its state says who sees each field, and has no view as yet. `find_game` works one out."""
        layout = getattr(self.state, "layout", {})
        return "view" not in layout and bool(
            self.cards or self.resolve or any(each.seen_by for each in layout.values())
        )

    @property
    def is_checked(self) -> bool:
        """Whether its kernels, and those that call them, are compiled with bounds checks."""
        return not self.built_in

    def extra(self, name: str) -> Any:
        """The extra of that name, imported if need be, or None."""
        given = getattr(self.extras, name)
        return pkgutil.resolve_name(given) if isinstance(given, str) else given

    @cached_property
    def names(self) -> Mapping[str, Mapping[str, str]]:
        """What players call its things, by kind and code name."""
        given = self.extra("names") or {}
        return tomllib.loads(given.read_text("utf-8")) if isinstance(given, Path) else given

    @property
    def naming(self) -> dict[str, Any]:
        """The entries of a result by which reports find the game's display names. Built-in names are omitted."""
        own: dict[str, Any] = {"display_names": self.names} if self.extras.names and not self.home.built_in else {}
        if not self.built_in:
            shipped = self.home._descriptions if self.home.built_in else {}
            new = {
                kind: dict(docs.items() - shipped.get(kind, {}).items()) for kind, docs in self._descriptions.items()
            }
            own["descriptions"] = {kind: dict(sorted(docs.items())) for kind, docs in new.items() if docs}
        if self.has_teams:
            own["teams"] = list(self.sides.captain)
        return {"game": self.name, **({"house_rules_of": self.home.name} if self.base else {}), **own}

    @property
    def _descriptions(self) -> dict[str, dict[str, str]]:
        """What it says of each of its words, under the kinds of `names`."""
        kinds: dict[str, Sequence[Any]] = {"action": self.actions, "feature": self.features, "fact": self.facts}
        kinds |= {"who": self.seats, "option": self.options, "strategy": self.strategies}
        docs = {kind: {each.name: str(each.doc) for each in things} for kind, things in kinds.items()}
        told = {f"{event.name}.{name}": str(doc) for event in self.events for name, doc in event.fields.items()}
        return docs | {"metric": {name: str(doc) for name, doc in self.metrics.items()}, "event_field": told}

    @property
    def home(self) -> "Game":
        """The original game beneath any house rules, or this game if it has none."""
        return self.base.home if self.base else self

    def is_called(self, text: str) -> bool:
        """Whether typed text is this game's name or title, in any letter case, width or spacing, or in Japanese."""
        typed, *own = (re.sub(r"[\W_]", "", normalize(each)) for each in (text, self.name, self.title))
        return typed in own or as_english(typed, [self.name]) == self.name

    @property
    def spec(self) -> str:
        """Text that names this game on the command line."""
        return self.origin.spec if self.origin else self.name

    @property
    def identity(self) -> Any:
        """JSON data that changes whenever a seed could give another game."""
        return {"name": self.name, "rules_version": self.version, **(self.origin.identity if self.origin else {})}

    def __reduce__(self) -> tuple[Any, ...]:
        if self.built_in:
            return pkgutil.resolve_name, (f"montecard.sim.games.{self.name}:GAME",)
        if self.origin:
            return self.origin.packed
        return object.__new__, (Game,), {each.name: getattr(self, each.name) for each in fields(self)}

    @property
    def view(self) -> type[BaseView]:
        return self.state.layout["view"].item

    @cached_property
    def option_named(self) -> dict[str, Option]:
        """Its options, by their normalized names."""
        return {normalize(option.name): option for option in self.options}

    @property
    def words(self) -> list[BaseFeature]:
        """The game's features, facts and words for seats."""
        return [*self.features, *self.facts, *self.seats]

    @cached_property
    def metrics(self) -> dict[str, str]:
        """Each metric's name and meaning."""
        if self.is_declared and "metrics" not in self.state.layout:
            return {"turns": "turns taken"}
        return {name: field.doc for name, field in self.state.layout["metrics"].item.layout.items()}

    @cached_property
    def rates(self) -> frozenset[str]:
        """The names of the metrics that are 1 or 0, for yes or no, including those that every game has."""
        return rates_among(COMMON_METRICS | LEAD_METRICS | self.metrics)

    @cached_property
    def endings(self) -> list[str]:
        """The names of the yes-or-no metrics `end_...`, which say how a game ended."""
        return [name for name in self.metrics if name.startswith("end_") and name in self.rates]

    @property
    def score_sign(self) -> int:
        """1 if a higher score is better, and -1 if a lower one is."""
        return -1 if self.lowest_wins else 1

    @property
    def is_cooperative(self) -> bool:
        """Whether all seats win or lose together, as in a solo game that can be lost."""
        return self.won is not None

    @property
    def has_teams(self) -> bool:
        """Whether any seats win together. A cooperative game has one team."""
        return self.is_cooperative or bool(self.teams)

    @cached_property
    def sides(self) -> Teams:
        """Who plays with whom. In a game without teams, each seat is a team of its own."""
        return Teams.given(1 if self.is_cooperative else self.teams)

    def fair_share(self, players: int) -> float | None:
        """The win rate of players who are all alike; None in a cooperative game, where it depends on their skill."""
        return None if self.is_cooperative else 1 / self.sides.count(players)

    @cached_property
    def best_scores(self) -> Callable[[Any, Row], int]:
        """The kernel that gives the seats which are in the lead."""
        best = parts.lowest_scores if self.lowest_wins else parts.highest_scores
        return self.sides.by_totals(best) if self.has_teams else best

    @cached_property
    def recording_state(self) -> type[Any]:
        """The state type with an event trace added. Kernels record events only when compiled for this type."""
        return record_type("Recording", {"trace": nested(Trace)}, self.state)

    @cached_property
    def move_list(self) -> type[Any]:
        """A record whose `moves` can hold the legal moves of any decision."""
        return record_type("MoveList", {"moves": wholes(self.max_moves)})

    @cached_property
    def allows(self) -> Callable[[Any, int], bool]:
        """The kernel `is_legal`, the game's own or one that searches the list."""
        legal_moves, move_list = self.legal_moves, self.move_list

        @kernel
        def is_listed(view: Any, move: int) -> bool:
            moves, found = blank(move_list).moves, False
            for place in range(legal_moves(view, moves)):
                found |= moves[place] == move
            return found

        return self.is_legal or is_listed

    @cached_property
    def any_move(self) -> Callable[[Any, Stream], int]:
        """The kernel `random_move`, the game's own or one that picks from the list."""
        legal_moves, move_list = self.legal_moves, self.move_list

        @kernel
        def pick_listed(view: Any, rng: Stream) -> int:
            moves = blank(move_list).moves
            return moves[below(rng, legal_moves(view, moves))]

        return self.random_move or pick_listed

    @cached_property
    def random_player(self) -> Callable[[Any, Any, Any, Stream], int]:
        """The strategy that picks any legal move."""
        any_move = self.any_move

        def choose_at_random(view: Any, params: Any, memory: Any, rng: Stream) -> int:
            return any_move(view, rng)

        return choose_at_random

    @cached_property
    def winning_seats(self) -> Callable[[Any, Row], int]:
        """The kernel `winners`, the game's own or the usual one. It gives whole teams, and none for a shared loss."""
        if self.won:
            return all_or_none(self.won)
        if self.teams and self.winners:
            return self.sides.with_partners(self.winners)
        return self.winners or self.best_scores
