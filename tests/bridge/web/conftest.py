import re

import pytest
from playwright.sync_api import sync_playwright

from ..adapters import rigs


@pytest.fixture(scope="module")
def browser():
    rigs.require(rigs.CHROMIUM, "Chromium")
    with sync_playwright() as playwright:
        # WebGL without a graphics card, for TalkingHead.
        flags = ["--enable-unsafe-swiftshader"]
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
