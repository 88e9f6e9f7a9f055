"""Plays games: the compiled game loop, matches between compiled strategies, and the sums of their outcomes."""
