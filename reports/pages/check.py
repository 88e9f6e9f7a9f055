"""The page of `montecard check`."""

from collections import Counter

from montecard.analyses.inspection.check import WAITS
from montecard.reports.page import Grid, Page
from montecard.reports.phrases.wording import Data, settings
from montecard.sim.language import joined, msg, tr, tr_n

WORDS = {"failed": msg("failed"), "passed": msg("passed")}


def _table(row: Data) -> str:
    if row["players"] is None:
        return ""
    return tr_n(
        "{n} player, {rules}",
        "{n} players, {rules}",
        row["players"],
        rules=settings(row["rules"]) or tr("default rules"),
    )


def _failure(row: Data) -> str:
    told = msg("{check} failed ({table}):") if _table(row) else msg("{check} failed:")
    return f"{tr(told, check=row['check'], table=_table(row))}\n{tr(row['detail'])}"


def _effort(data: Data) -> str:
    played = tr_n(
        "{n:,} table of player counts and options, {games:,} games at random, {games_walked:,} looked at move by move, "
        "seed {seed}.",
        "{n:,} tables of player counts and options, {games:,} games at random, {games_walked:,} looked at move by "
        "move, seed {seed}.",
        data["table_count"],
        **{name: data[name] for name in ("games", "games_walked", "seed")},
    )
    refused = data["refused_tables"]
    return joined(
        played,
        tr_n("The game refused {n:,} other table.", "The game refused {n:,} other tables.", refused) * bool(refused),
    )


def _finding(data: Data) -> str:
    counts = Counter(row["status"] for row in data["checks"])
    words = {"all": len(data["checks"]), **counts}
    if counts["failed"]:
        return tr("The game has faults: {failed} of {all} checks failed.", **words)
    if counts["skipped"]:
        return tr("No fault was found, but {skipped} of {all} checks could not be made.", **words)
    return tr("No fault was found: all {all} checks passed.", **words)


def _why_not(row: Data) -> str:
    return tr(WAITS, check=row["waits_for"]) if "waits_for" in row else tr(row["detail"])


def _grids(checks: list[Data]) -> list[Grid]:
    """What was not checked stands apart, so that it cannot be read as a pass."""
    made = [[row["check"], tr(WORDS[row["status"]]), tr(row["about"])] for row in checks if row["status"] in WORDS]
    others = [[row["check"], tr(row["about"]), _why_not(row)] for row in checks if row["status"] not in WORDS]
    return [
        Grid("", [tr("Check"), tr("Result"), tr("Meaning")], made, 3),
        *[Grid(tr("Not checked"), [tr("Check"), tr("Would show that"), tr("Why not")], others, 3)] * bool(others),
    ]


def page(data: Data) -> Page:
    checks = data["checks"]
    flat = [
        {key: row[key] for key in ("check", "status", "about", "detail")} | {"table": _table(row)} for row in checks
    ]
    return Page(
        tr("Check of {game}", game=tr(data["game_title"])),
        _finding(data),
        verdict="passed" if data["passed"] else "failed",
        notes=[_failure(row) for row in checks if row["status"] == "failed"],
        grids=_grids(checks),
        tables={"checks": flat},
        conditions=[_effort(data)] if data["games"] else [],
        command=data["command"],
    )
