"""The `games` and `check` commands: what a game offers, and whether its code keeps the game contract."""
