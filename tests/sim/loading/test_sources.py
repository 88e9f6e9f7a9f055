import shutil
import sys

import pytest

from montecard.sim.errors import InputError
from montecard.sim.loading.sources import load_file


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder / next(iter(files))


@pytest.mark.parametrize(
    "files",
    [
        {"main.py": "from helper import X\nf = lambda: X", "helper.py": "X = 7"},
        {"main.py": "from . import helper\nf = lambda: helper.X", "helper.py": "X = 7"},
        {"main.py": "def f():\n    import late\n    return late.X", "late.py": "from b import X", "b.py": "X = 7"},
        {"main.py": "import a.b.c\nf = lambda: a.b.c.X", "a/b/c.py": "from ..d import X", "a/d.py": "X = 7"},
        {"main.py": "from a import *\nf = lambda: b.X", "a/__init__.py": "__all__ = ['b']", "a/b.py": "X = 7"},
        {"main.py": "import a\nX = 7\nf = a.f", "a.py": "import main\nf = lambda: main.X"},
        {"random.py": "import random\nf = lambda: random.randrange(7, 8)"},
        {"main.py": "import dataclasses\n@dataclasses.dataclass\nclass A:\n    x: 'int' = 7\nf = lambda: A().x"},
        {
            "own/main.py": "import sys\nsys.path.insert(0, __file__[:-11] + 'lib')\nfrom helper import f",
            "lib/helper.py": "f = lambda: 7",
        },
    ],
)
def test_local_modules_are_loaded_leave_no_trace_and_can_be_loaded_again_from_their_text(tmp_path, files):
    path_before = list(sys.path)
    module, sources = load_file(write(tmp_path, files))
    assert module.f() == 7
    assert not list(tmp_path.rglob("*.pyc"))
    assert sys.path == path_before
    assert not {"main", "helper", "a", module.__name__} & sys.modules.keys()
    shutil.rmtree(tmp_path)
    assert sources.load().f() == 7


def test_the_digest_follows_a_helpers_text_and_not_the_folder(tmp_path):
    loads = [
        load_file(write(tmp_path / folder, {"main.py": "from helper import X", "helper.py": f"X = {value}"}))
        for folder, value in (("a", 1), ("b", 1), ("a", 2))
    ]
    assert [module.X for module, _ in loads] == [1, 1, 2]
    assert loads[0][1].digest == loads[1][1].digest != loads[2][1].digest


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("\nx = (", "SyntaxError"),
        ("\n1 / 0", "ZeroDivisionError"),
        ("\nimport absent", "'absent'"),
        ("\nraise SystemExit", "Exit"),
    ],
)
def test_a_failure_names_the_file_and_line(tmp_path, text, words):
    with pytest.raises(InputError, match=f"helper.py, line 2: .*{words}"):
        load_file(write(tmp_path, {"main.py": "import helper", "helper.py": text}))
