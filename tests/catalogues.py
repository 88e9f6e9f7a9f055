"""The messages that the code holds, and the catalogues that translate them. `make messages` brings those up to date.

A message stays in the catalogue that has it. A new one goes to that of its source file's area, with no translation.
"""

import functools
import inspect
import io
from pathlib import Path

from babel.messages import Catalog, extract, pofile

from montecard.sim.language import LANGUAGES, speaking

ROOT = Path(__file__).parents[1]
LOCALE = ROOT / "montecard" / "locale"
KEYWORDS = {"tr": None, "msg": None, "tr_n": (1, 2), "tr_in": ((1, "c"), 2)}
AREAS = {  # the first whose words are in a source file's path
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
HEADER = "# Written by a language model. No native speaker has reviewed it.\n# docs/languages.md says how to change it."


def _marked():
    for package in ("sim", "strategies", "analyses", "reports", "montecard"):
        for file in sorted((ROOT / package).rglob("*")):
            if method := {".py": "python", ".jinja": "jinja2.ext:babel_extract"}.get(file.suffix):
                for _, message, _, context in extract.extract(method, io.BytesIO(file.read_bytes()), KEYWORDS):
                    yield file.relative_to(ROOT).as_posix(), message, context


def _help():
    from montecard.commands.parser import commands_in, program

    with speaking("en"):
        for command in commands_in(program([])):
            source = f"montecard/commands/{command.name}.py"
            paragraphs = inspect.cleandoc(command.help or "").split("\n\n")
            for text in [*paragraphs, *(getattr(each, "help", "") for each in command.params)]:
                if text and not text.startswith("Example"):
                    yield source, " ".join(text.split()), None


@functools.cache
def messages():
    """By context and singular, the message and the first file that holds it."""
    found = {}
    for source, message, context in [*_marked(), *_help()]:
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
