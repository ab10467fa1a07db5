"""The explorer while its server is changed, stalls, or holds it to a key and to limits."""

import signal

import pytest
from playwright.sync_api import expect

import gramvec
from tests.app.serving import KEY, serving
from tests.app.web.pages import address, ask, expect_word, go, run_command, texts, words_of
from tests.app.web.sources import ENGLISH, index_products
from tests.helpers import wait_until, write_random_model


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("strict")


@pytest.fixture(scope="module")
def strict(folder):
    """A read-only server with low limits. The last test stops it."""
    paths = write_random_model(folder / "en", ENGLISH), index_products(folder / "products").path
    flags = "--max-k", 4, "--max-batch", 3, "--reload-seconds", 0.05
    with serving(*paths, *flags, env={"GRAMVEC_API_KEY": KEY}) as server:
        server.client.headers["Authorization"] = f"Bearer {KEY}"
        yield server


def expect_all_from(page, server, name, word):
    card = ask(server, f"models/{name}")
    facts = f"{card['words']} words · {card['dim']} dimensions {card['fingerprint']}"
    expect(page.locator("#facts")).to_contain_text(facts)
    near = ask(server, "neighbors", model=name, word=word, k=4)
    expect(page.locator("#neighbors li:nth-child(-n+4) bdi")).to_have_text(words_of(near))


def test_an_api_key_is_asked_for_and_never_shown(visit, strict):
    page = visit(address(strict, word="violin"))
    page.get_by_role("button", name="Forget key").click()
    expect(page.locator("main")).to_be_hidden()
    for attempt, message in (("wrong", "needs a key"), (KEY, "refused")):
        expect(page.locator("#key-message")).to_contain_text(message)
        expect(page.get_by_label("API key")).to_be_focused()
        page.keyboard.type(f"{attempt}\n")
    expect_word(page, "violin")
    expect(page.get_by_label("Model")).to_be_hidden()
    assert KEY not in page.content() + page.url
    assert run_command(page)["word"] == "violin"
    page.reload()
    expect_word(page, "violin")


def test_low_limits_show_fewer_words(visit, strict):
    page = visit(address(strict, word="violin"))
    expect(page.locator("#map a")).to_have_count(4)
    go(page, a="violin", b="violins", c="sailor")
    expect(page.locator("#analogy-answers a")).to_have_count(4)


def test_a_late_reply_and_one_from_another_version_are_not_shown(visit, strict):
    page, held = visit(address(strict, view="words"), afresh=True), []
    page.route("**/v1/neighbors?word=sushi*", lambda route: held.append(route))
    with page.expect_request("**/v1/neighbors?word=sushi*"):
        page.locator("#word").fill("sushi")

    def answer_as_another_version(route):
        other = {"neighbors": [{"word": "stale", "score": 1}]}
        route.fulfill(json=other, headers={"X-Model-Fingerprint": "0" * 16})

    page.route("**/v1/neighbors?word=violin*", answer_as_another_version, times=1)
    with page.expect_event("requestfailed", lambda request: "sushi" in request.url):
        page.locator("#word").fill("violin")
    expect(page.locator("#neighbors a")).to_have_count(4)
    held[0].continue_()
    expect_word(page, "violin")
    assert "stale" not in page.content()


def test_a_read_only_collection_which_is_swapped(visit, strict, folder):
    page = visit(address(strict, q="violin"))
    expect(page.locator(".hit")).to_have_count(3)
    assert page.locator(":is(#add, .hit button, .by-meaning, #blend):visible").count() == 0

    records = [{"sku": "v9", "title": "Old violin", "brand": "", "about": "", "shop": "Cremona"}]
    fingerprint = index_products(folder / "products", records, force=True).fingerprint
    wait_until(lambda: ask(strict, "search", q="violin")["fingerprint"] == fingerprint)
    page.locator("#q").fill("violins")
    expect(page.locator(".hit h2")).to_have_text(["Old violin"])
    assert texts(page, "#facts") == [f"products · 1 record · spelling {fingerprint}"]
    assert texts(page, "#filter-field option") == list(records[0])

    # While writes keep coming, no reply is of the version that the page last heard of.
    def answer_as_after_a_write(route):
        reply = route.fetch()
        route.fulfill(response=reply, headers=reply.headers | {"x-model-fingerprint": "0" * 16})

    page.route("**/v1/search?*", answer_as_after_a_write)
    page.locator("#q").fill("old")
    expect(page.locator("#hits-summary")).to_contain_text("1 hit for “old”")


def test_a_server_that_hangs(visit, strict):
    page = visit(address(strict, word="violin"))
    expect_word(page, "violin")
    page.evaluate("""() => {
        const clock = new AbortController();
        AbortSignal.timeout = () => clock.signal;
        window.runOut = () => {
            clock.abort();
            AbortSignal.timeout = () => new AbortController().signal;
        };
    }""")
    panel = page.locator("#word-panel")
    strict.process.send_signal(signal.SIGSTOP)
    try:
        page.locator("#word").fill("sushi")
        expect(panel.locator(".waiting")).to_be_visible()
        page.evaluate("runOut()")
        expect(panel.locator(".problem")).to_contain_text("did not answer in 15 seconds")
        expect(panel.locator(".waiting")).to_be_hidden()
        expect(page.locator("#summary")).to_be_hidden()
    finally:
        strict.process.send_signal(signal.SIGCONT)
    panel.get_by_role("button", name="Try again").click()
    expect_word(page, "sushi")


def test_everything_follows_a_swap_a_stop_and_a_restart(visit, strict, folder):
    def swap(words, **options):
        model = gramvec.load(write_random_model(folder / "en", words, force=True, **options))
        wait_until(lambda: ask(strict, "models/en")["fingerprint"] == model.fingerprint)

    page = visit(address(strict, word="violin"))
    expect_all_from(page, strict, "en", "violin")
    swap(ENGLISH[:70], dim=8, seed=1)
    page.locator("#word").fill("sushi")
    expect_all_from(page, strict, "en", "sushi")
    swap(ENGLISH[:75], seed=2)
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect_all_from(page, strict, "en", "sushi")

    strict.process.terminate()
    strict.process.wait()
    page.keyboard.press("Enter")
    expect(page.locator("#word-panel .problem")).to_contain_text("cannot be reached")
    expect(page.locator("#summary")).to_be_hidden()

    others = [write_random_model(folder / name, ENGLISH, seed=3) for name in ("big", "small")]
    with serving(*others, port=strict.client.base_url.port) as server:
        page.locator("#word").fill("whale")
        expect_all_from(page, server, "big", "whale")
        assert texts(page, "#model:visible option") == ["big", "small"]
        assert texts(page, "#views a:visible") == ["Words", "Analogy", "Compare"]
