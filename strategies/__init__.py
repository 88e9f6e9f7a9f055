"""Strategies (ways of choosing moves): their interface, the text that names one, and each game's own."""
