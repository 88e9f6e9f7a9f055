"""Windows' encodings and shell, and Ctrl-C at awkward moments."""

import io
import shlex
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import montecard
from montecard.cli import invoke
from montecard.reports.forms.terminal import as_text
from montecard.sim.language import speaking
from montecard.sim.parsing.values import command_text
from tests.fixtures.make import HOME


@pytest.mark.parametrize("encoding", ["cp1252", "cp932", "cp437", "ascii"])
def test_a_result_prints_in_any_encoding(monkeypatch, encoding):
    result = montecard.run("spicy", ["強気 ≥ é=threshold(pile=3)", "threshold"], games=40, seed=1, jobs=1)
    for show in (lambda: print(result), lambda: invoke(shlex.split(result.command)[1:])):
        monkeypatch.setattr(sys, "stdout", stream := io.TextIOWrapper(io.BytesIO(), encoding))
        show()
        stream.seek(0)
        text = stream.read()
        assert ("強気" in text) == (encoding == "cp932") and ("≥" in text) == (encoding == "cp437")
        assert "???" not in text and "-----" in text


@pytest.mark.parametrize(("code", "encoding"), [("en", "cp1252"), ("ja", "cp932")])
def test_our_own_signs_all_print_on_windows(code, encoding):
    for fixture in (HOME / "format-1").iterdir():
        with speaking(code):
            page = montecard.load(fixture)._page
        assert as_text(page, encoding).count("?") == as_text(page).count("?"), fixture


def test_a_printed_command_hides_its_signs_from_cmd_exe(monkeypatch):
    result = montecard.run("spicy", "threshold but challenge when pile >= 3", games=4, seed=1, jobs=1)
    assert '-p "threshold but challenge when pile >= 3"' in result.command
    monkeypatch.setattr(sys, "platform", "win32")
    assert command_text('a = "b" > c', "my games\\", "x") == '"a = ""b"" > c" "my games\\\\" x'


@pytest.mark.skipif(sys.platform == "win32", reason="it needs sh")
@given(st.lists(st.text("a >=!$`'\"\\(%*#~é", max_size=6), min_size=1, max_size=4))
def test_a_shell_reads_a_printed_command_as_it_was_meant(words):
    echoed = subprocess.check_output(["sh", "-c", command_text("printf", "%s|", *words)], encoding="utf-8")
    assert echoed.split("|")[:-1] == words


INTERRUPTING = """
import signal, sys, time

def plainly():
    signal.raise_signal(signal.SIGINT)

def disguised():
    try:
        plainly()
    except KeyboardInterrupt:
        raise ImportError("an extension could not be loaded")

class swallowed:
    def __del__(self):
        plainly()

def hook(event, details):
    if event == "import" and details[0] == {module!r}:
        {how}()
        for _ in range(3000):
            time.sleep(0.01)

sys.addaudithook(hook)
from montecard.cli import main
main()
"""


@pytest.mark.parametrize(("module", "how"), [("click", "plainly"), ("numpy", "disguised"), ("click", "swallowed")])
def test_ctrl_c_during_start_up_ends_without_a_traceback(module, how):
    program = INTERRUPTING.format(module=module, how=how)
    ended = subprocess.run([sys.executable, "-c", program, "run", "spicy"], capture_output=True, text=True, timeout=120)
    assert (ended.returncode, ended.stderr) == (130, "Interrupted, with no result to show.\n")
