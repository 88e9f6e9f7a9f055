"""Works out a question's verdict from those of its claims, and whether a variation changes a claim's."""

from collections.abc import Sequence, Set

from montecard.analyses.claim.turning_point import shown_verdicts
from montecard.analyses.claim.verdict import overall_verdict
from montecard.analyses.results import AnsweredEntry, VerdictChange
from montecard.analyses.results.claim import (
    DEPENDS,
    EQUAL,
    REFUTED,
    SUPPORTED,
    UNDECIDED,
    ClaimResult,
    ClaimRow,
    seldom_arises,
    twins_disagree,
)

MEASURED, CANNOT_DECIDE, SELDOM_ARISES = "measured", "beyond simulation", "seldom arises"
HOLDS, CLOSE, CHANGES = "holds", "close call", "changes"

# An undecided test may yet turn out either way, so it settles neither "all" nor "any".
_SETTLING = {"all": (REFUTED, UNDECIDED, EQUAL, SUPPORTED), "any": (SUPPORTED, UNDECIDED, EQUAL, REFUTED)}


def rows_of(entry: AnsweredEntry) -> list[ClaimRow]:
    """A claim's row for each version, field and player count."""
    return [
        row for each in entry["versions"] if (result := each["result"])["kind"] == "claim" for row in result["fields"]
    ]


def only_measures(entry: AnsweredEntry) -> bool:
    """Whether an entry is a claim that asks how much, and so has no bound and no verdict."""
    return entry["verdict"] == MEASURED and entry["kind"] == "claim"


def settling_rows(rows: Sequence[ClaimRow], needs: str) -> list[ClaimRow]:
    """The test that settles each field and player count: the worst if all are needed, the best if any will do."""
    tables: dict[tuple[str, int], list[ClaimRow]] = {}
    for row in rows:
        tables.setdefault((row["against"], row["players"]), []).append(row)
    return [min(each, key=lambda row: _SETTLING[needs].index(row["verdict"])) for each in tables.values()]


def joint_verdict(rows: Sequence[ClaimRow], needs: str, complete: bool) -> str:
    """The combined verdict of some rows. It is `undecided` while a claim not yet played could overturn it."""
    settling = settling_rows(rows, needs) if needs else rows
    verdict = overall_verdict(settling)[0] if rows else UNDECIDED
    return verdict if complete or (verdict == DEPENDS and not needs) else UNDECIDED


def possible_verdicts(entry: AnsweredEntry) -> set[str]:
    """Which of `supported` and `refuted` an entry's undecided rows could become, by where their intervals reach."""
    found = set()
    for result in (each for version in entry["versions"] if (each := version["result"])["kind"] == "claim"):
        for row in (row for row in result["fields"] if row["verdict"] == UNDECIDED):
            bounds = [bound for bound in (result["above"], result["below"]) if bound is not None]
            if row["baseline"] is None or row["low"] is None or row["high"] is None or len(bounds) > 1:
                return {SUPPORTED, REFUTED}
            over, under = (SUPPORTED, REFUTED) if result["below"] is None else (REFUTED, SUPPORTED)
            found |= {over} if row["high"] > bounds[0] + row["margin"] else set()
            found |= {under} if row["low"] < bounds[0] - row["margin"] else set()
    return found


def question_verdict(rows: Sequence[ClaimRow], needs: str, complete: bool, possible: Set[str]) -> str:
    """A question's verdict from its tests, of which the undecided ones could still come to the `possible` verdicts.

    Over many tests some effect is nearly always too small to matter, so `depends` is kept for opposite results.
    """
    if complete and rows and all(map(seldom_arises, rows)):
        return SELDOM_ARISES
    found = {row["verdict"] for row in (settling_rows(rows, needs) if needs else rows)}
    if not needs:
        found = found.union(*(shown_verdicts(row["turning_point"]) for row in rows))
    if found >= {SUPPORTED, REFUTED} and not needs:
        return DEPENDS
    for verdict, opposite in ((SUPPORTED, REFUTED), (REFUTED, SUPPORTED)):
        if complete and found - {UNDECIDED} == {verdict, EQUAL} and not (UNDECIDED in found and opposite in possible):
            return f"{verdict} or no effect"
    verdict = joint_verdict(rows, needs, complete)
    return DEPENDS if complete and verdict == UNDECIDED and any(map(twins_disagree, rows)) else verdict


def _standing(usual: ClaimRow | None, varied: ClaimRow) -> str:
    if usual is None or UNDECIDED in (usual["verdict"], varied["verdict"]):
        return UNDECIDED
    if usual["verdict"] == varied["verdict"]:
        return HOLDS
    is_reversed = {usual["verdict"], varied["verdict"]} == {SUPPORTED, REFUTED}
    lows, highs = ([end for row in (usual, varied) if (end := row[key]) is not None] for key in ("low", "high"))
    return CHANGES if is_reversed or max(lows) > min(highs) else CLOSE


def compared(usual: ClaimResult, varied: ClaimResult) -> list[VerdictChange]:
    """Whether each row's verdict stands under other rules, and what it was under the usual ones."""
    rows = {(row["against"], row["players"]): row for row in usual["fields"]}
    pairs = [(rows.get((row["against"], row["players"])), row) for row in varied["fields"]]
    return [{"was": before["verdict"] if before else None, "standing": _standing(before, row)} for before, row in pairs]
