"""Stored games are added to whenever the versions agree, so nothing may change while its version stays."""

import pytest

from tests.transcripts.__main__ import SUBJECTS, stored, transcript

SLOW = ("search", "crowd", "master", "sums-of-analyses")


@pytest.mark.parametrize(
    "subject", [pytest.param(each, marks=[pytest.mark.slow] * each.startswith(SLOW)) for each in SUBJECTS]
)
def test_play_changes_only_with_its_version(subject):
    now, then = transcript(subject), stored(subject)
    changed = [name for name in now if name in then and now[name] != then[name]]
    assert not changed, (
        "raise the version of what you changed: a Strategy's, or one in sim/parallel/build_fingerprint.py"
    )
    assert now and now.keys() <= then.keys(), f"store the new lines: python -m tests.transcripts {subject}"
