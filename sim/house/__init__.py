"""House rules: variants of a game that run extra functions before or after its start, its moves or its events."""
