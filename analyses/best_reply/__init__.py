"""The search for text rules that beat a field."""
