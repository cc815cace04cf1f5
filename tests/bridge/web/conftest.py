import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from ..adapters import rigs

expect.set_options(timeout=1000 * rigs.PATIENCE)


@pytest.fixture(scope="module")
def microphone(tmp_path_factory):
    """The WAV file that the browser's microphone plays, over and over."""
    return tmp_path_factory.mktemp("microphone") / "partner.wav"


@pytest.fixture(scope="module")
def browser(microphone):
    rigs.require(rigs.CHROMIUM, "Chromium")
    with sync_playwright() as playwright:
        flags = [
            "--enable-unsafe-swiftshader",  # WebGL without a graphics card
            "--use-fake-ui-for-media-stream",
            "--use-fake-device-for-media-stream",
            f"--use-file-for-fake-audio-capture={microphone}",
        ]
        browser = playwright.chromium.launch(executable_path=rigs.CHROMIUM, args=flags)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A page that must raise no error and fetch nothing from beyond this machine."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.route(
        re.compile(r"^https?://(?!127\.0\.0\.1:)"),
        lambda route: (faults.append(route), route.abort()),
    )
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def site(tmp_path):
    """Serve a user's own folder. Takes its files, each a text or a path, and gives its address."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()

        def add(files):
            for name, content in files.items():
                if isinstance(content, Path):
                    (tmp_path / name).symlink_to(content)
                else:
                    (tmp_path / name).write_text(content, encoding="utf-8")
            return f"http://127.0.0.1:{http.server_port}/"

        yield add
        http.shutdown()
