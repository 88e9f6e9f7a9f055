"""The phrases and number formats that all pages share."""

import math
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

from montecard.reports.page import Advised, Grid, Rows
from montecard.sim.parsing.values import written

Data = Mapping[str, Any]


def decimals(low: float | None, high: float | None, least: int = 1, most: int = 4) -> int:
    """Enough decimal places to show how wide an interval is."""
    if low is None or high is None or high <= low:
        return least
    return min(max(math.ceil(-math.log10((high - low) / 2)), least), most)


def number(value: float | None, places: int = 2, signed: bool = False) -> str:
    if value is None:
        return "-"
    rounded = round(value, places) + 0.0
    return f"{rounded:{'+' if signed and rounded else ''},.{places}f}"


def significant(value: float, digits: int) -> str:
    """Rounded to so many digits, and never with an exponent."""
    return f"{Decimal(f'{value:.{digits}g}'):,f}"


def percent(value: float | None, places: int = 1, signed: bool = False) -> str:
    return "-" if value is None else number(100 * value, places, signed) + "%"


def with_interval(
    value: float | None, low: float | None, high: float | None, as_percent: bool = False, signed: bool = False
) -> tuple[str, str]:
    """A figure and its interval, such as "31.7%" and "31.6% to 31.8%"."""
    form = percent if as_percent else number
    if low is None or high is None:
        return form(value, signed=signed), "too few games"
    places = decimals(100 * low, 100 * high, 1, 3) if as_percent else decimals(low, high, 2)
    return form(value, places, signed), f"{form(low, places, signed)} to {form(high, places, signed)}"


def listed(items: Iterable[Any], joint: str = "and") -> str:
    """Such as "a, b and c"."""
    words = [str(item) for item in items]
    return f"{', '.join(words[:-1])} {joint} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def settings(values: Data) -> str:
    """Such as "end_depth=30, copy_cat=true". A long list is only counted."""
    shown = {
        name: f"({len(value)} numbers)" if isinstance(value, list) and len(value) > 15 else written(value)
        for name, value in values.items()
        if value is not None
    }
    return ", ".join(f"{name}={value}" for name, value in shown.items())


def player_names(players: Sequence[Data]) -> list[str]:
    """Names for the entries of a run, with whatever is needed to tell them apart."""
    names = [f"{row['name']} ({settings(row['handicap'])})" if row["handicap"] else row["name"] for row in players]
    return [
        f"{name} ({row['strategy']})" if names.count(name) > 1 else name
        for name, row in zip(names, players, strict=True)
    ]


def _default_rules(data: Data) -> str:
    is_varied = any(setting["kind"] == "rule" for setting in data.get("varied", ()))
    return "otherwise default rules" if is_varied else "default rules"


def conditions(data: Data, who: str = "") -> list[str]:
    """For which table a result holds. Its `player_count` may be a list, or missing.

    They are also a chart's footnote, so `who` names the strategies where its title and labels may not.
    """
    counts = data.get("player_count") or []
    counts = counts if isinstance(counts, list) else [counts]
    parts = [data["game_title"], *([f"{listed(counts)} players" + f" ({who})" * bool(who)] if counts else [])]
    parts.append(settings(data["changed_rules"]) or _default_rules(data))
    played = f"{counted(data['games'], 'game')}, seed" if "games" in data else "Seed"
    lines = [f"{', '.join(parts)}. {played} {data['seed']}."]
    for name, reason in data["stand_ins"].items():
        value = data.get("rules", {}).get(name)
        what = f"{name}={value}" if isinstance(value, int) else name
        fact = f"Rests on a stand-in for {what}: {reason.rstrip('.')}."
        lines.append(Advised(fact, f"Give the true value with --rule {name}=..."))
    return lines


def warnings(data: Data) -> list[str]:
    """That a result is partial, and each rule among its `firings` that never applied."""
    found = [f"Partial result: interrupted after {counted(data['games'], 'game')}."] if data.get("partial") else []
    totals: dict[tuple[str, str], int] = {}
    for row in data.get("firings", ()):
        totals[row["player"], row["rule"]] = totals.get((row["player"], row["rule"]), 0) + row["count"]
    for (player, rule), count in totals.items():
        if not count:
            found.append(f'The rule "{rule}" of {player} never applied, so these figures say nothing about it.')
    return found


def firing_grids(firings: Rows) -> list[Grid]:
    rows = [[row["player"], row["rule"], f"{row['count']:,}", number(row["per_game"], 3)] for row in firings]
    return [Grid("How often each rule decided", ["Player", "Rule", "Times", "A game"], rows, 2)] if rows else []
