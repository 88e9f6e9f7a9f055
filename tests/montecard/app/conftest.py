import pytest

from tests.montecard.app.visiting import visiting


@pytest.fixture
def client(tmp_path):
    with visiting(tmp_path / "workspace") as client:
        yield client
