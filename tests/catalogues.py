"""The messages that the code holds, and the catalogues that translate them. `make messages` brings those up to date.

A message stays in the catalogue that has it. A new one goes to that of its source file's area, with no translation.
"""

import ast
import functools
import io
import re
import sys
import tomllib
from pathlib import Path

from babel.messages import Catalog, extract, pofile

from montecard.reports.phrases.lexicon import TRANSLATED_APART
from montecard.sim.games import BUILT_IN
from montecard.sim.language import LANGUAGES, speaking

ROOT = Path(__file__).parents[1]
LOCALE = ROOT / "montecard" / "locale"
KEYWORDS = {"tr": None, "msg": None, "tr_n": (1, 2), "tr_in": ((1, "c"), 2)}
KINDS = {"unknown": 0, "read_text": 1, "read_bytes": 1, "read_sheet": 1}  # where each takes a kind of thing
AREAS = {  # the first whose words are in a source file's path
    "balance": ["balance"],
    "zones": ["sim/zones/", "sim/cards/"],
    "app": ["montecard/app/"],
    "learning": ["learn", "exploit", "best_reply"],
    "people": ["crowd", "person", "fit", "strategies/text/"],
    "advice": ["advi", "guide", "notation", "replay"],
    "claims": ["claim", "sweep", "tun", "tournament", "comparison", "metrics", "measured", "stats/", "/run.py"],
    "studies": ["stud", "findings"],
    "games": ["/games/"],
    "engine": ["sim/", "strategies/", "check"],
    "general": [""],
}
HEADER = (
    "# Written by a language model. No native speaker has reviewed it.\n# docs/architecture.md says how to change it."
)


def _in_python(file):
    """Read with `ast`, since Babel's own reader misses a call inside an f-string."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        name = getattr(getattr(node, "func", None), "id", None)
        texts = [each.value if isinstance(each, ast.Constant) else None for each in node.args] if name else []
        if name in ("tr", "msg", "impossible") and texts[0]:
            yield node.lineno, texts[0], None
        elif name in ("refusal", "Flag", "say") and texts[1:] and texts[1]:
            yield node.lineno, texts[1], None
        elif name == "say_n" and texts[1]:
            yield node.lineno, (texts[1], texts[2]), None
        elif name == "tr_n" and texts[0]:
            yield node.lineno, (texts[0], texts[1]), None
        elif name == "phrase" and texts[0]:
            yield node.lineno, texts[0], "phrase"
        elif name == "tr_in" and texts[1]:
            yield node.lineno, texts[1], texts[0]
        elif name in KINDS and texts[KINDS[name] :] and texts[KINDS[name]]:
            yield node.lineno, texts[KINDS[name]], "kind"


def _in_study(file):
    from montecard.analyses.study.outline import read_outline

    outline = read_outline(file)
    yield from (outline.title, *outline.notes)
    for topic in outline.topics:
        for about in (topic.about, *(entry.about for entry in topic.entries)):
            yield from (about["title"], *about["notes"], about.get("cannot_decide"), about.get("source"))
        fields = [field for entry in topic.entries for field in entry.each.get("table", ())]
        yield from (label[1] for field in fields if (label := re.match(r"([\w ]+)=", field)))


def _marked():
    for package in ("sim", "strategies", "analyses", "reports", "montecard", "tools"):
        for file in sorted((ROOT / package).rglob("*")):
            source = file.relative_to(ROOT).as_posix()
            if file.suffix == ".py":
                yield from ((source, *found) for _, *found in sorted(_in_python(file), key=lambda found: found[0]))
            elif file.suffix == ".jinja":
                found = extract.extract("jinja2.ext:babel_extract", io.BytesIO(file.read_bytes()), KEYWORDS)
                yield from ((source, message, context) for _, message, _, context in found)
            elif source.startswith("montecard/studies/"):
                yield from ((source, words, None) for words in _in_study(file) if words)
            elif file.name == "names.toml":
                for kind, names in tomllib.loads(file.read_text("utf-8")).items():
                    context = kind if kind in TRANSLATED_APART else None
                    yield from ((source, words, context) for words in names.values() if isinstance(words, str))
    yield from (
        ("sim/parsing/files.py", kind, "kind")
        for kind in ("CSV table", "Python file", "record", "position", "declaration", "objective")
    )


def _prose_in(data):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        if key == "fields":
            yield from value.values()
        elif isinstance(value, dict | list):
            yield from _prose_in(value)
        elif key in ("title", "about", "stand_in"):
            yield value


def _games():
    """What a built-in game says of itself, and the names of its cards and of its events' values."""
    from montecard.analyses.inspection.describe import describe
    from montecard.sim.loading.registry import find_game

    for name in BUILT_IN:
        with speaking("en"):
            described = describe(name)
        labels = [label for event in find_game(name).events for labels in event.labels.values() for label in labels]
        labels += [value for feature in described["features"] for value in feature["values"]]
        for module, constant in (("cards", "CARD_NAMES"), ("objectives", "EFFECTS")):
            words = getattr(sys.modules.get(f"montecard.sim.games.{name}.{module}"), constant, ())
            labels += words.values() if isinstance(words, dict) else words
        yield from ((f"sim/games/{name}/", str(text), None) for text in [*_prose_in(described), *labels] if text)


def _help():
    from montecard.parser import KINDS_OF_FILE, ORDER, paragraphs

    for name in (*ORDER, *KINDS_OF_FILE):
        yield from (
            (f"montecard/commands/{name}.py", text, None) for text in paragraphs(name) if not text.startswith("Example")
        )


@functools.cache
def messages():
    """By context and singular, the message and the first file that holds it."""
    found = {}
    for source, message, context in [*_marked(), *_help(), *_games()]:
        found.setdefault((context, message if isinstance(message, str) else message[0]), (message, source))
    return found


def key_of(message):
    return message.context, message.id[0] if message.pluralizable else message.id


def read(code):
    """The catalogues of a language, by area."""
    return {file.stem: pofile.read_po(io.BytesIO(file.read_bytes())) for file in sorted((LOCALE / code).glob("*.po"))}


def write(code, area, entries):
    catalogue = Catalog(locale=code)
    for entry in entries:
        entry.flags -= {"python-format", "python-brace-format"}
        catalogue[entry.id] = entry
    body = io.BytesIO()
    pofile.write_po(body, catalogue, width=0, no_location=True, omit_header=True)
    head = f'{HEADER}\nmsgid ""\nmsgstr ""\n"Language: {code}\\n"\n"Content-Type: text/plain; charset=utf-8\\n"\n'
    head += f'"Plural-Forms: {catalogue.plural_forms}\\n"\n\n'
    (LOCALE / code / f"{area}.po").write_bytes(head.encode() + body.getvalue().rstrip() + b"\n")


def update(code):
    waiting, kept = dict(messages()), {}
    for area, catalogue in read(code).items():
        kept[area] = [entry for entry in catalogue if entry.id and waiting.pop(key_of(entry), None)]
    for (context, _), (message, source) in waiting.items():
        area = next(area for area, words in AREAS.items() if any(word in source for word in words))
        kept.setdefault(area, []).append(Catalog(locale=code).add(message, context=context))
    for area, entries in kept.items():
        write(code, area, entries)
    print(f"{code}: {len(waiting)} new messages to translate")


if __name__ == "__main__":
    for code in LANGUAGES.keys() - {"en"}:
        update(code)
