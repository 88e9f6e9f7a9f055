"""The true figures from the user's own copy of a game. They replace its stand-ins in every form of the workspace."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from montecard.app.forms import Form
from montecard.app.workspace import BOXES, Repository
from montecard.sim.model.game import Game
from montecard.sim.model.options import Option


@dataclass(frozen=True)
class Box:
    """What was typed or uploaded for one game, by field."""

    figures: dict[str, str] = field(default_factory=dict)


_boxes = Repository(BOXES, Box)


def fields_of(option: Option) -> dict[str, int | None]:
    """A stand-in's fields: one for each player count if it depends on that, and else one for all."""
    if isinstance(option.default, dict):
        return {f"box.{option.name}.{count}": count for count in option.default}
    return {f"rule.{option.name}": None}


def kept_figures(game: Game) -> dict[str, str]:
    """The figures that the workspace has for a game, by field."""
    return (_boxes.get(game.name) or Box()).figures


def open_box(form: Form, game: Game, may_keep: bool) -> None:
    """Fills the form's fields from the box, but for those that the user has changed, which it may keep instead.

    Beside each field the form has `was.NAME`, what the box held when it was drawn, so an old page undoes nothing.
    """
    kept, changed = kept_figures(game), {}
    for option in (each for each in game.options if each.stand_in):
        for name in fields_of(option):
            if (value := form.file(name)) == form[f"was.{name}"]:
                form.put(name, kept.get(name, ""))
                continue
            with form.blaming(name, always=True):
                if value:
                    option.read(value)
                changed[name] = value
    if changed and may_keep:
        _boxes.put(game.name, Box({name: value for name, value in (kept | changed).items() if value}))


def rules_from(figures: Mapping[str, str], game: Game, counts: Sequence[int]) -> dict[str, str]:
    """The rules that some figures set. One that depends on the player count must be known for all these counts."""
    rules = {}
    for option in (each for each in game.options if each.stand_in):
        known = {count: figures[name] for name, count in fields_of(option).items() if figures.get(name)}
        if None in known:
            rules[option.name] = known[None]
        elif counts and known.keys() >= set(counts):
            every = "/".join(str(known.get(count, usual)) for count, usual in option.default.items())
            rules[option.name] = every if counts[1:] else known[counts[0]]
    return rules
