"""The names, sentences and charts that several pages share."""
