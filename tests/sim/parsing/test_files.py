import pytest

from montecard.sim.parsing.files import read_text

WESTERN, JAPANESE = ["Käse", "5 €", "It’s mine", "Éléonore"], ["山札", "５枚", "①番", "強気に"]
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize(
    ("words", "encoding"), [(WESTERN, "cp1252"), (JAPANESE, "cp932"), *((WESTERN + JAPANESE, each) for each in UNICODE)]
)
def test_a_short_file_with_one_word_that_is_not_english_is_read_as_it_was_written(tmp_path, words, encoding):
    for text in (form.format(word) for word in words for form in ('title = "{}"\nseed = 1\n', "name,score\n{},3\n")):
        (tmp_path / "a").write_bytes(text.encode(encoding))
        assert read_text(tmp_path / "a", "file") == text
