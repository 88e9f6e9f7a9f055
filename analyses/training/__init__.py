"""Trains learned players, by policy gradients in a league. docs/learning.md gives the method."""
