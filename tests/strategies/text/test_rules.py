import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from montecard.sim.errors import InputError
from montecard.strategies.text.expressions import evaluate, parse_expression
from montecard.strategies.text.rules import read_script
from tests.strategies.seating import SPICY, policy_of, refusal

CLEAN = """\
# Careful; but not very
extends threshold(pile=4)
param limit = 5
challenge only when pile >= limit and trait == "spice"
play when truth != 0 prefer -declared_number * 2
"""


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "mine.strategy").write_bytes(text.encode(encoding))
        return tmp_path / "mine.strategy"

    return save


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace("\n", " \r\n\r\n"), "utf-16"),
        (CLEAN.upper().replace(" ", "\t"), "utf-8"),
        (CLEAN.translate({code: code + 0xFEE0 for code in range(33, 127)} | {32: 0x3000}), "utf-8"),
        (CLEAN.replace(">=", "≥").replace("!=", "≠").replace("-", "−").replace("*", "×"), "utf-8"),
        (CLEAN.replace('"spice"', "“spice”").replace("-", "–").replace(" and", "\u00a0and"), "cp1252"),
        (CLEAN.replace(">=", "≧").replace("5", "５").replace("Careful", "慎重に"), "cp932"),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(saved, text, encoding):
    clean = policy_of(saved(CLEAN)).identity
    assert policy_of(saved(text, encoding)).identity == clean


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("challenge when pille > 3", 'no feature "pille" in spicy. Did you mean "pile"?'),
        ("chalenge", 'Did you mean "challenge"?'),
        ("nevr pass", 'Did you mean "never"?'),
        ("challenge wen pile > 3", 'Did you mean "when"?'),
        ("challenge if pile > 3", 'Write "when"'),
        ("challenge when pile >", 'after ">", but the line ends'),
        ("challenge when (pile > 3", 'expected ")"'),
        ("challenge when trait == spise", 'Did you mean "spice"?'),
        ("challenge when trait == chili", 'no value "chili" of trait'),
        ("challenge when trait == spice or number", '"trait == number"'),
        ("challenge when pile == 3 or 4", "a whole condition"),
        ("challenge when truth == 2", "a rule for challenge cannot use it"),
        ("challenge when chance(30)", "from 0 to 1"),
        ("challenge when chance(0,5)", "with a point"),
        ("challenge when pile > 2²", "did not expect"),
        ("challenge when pile / (2 - 2) > 1", "divides by zero"),
        ("challenge when pile > 1e999", "too large"),
        ("play when truth == true", "truth is a number, not true or false"),
        ("play when truth", "2 is true, 1 half true"),
        ("challenge when pile or hand > 3", "pile is a number"),
        ("challenge when not trait", "trait is one of spice, number, both"),
        ("challenge when 30%", "write chance(0.3)"),
        ("play prefer -hand", "hand is the same for every move"),
        ("play prefer 10", '"prefer FEATURE == 10". Choose from: truth, declared_number'),
        ("play prefer lowest step", '"prefer -x" the lowest'),
        ("play prefer truth, -step", "first and then by y"),
        ("challenge when owner hand == 1", "as one word: owner_hand"),
        ("challenge when pile is at least 5", '">=" for at least'),
        ("challenge when pile > 3; and hand > 2", "keep each rule on one line"),
        ("only challenge when pile > 3", '"ACTION only when CONDITION"'),
        ("never pass prefer hand", 'takes no "prefer"'),
        ("param pile = 3", "a feature of spicy"),
        ("param k = 1 / 0", "divides by zero"),
        ("param k = 3 from 0 to 1", "out of range"),
        ("extends honest", "one base"),
        ("pass when __import__('os')", 'no function "__import__"'),
        ("pass when \x1b[31mhand", "invisible character U+001B"),
        ("pass when hand.real", 'no seat "hand"'),
        pytest.param("pass when " + "(" * 51 + "1" + ")" * 51, "more than 50 deep", id="brackets"),
        pytest.param("pass when " + "not " * 900 + "hand", "more than 50 deep", id="nots"),
        pytest.param("pass when 1" + " + 1" * 100_000, "more than 1,000", id="long"),
        pytest.param("pass;" * 501, "more than 500 rules", id="many"),
    ],
)
def test_a_mistake_names_its_file_and_line(saved, line, words):
    message = refusal(saved(f"extends threshold\n\n{line}\n"))
    assert "mine.strategy, line 3: " in message
    assert words in message


def test_a_file_with_no_rules_does_not_play_at_random(saved):
    assert "has no rules" in refusal(saved("# challenge when pile > 3"))


def test_a_parameter_is_checked_where_it_is_used(saved):
    path = saved("param k = 1\npass when hand / k > 1")
    assert "line 2: this divides by zero" in refusal(f'"{path}"(k=0)')


def test_the_limit_on_rules_counts_the_base():
    assert "more than 500 rules" in refusal("honest but " + "pass;" * 300 + " but " + "pass;" * 201)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2 + 3 * 4 - 6 / 4", 12.5),
        ("10 - 3 - 2", 5),
        ("-2 * -(1 + 2)", 6),
        ("1 < 2 <= 2", 1),
        ("3 > 2 > 2", 0),
        ("not 1 = 2 and 0 > 1 or 2 > 1", 1),
        ("min(4, 2, 3) + max(1, 5) + abs(-1)", 8),
        ("25% + 1_000 + 1e1", 1010.25),
    ],
)
def test_signs_bind_as_in_arithmetic(text, value):
    assert evaluate(parse_expression(text), None) == value


WORDS = "play challenge never only when prefer param extends from to k pile truth trait spice not and or min chance"
PIECES = st.sampled_from([*WORDS.split(), *"()+-*/<>=,;#\"'%\n", "0", "2.5"]) | st.text(max_size=2)


@settings(max_examples=400)
@given(st.sampled_from(["", "play when ", "param k = "]), st.lists(PIECES, max_size=8))
def test_any_text_parses_or_is_refused_with_its_place(start, pieces):
    try:
        script = read_script(SPICY, start + " ".join(pieces), "mine.strategy")
        assert script.rules or script.extends
    except InputError as error:
        assert str(error).startswith(("mine.strategy, line ", "mine.strategy has no rules"))


@pytest.mark.parametrize("line_break", ["\u2028", "\x0b", "\x85"])
def test_a_word_processors_line_break_ends_a_comment(line_break):
    assert read_script(SPICY, f"play\n# advice{line_break}never pass", "a").statements == ("play", "never pass")


def test_a_feature_that_is_1_or_0_is_a_condition():
    assert read_script(SPICY, "play when is_wild and not spice_right or after_pass == true").rules
