"""The `check` command: runs the conformance suite on one game, over its player counts and a range of options."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from montecard.analyses.commands import CheckRequest
from montecard.analyses.experiment.faults import compile_fault, explained, game_fault, hidden_fault, refuse_own_luck
from montecard.analyses.experiment.question import read_games, read_seed
from montecard.analyses.experiment.setup import Setup, json_values, player_from
from montecard.analyses.results.inspection import CheckResult, CheckRow
from montecard.analyses.results.shared import Values
from montecard.sim.compiler.reach import place_of
from montecard.sim.conformance.batches import check_batches, check_direction, random_match
from montecard.sim.conformance.playthrough import check_playthrough
from montecard.sim.conformance.samplers import check_determinizations
from montecard.sim.conformance.tables import tables_to_check
from montecard.sim.conformance.zoned import check_worlds_found
from montecard.sim.errors import InputError, MontecardError, PlayError
from montecard.sim.kernel.streams import Stream
from montecard.sim.language import msg
from montecard.sim.loading.guards import HookError
from montecard.sim.loading.registry import DefinitionError, find_game
from montecard.sim.model.fault import Fault, differing_fields
from montecard.sim.model.game import Game
from montecard.sim.model.position import Position
from montecard.sim.model.rules import Rules, settle_rules
from montecard.strategies.built_in import strategies_of
from montecard.strategies.contract import Strategy

CHECKS = {
    "definition": msg("The game loads, and is put together rightly"),
    "runs": msg("It compiles, and raises no error"),
    "bounds": msg("No index is out of bounds"),
    "moves": msg("The mover is a seat, and has legal moves"),
    "ends": msg("Every game ends"),
    "score": msg("Scores are whole, and scoring changes nothing"),
    "winners": msg("Every game has a winner, and a better score helps"),
    "seed": msg("The seed fixes the result"),
    "cards": msg("No card is lost or made"),
    "leak": msg("No view shows a secret"),
    "actions": msg("Each legal move has one action, and features are numbers"),
    "replay": msg("Events can be told, and change nothing"),
    "sampler": msg("Sampled worlds fit the view"),
    "strategies": msg("The game's own strategies play legal moves, and leave the view alone"),
}
WAITS = msg("cannot be finished until `{check}` passes")
# Uncompiled play and long games are rationed by decisions, not by the clock, so that a seed fixes the result.
STEPS_WALKED, LEAST_STEPS, MOST_STEPS, MOST_WALKS = 1500, 60, 600, 30
STEPS_A_GAME = 500
STRATEGY_GAMES = 50
SAMPLERS_MISSED = 1e-4


def _missing(game: Game) -> dict[str, str]:
    """The checks for which this game lacks a part, each with a message on what is missing."""
    needs = {
        "cards": (game.all_cards, msg("give the Game all_cards(state), which lists every card wherever it is")),
        "leak": (
            game.events or game.scramble,
            msg("only the plainest leaks can be looked for: give the Game events"),
        ),
        "actions": (
            game.actions or (game.origin.game if game.origin else game).features,
            msg("the Game has no named moves or actions, so text rules cannot play it"),
        ),
        "replay": (game.events, msg("the Game has no events, so it has no replays")),
        "sampler": (game.sample, msg("the Game has no `sample`, so search cannot play it")),
        "strategies": (len(strategies_of(game)) > 1, msg("the game has no STRATEGIES")),
    }
    return {check: why for check, (given, why) in needs.items() if not given}


def _check_view_kept(rules: Rules, strategy: Strategy, seed: int) -> None:
    """Checks that a game's own strategy does not write to the view, since it gets the real one and not a copy."""
    position, params, rng = Position(rules.game, rules.players, rules.given, seed), strategy.params(), Stream()
    memories = [strategy.memory() for _ in range(rules.players)]
    for name, parameter in strategy.parameters.items():
        setattr(params, name, parameter.default)
    for _ in range(LEAST_STEPS):
        if position.over:
            return
        move = strategy.choose(view := position.view(), params, memories[position.mover], rng)
        if changed := differing_fields(view, position.view()):
            where = place_of(strategy.choose)
            raise Fault("strategies", f"{where}: {strategy.name} changes the view's {changed}: use `memory` instead")
        position.play(int(move))


@dataclass
class _Inspection:
    """The first fault of each kind, with its table. `stopped` names a fault past which no game can be played."""

    seed: int
    games: int
    faults: dict[str, tuple[Fault, int | None, Values]] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    waiting: dict[str, str] = field(default_factory=dict)  # for another check to pass
    stopped: str = ""
    table: tuple[int | None, Values] = field(default_factory=lambda: (None, {}))  # the players and the rules
    counts: dict[str, int] = field(default_factory=lambda: {"tables": 0, "refused": 0, "games": 0, "walked": 0})

    def note(self, fault: Fault, stops: bool = False) -> None:
        self.faults.setdefault(fault.check, (fault, *self.table))
        if stops:
            self.stopped = fault.check

    def inspect(self, game: Game) -> None:
        rng, seen, tables = random.Random(self.seed), set(), []
        for players, given in tables_to_check(game, rng):
            self.table = players, json_values(given)
            try:
                rules = settle_rules(game, players, given)
            except InputError as error:
                if isinstance(error, HookError) or not given:
                    self.note(Fault("runs", str(error)), stops=True)
                    return
                self.counts["refused"] += 1
                continue
            if (key := repr((players, rules.values))) not in seen:
                seen.add(key)
                tables.append(rules)
        for number, rules in enumerate(tables):
            self.table = rules.players, json_values(rules.given)
            self.counts["tables"] += 1
            try:
                # The usual table gets as many steps as all the others.
                self._at_table(rules, max(STEPS_WALKED // (len(tables) if number else 2), LEAST_STEPS), rng)
            except Exception as error:
                self.note(compile_fault(rules, error) or explained(game, error), stops=True)
                return

    def _at_table(self, rules: Rules, steps: int, rng: random.Random) -> None:
        game, match = rules.game, random_match(rules, self.seed)

        def attempt(check: str, function: Callable[..., None], *arguments: Any) -> None:
            try:
                if check not in self.faults:
                    function(*arguments)
            except Exception as error:
                if check == "leak" and isinstance(error, HookError):  # an event that cannot be told
                    self.waiting[check], check = "replay", "replay"
                self.note(compile_fault(rules, error) or explained(game, error, check))

        try:
            length = int(match.play(0, 1).metric("decisions")[0]) + 1
            games = max(min(self.games, self.games * STEPS_A_GAME // length), 2)
            batch = match.play(0, games)
        except PlayError as error:
            raise game_fault(match, error) or hidden_fault(match, error) or Fault("moves", str(error)) from None
        self.counts["games"] += games
        attempt("winners", check_direction, batch)
        for walk in range(min(max(steps // length, 1), MOST_WALKS)):
            seed = (self.seed + walk) % 2**63
            walked = check_playthrough(game, rules.players, rules.given, seed, rng, attempt, MOST_STEPS)
            self.counts["walked"] += 1
            if walk == 0:
                attempt("seed", check_batches, walked, seed, games)
        if game.zoning and self.counts["tables"] == 1:
            attempt("sampler", check_worlds_found, rules, rng)
        elif game.sample and self.counts["tables"] == 1:
            attempt("sampler", check_determinizations, rules, rng, SAMPLERS_MISSED)
        for name in list(strategies_of(game))[1:]:
            setup = Setup(rules, (player_from(game, name),) * rules.players, self.seed)
            try:
                if "strategies" not in self.faults:
                    setup.play(0, min(games, STRATEGY_GAMES), hints=False)
                if strategies_of(game)[name] in game.strategies:
                    attempt("strategies", _check_view_kept, rules, strategies_of(game)[name], self.seed)
            except MontecardError as error:
                self.note(Fault("strategies", str(error)))

    def row(self, check: str) -> CheckRow:
        row = CheckRow(check=check, about=CHECKS[check], status="passed", detail="", players=None, rules={})
        if check in self.faults:
            fault, players, rules = self.faults[check]
            return {**row, "status": "failed", "detail": str(fault), "players": players, "rules": rules}
        if other := (check != "definition" and self.stopped) or self.waiting.get(check):
            return {**row, "status": "skipped", "detail": WAITS.format(check=other), "waits_for": other}
        if check in self.skipped:
            return {**row, "status": "skipped", "detail": self.skipped[check], "is_needless": check == "strategies"}
        return row


def _loaded(name: Any, inspection: _Inspection) -> Game | None:
    try:
        game = find_game(name)
    except DefinitionError as error:
        inspection.note(Fault("definition", str(error)), stops=True)
        return None
    for check, step in (("definition", strategies_of), ("seed", refuse_own_luck)):
        try:
            step(game)
        except InputError as error:
            inspection.note(Fault(check, str(error)), stops=True)
            return game
    if game.origin and find_game(name).origin.reaches != game.origin.reaches:
        why = "is another game each time that it is loaded: shuffle in `start`, with state.cards, and not at the top"
        inspection.note(Fault("seed", f"{game.spec} {why}"))
    return game


def check(request: CheckRequest) -> CheckResult:
    """Runs every check on a game. A game that cannot be loaded fails the check `definition`."""
    name, count = request.game, read_games(request.games)
    inspection = _Inspection(read_seed(request.seed), min(count, 100_000))
    game = _loaded(name, inspection)
    if game and not inspection.stopped:
        inspection.skipped = _missing(game)
        inspection.inspect(game)
    spec = game.spec if game else str(getattr(name, "name", name) if isinstance(name, Game) else name)
    return {
        "kind": "check",
        "game": game.name if game else spec,
        "game_title": game.title if game else spec,
        "passed": not inspection.faults,
        "checks": [inspection.row(each) for each in CHECKS],
        "table_count": inspection.counts["tables"],
        "refused_tables": inspection.counts["refused"],
        "games": inspection.counts["games"],
        "games_walked": inspection.counts["walked"],
        "seed": inspection.seed,
        "partial": False,
        "command": CheckRequest(spec, games=count, seed=inspection.seed).command,
    }
