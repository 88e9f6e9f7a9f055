import mimetypes
import re
import socket
import urllib.request
from pathlib import Path

import pytest

import montecard
from montecard.app.questions import Asked
from montecard.app.requests import opened
from montecard.app.server import MOST_BYTES
from montecard.app.workspace import QUESTIONS, Repository
from tests.montecard.app.visiting import CLAIM, ORIGIN, TOKEN, mistakes, visiting
from tests.refusals import refused


@pytest.mark.parametrize("path", ["/", "/results", "/static/app.js", "/?token=wrong", "/?token=é"])
def test_nothing_is_served_without_the_token(client, path):
    client.cookies.clear()
    assert client.get(path).status_code == 403
    assert not client.cookies


def test_the_token_becomes_a_cookie_that_scripts_cannot_read(client):
    response = client.get(f"/?token={TOKEN}", follow_redirects=False)
    assert response.headers["location"] == client.base_url.path
    assert "HttpOnly" in response.headers["set-cookie"]
    assert "default-src 'self'" in client.get("/").headers["content-security-policy"]


def test_the_tokens_cookie_goes_to_no_other_server_on_this_computer(client):
    def cookies_for(address):
        client.cookies.jar.add_cookie_header(request := urllib.request.Request(address))  # nothing is sent
        return request.get_header("Cookie", "")

    assert TOKEN in cookies_for(str(client.get("/advice").url))
    assert all(TOKEN not in cookies_for(f"http://127.0.0.1:8888{path}") for path in ("/", "/advice", "/static/app.js"))


@pytest.mark.parametrize("path", ["/advice", "/tune", "/choose", "/play", "/results"])
def test_every_address_on_a_page_is_one_that_the_cookie_goes_to(client, path):
    addresses = re.findall(r'="(/[^"]*)"', client.get(path).text)
    assert addresses and all(each.startswith(client.base_url.path) for each in addresses)


def test_scripts_are_served_as_scripts_whatever_the_system_calls_them(tmp_path):
    for ending in (".js", ".css", ".svg"):
        mimetypes.add_type("text/plain", ending)
    with visiting(tmp_path) as client:
        kinds = [client.get(f"/static/{name}").headers["content-type"] for name in ("app.js", "app.css", "logo.svg")]
    assert [kind.partition(";")[0] for kind in kinds] == ["text/javascript", "text/css", "image/svg+xml"]


def test_a_browser_never_takes_a_part_of_a_page_for_the_whole(client):
    for headers in ({}, {"HX-Request": "true"}):
        assert "HX-Request" in client.get("/play", headers=headers).headers["vary"]


def test_a_file_that_a_reader_holds_for_a_moment_is_replaced_all_the_same(client, monkeypatch):
    """As on Windows, where replacing an open file is refused."""
    refusals, replace = [PermissionError(13, "in use")] * 2, Path.replace

    def replacing(draft, path):
        if refusals:
            raise refusals.pop()
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", replacing)
    shelf = Repository(QUESTIONS, Asked)
    shelf.put("mine", Asked(title="kept"))
    assert shelf.get("mine").title == "kept" and not refusals


@pytest.mark.parametrize(
    "headers",
    [{"Host": "other.invalid:8642"}, {"Origin": "http://other.invalid"}, {"Origin": f"{ORIGIN}0"}, {"Origin": "null"}],
)
def test_another_host_or_origin_is_refused_even_with_the_token(client, headers):
    assert client.get(f"/?token={TOKEN}", headers=headers).status_code == 403
    assert client.post("/advice", data=CLAIM, headers=headers).status_code == 403
    assert not client.app.questions.all()


def test_a_change_must_name_its_origin(client):
    del client.headers["Origin"]
    assert client.get("/advice").status_code == 200
    assert client.post("/advice", data=CLAIM).status_code == 403


def test_no_file_outside_the_workspace_is_read(client, tmp_path):
    for ending in ("strategy", "crowd", "player", "csv"):
        (tmp_path / f"private.{ending}").write_text("confidential")
    Path("files/link.strategy").symlink_to(tmp_path / "private.strategy")
    Path("files/mine.strategy").write_text("extends ../../private.strategy")
    specs = ["../private.strategy", f"{tmp_path}/private.crowd", "../private.player", "../missing.strategy"]
    for spec in [*specs, "files/link.strategy", "files/mine.strategy", "person(base=../private.strategy)"]:
        response = client.post("/advice", data=CLAIM | {"other": spec})
        assert "outside the workspace" in mistakes(response)["other"], spec
        assert "confidential" not in response.text
    response = client.post("/play?game=rummy111", data={"rule.clowns": "../private.csv"})
    assert "outside the workspace" in mistakes(response)["rule.clowns"]


def test_no_python_file_runs_unless_it_was_named_at_the_start(client):
    Path("mine.py").write_text("open('ran', 'w')")
    for spec in ("mine.py", "uncompiled mine.py:f", "search(base=mine.py)"):
        assert "runs no Python" in mistakes(client.post("/advice", data=CLAIM | {"other": spec}))["other"]
    assert client.get("/play?game=mine.py").status_code == 404
    assert not Path("ran").exists()


@pytest.mark.parametrize("path", ["/results/..%2Fquestions", "/results/%2E%2E", "/results/x/data.json", "/play/%00"])
def test_an_address_leads_only_to_what_the_app_keeps(client, path):
    assert client.get(path).status_code in (404, 405)
    assert client.post(f"{path}/delete").status_code in (200, 404)
    assert Path("questions").is_dir()


def test_uploads_are_limited_and_stay_in_their_folder(client):
    def upload(name, content):
        return client.post("/play?game=rummy111", data={"players": "9"}, files={"rule.clowns": (name, content)})

    assert "1 MB" in mistakes(upload("big.csv", b"1" * 1_000_001))["rule.clowns"]
    assert ".csv" in mistakes(upload("mine.py", b"1"))["rule.clowns"]
    assert upload("huge.csv", b"1" * MOST_BYTES).status_code == 413
    for content in (b"1", b"2", b"1"):
        upload("../../<b>.csv", content)
    assert {file.name: file.read_text() for file in Path("files").iterdir()} == {"b.csv": "1", "b-2.csv": "2"}


def test_one_workspace_and_one_port_serve_one_app(client, tmp_path):
    with refused("busy"), opened(client.app.folder):
        pass
    with socket.create_server(("127.0.0.1", 0)) as taken, refused("busy", "--port"):
        montecard.app(port=taken.getsockname()[1], folder=tmp_path / "other", no_browser=True)
