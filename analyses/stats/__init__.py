"""Blocks of games, and the intervals that their sums give."""
