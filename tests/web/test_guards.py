import json
import re
import socket
from pathlib import Path
from urllib.parse import urljoin

import pytest

from nearfield.errors import InputError
from nearfield.web.runs import form_options, start_run
from nearfield.web.workspace import Workspace

SOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec_WebSocket_Version": "13",
    "Sec_WebSocket_Key": "dGhlIHNhbXBsZSBub25jZQ==",
}


def test_the_printed_address_is_on_the_loopback_and_opens_the_page(workbench):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\w{16}/\?token=[\w-]{43}", workbench.address)
    response = workbench.request(f"/?token={workbench.token}", signed=False)
    assert response.status == 200
    assert "HttpOnly; SameSite=Strict" in response.getheader("set-cookie")


def test_the_browser_would_send_the_token_to_no_other_server_on_this_computer(workbench, page):
    page.goto(workbench.address)
    assert [cookie["value"] for cookie in page.context.cookies(workbench.address)] == [workbench.token]
    assert page.context.cookies(f"http://127.0.0.1:{workbench.port + 1}/") == []


def test_it_listens_on_no_other_address(workbench):
    if not (sockets := Path("/proc/net/tcp")).exists():
        pytest.skip("The system does not list its sockets")
    assert re.findall(rf"(\w{{8}}):{workbench.port:04X} 0+:0000 0A", sockets.read_text(encoding="ascii")) == [
        "0100007F"
    ]


def test_every_page_file_and_download_needs_the_token(workbench):
    linked = re.findall(r'(?:src|href)="((?:lib|static)/[^"]+)"', workbench.request("/").text)
    assert len(linked) >= 4
    files = ["report?file=rate/report.html", "download?file=simulated_candidates.csv", "vega.js"]
    for path in ["", "?screen=explore", *files, *linked]:
        assert workbench.request(f"/{path}").status == 200
        assert workbench.request(f"/{path}", signed=False).status == 403
    assert workbench.request("/?token=wr%C3%B6ng", signed=False).status == 403
    assert workbench.request("/upload?name=a.csv", "PUT", b"a", signed=False).status == 403


def test_the_socket_needs_the_token_and_its_own_origin(workbench):
    assert workbench.request("/websocket/", **SOCKET, Origin=f"http://127.0.0.1:{workbench.port}").status == 101
    assert workbench.request("/websocket/", **SOCKET, signed=False).status == 403
    assert workbench.request("/websocket/", **SOCKET, Origin="http://foreign.example").status == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "foreign.example"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "http://foreign.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "same-site"},
    ],
)
def test_a_foreign_request_is_refused_even_with_the_token(workbench, headers):
    assert workbench.request("/", **headers).status == 403


def test_nothing_outside_the_folder_is_served_or_listed(workbench):
    secret = workbench.folder.parent / "secret.csv"
    (workbench.folder / "link.csv").symlink_to(secret)
    (workbench.folder / "up").symlink_to(secret.parent)
    for name in ["../secret.csv", secret, "link.csv", "up/secret.csv", "rate/../../secret.csv", "%00"]:
        for route in ("download", "report"):
            response = workbench.request(f"/{route}?file={name}")
            assert (response.status, "outside" in response.text) == (400, True)
    assert "is outside" in workbench.request("/?screen=result&folder=up").text
    assert not re.search("secret|link.csv", workbench.request("/").text)


def test_an_upload_stays_in_the_folder_and_replaces_nothing(workbench):
    def upload(name, content):
        return json.loads(workbench.request(f"/upload?name={name}", "PUT", content).text)["name"]

    assert [upload("../../notes.csv", x) for x in (b"a", b"a", b"b")] == ["notes.csv", "notes.csv", "notes-2.csv"]
    assert (workbench.folder / "notes.csv").read_bytes() == b"a"
    (workbench.folder / "dangling.csv").symlink_to(workbench.folder.parent / "planted.csv")
    assert upload("dangling.csv", b"a") == "dangling-2.csv"
    assert sorted(path.name for path in workbench.folder.parent.iterdir()) == ["lab", "secret.csv"]


def test_uploads_keep_the_stated_limits(workbench):
    assert workbench.request("/upload?name=big.xlsx", "PUT", Content_Length="50000001").status == 413
    # Sent in chunks, so that its size is not announced.
    assert workbench.request("/upload?name=big.toml", "PUT", iter([b"#" * 5_000_001])).status == 413
    assert workbench.request("/upload?name=numpy.py", "PUT", b"").status == 400
    assert workbench.request("/session/1/upload/1", "POST", b"").status == 403
    assert not [*workbench.folder.glob("big*"), *workbench.folder.glob(".workbench/upload*")]


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    (folder := tmp_path / "lab").mkdir()
    (tmp_path / "secret").write_text("", encoding="utf-8")
    monkeypatch.chdir(folder)
    return Workspace(Path.cwd())


@pytest.mark.parametrize(
    ("words", "typed", "files"),
    [
        ("fit glass", {"table": ["../secret"]}, {}),
        ("qualify", {"model": ["sciglass:tg"], "table": ["a.csv"], "sd": ["../secret"]}, {}),
        ("barrier", {"settings": ["a.toml"]}, {"a.toml": 'inventory = "../secret"'}),
        ("barrier", {"settings": ["a.txt"]}, {"a.txt": '[elements.Se]\ncell = "../secret"'}),
        ("barrier", {"settings": ["a.toml"]}, {"a.toml": 'inventory = "link"', "link": None}),
        ("design", {"region": ["a.toml"]}, {"a.toml": '[[limits]]\nmodel = "m"', "m/model.nearfield": None}),
        ("suggest", {"model": ["m"]}, {"m/targets.toml": '[folders]\nrate = "../../secret"'}),
        ("run", {"study": ["m"]}, {"m/study.toml": 'table = "../../secret"'}),
        ("cell series", {"cells": ["a.toml"]}, {"a.toml": "", "a.csv": None}),
    ],
)
def test_no_command_is_led_out_of_the_folder(workspace, words, typed, files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        if text is None:
            Path(name).symlink_to(workspace.root.parent / "secret")
        else:
            Path(name).write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match="outside the workbench's folder"):
        start_run(workspace, words, typed)


@pytest.mark.parametrize("words", ["fit glass", "run", "barrier", "design"])
def test_a_form_sets_no_scheduler_and_no_place_for_outputs(words):
    assert not {"scheduler", "out", "report"} & {option.name for option in form_options(words)}


def test_a_report_cannot_act_with_the_token(workbench, page):
    (folder := workbench.folder / "foreign").mkdir()
    script = """
        const tried = (act) => { try { return act(), "allowed"; } catch { return "refused"; } };
        const found = [tried(() => parent.document.title), tried(() => document.cookie), document.referrer];
        fetch("upload?name=planted.csv", {method: "PUT", body: "a", credentials: "include"})
            .then(() => "allowed", () => "refused").then((sent) => document.body.append([...found, sent].join()));
    """
    (folder / "report.html").write_text(f"<body><script>{script}</script>", encoding="utf-8")
    page.goto(workbench.at("result", folder="foreign"))
    page.frame_locator("iframe").get_by_text("refused,refused,,refused").wait_for()
    assert "token" not in page.url
    page.goto(urljoin(workbench.address, "report?file=foreign/report.html"))
    page.get_by_text("refused,,refused").wait_for()
    assert not (workbench.folder / "planted.csv").exists()


def test_a_port_in_use_gets_a_message(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = cli("open", "--no-browser", "--port", taken.getsockname()[1])
    assert (outcome.code, "cannot be used" in outcome.err) == (2, True)
