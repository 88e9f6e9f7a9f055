"""Checks that a game keeps the game contract, by random play, both uncompiled and compiled with bounds checks."""
