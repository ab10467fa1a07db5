"""The explorer while its server is changed, stalls, or holds it to a key and to limits."""

import signal

import pytest
from playwright.sync_api import expect

import gramvec
from tests.app.serving import KEY, serving
from tests.app.web.pages import address, ask, expect_word, run_command, texts, unlocked, words_of
from tests.app.web.words import ENGLISH
from tests.helpers import wait_until, write_random_model

ANALOGY = {"a": "violin", "b": "violins", "c": "sailor"}
QUESTIONS = {"word": "violin", "first": "violin", "second": "sushi", **ANALOGY}


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    path = write_random_model(tmp_path_factory.mktemp("strict") / "en", ENGLISH)
    with serving(path, "--max-k", 4, "--max-batch", 3, env={"GRAMVEC_API_KEY": KEY}) as server:
        yield server


def expect_all_from(page, server, name, word):
    card = ask(server, f"models/{name}")
    facts = f"{name} · {card['words']} words · {card['dim']} dimensions · {card['fingerprint']}"
    expect(page.locator("#facts")).to_have_text(facts)
    near = ask(server, "neighbors", model=name, word=word, k=30)
    expect(page.locator("#neighbors bdi")).to_have_text(words_of(near)[:10])
    solved = ask(server, "analogy", model=name, k=5, **ANALOGY)
    expect(page.locator("#analogy-answers bdi")).to_have_text(words_of(solved))
    score = ask(server, "similarity", model=name, a="violin", b="sushi")["score"]
    expect(page.locator("#cosine")).to_have_text(f"{score:.3f}")


def swap(server, path, words, **options):
    fingerprint = gramvec.load(write_random_model(path, words, force=True, **options)).fingerprint
    wait_until(lambda: ask(server, f"models/{path.name}")["fingerprint"] == fingerprint)


def test_everything_follows_a_swap_and_a_restart(visit, tmp_path):
    path = write_random_model(tmp_path / "en", ENGLISH)
    with serving(path, "--reload-seconds", 0.05) as server:
        page = visit(address(server, **QUESTIONS))
        expect_all_from(page, server, "en", "violin")

        swap(server, path, ENGLISH[:70], dim=8, seed=1)
        page.locator("#word").fill("sushi")
        expect_all_from(page, server, "en", "sushi")

        swap(server, path, ENGLISH[:75], seed=2)
        page.evaluate("dispatchEvent(new Event('focus'))")
        expect_all_from(page, server, "en", "sushi")

    others = [write_random_model(tmp_path / name, ENGLISH, seed=3) for name in ("big", "small")]
    with serving(*others, port=server.client.base_url.port) as server:
        page.locator("#word").fill("whale")
        expect_all_from(page, server, "big", "whale")
        assert texts(page, "#model option") == ["big", "small"]
        expect(page.get_by_label("Model")).to_be_visible()


def test_a_reply_from_a_worker_with_another_version_is_asked_for_again(visit, strict):
    def answer_as_another_version(route):
        other = {"neighbors": [{"word": "stale", "score": 1}]}
        route.fulfill(json=other, headers={"X-Model-Fingerprint": "0" * 16})

    page = unlocked(visit(strict.url))
    page.route("**/v1/neighbors?*", answer_as_another_version, times=1)
    page.locator("#word").fill("violin")
    expect(page.locator("#neighbors a")).to_have_count(4)
    assert "stale" not in page.content()


def test_a_server_that_hangs(visit, strict):
    page = unlocked(visit(address(strict, word="violin")))
    expect_word(page, "violin")
    page.clock.install()
    panel = page.locator("#word-panel")
    strict.process.send_signal(signal.SIGSTOP)
    try:
        page.locator("#word").fill("sushi")
        expect(panel.locator(".waiting")).to_be_visible()
        page.clock.fast_forward(15_000)
        expect(panel.locator(".problem")).to_contain_text("did not answer in 15 seconds")
        expect(panel.locator(".waiting")).to_be_hidden()
        expect(page.locator("#summary")).to_be_hidden()
    finally:
        strict.process.send_signal(signal.SIGCONT)
    panel.get_by_role("button", name="Try again").click()
    expect_word(page, "sushi")
    expect(panel.locator(".problem")).to_be_hidden()


def test_low_limits_show_fewer_words(visit, strict):
    page = unlocked(visit(address(strict, **QUESTIONS)))
    for found in ("#neighbors a", "#map a", "#analogy-answers a"):
        expect(page.locator(found)).to_have_count(4)


def test_an_api_key_is_asked_for_and_never_shown(visit, strict):
    page = visit(address(strict, word="violin"))
    for attempt, message in (("wrong", "needs a key"), (KEY, "refused")):
        expect(page.locator("#key-message")).to_contain_text(message)
        expect(page.get_by_label("API key")).to_be_focused()
        page.keyboard.type(attempt)
        page.keyboard.press("Enter")
    expect_word(page, "violin")
    expect(page.get_by_label("Model")).to_be_hidden()
    assert KEY not in page.content() + page.url
    assert run_command(page, GRAMVEC_API_KEY=KEY)["word"] == "violin"
    page.reload()
    expect_word(page, "violin")
    page.get_by_role("button", name="Forget key").click()
    expect(page.get_by_label("API key")).to_be_visible()
    expect(page.locator("main")).to_be_hidden()
