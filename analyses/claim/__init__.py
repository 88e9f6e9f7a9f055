"""Claims, which are played until a verdict can be given."""
