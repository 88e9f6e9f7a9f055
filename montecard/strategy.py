"""The public API for writing a strategy as a Python function."""

from montecard.sim.kernel.records import Record, real, reals, whole, wholes
from montecard.sim.kernel.streams import chance, uniform
from montecard.strategies.python.policy import uncompiled
from montecard.strategies.python.random_numbers import below
from montecard.strategies.python.words import words

__all__ = ["Record", "below", "chance", "real", "reals", "uncompiled", "uniform", "whole", "wholes", "words"]
