"""Simulated human players: `person`, `crowd` (random styles for each seat and game), and fitted groups."""
