import re
from pathlib import Path

import pytest

from montecard.sim.games import BUILT_IN
from montecard.sim.loading.registry import find_game
from montecard.sim.notation.documents import read_document
from montecard.sim.notation.files import read_position, read_record

PAGE = (Path(__file__).parents[3] / "docs" / "files.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("kind", ["record", "position"])
@pytest.mark.parametrize("name", BUILT_IN)
def test_the_manuals_files_are_read(tmp_path, name, kind):
    (text,) = re.findall(rf'title="{name}-{kind}.txt"\n(.*?)```', PAGE, re.DOTALL)
    (tmp_path / "file.txt").write_text(text, encoding="utf-8")
    document = read_document(find_game(name), tmp_path / "file.txt", kind, None, None)
    if kind == "record":
        assert len(read_record(document, document.seat)) > 3
    else:
        assert read_position(document).fillings(1)
