"""One module for each command, with its Python function, of the same name, and its command-line form.

That form is `command`, a function, or `app`, a group of them. Analyses are imported only when they are called.
"""

ORDER = (
    "app", "games", "run", "replay", "events", "claim", "tournament", "sweep", "tune", "exploit", "guide", "learn",
    "advise", "fit", "study", "report", "plot", "new", "check",
)  # fmt: skip
