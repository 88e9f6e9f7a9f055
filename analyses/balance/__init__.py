"""The `balance` command: what looks wrong in a game, and the figures behind that for each player count."""
