"""The style that all charts share: colours, fonts, and the measuring and wrapping of text."""

import functools
import importlib.util
import logging
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib import font_manager
from matplotlib.textpath import text_to_path

from montecard.sim.language import language

INK, MUTED, FAINT, ACCENT = "#1c2430", "#5b6572", "#e4e7eb", "#D55E00"
# Okabe and Ito's colours, which colour-blind readers can tell apart; markers and dashes tell them apart again.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P")
DASHES = ("-", (0, (5, 1.5)), "-.", (0, (2, 1)))
TEXT, SMALL, TITLE = 11.0, 9.0, 13.0  # points
LINE = 1.3 / 72  # inches of height for each point of a line's size

# Japanese is broken after a word with its ending in hiragana, and never next to its punctuation.
_WIDE, _OPENING, _CLOSING = "\u3000-\u9fff\uff01-\uff5e", "「（(", "、。」）？！：,ー)"
_IN_A_LATIN_NAME = re.compile(r"(?<=[a-z]) (?=[A-Z])")  # such as The Saint, in a Japanese sentence
_WORD = rf"[ァ-ヶー]+|[一-鿿々]{{1,4}}|[{_WIDE}]|(?:[^ ,({_WIDE}]|(?<=\d),(?=\d{{3}}))+[人枚点回戦分秒]*|\S"
_PIECE = re.compile(rf"[{_OPENING}]*(?:{_WORD})[ぁ-ん]{{0,5}}[{_CLOSING}]* *| +")


@functools.cache
def _fonts() -> list[str]:
    # Importing the package would change the user's own matplotlib settings.
    package = importlib.util.find_spec("matplotlib_fontja")
    files = sorted(Path(package.origin).parent.rglob("*.ttf")) if package and package.origin else []
    for file in files:
        font_manager.fontManager.addfont(file)
    # The Japanese font has one weight, and matplotlib would say so for each bold title.
    logging.getLogger(font_manager.__name__).addFilter(lambda record: "font weight" not in record.getMessage())
    return ["DejaVu Sans", *(font_manager.get_font(file).family_name for file in files)]


def settings() -> dict[Any, Any]:
    """The matplotlib settings of all charts, in the present language."""
    return {
        "font.family": _fonts()[:: -1 if language() == "ja" else 1],
        "font.size": TEXT,
        "text.parse_math": False,
        "text.usetex": False,
        "text.color": INK,
        "axes.labelcolor": INK,
        "axes.edgecolor": MUTED,
        "axes.facecolor": "white",
        "axes.titlesize": TEXT,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "figure.facecolor": "white",
        "grid.color": FAINT,
        "legend.frameon": False,
        "xtick.color": MUTED,
        "ytick.color": MUTED,
        "xtick.labelcolor": INK,
        "ytick.labelcolor": INK,
        "svg.hashsalt": "montecard",
        "pdf.fonttype": 3,  # embedding TrueType takes longer than all the rest of a chart
    }


@functools.cache
def _letter_width(letter: str) -> float:
    """A letter's width in points, at a size of one point."""
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    font = font_manager.FontProperties(family=_fonts(), size=100)

    def measured(text: str) -> float:
        return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0])

    return (measured(f"|{letter}|") - measured("||")) / 100


def width_of(text: str, size: float = TEXT) -> float:
    """The width of a text's longest line, in inches."""
    return max(sum(map(_letter_width, line)) for line in text.split("\n")) * size / 72 * 1.05  # for hinting


def height_of(text: str, size: float = TEXT) -> float:
    """A text's height, in inches."""
    return (text.count("\n") + 1) * size * LINE if text else 0.0


def wrapped(text: object, inches: float, size: float = TEXT, most_lines: int = 6) -> str:
    """Wraps text to a width in inches, between words where possible, and truncates it after `most_lines`."""
    clean = "".join(letter if letter.isprintable() else " " for letter in str(text)[:2000])
    lines = [""]
    for word in _PIECE.findall(_IN_A_LATIN_NAME.sub("\xa0", clean) if language() == "ja" else clean):
        for piece in [word] if width_of(word.rstrip(), size) <= inches else word:
            if lines[-1] and width_of((lines[-1] + piece).rstrip(), size) > inches:
                lines.append("")
            lines[-1] += piece
    if len(lines) > most_lines:
        lines[most_lines - 1 :] = [lines[most_lines - 1].rstrip()[:-2] + "…"]
    return "\n".join(line.strip() for line in lines).replace("\xa0", " ")


def balanced(text: str, inches: float, size: float, most_lines: int = 6) -> str:
    """Wraps text as `wrapped` does, but into lines of like length, so that no word is left alone on the last."""
    lines = wrapped(text, inches, size, most_lines)
    narrower = (wrapped(text, inches * share, size, most_lines + 1) for share in (0.6, 0.7, 0.8, 0.9) if "\n" in lines)
    return next((each for each in narrower if each.count("\n") == lines.count("\n")), lines)


def slanted(labels: Sequence[str], inches_each: float) -> tuple[list[str], bool, float]:
    """Fits x-axis labels. Returns their wrapped text, whether they must be vertical, and their height in inches."""
    longest_word = max(width_of(word) for label in labels for word in [*re.findall("[!-~]+|[ァ-ヶー]+", label), ""])
    if longest_word <= inches_each - 0.08:
        level = [wrapped(label, inches_each - 0.08, TEXT, 4) for label in labels]
        if not any(label.endswith("…") for label in level):
            return level, False, max(map(height_of, level))
    upright = [wrapped(label, 2.4, TEXT, max(1, int(inches_each / height_of("x")))) for label in labels]
    return upright, True, max(map(width_of, upright))
