"""Text strategies: ordered rules such as `challenge when pile >= 5`. The language cannot run arbitrary code."""
