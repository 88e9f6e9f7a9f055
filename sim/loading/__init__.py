"""Finds games, and loads and guards users' code."""
