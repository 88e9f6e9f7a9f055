"""Plays one set-up: as a run, for its events, or one game move by move."""
