"""What a game is: its contract, options, rules, events and positions."""
