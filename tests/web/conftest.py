"""Chromium, and a server for it. Console errors and stray requests fail a test."""

import os
import shutil
from pathlib import Path

import pytest
from clerk import Clerk
from playwright.sync_api import sync_playwright
from serving import serving

QUIET = "quic gpu background-networking component-update sync".split()


@pytest.fixture(scope="module")
def browser():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    if (path := next(filter(None, map(shutil.which, names)), None)) is None:
        stop = pytest.fail if os.environ.get("WHOGETS_NEEDS_BROWSER") else pytest.skip
        stop("NO BROWSER, so the pages were not tested. Install Chromium, or set CHROMIUM to it.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=[f"--disable-{each}" for each in QUIET]
        )


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server")) as started:
        yield started


@pytest.fixture
def clerk(browser, server, office):
    """On a phone's width, where no page may need to be moved sideways."""
    context, faults = browser.new_context(viewport={"width": 375, "height": 700}), []
    context.set_default_timeout(60_000)
    own = (server.address, "data:", Path.cwd().as_uri())
    context.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
    context.on("console", lambda said: said.type == "error" and faults.append(said.text))
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page = context.new_page()
    yield Clerk(page, server.address)
    widths = [frame.evaluate("document.documentElement.scrollWidth") for frame in page.frames]
    context.close()
    assert faults == [] and max(widths) <= 375
