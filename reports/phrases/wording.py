"""The phrases that all pages share: lists, settings, and the conditions and warnings of any result."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PureWindowsPath  # which takes either kind of slash
from typing import Any, cast

from montecard.analyses.metrics.expressions import parse_metric
from montecard.analyses.results import PlayedResult, StudyResult
from montecard.analyses.results.shared import Figure, FileRead, Firing, GameConditions, GameNaming, Values
from montecard.reports.charts import Axis, Point
from montecard.reports.numbers import number, percent, span, with_detail
from montecard.reports.page import NOTHING, Advised, Finding, TextGrid, non_empty, say, say_n
from montecard.reports.phrases.grammar import phrase
from montecard.reports.phrases.lexicon import entry
from montecard.reports.phrases.names import (
    added_rules,
    base_of,
    capital,
    display_name,
    parsed,
    player_name,
    the_player,
    value_name,
)
from montecard.reports.phrases.rules import rule_name
from montecard.reports.sentences import unstopped
from montecard.sim.language import joined, language, msg, tr, tr_in, tr_n
from montecard.sim.model.pace import MINUTES
from montecard.sim.parsing.values import format_value
from montecard.strategies.text.expressions import Node

LONGEST_LIST = 15  # of numbers in a setting; a longer one is only counted
LONGEST_TITLE, WIDE_LETTER = 82, 1.85  # in Latin letters
_FLAWS = {
    "unfinished": msg("The training of {player} is unfinished, so these figures show that player, and not the game."),
    "unlearned": msg("The training of {player} failed: it plays no better than at random, though choices matter."),
}


def listed(items: Iterable[object], joint: str = "and") -> str:
    """A list in words, such as "a, b and c", or with the joint "or"."""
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


def labelled(name: str, text: object) -> str:
    """A text after its label and a colon."""
    return tr("{name}: {text}", name=name, text=text)


def sentence(text: str) -> str:
    """A text with a full stop, unless it ends in a mark already."""
    return text if not text or text.endswith(tuple(".?!:。？！：．")) else tr("{sentence}.", sentence=text)


def fitting(*titles: str) -> str:
    """The first of some titles that fits two lines of a chart, or else the last. A wide letter counts nearly twice."""

    def width(title: str) -> float:
        return sum(WIDE_LETTER if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in title)

    return unstopped(next((title for title in titles if title and width(title) <= LONGEST_TITLE), titles[-1]))


def player_count(count: int) -> str:
    """A number of players, such as "4 players"."""
    return tr_n("{n} player", "{n} players", count)


def counts_listed(counts: Iterable[int], joint: str = "and") -> str:
    """Some player counts, such as "2 and 4" or, for three or more in a row, "2 to 6"."""
    every = sorted(counts)
    return span(every[0], every[-1]) if 2 < len(every) == every[-1] - every[0] + 1 else listed(every, joint)


def is_cooperative(data: GameNaming) -> bool:
    """Whether a result is about a game in which all win or lose together."""
    return set(data.get("teams", ())) == {0}


def sides(data: GameNaming, players: int) -> int:
    """How many sides can win: the seats or the teams, or in a cooperative game the team and the game itself."""
    return len(set(data.get("teams", range(players))[:players])) + is_cooperative(data)


def share_of(data: GameNaming, players: int) -> float | None:
    """The fair share of wins. A cooperative game has none."""
    return None if is_cooperative(data) else 1 / sides(data, players)


def fair_share(players: int, data: GameNaming | None = None) -> Finding:
    """The sentence that gives the fair share of wins, if the game of `data` has one."""
    if data and is_cooperative(data):
        return NOTHING
    count = sides(data, players) if data else players
    return say("fair_share", "A fair share is {share}.", share=percent(1 / count, 0 if 100 % count == 0 else 1))


def win_axis(label: str, players: int, data: GameNaming | None = None) -> Axis:
    """An axis of win rates, with the fair share marked if the game of `data` has one."""
    share = share_of(data, players) if data else 1 / players
    return Axis(label, True, share, tr("fair share")) if share else Axis(label, True)


def point_at(at: object, figure: Figure, marked: bool = False, note: str = "") -> Point:
    """A figure as a point of a chart."""
    return Point(at, figure["value"], figure["low"], figure["high"], marked, note)


def _typed(value: object) -> str:
    if isinstance(value, list) and len(value) > LONGEST_LIST:
        return tr("({count} numbers)", count=len(value))
    return format_value(value)


def settings(values: Values) -> str:
    """Settings as they are typed, such as "end_depth=30, copy_cat=true"."""
    return ", ".join(f"{name}={_typed(value)}" for name, value in values.items() if value is not None)


def rules_in_words(data: GameNaming, values: Values) -> str:
    """Rules in a player's words, such as "with Copy Cat, hand size: 5"."""
    words = []
    for name, value in values.items():
        said = entry(data, "option", name) or entry(data, "parameter", name) or display_name(data, "option", name)
        if whole := entry(data, "rule", settings({name: value})):
            words.append(whole)
        elif isinstance(value, bool):
            words.append(tr("with {rule}", rule=said) if value else tr("without {rule}", rule=said))
        elif value is not None:
            is_long = isinstance(value, list) and len(value) > LONGEST_LIST
            words.append(labelled(said, _typed(value) if is_long else value_name(data, name, value)))
    return tr(", ").join(words)


def untrained(data: GameConditions) -> Iterator[Advised]:
    """A line for each learned player that met another game, or other rules, than it was trained for."""
    advice = tr("The strategies master and learned adapt to any rules.")
    for spec, new in data.get("untrained", {}).items():
        player = player_name(data, spec)
        if "game" in new:
            said = msg("{player} was trained on another version of this game, and may play this one badly.")
            yield Advised(capital(tr(said, player=player)), advice)
        rules = [
            rules_in_words(data, {name: each[0]})
            if len(each) == 1
            else tr("{rule}: {count} of the values tried", count=len(each), rule=display_name(data, "option", name))
            for name, each in new.items()
            if name != "game"
        ]
        if rules:
            said = msg("{player} was not trained for these rules ({rules}), and may play badly under them.")
            yield Advised(capital(tr(said, player=player, rules=listed(rules, "or"))), advice)


def _stand_in(data: GameConditions, name: str, reason: str) -> str:
    value, rule = data["rules"].get(name), display_name(data, "option", name)
    what = with_detail(rule, value) if isinstance(value, int) else rule
    fact = tr("Rests on a stand-in for {what}: {reason}.", what=what, reason=tr(reason).rstrip("."))
    return Advised(fact, tr("Give the true value with --rule {name}=...", name=name))


def _file_read(source: FileRead) -> str:
    told = {"file": PureWindowsPath(source["file"]).name, "columns": tr(", ").join(source["columns"])}
    return tr("Read from {file}: {rows:,} rows, and the columns {columns}.", rows=source["rows"], **told)


def _shows_minutes(data: PlayedResult) -> bool:
    result = cast(Mapping[str, Any], data)
    if data["kind"] == "run":
        return any(MINUTES in each["metrics"] for each in result.get("by_players", [result]))
    texts = [result["metric"]] if data["kind"] == "claim" else [each["name"] for each in result.get("measures", ())]
    return any(Node("word", MINUTES) in parse_metric(text).walk() for text in texts)


def _pace(data: PlayedResult) -> Iterator[Advised]:
    """The line on the pace that a result's minutes assume. A run's charts show none, and so need no footnote."""
    if not ((pace := data.get("pace")) and _shows_minutes(data)):
        return
    if len(set(pace.values())) == 1:
        said = tr("Minutes assume {seconds:g} seconds for each decision.", seconds=max(pace.values()))
    else:
        each = [
            phrase("{action} {seconds}", action=display_name(data, "action", name), seconds=f"{seconds:g}")
            for name, seconds in pace.items()
        ]
        said = tr("Minutes assume this pace, in seconds: {pace}.", pace=tr(", ").join(each))
    advice = tr("Give your table's own with --pace {action}=SECONDS.", action=next(iter(pace)))
    yield Advised("", joined(said, advice)) if data["kind"] == "run" else Advised(said, advice)


_TWINS = msg(
    "The strong play here comes from two players that were trained separately and take turns. Where they differ, an "
    "interval covers both."
)


def conditions(data: PlayedResult, who: str = "") -> list[str]:
    """The lines that say for which table a result holds.

    They are also a chart's footnote, so `who` names the strategies where its title and labels may not.
    """
    counts, usual = data["player_count"], tr("default rules")
    players = (
        tr("{players} players", players=counts_listed(counts)) if isinstance(counts, list) else player_count(counts)
    )
    if data["kind"] in ("sweep", "tune", "learn") and any(each["kind"] == "rule" for each in data["varied"]):
        usual = tr("otherwise default rules")
    if data["kind"] == "replay":
        played = tr("Seed {seed}.", seed=data["seed"])
    else:
        played = tr_n(
            "{n:,} simulated game, seed {seed}.",
            "{n:,} simulated games, seed {seed}.",
            data["games"],
            seed=data["seed"],
        )
    changed, typed = rules_in_words(data, data["changed_rules"]), settings(data["changed_rules"])
    table = sentence(tr(", ").join([tr(data["game_title"]), with_detail(players, who), changed or usual]))
    return [
        Advised(joined(table, played), tr("The rules as typed: {rules}.", rules=typed) if changed != typed else ""),
        *(_stand_in(data, name, reason) for name, reason in data["stand_ins"].items()),
        *_pace(data),
        *map(_file_read, data.get("files_read", ())),
        *untrained(data),
        *[Advised("", tr(_TWINS))] * bool(data.get("twins")),
    ]


def translation_note() -> str:
    """The note on who translated a page. An English one has none."""
    return "" if language() == "en" else tr("A language model wrote this translation.")


def warnings(data: PlayedResult | StudyResult, firings: Iterable[Firing] = ()) -> list[Finding]:
    """The warnings of any result: that a player's training is flawed, that it is partial, that a rule never applied."""
    flaws = {}
    if data["kind"] != "study":
        flaws = {the_player(data, player): flaw for player, flaw in data.get("flawed_players", {}).items()}
    found = [say(f"{flaw}_player", _FLAWS[flaw], player=player) for player, flaw in flaws.items()]
    if data["partial"] and data["kind"] != "replay":
        partial = say_n(
            "partial",
            "Partial result: interrupted after {n:,} game.",
            "Partial result: interrupted after {n:,} games.",
            data["games"],
        )
        found.append(partial)
    totals = Counter[tuple[str, str]]()
    for row in firings:
        totals[row["player"], row["rule"]] += row["count"]
    said = msg('The rule "{rule}" of {player} never applied, so these figures say nothing about it.')
    idle = [pair for pair, count in totals.items() if not count]
    if data["kind"] == "study":
        return found
    return found + [
        say("idle_rule", said, rule=_fired(data, player, rule), player=_without_rules(data, player))
        for player, rule in idle
    ]


def _fired(data: GameConditions, player: str, rule: str) -> str:
    return rule_name(data, rule, data.get("parameters", {}).get(player))


def _without_rules(data: GameNaming, player: str) -> str:
    """A player's name beside one of its rules, which the name need not repeat."""
    return player_name(data, base_of(player).text if added_rules(data, parsed(player).layers) else player)


def firing_grids(firings: Sequence[Firing], data: GameConditions) -> list[TextGrid]:
    """The table of how often each text rule decided a move, in a list that is empty if there are no rules."""
    rows = [
        [
            _without_rules(data, row["player"]),
            _fired(data, row["player"], row["rule"]),
            f"{row['count']:,}",
            number(row["per_game"], 3),
        ]
        for row in firings
    ]
    header = [tr("Player"), tr("Rule"), tr("Times"), tr("A game")]
    return non_empty(TextGrid(tr("How often each rule decided"), header, rows, 2))
