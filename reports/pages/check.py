"""The page of `montecard check`."""

from collections import Counter

from montecard.reports.page import Grid, Page
from montecard.reports.phrases.wording import Data, counted, settings


def _table(row: Data) -> str:
    if row["players"] is None:
        return ""
    return f"{counted(row['players'], 'player')}, {settings(row['rules']) or 'default rules'}"


def _failure(row: Data) -> str:
    return f"{row['check']} failed{f' ({_table(row)})' * bool(_table(row))}:\n{row['detail']}"


def _effort(data: Data) -> str:
    refused = f" The game refused {counted(data['refused_tables'], 'other table')}." * bool(data["refused_tables"])
    return (
        f"{counted(data['table_count'], 'table')} of player counts and options, {counted(data['games'], 'game')} "
        f"at random, {data['games_walked']:,} looked at move by move, seed {data['seed']}.{refused}"
    )


def page(data: Data) -> Page:
    checks = data["checks"]
    counts = Counter(row["status"] for row in checks)
    tally = ", ".join(f"{counts[status]} {status}" for status in ("failed", "passed", "skipped") if counts[status])
    rows = [
        [row["check"], row["status"], row["about"] + f": {row['detail']}" * (row["status"] == "skipped")]
        for row in checks
    ]
    flat = [
        {key: row[key] for key in ("check", "status", "about", "detail")} | {"table": _table(row)} for row in checks
    ]
    return Page(
        f"Check of {data['game_title']}",
        f"{'No fault was found' if data['passed'] else 'The game has faults'}: {tally}.",
        verdict="passed" if data["passed"] else "failed",
        notes=[_failure(row) for row in checks if row["status"] == "failed"],
        grids=[Grid("", ["Check", "Result", "Meaning"], rows, 3)],
        tables={"checks": flat},
        conditions=[_effort(data)] if data["games"] else [],
        command=data["command"],
    )
