"""Tells which columns of a club's notes hold which metrics, by any name that montecard prints for them."""

import difflib
import re
import tomllib
from collections.abc import Collection
from importlib import resources

from montecard.sim.errors import quoted, refusal
from montecard.sim.language import LANGUAGES, speaking, tr
from montecard.sim.model.game import Game
from montecard.sim.model.metrics import COMMON_METRICS, LEAD_METRICS
from montecard.sim.parsing.sheets import Line
from montecard.sim.parsing.values import normalize

PLAYERS, GAMES = "players", "games"
_SPELLINGS = {
    PLAYERS: (
        "players",
        "player count",
        "人数",
        "プレイ人数",
        "参加人数",
        "参加者数",
        "プレイヤー数",
        "プレイヤー人数",
    ),
    GAMES: ("games", "games played", "game count", "games noted", "ゲーム数", "試合数", "対戦数", "プレイしたゲーム数"),
}
_FILLERS = {"number", "no", "of", "total", "the", "の", "した", "された", "を", "が", "に"}
_REMARK = re.compile(r"(.*?) ?[(\[【](.*)")
_UNITS = re.compile(
    r"(\W|_|all|total|sum|count|n|times|cards|whole|table|per game|y|yes|no|1|0|回数?|枚数?|人|個|合計|全員|全体)*"
)


def _key(heading: str) -> str:
    """A heading's key: the same for "Number of challenges (won)" and challenges_won, in English or Japanese."""
    # Japanese has no spaces, and is split where its script changes.
    words = re.findall(r"[ぁ-ゖ]+|[ァ-ヺー]+|[^\W_ぁ-ー]+|[%/]", normalize(heading))
    return " ".join(sorted(word for word in words if word not in _FILLERS) or words)


def _uncounted(key: str) -> str:
    """A key without the Japanese for "number of", so that パスの回数 and パス are alike."""
    return " ".join(sorted(re.sub(r"(回数|枚数|数)\b", "", key).split()))


class Headings:
    """The headings that a game's notes may have. `names` gives the metric, PLAYERS or GAMES for each one's key."""

    def __init__(self, game: Game) -> None:
        docs = {name: doc for name, doc in (game.metrics | COMMON_METRICS | LEAD_METRICS).items() if name != PLAYERS}
        common = tomllib.loads((resources.files("montecard.sim.model") / "names.toml").read_text("utf-8"))
        printed = common["metric"] | dict(game.names.get("metric", {}))
        self.metrics, self.names = list(docs), dict[str, str]()
        for words in (docs, printed):
            meanings: dict[str, set[str]] = {}
            for name, code in ((name, code) for name in docs if words.get(name) for code in LANGUAGES):
                with speaking(code):
                    key = _key(tr(words[name]))
                for spelling in (key, _uncounted(key)):
                    meanings.setdefault(spelling, set()).add(name)
            self.names |= {key: min(names) for key, names in meanings.items() if key and len(names) == 1}
        self.names |= {_key(spelling): name for name, spellings in _SPELLINGS.items() for spelling in spellings}
        self.names |= {_key(name): name for name in docs}

    def _exactly(self, heading: str) -> str | None:
        return self.names.get(key := _key(heading)) or self.names.get(_uncounted(key))

    def name_of(self, heading: str) -> str | None:
        """What a heading stands for.

        Words in brackets count, unless they only give a unit or the metric's other name.
        """
        if name := self._exactly(heading):
            return name
        if (parts := _REMARK.fullmatch(normalize(heading)[:200])) and (name := self._exactly(parts[1])):
            return name if _UNITS.fullmatch(parts[2][:20]) or self._exactly(parts[2]) == name else None
        return None

    def columns(self, header: Line) -> dict[str, int]:
        """The place of each known column. A heading that may be meant for a metric which has none is refused."""
        found: dict[str, int] = {}
        for place, cell in enumerate(header):
            if (name := self.name_of(cell.text)) and found.setdefault(name, place) != place:
                raise refusal(
                    "bad_heading",
                    "row {row}: two columns are headed {name}. Keep one, for the whole table",
                    row=cell.row,
                    name=name,
                )
        unused = {key: name for key, name in self.names.items() if name not in found}
        for place, cell in enumerate(header):
            if cell.text and place not in found.values() and (near := _near(cell.text, unused)):
                raise refusal(
                    "bad_heading",
                    'the column {heading} is not a metric. Did you mean "{near}"? If not, give it another heading',
                    heading=quoted(cell.text),
                    near=unused[near],
                )
        return found


def _near(heading: str, keys: Collection[str]) -> str | None:
    """The key that a heading has before a remark in brackets, or for which it is a slip, as "Player 1" is not."""
    key = _key(re.sub(r"[(\[【].*", "", normalize(heading)[:100]))
    if re.fullmatch(r"\d* ?(game|player|ゲーム|試合|プレイヤー)\d*", key):
        return None
    return next(iter(difflib.get_close_matches(_uncounted(key), keys, 1, 0.85)), None)
