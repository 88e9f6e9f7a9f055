"""The `advise` command: what each choice is worth in a kind of situation, in a position, or in a recorded game."""
