"""The explorer's views of a model, in a real browser, against a real server."""

import itertools
import json
import re

import numpy as np
from playwright.sync_api import expect

import gramvec
from tests.app.serving import KEY, PATIENCE
from tests.app.web import pages
from tests.app.web.pages import (
    DESKTOP,
    PHONE,
    address,
    expect_word,
    go,
    run_command,
    texts,
    words_of,
)
from tests.app.web.sources import AWKWARD, JAPANESE

ANALOGY = {"a": "violin", "b": "violins", "c": "sailor"}


def ask(server, route, model="english", **parameters):
    return pages.ask(server, route, model=model, **parameters)


def test_a_typed_word_shows_what_the_api_answers(visit, server):
    page = visit(address(server, view="words"), afresh=True)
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


def test_repair_is_advised_only_where_it_helps(visit, server):
    page = visit(address(server, word="goverment"))
    line = page.locator("#word-correction")
    line.get_by_role("link", name="Switch repair on").click()
    expect(page.locator(".status")).to_have_text("repaired")
    expect(page.get_by_label("Repair typos")).to_be_checked()
    assert run_command(page)["spelling"] == "government"
    page.locator("#summary a").click()
    expect_word(page, "government")
    assert "repair=true" in page.url
    for word in ("violinconcert", "???", "12345678"):
        go(page, word=word)
        expect_word(page, word)
        assert "repair" not in page.locator("main").inner_text()

    typed = "😀 Goverment, ministre 40"
    go(page, word=typed)
    answer = ask(server, "correct", text=typed)
    expect(page.locator("#suggestion a")).to_have_text(answer["text"])
    assert texts(page, "#suggestion strong") == [e["replacement"] for e in answer["changes"]] != []
    page.locator("#suggestion a").click()
    expect_word(page, answer["text"])
    expect(page.locator("#suggestion")).to_be_hidden()


def test_back_goes_one_step_and_each_view_keeps_its_question(visit, server):
    page = visit(address(server, view="words"))
    for text in ("viol", "violin"):
        page.locator("#word").fill(text)
        expect_word(page, text)
    label = page.locator("#map a").nth(3)
    word = label.text_content()
    label.click()
    expect_word(page, word)
    page.locator("#word").press("End")
    page.keyboard.type(" ")
    page.wait_for_timeout(250)  # A pause after the space, which changes no question.
    page.keyboard.type("sushi\n")
    expect_word(page, f"{word} sushi")
    page.get_by_role("link", name="Search").click()
    expect(page.locator("#q")).to_be_focused()
    for earlier in (f"{word} sushi", word, "violin"):
        page.go_back()
        expect_word(page, earlier)
    page.go_back()
    expect(page.locator("#examples")).to_be_visible()


def test_the_maps_labels_stay_apart_and_nothing_scrolls_sideways(visit, server):
    page = visit(address(server))
    cases = ("english", "parliament", 25), ("awkward", "w" * 200, 13)
    for size, (model, word, least) in itertools.product((DESKTOP, PHONE), cases):
        page.set_viewport_size(size)
        go(page, model=model, word=word)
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
    page = visit(address(server, view="words"))
    project = "async vectors => (await import('/static/words/projection.js')).project(vectors)"
    points = np.array(page.evaluate(project, vectors.tolist()))
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    together = groups[:, None] == groups
    assert distances[together].max() < distances[~together].min()
    assert page.evaluate(project, [[1, 0]] * 3) == [[0.5, 0.5]] * 3


def test_awkward_words_and_texts_stay_text_on_the_page_and_in_the_shell(visit, server, models):
    page = visit(address(server, model="awkward", word="start"))
    # The map shows them all, and the search view's test runs a command for each.
    for word in AWKWARD[1:3]:
        page.locator("#word").fill(word)
        expect_word(page, word)
        assert sorted(texts(page, "#map bdi")) == sorted(AWKWARD)
        assert page.locator("main script, main img").count() == 0
        assert run_command(page)["word"] == word
    page.locator("#map a", has_text="a&b=c").click()
    expect_word(page, "a&b=c#d+%41")

    text = " ".join([*AWKWARD, "\U000e0001\u2028\\"])
    go(page, model="awkward", word=text, first=text, second="it's")
    expect(page.locator(".status")).to_have_text("text")
    page.get_by_role("link", name="Compare").click()
    expect(page.locator("#first-tokens a")).to_have_count(len(AWKWARD) + 1)
    assert texts(page, "#first-tokens a")[:-1] == AWKWARD
    assert page.locator("main script, main img").count() == 0
    a, b = gramvec.unit(gramvec.load(models["awkward"]).embed([text, "it's"]))
    np.testing.assert_allclose(run_command(page, "#compare-panel")["score"], a @ b, atol=1e-5)


def test_choosing_a_model_and_errors_that_pass(visit, server):
    page = visit(address(server, model="retired", word="東京"))
    expect(page.locator("#connection")).to_contain_text("“retired” is not served")
    page.get_by_label("Model").select_option("english")
    expect(page.locator(".status")).to_have_text("empty")
    expect(page.locator("#map")).to_be_hidden()
    page.get_by_label("Model").select_option("japanese")
    expect(page.locator("#map a").first).to_be_visible()
    assert "'word=東京'" in page.locator("#word-panel pre").text_content()
    go(page, model="lonely", word="one")
    expect(page.locator("#map a")).to_have_text(["two"])

    page.route("**/v1/**", lambda route: route.abort())
    page.reload()
    expect(page.locator("#connection")).to_contain_text("cannot be reached")
    page.unroute("**/v1/**")
    page.get_by_role("button", name="Try again").click()
    expect_word(page, "one")


def test_dark_mode(visit, server):
    page = visit(address(server, view="words"))
    body = page.locator("body")
    light = body.evaluate("body => getComputedStyle(body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    expect(body).not_to_have_css("background-color", light)
    page.emulate_media(color_scheme="light")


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
    page = visit(address(server, view="words"))
    for name, text, tokens in [
        ("english", "Violin concert", ["violin", "concert"]),
        ("unicode", "new york", ["new", "york"]),
        ("japanese", "京都の寺院", ["京都", "の", "寺院"]),
        ("sudachi", "京都の寺院", ["京都", "の", "寺院"]),
    ]:
        go(page, model=name, word=text)
        expect(page.locator("#word-panel pre")).to_contain_text(f'"model":"{name}"')
        expect(page.locator("#summary")).to_contain_text(f"a text of {len(tokens)} words")
        assert texts(page, "#tokens bdi") == tokens
        model = gramvec.load(models[name])
        nearest = [each.word for each in model.neighbors(model.embed([text])[0], 30)]
        assert texts(page, "#neighbors bdi") == nearest[:10]
        assert words_of(run_command(page)["data"][0]) == nearest
    go(page, model="unicode", word="E-mail")
    expect_word(page, "email")

    for text in ("violin concert " * 75 + "sushi", "violin" * 200):
        page.locator("#word").fill(text)
        expect_word(page, f"{text[:200]}…")
        expect(page.locator("#neighbors a")).to_have_count(10)


def test_hints_fit_the_model(visit, server):
    page = visit(address(server, model="cased", word="King"))
    summary = page.locator("#summary")
    expect(summary).to_contain_text("tells cases apart, and knows king.")
    page.locator("#word").fill("paris")
    expect(summary).to_contain_text("knows Paris and PARIS.")
    go(page, model="english", word="Violin")
    expect_word(page, "violin")
    expect(summary).not_to_contain_text("cases")

    for word, shown in (("", "whole words only"), ("one", "known"), ("three", "whole words only")):
        go(page, view="words", model="lonely", word=word)
        expect(summary if word else page.locator("#invitation")).to_contain_text(shown)
        visible = page.locator("main").inner_text().lower()
        assert "n-gram" not in visible
        assert "coverage" not in visible


def test_examples_are_the_models_own(visit, server):
    page = visit(address(server, view="analogy", model="cased"))
    page.locator("#analogy-example a").click()
    expect(page.locator("#b")).to_have_value("king")
    expect(page.locator("#analogy-answers")).to_be_visible()

    go(page, view="words", model="japanese")
    expect(page.locator("#examples a", has_text="京").first).to_be_visible()
    assert set(texts(page, "#examples a")) <= set(JAPANESE)
    page.get_by_role("link", name="Analogy").click()
    expect(page.locator("#analogy-example")).to_have_attribute("aria-busy", "false")
    assert "king" not in page.locator("main").inner_text()


def test_an_analogy_answers_the_words_shown(visit, server):
    page = visit(address(server, view="analogy"))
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
    page.locator("#c").fill("京" * 8000)
    expect(page.locator("#analogy-panel .problem")).to_contain_text("up to 1,000 characters")
    page.locator("#c").fill("")
    expect(page.locator("#analogy-panel .answer")).to_be_hidden()


def test_two_texts_are_compared_with_unrelated_ones(visit, server, models):
    first, second = "Violin concert, goverment", "violins 東京"
    page = visit(address(server, view="compare", model="unicode"))
    page.locator("#first").fill(first)
    page.locator("#second").fill(second)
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

    for other, verdict in [
        ("piano opera singer", "are closer than unrelated ones"),
        ("whale island sailor", "are no closer than unrelated ones"),
        ("violinx 東京", "no score. The model knows no word of the second text"),
        ("   ", "no score. The second text has no words"),
    ]:
        go(page, model="topics", first="violin melody guitar", second=other)
        expect(page.locator("#verdict")).to_contain_text(verdict)
        assert page.locator("#scale").is_visible() == ("no score" not in verdict)
        if "no score" not in verdict:
            chance = run_command(page, "#compare-panel")["unrelated"]
            assert f"{chance['low']:.2f} to {chance['high']:.2f}" in texts(page, "#verdict")[0]

    # A model that pools by the plain mean gives any two sentences a high cosine.
    high = {"score": 0.84, "unrelated": {"low": 0.7, "high": 0.83}}
    page.route("**/v1/similarity", lambda route: route.fulfill(json=high))
    go(page, first="violin", second="sushi")
    expect(page.locator("#verdict")).to_contain_text("only a little closer")
    track, figure = (page.locator(each).bounding_box() for each in ("#track", "#cosine"))
    assert figure["x"] < track["x"] + track["width"] / 2


def test_a_tuned_model_shows_labels_with_their_confidences(visit, server, models):
    page = visit(address(server, word="violin"))
    page.get_by_role("link", name="Labels").click()
    page.keyboard.type("whale island sushi\n")
    [wanted] = gramvec.load(models["tuned"]).classify(["whale island sushi"], k=4)
    expect(page.locator("#predictions bdi")).to_have_text([each.label for each in wanted])
    assert wanted[0].label == "<b>sea"
    shown = [int(re.search(r"\d+", text)[0]) for text in texts(page, "#predictions .score")]
    np.testing.assert_allclose(shown, [100 * each.confidence for each in wanted], atol=1)
    assert run_command(page, "#labels-panel")["data"][0]["predictions"][0]["label"] == "<b>sea"
    page.locator("#text").fill("東京")
    expect(page.locator("#labels-note")).to_contain_text("no label for this text")
    expect(page.locator("#predictions")).to_be_hidden()


def test_long_texts_are_compared(visit, server):
    page = visit(address(server, model="japanese", first="京都の寺院。" * 1400, second="京都"))
    expect(page.locator("#cosine")).to_have_text(re.compile(r"0\.\d{3}"))
    assert texts(page, "#first-tokens li")[-1] == "and 4,100 more words"

    numbered = [f"sushi{number}" for number in range(600)]
    go(page, first="violin", second=" ".join([*numbered[:150], "violin"]))
    expect(page.locator("#first-tokens .score")).to_have_text(["violin 1.00"])
    go(page, first="violin", second=" ".join(["sushi", *numbered, "violin"]))
    expect(page.locator("#compare-note")).to_contain_text("over 500 different words")
    expect(page.locator("#first-tokens .score")).to_have_count(0)


def test_a_shared_link_opens_with_its_answer_on_a_phones_screen(visit, server):
    for fields, answer in [
        (ANALOGY, "#analogy-answers li:first-child"),
        ({"view": "compare", "word": "sushi", "first": "violin", "second": "sushi"}, "#scale"),
    ]:
        page = visit(address(server, **fields), PHONE, afresh=True)
        expect(page.locator(answer)).to_be_in_viewport(ratio=1)
        assert not pages.scrolls_sideways(page)


def test_the_keyboard_has_a_short_way_and_the_focus_follows(visit, server):
    page = visit(address(server, view="analogy", **ANALOGY), {"width": 900, "height": 500})
    page.locator("#analogy-answers a").first.focus()
    page.keyboard.press("ArrowDown")
    word = page.locator("#analogy-answers bdi").nth(1).text_content()
    page.keyboard.press("Enter")
    expect_word(page, word)
    expect(page.locator("#summary")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Tab")
    expect(page.locator("#neighbors a").first).to_be_focused()

    page.keyboard.press("End")
    expect(page.locator(":focus")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Enter")
    expect_word(page, words_of(ask(server, "neighbors", word=word, k=30))[9])
    for _ in range(3):  # the list, the map, Copy
        page.keyboard.press("Tab")
    expect(page.locator("#word-panel").get_by_role("button", name="Copy")).to_be_focused()
    page.get_by_role("link", name="Compare").press("Enter")
    expect(page.locator("#first")).to_be_focused()


def test_swaggers_examples_run_as_offered_offline_and_with_several_models(browser, server):
    page, outside = browser.new_page(extra_http_headers={"Authorization": f"Bearer {KEY}"}), []
    page.set_default_timeout(PATIENCE * 1000 / 4)

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(str(server.url)), refuse)
    page.goto(f"{server.url}/docs/")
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
