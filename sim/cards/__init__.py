"""A game's cards: their names, counts and printed figures, from a designer's sheet or from a line of code."""
