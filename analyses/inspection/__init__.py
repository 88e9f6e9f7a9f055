"""Looks at a game itself: what it offers, and whether it keeps the contract."""
