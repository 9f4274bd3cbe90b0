"""Chromium, for a test module that has a `service` with the read token "read"."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import press
from tests.support.needs import program

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def visit(browser, service):
    """Opens an address by way of the sign-in. No page may log an error or fetch from elsewhere."""
    faults, pages = [], []

    def logged(message):
        if message.type == "error" and "status of 4" not in message.text:
            faults.append(message.text)

    def start(path, **options):
        page = browser.new_page(base_url=service.url, **options)
        pages.append(page)
        page.set_default_timeout(60_000)
        page.on("console", logged)
        page.on("pageerror", faults.append)
        page.on("request", lambda r: r.url.startswith(service.url) or faults.append(r.url))
        page.goto(path)
        page.get_by_label("Read token").fill("read")
        press(page, "Enter")
        return page

    yield start
    for page in pages:
        page.context.close()
    assert faults == []
