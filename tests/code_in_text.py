"""Finds what a reader would take for code: a name with an underscore or a point, a brace, or an operator."""

import re

_CODE = re.compile(r"[{}<>=*|_]|[A-Za-z]\.[a-z]|[a-z]\(| [-+/] |[a-z]/[a-z]")


def code_in(text):
    return _CODE.findall(text)


def latin_in(text):
    """The English words that are left in Japanese text."""
    return re.findall(r"[A-Za-z]{2,}", text)
