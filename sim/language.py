"""Translates user-facing text. The code holds the English, and `montecard/locale/` the translations.

A message is a whole sentence, with its values named in braces: `tr("{name} wins.", name=name)`.
"""

import contextvars
import functools
import gettext
import io
import locale
import re
import string
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import resources
from typing import Any, Self

LANGUAGES = {"en": "English", "ja": "日本語"}
_CODES = {"en": "en", "english": "en", "英語": "en", "ja": "ja", "jp": "ja", "japanese": "ja", "日本語": "ja"}
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")

_chosen: contextvars.ContextVar[str | None] = contextvars.ContextVar("language", default=None)


def named_language(name: object) -> str | None:
    """The code for "ja", "ja_JP.UTF-8", "Japanese" or "日本語", and None for a language that we lack."""
    return _CODES.get(re.split("[-_.:]", str(name))[0].strip().casefold())


@functools.cache
def system_language() -> str:
    """The language of the user's locale, or English."""
    # Python 3.11 deprecates the call, but has no other that reads both LANGUAGE and the settings of Windows.
    with warnings.catch_warnings(action="ignore"), suppress(ValueError):
        return named_language(locale.getdefaultlocale(("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))[0]) or "en"
    return "en"


def language() -> str:
    """The code of the language that was chosen or, failing that, the locale's."""
    return _chosen.get() or system_language()


@contextmanager
def speaking(code: str | None) -> Iterator[None]:
    """Sets the language of messages within the `with` block. None leaves the language as it is."""
    token = _chosen.set(code or _chosen.get())
    try:
        yield
    finally:
        _chosen.reset(token)


def carried(work: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps a function so that it uses the current language, whichever thread later calls it."""
    return speaking(language())(work)


@functools.cache
def _translations(code: str) -> gettext.NullTranslations:
    """A language's catalogue, compiled in memory from its .po files so that it can never be out of date."""
    if code == "en":
        return gettext.NullTranslations()
    from babel.messages import Catalog, mofile, pofile

    whole, compiled = Catalog(locale=code, fuzzy=False), io.BytesIO()
    for file in sorted((resources.files("montecard") / "locale" / code).iterdir(), key=str):
        if file.name.endswith(".po"):
            for message in pofile.read_po(io.BytesIO(file.read_bytes())):
                if message.id:
                    whole[message.id] = message
    mofile.write_mo(compiled, whole)
    return gettext.GNUTranslations(io.BytesIO(compiled.getvalue()))


class _Ordinals(string.Formatter):
    """Writes `{seat:nth}`, for a number that counts from 0, as an ordinal; and `{seat:Nth}` with a capital."""

    def format_field(self, value: Any, format_spec: str) -> Any:
        if format_spec not in ("nth", "Nth"):
            return format(value, format_spec)
        return ordinal(value + 1) if format_spec == "nth" else ordinal(value + 1).capitalize()


def _filled(text: str, values: dict[str, Any]) -> str:
    return _Ordinals().vformat(text, (), values) if "th}" in text else text.format(**values)


class _Remembered(str):
    """Formatted English text that keeps its template and values, so that `tr` can translate it later."""

    def __new__(cls, message: str, values: dict[str, Any]) -> Self:
        with speaking("en"):
            return super().__new__(cls, _filled(message, values))

    def __init__(self, message: str, values: dict[str, Any]) -> None:
        self.message, self.values = message, values

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.message, self.values)


class _Paired(str):
    """English that carries its translation."""

    translations: dict[str, str]


def in_english(say: Callable[[], list[str]]) -> list[str]:
    """Returns the lines of `say()` in English, each carrying its current translation for `tr` to show."""
    if language() == "en":
        return say()
    with speaking("en"):
        lines = list(map(_Paired, say()))
    for line, translation in zip(lines, say(), strict=True):
        line.translations = {language(): translation}
    return list(lines)


def msg(message: str, /, **values: Any) -> str:
    """Marks text for a later `tr` and leaves it in English, for a constant or a result's data.

    Text with values stays translatable until it is saved or joined to other text.
    """
    return _Remembered(message, values) if values else message


def tr(message: str, /, **values: Any) -> str:
    """The message in the present language. Text that has no translation, such as a user's own, stays as it is."""
    if isinstance(message, _Paired):
        return message.translations.get(language(), str(message))
    if isinstance(message, _Remembered):
        return tr(message.message, **message.values)
    text = _translations(language()).gettext(message) if message else message
    inner = {name: tr(value) if isinstance(value, _Remembered) else value for name, value in values.items()}
    return _filled(text, inner) if values else text


def tr_n(one: str, many: str, n: float, /, **values: Any) -> str:
    """Translates a message with a singular and a plural form, chosen by `n`. Either form may use `{n}`."""
    return _filled(_translations(language()).ngettext(one, many, 1 if n == 1 else 2), {"n": n, **values})


def tr_in(context: str, message: str, /, **values: Any) -> str:
    """Like `tr`, with a context that tells apart meanings of the same English (gettext's `pgettext`)."""
    text = _translations(language()).pgettext(context, message)
    return _filled(text, values) if values else text


def ordinal(number: int) -> str:
    """A place counted from 1, such as "third". Sentences use these for what files and rules count from 0."""
    if language() != "en":
        return tr_in("ordinal", "{number}th", number=number)
    ending = "th" if number % 100 // 10 == 1 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return _ORDINALS[number - 1] if 1 <= number <= len(_ORDINALS) else f"{number}{ending}"


def joined(*sentences: str) -> str:
    """Joins sentences with spaces, except after a Japanese full stop, question mark or exclamation mark."""
    text = ""
    for sentence in filter(None, sentences):
        text += sentence if not text or text.endswith(("。", "？", "！")) else f" {sentence}"
    return text
