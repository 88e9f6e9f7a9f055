"""All that a game is written with. Users reach it as `montecard.kit`; the built-in games use nothing else."""

from montecard.sim.errors import InputError
from montecard.sim.errors import refusal as refusal  # for the built-in games, whose messages are translated
from montecard.sim.kernel.bits import (
    count_bits,
    either,
    has_bit,
    highest_bit,
    lowest_bit,
    nth_bit,
    rarely,
    without_lowest,
)
from montecard.sim.kernel.decks import draw_card, shuffle
from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.piles import pile, piles
from montecard.sim.kernel.records import (
    Record,
    Row,
    blank,
    clear,
    copy_record,
    many,
    nested,
    real,
    reals,
    small,
    whole,
    wholes,
)
from montecard.sim.kernel.streams import Stream, below, branch, chance, random_bit, uniform
from montecard.sim.model.events import Event
from montecard.sim.model.game import Extras, Game
from montecard.sim.model.options import Choice, Figures, Handicap, Names, Switch, Whole
from montecard.sim.model.parts import (
    OVER,
    Action,
    BaseState,
    BaseView,
    Fact,
    Feature,
    Seats,
    highest_scores,
    left_of,
    list_bits,
    lowest_scores,
    seats_to,
)
from montecard.sim.model.parts import Grid as Grid  # these two are for the built-in games alone
from montecard.sim.model.parts import GridAction as GridAction

__all__ = [
    "OVER", "Action", "BaseState", "BaseView", "Choice", "Event", "Extras", "Fact", "Feature", "Figures", "Game",
    "Handicap", "InputError", "Names", "Record", "Row", "Seats", "Stream", "Switch", "Whole", "below", "blank",
    "branch", "chance", "clear", "copy_record", "count_bits", "draw_card", "either", "has_bit", "highest_bit",
    "highest_scores", "kernel", "left_of", "list_bits", "lowest_bit", "lowest_scores", "many", "nested", "nth_bit",
    "outlined", "pile", "piles", "random_bit", "rarely", "real", "reals", "seats_to", "shuffle", "small", "uniform",
    "whole", "wholes", "without_lowest",
]  # fmt: skip
