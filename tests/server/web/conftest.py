import shutil

import pytest


@pytest.fixture(scope="module")
def browser(need):
    """Not for the whole session: Playwright keeps an event loop running in this thread."""
    need("chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))
