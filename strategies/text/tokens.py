"""The tokenizer of text rules. It accepts any case, full-width letters and typographic signs."""

import re
from typing import NamedTuple

from montecard.sim.errors import InputError, quoted, refusal
from montecard.sim.language import msg, tr

MAX_TOKENS = 1000
LARGEST_NUMBER = 1e15

# Not NFKC, which would read 2² as 22. Each letter gives exactly one, so places in the text stay the same.
NARROW = {
    **{wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)},
    **str.maketrans("\u3000\u00a0\u202f、“”„«»‘’", '   ,"""""\'\''),
}
_SIGNS = str.maketrans(
    dict.fromkeys("≥≧⩾", ">=")
    | dict.fromkeys("≤≦⩽", "<=")
    | dict.fromkeys("−–—‐‑", "-")
    | dict.fromkeys("\u200b\u200c\u200d\u2060\ufeff\u00ad", "")
    | {"≠": "!=", "×": "*", "÷": "/"}
)
_QUOTES = "\"'"
_SPELLINGS = {"=": "==", "=>": ">=", "=<": "<=", "<>": "!="}
_TOKEN = re.compile(
    r"""\s*(?:
        (?P<number>(?:[0-9]+(?:_[0-9]+)*(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?%?)
      | (?P<word>[^\W\d]\w*(?:\.[^\W\d]\w*)?)
      | (?P<quote>"[^"]*"|'[^']*')
      | (?P<sign>[<>=!]=|=[<>]|<>|[-+*/<>=(),])
      | (?P<other>\S)
    )""",
    re.VERBOSE,
)
_HINTS = {
    "&": msg('write "and"'),
    "|": msg('write "or"'),
    "!": msg('write "not"'),
    ".": msg("a rule ends with no full stop"),
    "^": msg("multiply instead"),
    "%": msg("it may only follow a number at once, as in 30%"),
    '"': msg("the quote is not closed"),
    "'": msg("the quote is not closed. A player's hand is written with a point, as in next.hand"),
    "{": msg("{name} takes its value from --vary, in a sweep or when tuning"),
}


class Token(NamedTuple):
    """A piece of a line. `kind` is number, word, quote, sign or end."""

    kind: str
    text: str


END = Token("end", "")


def tidy(text: str) -> str:
    """Text in lower case, with plain signs and single spaces."""
    return " ".join(text.translate(NARROW).translate(_SIGNS).casefold().split())


def number_in(token: Token) -> float:
    """The value of a number's token, which may be a percentage."""
    value = float(token.text.removesuffix("%")) / (100 if token.text.endswith("%") else 1)
    if value > LARGEST_NUMBER:
        raise refusal(
            "over_limit",
            "the number {text} is too large: the limit is {largest_number:g}",
            text=quoted(token.text),
            largest_number=LARGEST_NUMBER,
        )
    return value


class Tokens:
    """A cursor over the tokens of one line."""

    def __init__(self, text: str) -> None:
        self._tokens: list[Token] = []
        self._place = 0
        for match in _TOKEN.finditer(tidy(text)):
            kind = str(match.lastgroup)
            if kind == "other":
                hint = _HINTS.get(match[kind], msg("the signs are + - * / < <= > >= == != and brackets"))
                if not match[kind].isprintable():
                    raise refusal(
                        "bad_text_rule",
                        "cannot read the invisible character U+{code:04X}: type the line again",
                        code=ord(match[kind]),
                    )
                raise refusal("bad_text_rule", "cannot read {sign}: {hint}", sign=quoted(match[kind]), hint=tr(hint))
            if len(self._tokens) == MAX_TOKENS:
                raise refusal(
                    "over_limit",
                    "more than {max_tokens:,} words, numbers and signs, the limit for one line",
                    max_tokens=MAX_TOKENS,
                )
            self._tokens.append(Token(kind, _SPELLINGS.get(match[kind], match[kind])))

    @property
    def next(self) -> Token:
        return self._tokens[self._place] if self._place < len(self._tokens) else END

    @property
    def rest(self) -> list[Token]:
        return self._tokens[self._place :]

    @property
    def after(self) -> str:
        """The cursor's position in words, for an error message."""
        if not self._place:
            return tr("at the start")
        return tr("after {word}", word=quoted(self._tokens[self._place - 1].text.strip(_QUOTES)))

    def take(self) -> Token:
        token = self.next
        self._place += token is not END
        return token

    def skip(self, text: str) -> bool:
        """Takes the next token if it is this word or sign."""
        return self.next.text == text and bool(self.take())

    def missing(self, wanted: str) -> InputError:
        values = {"wanted": wanted, "after": self.after}
        if self.next is END:
            return refusal("bad_text_rule", "expected {wanted} {after}, but the line ends.", **values)
        return refusal(
            "bad_text_rule", "expected {wanted} {after}, but found {word}.", **values, word=quoted(self.next.text)
        )
