"""Makes each cell of a game's card sheet a rule option, and writes the sheet again with some cells changed."""

import dataclasses
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from montecard.sim.cards.cards import Cards
from montecard.sim.cards.reading import COUNT, LARGEST_FIGURE, MOST_CARDS, CardSheet, code_name, read_card_sheet
from montecard.sim.errors import InputError, quoted, refusal
from montecard.sim.language import msg
from montecard.sim.model.game import Game
from montecard.sim.model.options import Choice, Option, Whole
from montecard.sim.model.rules import Rules
from montecard.sim.parsing.sheets import with_cells
from montecard.sim.parsing.values import read_whole

SHEET, EVERY_CARD = "cards", "*"


@dataclass(frozen=True, kw_only=True)
class OfSheet:
    """Marks an option that comes from the card sheet. `card` is None where it is about all the cards."""

    card: int | None = None
    column: str = ""


@dataclass(frozen=True)
class FigureCell(OfSheet, Whole):
    """The option `CARD.COLUMN`, for a number."""


@dataclass(frozen=True)
class WordCell(OfSheet, Choice):
    """The option `CARD.COLUMN`, for a word."""


@dataclass(frozen=True)
class EveryCell(OfSheet, Option):
    """The option `*.COLUMN`, which gives all the cards one number. A card's own option goes before it."""

    type = "column"
    low: int
    high: int
    cells: tuple[str, ...]
    allowed = Whole.allowed

    def read(self, value: Any) -> int | None:
        return None if value is None else read_whole(self.name, value, self.low, self.high)

    def implies(self, value: Any) -> Mapping[str, Any]:
        return dict.fromkeys(self.cells, value)


class SheetFile(str):
    """The path of a sheet, with the value that it gives each cell's option. So a worker needs no such file."""

    cells: dict[str, Any]


@dataclass(frozen=True)
class OtherSheet(OfSheet, Option):
    """The option `cards`: another sheet in place of the game's own. A card that it lacks is left out of the game."""

    type = "sheet"
    cards: Cards

    def read(self, value: Any) -> SheetFile | None:
        if value is None or isinstance(value, SheetFile):
            return value
        if not isinstance(value, str | os.PathLike):
            message = msg("{name} takes the path of a card sheet, not {value}")
            raise refusal("wrong_type", message, name=self.name, value=quoted(value)).blaming(self.name, value)
        found = SheetFile(os.fspath(value))
        found.cells = _cells_of(self.cards, read_card_sheet(found, *self.cards.headings), found)
        return found

    def implies(self, value: Any) -> Mapping[str, Any]:
        return dict(value.cells)

    @property
    def allowed(self) -> str:
        return msg("a CSV file or an Excel workbook with the same columns")


def cell_name(card: str, column: str) -> str:
    """The name of a cell's option."""
    return f"{code_name(card)}.{column}"


def _cells_of(cards: Cards, other: CardSheet, path: str) -> dict[str, Any]:
    """The value of each cell's option, according to another sheet."""
    own = set(map(code_name, cards.names))
    for name in (name for name in other.names if code_name(name) not in own):
        message = msg("{path}: the game has no card {name}. To add one, put it in the game's own sheet, {sheet}")
        raise refusal("bad_table", message, path=path, name=quoted(name), sheet=cards.path.name).blaming(SHEET, path)
    cells: dict[str, Any] = {cell_name(name, COUNT): 0 for name in cards.names}
    for column in cards.columns:
        if column in other.faults:
            raise InputError(other.faults[column], SHEET, path, code="bad_cell")
        if column not in other.figures or (column in other.labels) != (column in cards.labels):
            message = msg("{path}: it needs the column {column}, as the game's own sheet has it")
            raise refusal("bad_heading", message, path=path, column=quoted(column)).blaming(SHEET, path)
        for name, figure in zip(other.names, other.figures[column], strict=True):
            cells[cell_name(name, column)] = other.labels[column][figure] if column in other.labels else figure
    return cells


def sheet_options(cards: Cards) -> list[Option]:
    """The options of a sheet. Those that set several cells come first, so that a cell's own has the last word."""
    whole: list[Option] = [OtherSheet(SHEET, msg("another card sheet"), None, cards)]
    cells: list[Option] = []
    for column, figures in cards.columns.items():
        low, high = (0, MOST_CARDS) if column == COUNT else (-LARGEST_FIGURE, LARGEST_FIGURE)
        names, labels = tuple(cell_name(name, column) for name in cards.names), cards.labels.get(column)
        if not labels:
            doc = msg("{column} of every card", column=column)
            whole.append(EveryCell(f"{EVERY_CARD}.{column}", doc, None, low, high, names, column=column))
        for card, (name, figure) in enumerate(zip(names, figures, strict=True)):
            doc = msg("{column} of {card}", column=column, card=cards.names[card])
            if labels:
                cells.append(WordCell(name, doc, labels[figure], labels, card=card, column=column))
            else:
                cells.append(FigureCell(name, doc, figure, low, high, card=card, column=column))
    return whole + cells


def figures_under(cards: Cards, values: Mapping[str, Any]) -> dict[str, list[int]]:
    """The cards' columns, with each cell as the rules have it."""
    found = {column: list(figures) for column, figures in cards.columns.items()}
    for column, figures in found.items() if cards.path else ():
        given = [values[cell_name(name, column)] for name in cards.names]
        figures[:] = map(cards.labels[column].index, given) if column in cards.labels else given
    return found


def _preparing(game: Game, field: str) -> Callable[[Any, Mapping[str, Any]], None]:
    cards, own_prepare, own = game.cards, game.prepare, [option.name for option in game.options]

    def prepare(state: Any, rules: Mapping[str, Any]) -> None:
        columns = figures_under(cards, rules)
        if (total := sum(columns[COUNT])) > cards.room:
            message = msg("that makes {total} cards, and with the game's own sheet there is room for {room}")
            raise refusal("rules_do_not_fit", message, total=total, room=cards.room)
        for column, figures in columns.items():
            getattr(getattr(state.view, field), column)[:] = figures
        own_prepare(state, {name: rules[name] for name in own})

    return prepare


def with_sheet(game: Game) -> Game:
    """The game with its cards' columns written to the view's field for them, and with its sheet's options."""
    if game.cards is None:
        return game
    field = next((name for name, each in game.view.layout.items() if each.item is game.cards.sheet), None)
    if field is None and game.cards.path:
        raise InputError("the View needs a field for the cards' columns: sheet = nested(CARDS.sheet)", code="bad_game")
    if field is None:
        return game
    options = [*game.options, *(sheet_options(game.cards) if game.cards.path else ())]
    return dataclasses.replace(game, options=options, prepare=_preparing(game, field))


def sheet_with(rules: Rules) -> tuple[Path, bytes]:
    """The sheet that some rules use, and the content of a copy in which each cell is as they have it."""
    cards = rules.game.cards
    path = Path(rules.values[SHEET] or cards.path)
    sheet, changes = read_card_sheet(str(path), *cards.headings), {}
    now = _cells_of(cards, sheet, str(path))
    for option in rules.game.options:
        if (
            isinstance(option, FigureCell | WordCell)
            and now.get(option.name, option.default) != rules.values[option.name]
        ):
            row = {code_name(name): row for row, name in enumerate(sheet.names)}.get(option.name.rpartition(".")[0])
            if row is None or option.column not in sheet.cells:
                raise refusal("bad_table", "{path} has no cell for {name}", path=path, name=option.name)
            changes[sheet.cells[option.column][row]] = rules.values[option.name]
    return path, with_cells(str(path), changes)
