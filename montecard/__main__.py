"""Lets `python -m montecard` run the command line."""

from montecard.cli import main

main()
