import pytest
from playwright.sync_api import expect, sync_playwright

from tests.app.serving import PATIENCE
from tests.programs import find_program

expect.set_options(timeout=PATIENCE * 1000 / 4)
# A first request may compile for longer than the page waits. A test's own clock replaces this.
PATIENT_PAGE = f"AbortSignal.timeout = AbortSignal.timeout.bind(AbortSignal, {PATIENCE * 1000})"
# Chromium would start processes for its own toolbar in each test, at 40% of the test's cost.
UNUSED_FEATURES = [
    "InitialWebUI",
    "PreloadTopChromeWebUI",
    "SpareRendererForSitePerProcess",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxPopup",
    "WebUIReloadButton",
]


# Not for the whole session: Playwright keeps an event loop running, which other tests would meet.
@pytest.fixture(scope="module")
def browser():
    path = find_program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        flags = [
            "--disable-gpu",
            "--disable-quic",
            f"--disable-features={','.join(UNUSED_FEATURES)}",
        ]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def visit(browser):
    """Open pages, and afterwards check that none threw, broke its policy or opened a dialog."""
    contexts, problems = [], []

    def note_error(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            problems.append(message.text)

    def open_page(url, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.add_init_script(PATIENT_PAGE)
        page.on("pageerror", problems.append)
        page.on("dialog", problems.append)
        page.on("console", note_error)
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []
