"""Runs `fit`: finds simulated groups (clubs) that match a real group's noted results, and saves them as a SPEC."""

import math
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from montecard.analyses.commands import FitRequest
from montecard.analyses.experiment.question import derived_seed, digest, read_games
from montecard.analyses.experiment.setup import Setup, covering, player_from, set_up, shared_conditions
from montecard.analyses.fitting.notes import Notes, read_notes
from montecard.analyses.fitting.smc import ClubSMC
from montecard.analyses.play.run import RunTask, run_result
from montecard.analyses.request import Question
from montecard.analyses.results.play import RunResult
from montecard.analyses.results.players import FitResult, FittedDial, FittedMetric
from montecard.analyses.results.shared import Values
from montecard.analyses.stats.intervals import CONFIDENCE, Estimate, critical_value
from montecard.analyses.stats.sampling import BlockSample, extend
from montecard.analyses.store.disk import writing
from montecard.sim.errors import quoted, refusal
from montecard.sim.loading.registry import find_game
from montecard.sim.model.metrics import LEAD_METRICS
from montecard.sim.parallel.runner import Runner
from montecard.sim.parsing.files import read_text
from montecard.sim.parsing.values import call_text
from montecard.sim.saving import write_file
from montecard.strategies.crowd.clubs import CLUBS_SUFFIX, NO_FIT, clubs_text, in_clubs
from montecard.strategies.crowd.person import PERSON, Person
from montecard.strategies.spec import Player
from montecard.strategies.spec_syntax import file_text

SAVED_CLUBS = 100
GAMES_A_NOTE, LEAST_GAMES, MOST_GAMES = 150, 20_000, 150_000  # simulated, by default
CHECK_SHARE = 0.1  # of those
FALSE_ALARMS = 0.005  # of each of the two tests of fit, for notes that people like ours did produce
FIXED, NARROWED = 0.5, 0.8  # a dial's interval, as a share of its spread in `crowd`
MARK = "Saved by montecard fit"
SEAL = "# Unedited, a fit may replace this file: "


def _dials(smc: ClubSMC, settings: np.ndarray, fits: bool) -> Iterator[FittedDial]:
    tail = (1 - CONFIDENCE) / 2
    for (name, dial), values in zip(smc.dials.items(), settings.T, strict=False):
        low, middle, high = np.quantile(values, [tail, 0.5, 1 - tail]).round(4).tolist()
        width = (high - low) / (dial.spread[1] - dial.spread[0])
        state = "misfit" if not fits else "fixed" if width <= FIXED else "narrowed" if width <= NARROWED else "open"
        yield {
            "name": name,
            "about": dial.doc,
            "estimate": middle,
            "low": low,
            "high": high,
            "crowd_low": dial.spread[0],
            "crowd_high": dial.spread[1],
            "state": state,
        }


def _compared(smc: ClubSMC, players: int, check: RunResult) -> Iterator[FittedMetric]:
    """Each metric's mean in the notes, with its sampling interval, beside its mean in the saved clubs."""
    noted, emulator = smc.notes.games[players][:, smc.counted(players)], smc.emulators[players]
    tests = sum(len(smc.metrics(count)) for count in smc.tables)
    for place, name in enumerate(smc.metrics(players)):
        values, variance, simulated = noted[:, place], emulator.variances[place], check["metrics"][name]
        games, mean = int(emulator.counts[place]), float(emulator.observed[place])
        allowed = critical_value(1 - FALSE_ALARMS / tests) * (variance / games + variance / check["games"]) ** 0.5
        least = 0.0 if np.nanmin(values) >= 0 <= simulated else -np.inf
        most = 1.0 if name in smc.tables[players].game.rates else np.inf
        observed = Estimate(mean, math.sqrt(variance / games), limits=(least, most)).interval()
        yield {
            "players": players,
            "metric": name,
            "games": games,
            "observed": mean,
            "observed_low": observed.low,
            "observed_high": observed.high,
            "simulated": simulated,
            "agrees": bool(abs(mean - simulated) <= allowed),
        }


class _Fit:
    """A fit whose input has been checked. `answer` plays it, and saves the clubs."""

    def __init__(self, tables: dict[int, Setup], notes: Notes, save: Path, games: int, request: FitRequest) -> None:
        self.tables, self.notes, self.save, self.games, self.request = tables, notes, save, games, request
        self.usual = max(tables, key=notes.count)
        self.setup, self.noted = tables[self.usual], notes.count()

    def _save(self, clubs: list[dict[str, str]], fits: bool) -> None:
        base = {"base": self.request.base} if self.request.base else {}
        comments = [
            f"{MARK}: {self.request.command}",
            f"Each line is a club that could have produced the {self.noted:,} games noted. One is drawn for each game,",
            "and each seat then draws its dials from that club's ranges.",
        ]
        text = clubs_text(self.setup.game, [club | base for club in clubs], comments if fits else [comments[0], NO_FIT])
        _refuse_edited(self.save)
        with writing(self.save.parent):
            write_file(self.save, f"{text}{SEAL}{digest(text)}\n")

    def _checks(self, runner: Runner, clubs: list[dict[str, str]]) -> dict[int, RunResult]:
        """For each player count, a run of the clubs that are to be saved, on fresh seeds."""
        spec = file_text(str(self.save))
        people = {
            count: Player(spec, in_clubs(spec, table.players[0].policy, clubs)) for count, table in self.tables.items()
        }
        seed, games = derived_seed(self.setup.seed, "check"), max(round(self.games * CHECK_SHARE), 100)
        leads = any(name in LEAD_METRICS for name in self.notes.metrics)
        samples = {
            count: BlockSample(RunTask(replace(table, players=(people[count],) * count, seed=seed), leads))
            for count, table in self.tables.items()
        }
        extend(runner, dict.fromkeys(samples.values(), games))
        if runner.interrupted:
            raise KeyboardInterrupt
        return {count: run_result(sample, games) for count, sample in samples.items()}

    def answer(self, runner: Runner) -> FitResult:
        from scipy.special import chdtrc

        smc = ClubSMC(self.tables, self.notes)
        settings = smc.run(runner, self.games)
        clubs = [smc.club(each) for each in settings[:SAVED_CLUBS]]
        checks = self._checks(runner, clubs)
        metrics = [row for players, check in checks.items() for row in _compared(smc, players, check)]
        chance = float(chdtrc(len(metrics), smc.distance(settings).min()))
        fits = chance >= FALSE_ALARMS and all(row["agrees"] for row in metrics)
        self._save(clubs, fits)
        return {
            "kind": "fit",
            **shared_conditions(list(self.tables.values())),
            "results": self.notes.source["file"],
            "noted_games": self.noted,
            "files_read": [self.notes.source, *self.setup.conditions().get("files_read", [])],
            "ignored_columns": self.notes.ignored,
            "players_assumed": self.notes.players_assumed,
            "strategy": file_text(str(self.save)),
            "clubs": len(clubs),
            "fits": fits,
            "fit_chance": chance,
            "dials": list(_dials(smc, settings, fits)),
            "metrics": metrics,
            "check": checks[self.usual],
            "games": smc.spent.blocks + sum(check["games"] for check in checks.values()),
            "seconds": smc.spent.seconds + sum(check["seconds"] for check in checks.values()),
            "confidence": CONFIDENCE,
            "partial": False,
            "command": self.request.command,
        }


def _file_to_save(results: str, save: Any) -> Path:
    path = Path(results).with_suffix(CLUBS_SUFFIX) if save is None else Path(os.fsdecode(save))
    path = Path(os.path.expanduser(path))  # noqa: PTH111, since Path's raises for an unknown user
    if path.suffix.casefold() != CLUBS_SUFFIX:
        raise refusal("bad_file_name", "--save takes a file whose name ends in .crowd, not {save}", save=quoted(save))
    if not path.parent.is_dir():
        raise refusal("cannot_write", "cannot save {path}: there is no folder {parent}", path=path, parent=path.parent)
    _refuse_edited(path)
    return path


def _refuse_edited(path: Path) -> None:
    """Refuses to replace a file unless it is as a fit left it, with the digest of the rest on its last line."""
    if not path.exists():
        return
    text, _, seal = read_text(path, "crowd file").rpartition(SEAL)
    if seal.strip() != digest(text):
        raise refusal(
            "in_the_way",
            "{path} was not saved by a fit, or may have been edited since, so it is not replaced: give another "
            "name with --save, or delete it",
            path=path,
        )


def ask_fit(request: FitRequest) -> Question:
    """Reads a club's notes, and checks where the fitted crowd is to be saved."""
    game, results = find_game(request.game), request.results
    if not isinstance(results, str | os.PathLike):
        raise refusal(
            "wrong_type", "the results are the name of a CSV or .xlsx file, not a {kind}", kind=type(results).__name__
        )
    notes = read_notes(game, os.fsdecode(results), request.players)
    base = request.base and str(player_from(game, request.base).policy.spec)
    people = player_from(game, call_text(PERSON, {"base": base} if base else {}))
    if not isinstance(people.policy, Person):
        raise refusal(
            "bad_game", '{game} has a strategy of its own called "person": rename it, and fit again', game=game.name
        )
    setups = covering([set_up(game, [people], count, request.rules, request.seed) for count in notes.games])
    tables = dict(zip(notes.games, setups, strict=True))
    usual = min(max(GAMES_A_NOTE * notes.count(), LEAST_GAMES), MOST_GAMES)
    budget = usual if request.games is None else read_games(request.games)
    table: Values = {"game": game.spec, "rules": setups[0].rules.given, "seed": setups[0].seed}
    settled = replace(request, **table, results=os.fsdecode(results), base=base, games=budget)
    fit = _Fit(tables, notes, _file_to_save(os.fsdecode(results), request.save), budget, settled)
    counts = {count: np.nan_to_num(rows, nan=0.5).tolist() for count, rows in notes.games.items()}
    sizes = [each.tolist() for each in notes.sizes.values() if each.max() > 1]
    identity = {**fit.setup.identity, "notes": digest([notes.metrics, counts, *sizes]), "budget": budget}
    return Question("fit", identity, fit.answer)
