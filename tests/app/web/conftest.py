"""One server for all of the explorer's tests, and one browser with one tab for each module."""

import itertools

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.app.serving import KEY, PATIENCE, serving
from tests.app.web.pages import DESKTOP, move
from tests.app.web.sources import write_collections, write_models
from tests.programs import find_program

expect.set_options(timeout=PATIENCE * 1000 / 4)
# A first request may compile for longer than the page waits.
PATIENT_PAGE = f"AbortSignal.timeout = AbortSignal.timeout.bind(AbortSignal, {PATIENCE * 1000})"
VISITS = itertools.count()


@pytest.fixture(scope="session")
def models(tmp_path_factory, model_path):
    return write_models(tmp_path_factory.mktemp("explorer"), model_path)


@pytest.fixture(scope="session")
def server(tmp_path_factory, models, model_path):
    collections = write_collections(tmp_path_factory.mktemp("explorer"), model_path)
    folders = *collections, *models.values()
    with serving(*folders, "--writable", env={"GRAMVEC_API_KEY": KEY}) as running:
        running.client.headers["Authorization"] = f"Bearer {KEY}"
        yield running


# Not for the whole session: Playwright keeps an event loop running, which other tests would meet.
@pytest.fixture(scope="module")
def driver():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def browser(driver):
    # The shell draws no window of its own, and so takes far less time than the whole browser.
    path = find_program("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    return driver.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(scope="module")
def tab(browser):
    """A page, and the list of what it threw, what broke its policy, and the dialogs it opened."""
    page, problems = browser.new_page(), []

    def note_error(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            problems.append(message.text)

    page.set_default_timeout(PATIENCE * 1000 / 4)
    page.add_init_script(PATIENT_PAGE)
    for event in ("pageerror", "dialog"):
        page.on(event, lambda problem: problems.append(problem))
    page.on("console", note_error)
    yield page, problems
    browser.close()


@pytest.fixture
def visit(tab):
    """Open an address. The page is loaded only for another server or size, or if `afresh`."""
    page, problems = tab

    def load(url, size=DESKTOP, afresh=False):
        root, _, fragment = url.partition("#")
        if not afresh and page.url.startswith(root) and page.viewport_size == size:
            page.evaluate("document.activeElement.blur()")
            move(page, "", fragment)  # The empty address clears the last test's questions.
            return page
        page.set_viewport_size(size)
        # If only the fragment differed, nothing would be loaded.
        page.goto(f"{root}?{next(VISITS)}#{fragment}")
        if not page.evaluate("sessionStorage.getItem('gramvec-api-key')"):
            page.get_by_label("API key").fill(KEY)
            page.keyboard.press("Enter")
        expect(page.locator("main")).not_to_have_attribute("hidden", "")
        return page

    problems.clear()
    yield load
    page.unroute_all()
    assert problems == []
