"""Tables of people: parameters that are drawn for each seat and game, `person`, `crowd`, and fitted clubs."""
