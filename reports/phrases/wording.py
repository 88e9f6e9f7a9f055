"""The phrases that all pages share, and the number formats under the same roof."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import PureWindowsPath
from typing import Any

from montecard.reports.numbers import decimals as decimals
from montecard.reports.numbers import number as number
from montecard.reports.numbers import percent as percent
from montecard.reports.numbers import significant as significant
from montecard.reports.numbers import with_interval as with_interval
from montecard.reports.page import Advised, Grid, Rows
from montecard.reports.phrases.names import capital, display_name, value_name
from montecard.sim.language import joined, language, msg, tr, tr_in, tr_n
from montecard.sim.parsing.values import format_value

Data = Mapping[str, Any]

_FLAWS = {
    "unfinished": msg("The training of {player} is unfinished, so these figures show that player, and not the game."),
    "unlearned": msg("The training of {player} failed: it plays no better than at random, though choices matter."),
}


def listed(items: Iterable[Any], joint: str = "and") -> str:
    """Such as "a, b and c", or with the joint "or"."""
    *words, last = [str(item) for item in items] or [""]
    if not words:
        return last
    are_numbers = all(word.isdigit() for word in (*words, last))
    if joint == "or" and are_numbers:
        return tr_in("numbers", "{others} or {last}", others=tr_in("numbers", ", ").join(words), last=last)
    if joint == "or":
        return tr("{one} or {other}", one=tr(", ").join(words), other=last)
    if are_numbers:
        return tr_in("numbers", "{others} and {last}", others=tr_in("numbers", ", ").join(words), last=last)
    return tr("{others} and {last}", others=tr(", ").join(words), last=last)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def settings(values: Data) -> str:
    """Such as "end_depth=30, copy_cat=true". A long list is only counted."""
    shown = {
        name: tr("({count} numbers)", count=len(value))
        if isinstance(value, list) and len(value) > 15
        else format_value(value)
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


def rules_in_words(data: Data, values: Data) -> str:
    """Such as "Copy Cat, hand size 5". A rule that has no name of a player's is written as it is typed."""
    words = []
    for name, value in values.items():
        said, typed = display_name(data, "option", name), settings({name: value})
        if (whole := display_name(data, "rule", typed)) != typed:
            words.append(whole)
        elif said == name or value is None:
            words.append(typed)
        elif isinstance(value, bool):
            words.append(tr("with {rule}", rule=said) if value else tr("without {rule}", rule=said))
        else:
            words.append(tr("{rule}: {value}", rule=said, value=tr(value_name(data, name, typed.partition("=")[2]))))
    return tr(", ").join(filter(None, words))


def _default_rules(data: Data) -> str:
    is_varied = any(setting["kind"] == "rule" for setting in data.get("varied", ()))
    return tr("otherwise default rules") if is_varied else tr("default rules")


def _untrained(data: Data, player: str, new: Data) -> list[Advised]:
    values = [
        rules_in_words(data, {name: each[0]})
        if len(each) == 1
        else tr("{rule}: {count} of the values tried", count=len(each), rule=display_name(data, "option", name))
        for name, each in new.items()
        if name != "game"
    ]
    facts = [msg("{player} was trained on another version of this game, and may play this one badly.")] * (
        "game" in new
    )
    facts += [msg("{player} was not trained for these rules ({rules}), and may play badly under them.")] * bool(values)
    told = {"player": display_name(data, "strategy", player), "rules": listed(values, "or")}
    return [
        Advised(capital(tr(fact, **told)), tr("The strategies master and learned adapt to any rules."))
        for fact in facts
    ]


def untrained(data: Data) -> list[Advised]:
    """For each learned player, the rules that were new to it."""
    return [line for player, new in data.get("untrained", {}).items() for line in _untrained(data, player, new)]


def _stand_in(data: Data, name: str, reason: str) -> str:
    value, rule = data.get("rules", {}).get(name), display_name(data, "option", name)
    what = tr("{name} ({detail})", name=rule, detail=value) if isinstance(value, int) else rule
    fact = tr("Rests on a stand-in for {what}: {reason}.", what=what, reason=tr(reason).rstrip("."))
    return Advised(fact, tr("Give the true value with --rule {name}=...", name=name))


def conditions(data: Data, who: str = "") -> list[str]:
    """For which table a result holds. Its `player_count` may be a list, or missing.

    They are also a chart's footnote, so `who` names the strategies where its title and labels may not.
    """
    counts, parts = data.get("player_count") or [], [tr(data["game_title"])]
    if counts:
        players = tr("{players} players", players=listed(counts if isinstance(counts, list) else [counts]))
        parts.append(tr("{name} ({detail})", name=players, detail=who) if who else players)
    changed, typed = rules_in_words(data, data["changed_rules"]), settings(data["changed_rules"])
    played = tr("Seed {seed}.", seed=data["seed"])
    if "games" in data:
        played = tr_n("{n:,} game, seed {seed}.", "{n:,} games, seed {seed}.", data["games"], seed=data["seed"])
    table = joined(sentence(tr(", ").join([*parts, changed or _default_rules(data)])), played)
    lines: list[str] = [Advised(table, tr("The rules as typed: {rules}.", rules=typed) * (changed != typed))]
    lines += [_stand_in(data, name, reason) for name, reason in data["stand_ins"].items()]
    return [*lines, *map(file_read, data.get("files_read", ())), *untrained(data)]


def file_read(source: Data) -> str:
    """Which part of a user's table a result rests on."""
    return tr(
        "Read from {file}: {rows:,} rows, and the columns {columns}.",
        file=PureWindowsPath(source["file"]).name,  # which takes either kind of slash
        rows=source["rows"],
        columns=tr(", ").join(source["columns"]),
    )


def sentence(text: str) -> str:
    """With a full stop, unless it ends in a mark already."""
    return text if not text or text.endswith(tuple(".?!:。？！：．")) else tr("{sentence}.", sentence=text)


def translation_note() -> str:
    return "" if language() == "en" else tr("A language model wrote this translation.")


def warnings(data: Data) -> list[str]:
    """That a result is partial, that a player's training is flawed, and each rule that never applied."""
    found = [tr(_FLAWS[flaw], player=player) for player, flaw in data.get("flawed_players", {}).items()]
    if data.get("partial"):
        found.append(
            tr_n(
                "Partial result: interrupted after {n:,} game.",
                "Partial result: interrupted after {n:,} games.",
                data["games"],
            )
        )
    totals: dict[tuple[str, str], int] = {}
    for row in data.get("firings", ()):
        totals[row["player"], row["rule"]] = totals.get((row["player"], row["rule"]), 0) + row["count"]
    idle = msg('The rule "{rule}" of {player} never applied, so these figures say nothing about it.')
    return found + [tr(idle, rule=rule, player=player) for (player, rule), count in totals.items() if not count]


def firing_grids(firings: Rows) -> list[Grid]:
    rows = [[row["player"], row["rule"], f"{row['count']:,}", number(row["per_game"], 3)] for row in firings]
    header = [tr("Player"), tr("Rule"), tr("Times"), tr("A game")]
    return [Grid(tr("How often each rule decided"), header, rows, 2)] if rows else []
