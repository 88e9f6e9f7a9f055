"""Reads what users type and save: numbers, ranges, text files and sheets of components."""
