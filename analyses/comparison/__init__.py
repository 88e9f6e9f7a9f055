"""Paired comparisons among many set-ups, which sweeps, tunings and searches share."""
