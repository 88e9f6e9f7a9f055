"""What every analysis starts from: checked input, and the set-ups (rules, players and a seed) that it plays."""
