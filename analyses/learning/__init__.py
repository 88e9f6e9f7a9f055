"""The `learn` command: it trains a player, draws its learning curve, and checks it."""
