"""Learned players: their inputs, their network, and the `.player` file. `analyses.training` trains them."""
