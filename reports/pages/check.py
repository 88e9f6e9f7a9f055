"""The page of `montecard check`."""

from collections import Counter

from montecard.reports.page import Grid, Page
from montecard.reports.phrases.wording import Data, settings
from montecard.sim.language import joined, msg, tr, tr_n

STATUSES = {"failed": msg("{count} failed"), "passed": msg("{count} passed"), "skipped": msg("{count} skipped")}
WORDS = {"failed": msg("failed"), "passed": msg("passed"), "skipped": msg("skipped")}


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


def _meaning(row: Data) -> str:
    return tr(row["about"]) + (f": {tr(row['detail'])}" if row["status"] == "skipped" else "")


def page(data: Data) -> Page:
    checks = data["checks"]
    counts = Counter(row["status"] for row in checks)
    tally = tr(", ").join(tr(words, count=counts[status]) for status, words in STATUSES.items() if counts[status])
    rows = [[row["check"], tr(WORDS[row["status"]]), _meaning(row)] for row in checks]
    flat = [
        {key: row[key] for key in ("check", "status", "about", "detail")} | {"table": _table(row)} for row in checks
    ]
    return Page(
        tr("Check of {game}", game=tr(data["game_title"])),
        tr(
            msg("No fault was found: {tally}.") if data["passed"] else msg("The game has faults: {tally}."), tally=tally
        ),
        verdict="passed" if data["passed"] else "failed",
        notes=[_failure(row) for row in checks if row["status"] == "failed"],
        grids=[Grid("", [tr("Check"), tr("Result"), tr("Meaning")], rows, 3)],
        tables={"checks": flat},
        conditions=[_effort(data)] if data["games"] else [],
        command=data["command"],
    )
