"""The sentences, number formats and charts that several pages share."""
