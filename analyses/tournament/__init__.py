"""Tournaments, which rank several strategies."""
