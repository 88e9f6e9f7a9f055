"""The names that a game is written with. Users get `__all__` as `montecard.kit`; the built-in games use a few more."""

# ruff: noqa: F401

from montecard.sim.cards.cards import Cards
from montecard.sim.errors import InputError, refusal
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
from montecard.sim.kernel.decks import counted_cards, draw_card, nth_card, shuffle
from montecard.sim.kernel.lanes import (
    Lanes,
    converted,
    lane_max,
    lane_set,
    lane_sum,
    lanes,
    lanes_in,
    lanes_of,
    larger,
    looked_up,
    read_lanes,
    smaller,
    write_lanes,
)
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
    unwritten,
    whole,
    wholes,
)
from montecard.sim.kernel.streams import Stream, below, branch, chance, random_bit, uniform
from montecard.sim.model.events import Event
from montecard.sim.model.game import Extras, Game
from montecard.sim.model.options import Choice, Figures, Handicap, Names, Switch, Whole
from montecard.sim.model.parts import (
    NO_MORE,
    OVER,
    Action,
    BaseState,
    BaseView,
    BulkFact,
    BulkFeature,
    Fact,
    Feature,
    GridAction,
    GridVariants,
    MoveGrid,
    Seats,
    highest_scores,
    left_of,
    list_bits,
    lowest_scores,
    random_rival,
    seats_to,
)

__all__ = [
    "OVER", "Action", "BaseState", "BaseView", "Cards", "Choice", "Event", "Extras", "Fact", "Feature", "Figures",
    "Game", "Handicap", "InputError", "Names", "Record", "Row", "Seats", "Stream", "Switch", "Whole", "below", "blank",
    "branch", "chance", "clear", "copy_record", "count_bits", "draw_card", "either", "has_bit", "highest_bit",
    "highest_scores", "kernel", "left_of", "list_bits", "lowest_bit", "lowest_scores", "many", "nested", "nth_bit",
    "outlined", "pile", "piles", "random_bit", "rarely", "real", "reals", "seats_to", "shuffle", "small", "uniform",
    "whole", "wholes", "without_lowest",
]  # fmt: skip
