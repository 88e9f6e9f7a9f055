"""Plays games: the driver, a match of seated programs, and the sums that stand for its games."""
