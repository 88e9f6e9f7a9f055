"""A game's metrics, and the expressions that users write over metrics and events."""
