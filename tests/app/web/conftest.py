import pytest
from playwright.sync_api import expect, sync_playwright

from tests.app.serving import PATIENCE, serving
from tests.app.web.words import AWKWARD, JAPANESE
from tests.helpers import TOPIC_WORDS, write_random_model
from tests.programs import find_program

expect.set_options(timeout=PATIENCE * 1000 / 4)


# Not for the whole session: Playwright keeps an event loop running, which other tests would meet.
@pytest.fixture(scope="module")
def browser():
    path = find_program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explorer")
    english = [word for words in TOPIC_WORDS.values() for word in words]
    return {
        "english": write_random_model(folder / "english", english),
        "japanese": write_random_model(folder / "japanese", JAPANESE, minn=1, maxn=3),
        "awkward": write_random_model(folder / "awkward", AWKWARD, tokenizer="whitespace"),
        "lonely": write_random_model(folder / "lonely", ["one", "two"], minn=0, maxn=0, buckets=0),
    }


@pytest.fixture(scope="module")
def server(models):
    with serving(*models.values()) as running:
        running.client.get("/v1/vector?word=goverment&repair=true&model=english").raise_for_status()
        yield running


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
        page.on("pageerror", problems.append)
        page.on("dialog", problems.append)
        page.on("console", note_error)
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []
