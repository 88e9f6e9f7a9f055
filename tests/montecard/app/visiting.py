"""The app within this process, with no socket and no browser."""

import html
import re
import time
from contextlib import contextmanager

from starlette.testclient import TestClient

from montecard.app.requests import opened
from montecard.app.server import application

PORT, TOKEN = 8642, "letmein"
ORIGIN = f"http://127.0.0.1:{PORT}"
TABLE = {"table": "other", "other": "threshold", "players": "3", "seed": "1"}
CLAIM = TABLE | {"rule": "challenge when pile >= 3", "base": "threshold", "margin": "3%"}


@contextmanager
def visiting(folder, *games):
    with opened(folder, games) as app:
        client = TestClient(application(app, PORT, TOKEN), ORIGIN, headers={"Origin": ORIGIN})
        client.base_url = client.base_url.join(
            client.get(f"/?token={TOKEN}", follow_redirects=False).headers["location"]
        )
        client.app = app
        yield client


def settled(client, response):
    """The page that a request led to, once nothing on it is under way."""
    assert response.status_code == 200, mistakes(response)
    while "<progress" in response.text:
        time.sleep(0.05)
        response = client.get(response.url)
    return response


def mistakes(response):
    found = re.findall(r'id="([\w.]+)-mistake"[^>]*>\s*<div class="mistake">.*?<p>(.*?)</p>', response.text, re.DOTALL)
    return {name: html.unescape(message) for name, message in found}
