"""The options of a command's request as the fields of a form, and messages reworded to name fields and not flags."""

import functools
import re
from dataclasses import dataclass

from montecard.analyses.commands import REQUESTS
from montecard.analyses.request import flags_of
from montecard.app import labels
from montecard.reports.sentences import first_sentence, unstopped
from montecard.sim.language import joined, msg, tr
from montecard.sim.model.game import Game

RULES, BOX, PACE = msg("Change the rules"), msg("True figures from your box"), msg("Seconds for each move")


@dataclass(frozen=True)
class Setting:
    """A field under "More settings", untranslated. With `choices` it is a list, whose first is the default."""

    label: str
    help: str = ""
    placeholder: str = ""
    choices: tuple[tuple[str, str], ...] = ()


_ENOUGH = msg("As many as needed")
_WORDED = {  # by option, or by command and option. Any other is labelled with its help.
    "seed": Setting(msg("Seed"), msg("The same seed gives the same deals again."), msg("A new one")),
    "metric": Setting(msg("Judge by"), choices=(("", msg("Chance of winning")), ("score", msg("Final score")))),
    "margin": Setting(
        msg("Smallest difference that matters"),
        msg("For a chance of winning, a twenty-fifth of the fair share unless you give another: 1% with four players."),
    ),
    "min_games": Setting(msg("Fewest games to play"), placeholder=_ENOUGH),
    "max_games": Setting(msg("Most games to play"), placeholder=_ENOUGH),
    "games": Setting(msg("Games to play"), placeholder=_ENOUGH),
    "sweep games": Setting(msg("Games for each value")),
    "tune games": Setting(
        msg("Most games for one value"), msg("A value that is clearly off the mark is dropped after far fewer.")
    ),
    "balance stronger": Setting(msg("The strong player")),
    "budget": Setting(msg("Games for the search"), placeholder=_ENOUGH),
    "precision": Setting(msg("Smallest difference that matters")),
    "stronger": Setting(msg("The stronger player, for the skill gap")),
    "weaker": Setting(msg("The weaker player, for the skill gap")),
}
# Options that a screen sets by fields of its own, or that belong to another kind of question than it asks.
_PLACED = {
    "claim": {"strategy", "beats", "above", "below", "versus_game", "narrower"},
    "advise": {"action", "when", "split", "position", "record", "seat"},
    "balance": {"versus_game"},
    "guide": {"start", "teacher", "practice"},
}
_FLAG = re.compile(r"(?<![\w\"-])(--[a-z][a-z-]+|-p(?![a-z]))( [\w.*]+=(?:\.\.\.|SECONDS))?")
_NAME = re.compile(r"(?<![\w\"“「./])[a-z]\w*(?:\.\w+)?", re.ASCII)
_ASIDE = re.compile(r" ?[(（][^()（）]*--[a-z][^()（）]*[)）]")


@functools.cache
def settings_of(command: str) -> dict[str, Setting]:
    """A field for each option of the command's request that takes one value, and that no screen places itself."""
    if not (request := REQUESTS.get(command)):
        return {}
    flags, placed = flags_of(request), {"players", *_PLACED.get(command, ())}
    return {
        name: _WORDED.get(f"{command} {name}") or _WORDED.get(name) or Setting(flag.help)
        for name in request.options()
        if (flag := flags.get(name)) and flag.takes == "one" and flag.metavar and name not in placed
        if "FILE" not in flag.metavar
    }


def in_quotes(label: str) -> str:
    """A field's label as it stands within a sentence."""
    return tr("“{name}”", name=label)


def _field_for(command: str, found: re.Match[str]) -> str:
    """The label of the field that stands for a flag, or nothing if the form has none."""
    option = found[1].lstrip("-").replace("-", "_")
    if setting := settings_of(command).get(option):
        return setting.label
    own = {"rule": BOX if found[2] else RULES, "pace": PACE * (command in ("sweep", "tune", "balance"))}
    return own.get(option, "")


def _sentence(command: str, text: str) -> str:
    if all(_field_for(command, found) for found in _FLAG.finditer(text)):
        return _FLAG.sub(lambda found: in_quotes(tr(_field_for(command, found))), text)
    start = re.match(r"(.*)(: |：)", _FLAG.split(text)[0], re.DOTALL)
    return tr("{text}.", text=unstopped(start[1])) if start else ""


def without_flags(text: str, command: str) -> str:
    """Prose about a command, with each flag put as its field. Advice about a flag that has no field is left out."""
    if not _FLAG.search(text):
        return text
    rest, sentences = _ASIDE.sub("", text), []
    while rest:
        first, rest = first_sentence(rest)
        sentences.append(_sentence(command, first))
    return joined(*sentences)


def in_labels(text: str, command: str, game: Game | None, subject: str | None = None) -> str:
    """Prose with labels in place of flags and of the code names of options.

    A name that is also a plain word is replaced only before "=", or where it is the `subject` and opens the text.
    """
    words = {name: tr(each.label) for name, each in settings_of(command).items()}
    options = {each.name for each in game.options} if game else set()

    def worded(found: re.Match[str]) -> str:
        name = found[0]
        is_code = re.search("[_.]", name) or found.string[found.end() :].startswith("=")
        if not (is_code or (name == subject and not found.start())) or name not in words.keys() | options:
            return name
        return in_quotes(labels.capital(labels.name(game, "option", name)) if game and name in options else words[name])

    return _NAME.sub(worded, without_flags(text, command))
