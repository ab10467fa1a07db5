"""The explorer's view of a model, in a real browser, against a real server."""

import itertools
import json

import numpy as np
import pytest
from playwright.sync_api import expect

import gramvec
from tests.app.serving import PATIENCE, serving
from tests.app.web import pages
from tests.app.web.pages import PHONE, address, expect_word, run_command, texts, words_of
from tests.app.web.words import AWKWARD, ENGLISH, JAPANESE
from tests.helpers import write_random_model

ANALOGY = {"a": "violin", "b": "violins", "c": "sailor"}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explorer")
    cased = ["king", "man", "woman", "Paris", "PARIS"]
    recipes = {
        "english": (ENGLISH, {"tokenizer": "words"}),
        "unicode": ([*ENGLISH, "newyork", "email"], {"tokenizer": "unicode"}),
        "japanese": (JAPANESE, {"tokenizer": "words", "minn": 1, "maxn": 3}),
        "sudachi": (JAPANESE, {"tokenizer": "sudachi", "minn": 1, "maxn": 3}),
        "awkward": (AWKWARD, {"tokenizer": "whitespace"}),
        "cased": (cased, {"tokenizer": "whitespace"}),
        "lonely": (["one", "two"], {"minn": 0, "maxn": 0, "buckets": 0}),
    }
    return {
        name: write_random_model(folder / name, words, **options)
        for name, (words, options) in recipes.items()
    }


@pytest.fixture(scope="module")
def server(models):
    with serving(*models.values()) as running:
        yield running


def ask(server, route, model="english", **parameters):
    return pages.ask(server, route, model=model, **parameters)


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
    expect(page.locator("#views a:visible")).to_have_text(["Words", "Analogy", "Compare"])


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
    expect(page.locator("#examples")).to_be_visible()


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
        assert not pages.scrolls_sideways(page)


def test_the_projection_keeps_groups_together(visit, server):
    chance = np.random.default_rng(0)
    groups = np.arange(30) % 3
    vectors = chance.standard_normal((3, 50))[groups] + 0.5 * chance.standard_normal((30, 50))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    page = visit(server.url)
    project = "async vectors => (await import('/static/words/projection.js')).project(vectors)"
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


def test_awkward_texts_stay_text_on_the_page_and_in_the_shell(visit, server, models):
    text = " ".join([*AWKWARD, "\U000e0001\u2028\\"])
    page = visit(address(server, model="awkward", word=text, first=text, second="it's"))
    expect(page.locator("#first-tokens a")).to_have_count(len(AWKWARD) + 1)
    expect(page.locator(".status")).to_have_text("text")
    assert texts(page, "#tokens bdi")[:-1] == texts(page, "#first-tokens a")[:-1] == AWKWARD
    assert page.locator("main script, main img").count() == 0
    sent = run_command(page, "#compare-panel")["data"][0]["embedding"]
    wanted = gramvec.unit(gramvec.load(models["awkward"]).embed([text]))[0]
    np.testing.assert_allclose(sent, wanted, atol=1e-5)


def test_japanese_is_searched_only_once_composed(visit, server):
    page = visit(address(server, model="japanese"))
    expect(page.locator("#examples")).to_be_visible()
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


def test_choosing_a_model_and_words_that_it_lacks(visit, server):
    page = visit(address(server, word="東京"))
    expect(page.locator(".status")).to_have_text("empty")
    expect(page.locator("#map")).to_be_hidden()
    page.get_by_label("Model").select_option("japanese")
    expect(page.locator(".status")).to_have_text("known")
    expect(page.locator("#map a").first).to_be_visible()
    page.goto(address(server, model="lonely", word="one"))
    expect(page.locator("#map a")).to_have_text(["two"])


def test_errors_are_shown_and_pass(visit, server):
    page = visit(address(server, model="retired", word="violin"))
    problem = page.locator("#word-panel .problem")
    expect(page.locator("#connection")).to_contain_text("“retired” is not served")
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


def test_dark_mode(visit, server):
    page = visit(server.url)
    body = page.locator("body")
    light = body.evaluate("body => getComputedStyle(body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    expect(body).not_to_have_css("background-color", light)


def test_the_look_alike_switch(visit, server):
    page = visit(address(server, word="violin"))
    expect(page.locator("#neighbors bdi").first).to_have_text("violins")
    page.get_by_label("Hide look-alikes").check()
    answer = ask(server, "neighbors", word="violin", k=30, lookalikes=False)
    assert "violins" not in words_of(answer)
    expect(page.locator("#neighbors bdi")).to_have_text(words_of(answer)[:10])
    assert run_command(page) == answer

    page.locator("#word").fill("violin concert")
    expect_word(page, "violin concert")
    assert not {"violin", "concert"} & set(texts(page, "#map a"))


def test_several_words_are_treated_as_a_text(visit, server, models):
    page = visit(server.url)
    for name, text, tokens in [
        ("english", "Violin concert", ["violin", "concert"]),
        ("unicode", "new york", ["new", "york"]),
        ("japanese", "京都の寺院", ["京都", "の", "寺院"]),
        ("sudachi", "京都の寺院", ["京都", "の", "寺院"]),
    ]:
        page.goto(address(server, model=name, word=text))
        expect(page.locator("#word-panel pre")).to_contain_text(f'"model":"{name}"')
        expect(page.locator("#summary")).to_contain_text(f"a text of {len(tokens)} words")
        assert texts(page, "#tokens bdi") == tokens
        model = gramvec.load(models[name])
        nearest = [each.word for each in model.neighbors(model.embed([text])[0], 30)]
        assert texts(page, "#neighbors bdi") == nearest[:10]
        assert words_of(run_command(page)["data"][0]) == nearest
    page.goto(address(server, model="unicode", word="E-mail"))
    expect_word(page, "email")


def test_did_you_mean_keeps_what_it_does_not_mend(visit, server):
    typed = "😀 Goverment, ministre 40"
    page = visit(address(server, word=typed))
    answer = ask(server, "correct", text=typed)
    assert answer["changes"]
    suggestion = page.locator("#word-correction a")
    expect(suggestion).to_have_text(answer["text"])
    assert texts(page, "#word-correction strong") == [e["replacement"] for e in answer["changes"]]
    suggestion.click()
    expect_word(page, answer["text"])
    expect(suggestion).to_be_hidden()


def test_hints_fit_the_model(visit, server):
    page = visit(address(server, model="cased", word="King"))
    summary = page.locator("#summary")
    expect(summary).to_contain_text("tells cases apart, and knows king.")
    page.locator("#word").fill("paris")
    expect(summary).to_contain_text("knows Paris and PARIS.")
    page.goto(address(server, model="english", word="Violin"))
    expect_word(page, "violin")
    expect(summary).not_to_contain_text("cases")

    for word, shown in (("", "whole words only"), ("one", "known"), ("three", "whole words only")):
        page.goto(address(server, model="lonely", word=word))
        expect(summary if word else page.locator("#invitation")).to_contain_text(shown)
        visible = page.locator("main").inner_text().lower()
        assert "n-gram" not in visible
        assert "coverage" not in visible


def test_examples_are_the_models_own(visit, server):
    page = visit(address(server, model="cased"))
    page.locator("#analogy-example a").click()
    expect(page.locator("#b")).to_have_value("king")
    expect(page.locator("#analogy-answers")).to_be_visible()

    page.goto(address(server, model="japanese"))
    expect(page.locator("#examples a", has_text="京").first).to_be_visible()
    assert set(texts(page, "#examples a")) <= set(JAPANESE)
    expect(page.locator("#analogy-example")).to_have_attribute("aria-busy", "false")
    assert "king" not in page.locator("main").inner_text()
    assert page.locator("#analogy [placeholder]").count() == 0


def test_an_analogy_answers_the_words_shown(visit, server):
    page = visit(server.url)
    answers = page.locator("#analogy-answers bdi")
    for name, word in ANALOGY.items():
        page.locator(f"#{name}").fill(word)
    page.keyboard.press("Enter")
    solved = ask(server, "analogy", k=5, **ANALOGY)
    expect(answers).to_have_text(words_of(solved))
    assert run_command(page, "#analogy-panel") == solved

    page.locator("#c").fill("goverment")
    page.get_by_label("Repair typos").check()
    expect(page.locator("#analogy-note")).to_contain_text("goverment was repaired")
    expect(page.locator("#c")).to_have_value("goverment")
    solved = ask(server, "analogy", k=5, repair=True, **{**ANALOGY, "c": "goverment"})
    expect(answers).to_have_text(words_of(solved))

    page.locator("#c").fill("東京")
    expect(page.locator("#analogy-note")).to_contain_text("knows nothing of 東京")
    expect(answers).to_have_count(0)
    page.locator("#c").fill("")
    expect(page.locator("#analogy-panel .answer")).to_be_hidden()


def test_two_texts_are_compared(visit, server, models):
    first, second = "Violin concert, goverment", "violins 東京"
    page = visit(address(server, model="unicode"))
    page.get_by_label("First text", exact=True).fill(first)
    page.get_by_label("Second text", exact=True).fill(second)
    model = gramvec.load(models["unicode"])
    a, b = gramvec.unit(model.embed([first, second]))
    expect(page.locator("#cosine")).to_have_text(f"{a @ b:.3f}")
    assert texts(page, "#first-tokens a") == ["violin", "concert", "goverment"]
    nearest = f"violin {model.similarity('violin', 'violins'):.2f}"
    assert texts(page, "#second-tokens :is(.score, .note)") == [nearest, "empty"]

    page.get_by_label("Repair typos").check()
    expect(page.locator("#first-tokens")).to_contain_text("→ government")
    a, b = gramvec.unit(model.embed([first, second], repair=True))
    expect(page.locator("#cosine")).to_have_text(f"{a @ b:.3f}")
    page.locator("#second").fill("東京")
    expect(page.locator("#compare-summary")).to_contain_text("No word of the second text")


def test_answers_come_into_view_on_a_small_screen(visit, server):
    page = visit(address(server, word="violin"), **PHONE)
    expect_word(page, "violin")
    for fields, button, answer in [
        (ANALOGY, "Solve", "#analogy-answers"),
        ({"first": "violin", "second": "sushi"}, "Compare", "#compare-tokens"),
    ]:
        for name, text in fields.items():
            page.locator(f"#{name}").fill(text)
        submit = page.get_by_role("button", name=button)
        submit.evaluate("button => button.scrollIntoView({block: 'end'})")
        submit.tap()
        expect(page.locator(answer)).to_be_in_viewport(ratio=1)
    assert not pages.scrolls_sideways(page)


def test_the_keyboard_has_a_short_way_and_the_focus_follows(visit, server):
    page = visit(address(server, word="violin", **ANALOGY), viewport={"width": 900, "height": 500})
    expect_word(page, "violin")
    expect(page.locator("#analogy-answers a")).to_have_count(5)
    focused = page.locator(":focus")

    page.locator("#word").focus()
    for _ in range(6):  # two switches, the list, the map, Copy
        page.keyboard.press("Tab")
    expect(page.locator("#a")).to_be_focused()

    page.locator("#analogy-answers a").first.focus()
    page.keyboard.press("ArrowRight")
    word = page.locator("#analogy-answers bdi").nth(1).text_content()
    page.keyboard.press("Enter")
    expect_word(page, word)
    expect(page.locator("#summary")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Tab")
    expect(page.locator("#neighbors a").first).to_be_focused()

    page.keyboard.press("End")
    expect(focused).to_be_in_viewport(ratio=1)
    page.keyboard.press("Enter")
    expect_word(page, words_of(ask(server, "neighbors", word=word, k=30))[9])
    page.keyboard.press("Tab")
    expect(page.locator("#neighbors a").first).to_be_focused()

    page.get_by_role("link", name="Compare").press("Enter")
    expect(page.locator("#first")).to_be_focused()
    expect(focused).to_be_in_viewport(ratio=1)


def test_swaggers_examples_run_as_offered_offline_and_with_several_models(browser, server):
    page, outside = browser.new_page(), []
    page.set_default_timeout(PATIENCE * 1000 / 4)

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(str(server.url)), refuse)
    page.goto(f"{server.url}/docs")
    page.wait_for_selector(".opblock")
    answers = {}
    # One of each kind: query parameters, a body and a path parameter.
    for name in ("get_neighbors", "create_embeddings", "get_model"):
        block = page.locator(f'.opblock[id$="-{name}"]')
        block.locator(".opblock-summary-control").dispatch_event("click")
        block.locator(".try-out__btn").dispatch_event("click")
        path = block.locator(".opblock-summary-path").get_attribute("data-path")
        with page.expect_response(lambda reply: "/docs" not in reply.url) as caught:
            block.locator(".execute").dispatch_event("click")
        reply = caught.value
        assert reply.status == 200, (reply.url, reply.text())
        answers[reply.request.method, path] = reply.text()
        block.locator(".opblock-summary-control").dispatch_event("click")
    assert json.loads(answers["GET", "/v1/neighbors"])["neighbors"]
    assert outside == []
    page.close()
