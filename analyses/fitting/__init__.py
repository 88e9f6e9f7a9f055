"""Fitting people to a club's own notes."""
