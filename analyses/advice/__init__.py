"""What each choice is worth: in a kind of situation, in one position, and throughout a recorded game."""
