import re

from montecard.reports.charts import drawing
from tests.montecard.app.visiting import CLAIM, settled, visiting


def test_a_stored_chart_is_drawn_again_only_in_another_language(tmp_path, monkeypatch):
    with visiting(tmp_path) as client:
        page = settled(client, client.post("/advice?game=spicy", data=CLAIM))
        chart, drawn = f"{page.url}/charts/0", []
        monkeypatch.setattr(drawing, "images", lambda *arguments: drawn.append(arguments) or {"svg": b"anew"})
        (stored,) = tmp_path.glob("results/*/fields-chart.png")
        assert client.get(f"{chart}.png").content == stored.read_bytes()
        assert re.search(r'id="title-\d+"', client.get(f"{chart}.svg").text) and not drawn
        assert client.get(f"{chart}.svg", headers={"Accept-Language": "ja"}).content == b"anew"
