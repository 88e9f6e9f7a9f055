"""The `fit` command, which fits simulated players to the results noted by a real group of players (a club)."""
