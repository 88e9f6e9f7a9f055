"""Looks up what a player calls a game's words.

The files `names.toml` here and in `sim/model/` have the names that all games share, and a game may bring its own.
A word of a user's game that has no entry is named by its description, which results keep, or else by itself with spaces
for underscores. These are the tables, each with a key and its entry:

strategy, field     `honest`: "honest player"; as opponents, "honest players".
option, parameter, metric, action, feature, fact, event, event_field, label
                    A name in code: its name in a sentence. A metric's key may be an expression, and a field's is
                    EVENT.FIELD. An event's name is a plural.
value, rule, setting
                    `crown=small`: an option's value; the option with its value; a parameter with its value.
move                `take slot {nth}`: "take the market's {nth} card". {nth} counts from 0, and is shown as an ordinal.
who, several        A word for one seat, or for several: "the card's owner", "your opponents".
condition, event_condition
                    `pile`: "the pile holds {amount} card|cards", or `truth >= 2`: "the card is true". {share} is a
                    percentage, {rank} an ordinal, and {place} an ordinal for a number that counts from 0.
fact_condition      `hand`: "{who} holds/hold {amount} card|cards", where the second verb goes with "you".
bounds              `truth`: [0, 2]. `truth == 2` and `truth > 1` then get the words of `truth >= 2`.
once                A count that only grows: its condition, which then follows "once".
highest, lowest     A feature of a move: "the truest card".
order               `play`, `play is_wild == 1`, `play *`, `challenge owner == *`: "play a card", "play a wild",
                    "play {choice}", "challenge {who}".
each, length        A metric: one of what it counts, to follow "per"; "{amount} play|plays".
step, switches, subject
                    An option: one more of it, as "card above the end card". A switch: what several are, as "cards".
                    A measure: its name as the subject of a sentence.
reached             `end_depth end_worlds_end`, an option that limits the game and the metric that is 1 if it did: a
                    sentence with {share}, which a sweep or a tuning of that option adds to its answer.
term                A feature: a sentence that explains it in a guide.
"""

import functools
import re
import tomllib
from collections import defaultdict
from collections.abc import Mapping
from importlib import resources
from typing import Any

from montecard.analyses.results.shared import GameNaming
from montecard.sim.games import BUILT_IN
from montecard.sim.language import tr, tr_in
from montecard.strategies.text.vocabulary import word_for

LONGEST_DESCRIPTION = 7  # in words: a longer one is no name
# Their names are bare words such as "passes", which mean something else in other messages.
TRANSLATED_APART = frozenset({"event", "event_field", "fact", "label", "who", "several", "each", "switches"})
_DESCRIBED = frozenset({"feature", "fact", "who", "metric", "option", "event_field"})
_SEQUEL = re.compile(r"(that|which|who|in|on|of|from|for|to|at|by|with) ")  # goes on from the word itself
_NO_NAME = re.compile(r"\bits?\b|\d to \d")  # leans on another description, or is only a range
_PLAIN_WORDS = re.compile(r"(?!\d)[^_=<>*/{}`\"]+")


@functools.cache
def names_in(game: str) -> dict[str, dict[str, Any]]:
    """The entries of a game's `names.toml` and of the shared ones, by table. A table that it lacks is empty."""
    folders = [resources.files("montecard.reports.phrases"), resources.files("montecard.sim.model")]
    if game in BUILT_IN:
        folders.append(resources.files("montecard.sim.games") / game)
    found: dict[str, dict[str, Any]] = defaultdict(dict)
    for folder in folders:
        for kind, names in tomllib.loads((folder / "names.toml").read_text("utf-8")).items():
            found[kind] |= names
    return found


def entries(data: GameNaming, kind: str) -> Mapping[str, Any]:
    """One table of names for a result's game, in English."""
    shared = names_in(data.get("house_rules_of") or data["game"])[kind]
    return shared | own if (own := data.get("display_names", {}).get(kind)) else shared


def entry(data: GameNaming, kind: str, *keys: str) -> str:
    """The entry for the first of these keys that has one, in the present language. Empty if none has."""
    table = entries(data, kind)
    words = next((table[key] for key in keys if key in table), "")
    return tr_in(kind, words) if words and kind in TRANSLATED_APART else tr(words)


def filled_in(words: str, **values: object) -> str:
    """An entry with its `{values}` filled in. Any other braces stay, since a user may have written the entry."""
    return re.sub(r"\{(\w+)\}", lambda found: str(values.get(found[1], found[0])), words)


def description(data: GameNaming, kind: str, word: str) -> str | None:
    """What a user's game says of one of its words, or None if it has no such word."""
    described = data.get("descriptions", {}).get(kind, {})
    return next((text for name, text in described.items() if word_for(name) == word_for(word)), None)


def spaced(word: str) -> str:
    """A code name with spaces between its words."""
    return re.sub(r"_+|(?<=[^\W\d])\.(?=[^\W\d])", " ", word).strip() or word


def clause_in(text: str) -> str:
    """The clause in a description such as "1 if the card is red". Empty if it is of another form."""
    found = re.match(r"1 (if|when|while|once|for) ([^;:,(]+)", text)
    if not found or not _PLAIN_WORDS.fullmatch(found[2]) or len(found[2].split()) < 2:
        return ""
    return ("it is " * (found[1] == "for") + found[2]).strip(" .")


def name_of(data: GameNaming, kind: str, *keys: str) -> str:
    """The name of a word. The last key is the word itself, and any before it are narrower ones, as `play.card` is."""
    if words := entry(data, kind, *keys):
        return words
    text = next(filter(None, (description(data, kind, key) for key in keys)), "") if kind in _DESCRIBED else ""
    start = clause_in(text) * (kind != "metric") or re.split(r"[;:,(]", text)[0].strip(" .")
    if _SEQUEL.match(start):
        start = f"{spaced(keys[-1])} {start}"
    if _PLAIN_WORDS.fullmatch(start) and len(start.split()) <= LONGEST_DESCRIPTION and not _NO_NAME.search(start):
        return start
    return spaced(keys[-1])


def label_name(data: GameNaming, label: str) -> str:
    """The name of a value that has a label, such as a card, a colour or an objective."""
    if words := entry(data, "label", label, word_for(label)):
        return words
    return translated if (translated := tr(label)) != label else tr(spaced(label))


def seat_name(seat: int) -> str:
    """A seat as sentences have it: seat 0 is "the first seat". An ordinal is not mistaken for the number in files."""
    return tr("the {seat:nth} seat", seat=seat)
