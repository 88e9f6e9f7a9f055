"""The phrases that all pages share, and the number formats under the same roof."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from montecard.reports.numbers import decimals as decimals
from montecard.reports.numbers import number as number
from montecard.reports.numbers import percent as percent
from montecard.reports.numbers import significant as significant
from montecard.reports.numbers import with_interval as with_interval
from montecard.reports.page import Advised, Grid, Rows
from montecard.sim.parsing.values import written

Data = Mapping[str, Any]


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


def _untrained(player: str, new: Data) -> list[str]:
    advice = "The strategy learned adapts to any rules."
    facts = [f"{player} was trained on another version of this game, and may play this one badly."] * ("game" in new)
    values = [
        settings({name: each[0]}) if len(each) == 1 else f"{len(each)} of these values of {name}"
        for name, each in new.items()
        if name != "game"
    ]
    facts += [f"{player} was not trained with {listed(values, 'or')}, and may play badly there."] * bool(values)
    return [Advised(fact, advice) for fact in facts]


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
    for player, new in data.get("untrained", {}).items():
        lines += _untrained(player, new)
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
