"""Learned players: their inputs, their network, and the `.player` file. `analyses.learning` trains them."""
