"""Cuts up prose in either language."""

import re


def first_sentence(text: str) -> tuple[str, str]:
    """A text's first sentence, and the rest."""
    first, *rest = re.split(r"(?<=[.?!]) (?=[A-Z\d\"“])|(?<=。)(?![」）])", text, maxsplit=1)
    return first, "".join(rest)


def unstopped(text: str) -> str:
    """A sentence without its full stop."""
    return text.rstrip(".。")
