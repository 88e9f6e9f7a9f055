"""The `claim` command, which tests a statement about a game by playing until it can give a verdict."""
