"""The explorer in a real browser, against a real server."""

import itertools
import json
import os
import subprocess
from urllib.parse import urlencode

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.app.serving import serving
from tests.app.web.words import AWKWARD
from tests.programs import find_program

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}


def address(server, **fields):
    return f"{server.url}/#{urlencode(fields)}"


def ask(server, route, model="english", **parameters):
    reply = server.client.get(f"/v1/{route}", params={"model": model, **parameters})
    return reply.raise_for_status().json()


def expect_word(page, key):
    expect(page.locator("#summary h2")).to_have_text(key)


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def run_command(page, panel="#word-panel", **variables):
    find_program("curl")
    command = page.locator(f"{panel} pre").text_content()
    assert command.isprintable()
    variables["PATH"] = os.environ["PATH"]
    return json.loads(subprocess.check_output(["sh", "-c", command], env=variables, timeout=60))


def test_a_typed_word_shows_what_the_api_answers(visit, server):
    page = visit(server.url)
    expect(page.locator("#word")).to_be_focused()
    page.keyboard.type("Goverment")
    expect_word(page, "goverment")

    answer = ask(server, "neighbors", word="goverment", k=30)
    nearest = answer["neighbors"][:10]
    assert texts(page, "#neighbors bdi") == [each["word"] for each in nearest]
    assert texts(page, "#neighbors .score") == [f"{each['score']:.3f}" for each in nearest]
    assert texts(page, ".status") == ["composed"]
    assert texts(page, "#coverage") == [f"coverage {answer['coverage']:.0%}"]
    ngrams = ask(server, "compose", word="goverment")["ngrams"]
    assert texts(page, "#ngrams bdi") == [each["ngram"] for each in ngrams]
    assert texts(page, "#ngrams .seen bdi") == [each["ngram"] for each in ngrams if each["seen"]]
    assert run_command(page)["neighbors"] == answer["neighbors"]


def test_repair_names_its_spelling_and_is_kept_by_links(visit, server):
    page = visit(address(server, word="goverment"))
    page.get_by_label("Repair typos").check()
    expect(page.locator(".status")).to_have_text("repaired")
    assert run_command(page)["spelling"] == "government"
    page.locator("#summary a").click()
    expect_word(page, "government")
    page.reload()
    expect(page.locator(".status")).to_have_text("known")
    expect(page.get_by_label("Repair typos")).to_be_checked()


def test_the_map_and_the_back_button(visit, server):
    page = visit(server.url)
    for text in ("viol", "violin"):
        page.locator("#word").fill(text)
        expect_word(page, text)
    label = page.locator("#map a").nth(3)
    word = label.text_content()
    label.click()
    expect_word(page, word)
    expect(page.locator("#word")).to_have_value(word)
    page.go_back()
    expect_word(page, "violin")
    page.go_back()
    expect(page.locator(".idle")).to_be_visible()


def test_the_keyboard_follows_neighbours(visit, server):
    page = visit(address(server, word="violin"))
    page.locator("#neighbors a").first.focus()
    page.keyboard.press("Enter")
    expect_word(page, ask(server, "neighbors", word="violin", k=30)["neighbors"][0]["word"])
    page.keyboard.press("Tab")
    expect(page.locator("#neighbors a").first).to_be_focused()


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_labels_stay_apart_and_nothing_scrolls_sideways(visit, server, device):
    page = visit(server.url, **device)
    for model, word, least in (("english", "parliament", 25), ("awkward", "w" * 200, 13)):
        page.goto(address(server, model=model, word=word))
        expect_word(page, word)
        measure = "nodes => nodes.map(node => node.getBoundingClientRect().toJSON())"
        frame, *boxes = page.locator("#map, #map .label:visible").evaluate_all(measure)
        assert len(boxes) >= least
        for box in boxes:
            assert frame["left"] <= box["left"] < box["right"] <= frame["right"]
            assert frame["top"] <= box["top"] < box["bottom"] <= frame["bottom"]
        for a, b in itertools.combinations(boxes, 2):
            beside = a["right"] <= b["left"] or b["right"] <= a["left"]
            assert beside or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_the_projection_keeps_groups_together(visit, server):
    chance = np.random.default_rng(0)
    groups = np.arange(30) % 3
    vectors = chance.standard_normal((3, 50))[groups] + 0.5 * chance.standard_normal((30, 50))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    page = visit(server.url)
    project = "async vectors => (await import('/static/projection.js')).project(vectors)"
    points = np.array(page.evaluate(project, vectors.tolist()))
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    together = groups[:, None] == groups
    assert distances[together].max() < distances[~together].min()
    assert page.evaluate(project, [[1, 0]] * 3) == [[0.5, 0.5]] * 3


def test_awkward_words_stay_text_on_the_page_and_in_the_shell(visit, server):
    page = visit(address(server, model="awkward", word="start"))
    for word in AWKWARD:
        page.locator("#word").fill(word)
        page.keyboard.press("Enter")
        expect_word(page, word)
        assert sorted(texts(page, "#map bdi")) == sorted(AWKWARD)
        assert page.locator("main script, main img").count() == 0
        assert run_command(page)["word"] == word
    page.locator("#map a", has_text="a&b=c").click()
    expect_word(page, "a&b=c#d+%41")


def test_japanese_is_searched_only_once_composed(visit, server):
    page = visit(address(server, model="japanese"))
    expect(page.locator("#examples a")).to_have_text(["東京", "音楽"])
    searches = []
    page.on("request", lambda request: "neighbors" in request.url and searches.append(request.url))
    page.clock.install()
    input_method = page.context.new_cdp_session(page)
    for text in ("と", "とうきょう", "東京"):
        ends = {"selectionStart": len(text), "selectionEnd": len(text)}
        input_method.send("Input.imeSetComposition", {"text": text, **ends})
        expect(page.locator("#word")).to_have_value(text)
        page.clock.run_for(1000)
    input_method.send("Input.insertText", {"text": "東京"})
    expect_word(page, "東京")
    assert len(searches) == 1
    assert "'word=東京'" in page.locator("#word-panel pre").text_content()
    assert run_command(page)["status"] == "known"


def test_a_late_reply_does_not_replace_a_newer_one(visit, server):
    page = visit(server.url)
    held = []
    page.route("**/v1/neighbors?word=sushi*", lambda route: held.append(route))
    with page.expect_request("**/v1/neighbors?word=sushi*"):
        page.locator("#word").fill("sushi")
    with page.expect_event("requestfailed", lambda request: "neighbors" in request.url):
        page.locator("#word").fill("violin")
    expect_word(page, "violin")
    held[0].continue_()
    expect(page.locator("#word-panel .problem")).to_be_hidden()


def test_analogies(visit, server):
    page = visit(server.url)
    words = {"a": "violin", "b": "violins", "c": "sailor"}
    for name, word in words.items():
        page.locator(f"#{name}").fill(word)
    page.keyboard.press("Enter")
    answers = ask(server, "analogy", k=5, **words)["neighbors"]
    expect(page.locator("#analogy-answers bdi")).to_have_text([each["word"] for each in answers])
    assert run_command(page, "#analogy-panel")["neighbors"] == answers
    page.locator("#c").fill("東京")
    page.keyboard.press("Enter")
    expect(page.locator("#analogy-note")).to_contain_text("knows nothing of 東京")
    assert texts(page, "#analogy-answers li") == []


def test_choosing_a_model_and_words_that_it_lacks(visit, server):
    page = visit(address(server, word="東京"))
    expect(page.locator(".status")).to_have_text("empty")
    expect(page.locator("#map")).to_be_hidden()
    page.get_by_label("Model").select_option("japanese")
    expect(page.locator(".status")).to_have_text("known")
    expect(page.locator("#map a").first).to_be_visible()
    page.goto(address(server, model="lonely", word="one"))
    expect(page.locator("#map a")).to_have_text(["two"])
    expect(page.locator("#ngrams-note")).to_contain_text("has none")


def test_errors_are_shown_and_pass(visit, server):
    page = visit(address(server, model="retired", word="violin"))
    problem = page.locator("#word-panel .problem")
    expect(problem).to_contain_text("english")
    page.get_by_label("Model").select_option("english")
    expect_word(page, "violin")
    page.locator("#word").fill("x" * 1001)
    expect(problem).to_contain_text("1,001 characters")
    expect(page.locator("#summary")).to_be_hidden()

    page.route("**/v1/**", lambda route: route.abort())
    page.goto(address(server, word="sushi"))
    expect(problem).to_contain_text("cannot be reached")
    page.reload()
    expect(page.locator("#connection")).to_contain_text("cannot be reached")
    page.unroute("**/v1/**")
    page.get_by_role("button", name="Try again").click()
    expect_word(page, "sushi")


def test_low_limits_show_fewer_words(visit, models):
    with serving(models["english"], "--max-k", 4, "--max-batch", 3) as strict:
        page = visit(address(strict, word="violin", a="violin", b="violins", c="sailor"))
        expect(page.locator("#neighbors a")).to_have_count(4)
        expect(page.locator("#map a")).to_have_count(2)
        expect(page.locator("#analogy-answers a")).to_have_count(4)


def test_dark_mode(visit, server):
    page = visit(server.url)
    body = page.locator("body")
    light = body.evaluate("body => getComputedStyle(body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    expect(body).not_to_have_css("background-color", light)


def test_an_api_key_is_asked_for_and_never_shown(visit, models):
    key = "open-sesame"
    with serving(models["english"], env={"GRAMVEC_API_KEY": key}) as locked:
        page = visit(address(locked, word="violin"))
        for attempt, message in (("wrong", "needs a key"), (key, "refused")):
            expect(page.locator("#key-message")).to_contain_text(message)
            page.get_by_label("API key").fill(attempt)
            page.keyboard.press("Enter")
        expect_word(page, "violin")
        expect(page.get_by_label("Model")).to_be_hidden()
        assert key not in page.content() + page.url
        assert run_command(page, GRAMVEC_API_KEY=key)["word"] == "violin"
        page.reload()
        expect_word(page, "violin")
        page.get_by_role("button", name="Forget key").click()
        expect(page.get_by_label("API key")).to_be_visible()
        expect(page.locator("main")).to_be_hidden()
