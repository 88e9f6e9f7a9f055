import pytest

from montecard.sim.parsing.files import read_text
from tests.refusals import refused

WESTERN, JAPANESE = ["Käse", "5 €", "It’s mine", "Éléonore"], ["山札", "５枚", "強気に"]


# In Windows-1252, a lone accent or sign is too little for the library to go by.
@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        (["5 €"], "cp1252"),
        (JAPANESE, "cp932"),
        *(([*WESTERN, *JAPANESE, "①番", "−38", "Сыр"], each) for each in ("utf-8", "utf-8-sig", "utf-16")),
    ],
)
def test_a_short_file_with_one_word_that_is_not_english_is_read_as_it_was_written(tmp_path, words, encoding):
    for text in (form.format(word) for word in words for form in ('title = "{}"\nseed = 1\n', "name,score\n{},3\n")):
        (tmp_path / "a").write_bytes(text.encode(encoding))
        assert read_text(tmp_path / "a", "file") == text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_another_wide_encoding_is_refused_and_not_misread(tmp_path, encoding):
    (tmp_path / "a").write_bytes("name,score\n山札,3\n".encode(encoding))
    with refused("wrong_format", "line 1"):
        read_text(tmp_path / "a", "file")
