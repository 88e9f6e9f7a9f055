"""The `exploit` and `guide` commands, which search for text rules that beat given opponents (the field)."""
