import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE_MS = 60_000


@dataclass
class Workbench:
    """`folder` is served. Its parent holds `secret.csv`, which must stay out of reach."""

    folder: Path
    address: str

    @property
    def port(self):
        return urlsplit(self.address).port

    @property
    def token(self):
        return parse_qs(urlsplit(self.address).query)["token"][0]

    def at(self, screen, **query):
        return f"{self.address}&{urlencode({'screen': screen} | query, doseq=True)}"

    def request(self, path, method="GET", body=None, signed=True, **headers):
        """Return the response, with its content as `text`."""
        cookie = {"Cookie": f"nearfield={self.token}"} if signed else {}
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        path = urlsplit(self.address).path.rstrip("/") + path
        connection.request(method, path, body, cookie | {name.replace("_", "-"): x for name, x in headers.items()})
        response = connection.getresponse()
        response.text = "" if response.status == 101 else response.read().decode(errors="replace")
        connection.close()
        return response


@pytest.fixture(scope="session")
def workbench(tmp_path_factory, glasses, glass_study):
    folder = tmp_path_factory.mktemp("web") / "lab"
    shutil.copytree(glass_study[1], folder / "rate")
    glasses.head(8).to_csv(folder / "simulated_candidates.csv", index=False)
    glasses.assign(glass="classified").to_csv(folder.parent / "secret.csv", index=False)
    command = [sys.executable, "-m", "nearfield", "open", str(folder), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield Workbench(folder, server.stdout.readline().strip())
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM).new_context(viewport={"width": 1366, "height": 768})


@pytest.fixture
def page(browser, workbench):
    """A tab that must raise no error, run no user's text, and ask nothing of any other address."""
    tab, faults, requests = browser.new_page(), [], []
    tab.set_default_timeout(PATIENCE_MS)
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("request", lambda request: requests.append(request.url))
    yield tab
    assert tab.evaluate("window.injected") is None
    tab.close()
    assert faults == []
    assert [url for url in requests if not re.match(rf"http://127.0.0.1:{workbench.port}/|data:|blob:", url)] == []
