"""Writes the findings: an article for each built-in game, their entry page, and the READMEs' example answer.

Every figure and every verdict in them is read from stored results. `make findings` plays those first.
"""
