"""What cards and choices are worth: measured by copying a game and playing out the other moves on offer."""
