"""`tune --minimize card_spread` over the cells of a card sheet: steers them, and saves the new sheet."""

import itertools
from contextlib import suppress
from typing import cast

from montecard.analyses.commands import BalanceRequest
from montecard.analyses.comparison.candidates import Candidate
from montecard.analyses.comparison.measures import CARD_SPREAD
from montecard.analyses.comparison.space import RULE, Space
from montecard.analyses.results.shared import Values
from montecard.analyses.results.tuning import CellChange, EvenedCards
from montecard.analyses.stats.intervals import win_rate_margin
from montecard.analyses.tuning.objectives import MINIMIZE, Objective
from montecard.analyses.tuning.steering import Steering
from montecard.analyses.worth.cards import games_per_deal
from montecard.sim.cards.options import SHEET, FigureCell, sheet_with
from montecard.sim.model.rules import find_option, settle_rules
from montecard.sim.parallel.runner import Runner
from montecard.sim.saving import write_file

TOLERANCE = 2  # times the usual margin of a win rate: a card may lie that margin above the middle, or below it
SEARCH_SHARE = 0.4  # of the games of the check, for each sheet that the search measures


def is_steered(space: Space, objective: Objective) -> bool:
    """Whether the aim is even cards, and all that varies is numbers in their sheet."""
    cells = (
        each.kind == RULE and isinstance(find_option(space.game, each.name), FigureCell) for each in space.searched
    )
    return (objective.aim, objective.measure.name) == (MINIMIZE, CARD_SPREAD) and all(cells)


def _cell(space: Space, name: str) -> tuple[str, str]:
    """The card and the column of a cell's option."""
    cell = cast(FigureCell, find_option(space.game, name))
    return space.game.cards.names[cell.card], cell.column


def steered(runner: Runner, space: Space, fixed: Values, players: int, games: int, precision: float | None) -> Steering:
    """Searches at one player count, from the sheet as it is. After Ctrl-C, it has the sheets that were measured."""
    game, present = space.game, settle_rules(space.game, players, space.rules).values
    first = fixed | {each.name: present[each.name] for each in space.searched}
    tolerance = TOLERANCE * win_rate_margin(max(game.sides.count(players), 2)) if precision is None else precision
    deals = round(games * SEARCH_SHARE / games_per_deal(game))
    cards = [_cell(space, each.name)[0] for each in space.searched]
    steering = Steering(runner, space.searched, cards, space.setup_alone, first, deals, tolerance)
    with suppress(KeyboardInterrupt):
        steering.search()
    return steering


def evened(space: Space, before: Candidate[Values], after: Candidate[Values]) -> EvenedCards:
    """The cells that the pick changes, and the cards' worths before and after. No sheet has been saved yet."""
    changes = list[CellChange]()
    for name in (each.name for each in space.searched if before.label[each.name] != after.label[each.name]):
        card, column = _cell(space, name)
        changes.append({"card": card, "column": column, "before": before.label[name], "after": after.label[name]})
    old, new = before.cards[0].worths, after.cards[0].worths
    return {
        "changes": changes,
        "before": [row for row in old.rows() if not row["column"]],
        "after": [row for row in new.rows() if not row["column"]],
        "spread_before": old.spread.interval().figure(),
        "gain": (old.spread - new.spread).interval().figure(),
        "sheet": None,
        "command": "",
    }


def save_sheet(space: Space, pick: Values, cards: EvenedCards) -> None:
    """Writes the pick's sheet beside the old one, under a name that no other file has, and notes that in `cards`."""
    old, content = sheet_with(space.setup_alone(pick).rules)
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    paths = (old.with_stem(f"{old.stem}-tuned{ending}") for ending in endings)
    path = next(each for each in paths if not each.exists() or (each.is_file() and each.read_bytes() == content))
    cards["sheet"], rules = str(path), space.rules | {SHEET: str(path)}
    write_file(path, content)
    table: Values = {
        "game": space.game.spec,
        "strategies": space.names(space.specs[:1]),
        "rules": rules,
        "seed": space.seed,
    }
    cards["command"] = BalanceRequest(**table, versus_rules={SHEET: str(old)}).command
