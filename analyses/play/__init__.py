"""One set-up, played: a run, its events, or one game move by move."""
