"""The app within this process, with no socket and no browser."""

import html
import re
import time
from contextlib import contextmanager
from html.parser import HTMLParser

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
    found = re.findall(r'id="([\w. ]+)-mistake"[^>]*>\s*<div class="mistake">.*?<p>(.*?)</p>', response.text, re.DOTALL)
    return {name: html.unescape(message) for name, message in found}


class _Sent(HTMLParser):
    """Collects what a browser would send for the question's form on a page."""

    def __init__(self):
        super().__init__()
        self.values, self.choices, self.is_within, self.open = {}, {}, False, None

    def handle_starttag(self, tag, attributes):
        own = dict(attributes)
        if tag == "form":
            self.is_within = own.get("id") == "question"
        name, value = own.get("name") if self.is_within else None, own.get("value") or ""
        if tag in ("select", "textarea"):
            self.open = name
        elif tag == "option" and self.open:
            self.choices.setdefault(self.open, []).append(value)
            if "selected" in own or self.open not in self.values:
                self.values[self.open] = [value]
        elif tag == "input" and name and own.get("type") != "file":
            self.choices.setdefault(name, []).append(value)
            if "checked" in own or own.get("type") not in ("radio", "checkbox"):
                self.values.setdefault(name, []).append(value)

    def handle_data(self, data):
        if self.open and self.lasttag == "textarea":
            self.values[self.open] = [data]

    def handle_endtag(self, tag):
        self.open = None if tag in ("select", "textarea") else self.open


def form_on(response):
    """The `values` that a page's form would send, and the `choices` that its fields offer."""
    (found := _Sent()).feed(response.text)
    return found


def value_of(response, name):
    return "".join(form_on(response).values.get(name, []))
