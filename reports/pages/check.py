"""The page of `montecard check`."""

from collections import Counter

from montecard.analyses.inspection.check import WAITS
from montecard.analyses.results.inspection import CheckResult, CheckRow
from montecard.reports.page import Finding, Page, TextGrid, non_empty, say
from montecard.reports.phrases.wording import settings
from montecard.sim.language import joined, msg, tr, tr_n

_MADE = {"failed": msg("failed"), "passed": msg("passed")}


def _table(row: CheckRow) -> str:
    if row["players"] is None:
        return ""
    rules = settings(row["rules"]) or tr("default rules")
    return tr_n("{n} player, {rules}", "{n} players, {rules}", row["players"], rules=rules)


def _failure(row: CheckRow) -> Finding:
    said = msg("{check} failed ({table}):") if _table(row) else msg("{check} failed:")
    opening = say("check_failed", said, check=row["check"], table=_table(row))
    return Finding(f"{opening}\n{tr(row['detail'])}", opening.codes)


def _effort(data: CheckResult) -> str:
    played = tr_n(
        "{n:,} table of player counts and options, {games:,} games at random, {games_walked:,} looked at move by move, "
        "seed {seed}.",
        "{n:,} tables of player counts and options, {games:,} games at random, {games_walked:,} looked at move by "
        "move, seed {seed}.",
        data["table_count"],
        **{name: data[name] for name in ("games", "games_walked", "seed")},
    )
    if not (refused := data["refused_tables"]):
        return played
    return joined(played, tr_n("The game refused {n:,} other table.", "The game refused {n:,} other tables.", refused))


def _finding(data: CheckResult) -> Finding:
    counts = Counter(row["status"] for row in data["checks"] if not row.get("is_needless"))
    told = {"all": counts.total(), **counts}
    if counts["failed"]:
        return say("faults", "The game has faults: {failed} of {all} checks failed.", **told)
    if counts["skipped"]:
        return say("checks_skipped", "No fault was found, but {skipped} of {all} checks could not be made.", **told)
    return say("no_fault", "No fault was found: all {all} checks passed.", **told)


def page(data: CheckResult) -> Page:
    """Builds the page of a game's checks. Skipped checks are listed apart, so that none is read as a pass."""
    checks, made, others, flat = data["checks"], [], [], []
    for row in checks:
        flat.append({key: row[key] for key in ("check", "status", "about", "detail")} | {"table": _table(row)})
        if row["status"] in _MADE:
            made.append([row["check"], tr(_MADE[row["status"]]), tr(row["about"])])
        else:
            why_not = tr(WAITS, check=row["waits_for"]) if "waits_for" in row else tr(row["detail"])
            others.append([row["check"], tr(row["about"]), why_not])
    return Page(
        tr("Check of {game}", game=tr(data["game_title"])),
        _finding(data),
        verdict="passed" if data["passed"] else "failed",
        notes=[_failure(row) for row in checks if row["status"] == "failed"],
        grids=non_empty(
            TextGrid("", [tr("Check"), tr("Result"), tr("Meaning")], made, 3),
            TextGrid(tr("Not checked"), [tr("Check"), tr("Would show that"), tr("Why not")], others, 3),
        ),
        tables={"checks": flat},
        conditions=[_effort(data)] if data["games"] else [],
    )
