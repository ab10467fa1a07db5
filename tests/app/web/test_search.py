"""The explorer's view of a collection, in a real browser, against a real server."""

import pytest
from playwright.sync_api import expect

import gramvec
from tests.app.serving import KEY, serving
from tests.app.web import pages
from tests.app.web.pages import PHONE, address, expect_word, run_command, texts, unlocked
from tests.app.web.words import AWKWARD
from tests.helpers import wait_until

PRODUCTS = [
    {"sku": sku, "title": title, "about": about, "brand": brand, "year": year, "price": price}
    for sku, title, about, brand, year, price in [
        ("v1", "Concert violin", "Made for the opera", "Amati", 2019, 900.0),
        ("v2", "Student violin", "With a bow", "Amati", 2021, 120.5),
        ("v3", "Electric violin", "Quiet in the evening", "Yamaha", 2019, 900.0),
        ("t1", "Turntable PS-LX350H", "Belt drive " * 40 + "stylus", "Sony", 2008, None),
        ("k1", "京都の寺院ガイド", "", "Café", 2020, 12345678901234567890),
    ]
]
PRODUCTS[1]["tags"] = ["bowed", "for beginners"]
MARKUP = '<img src=x onerror="alert(1)">'


def index_products(path, records=PRODUCTS, **options):
    return gramvec.build_collection(records, path, fields=["title", "about"], id="sku", **options)


@pytest.fixture(scope="module")
def server(tmp_path_factory, model_path):
    folder = tmp_path_factory.mktemp("explorer")
    products = index_products(folder / "products", model=model_path)
    records = [{"id": word, "text": f"odd {word}", MARKUP: word} for word in AWKWARD]
    records = [{**record, "it's <b>": record["id"]} for record in records]
    awkward = gramvec.build_collection(records, folder / "awkward", fields=["text"], id="id")
    with serving(products.path, awkward.path, model_path) as running:
        yield running


def ask(server, route, collection="products", **parameters):
    return pages.ask(server, route, collection=collection, **parameters)


def expect_titles(page, answer):
    expect(page.locator(".hit h2")).to_have_text([hit["record"]["title"] for hit in answer["hits"]])


def test_hits_show_their_fields_and_why_they_matched(visit, server):
    page = visit(server.url)
    expect(page.locator("#q")).to_be_focused()
    page.keyboard.type("concert violin")
    expect(page.locator("#hits-summary")).to_contain_text("“concert violin”")

    answer = ask(server, "search", q="concert violin")
    expect_titles(page, answer)
    for part in ("score", "spelling", "meaning"):
        assert texts(page, f".by-{part} .score") == [f"{hit[part]:.3f}" for hit in answer["hits"]]
    assert texts(page, ".hit:first-child mark") == ["Concert", "violin"]
    assert texts(page, ".hit:first-child .record > p") == ["Made for the opera"]
    assert texts(page, ".hit:first-child dt") == ["sku", "brand", "year", "price"]
    assert texts(page, ".hit:first-child dd") == ["v1", "Amati", "2019", "900.0"]
    assert run_command(page, "#hits-panel") == answer

    for query, marked in [("pslx350h", ["PS", "LX350H"]), ("寺 がいど", ["寺", "ガイド"])]:
        page.locator("#q").fill(query)
        expect(page.locator(".hit:first-child mark")).to_have_text(marked)
    assert texts(page, ".hit:first-child dd")[-1] == "12345678901234567890"


def test_examples_did_you_mean_and_the_back_button(visit, server):
    page = visit(server.url)
    page.locator("#queries a").first.click()
    expect(page.locator(".hit h2").first).to_have_text(page.locator("#q").input_value())
    page.locator("#q").fill("Electirc violin")
    page.locator("#q-correction").get_by_role("link", name="Electric violin").click()
    expect(page.locator("#q")).to_have_value("Electric violin")
    expect(page.locator("#q-correction a")).to_be_hidden()
    page.go_back()
    expect(page.locator("#q")).to_have_value("Electirc violin")
    expect(page.locator("#q-correction strong")).to_have_text("Electric")


def test_filters_and_options_are_kept_in_the_address(visit, server):
    page = visit(address(server, q="violin"))
    page.get_by_role("link", name="900.0").first.click()
    expect(page.locator(".hit")).to_have_count(2)
    page.get_by_label("Field to filter by").select_option("brand")
    page.get_by_label("Value to filter by").fill("Yamaha")
    page.keyboard.press("Enter")
    expect(page.locator(".hit h2")).to_have_text(["Electric violin"])

    page.reload()
    page.get_by_role("link", name="Remove the filter price=900.0").click()
    page.get_by_label("Meaning").select_option("0")
    page.get_by_label("Least score").fill("0.1")
    expect(page.locator("#hits-panel .command")).to_contain_text("min_score=0.1 -d meaning=0 ")
    answer = ask(server, "search", q="violin", filter="brand=Yamaha", meaning=0, min_score=0.1)
    assert run_command(page, "#hits-panel") == answer
    page.get_by_label("Least score").fill("1")
    expect(page.locator("#hits-summary")).to_contain_text("No record matches")

    page.goto(address(server, q="violin"))
    page.get_by_role("link", name="for beginners").click()
    expect(page.locator(".hit h2")).to_have_text(["Student violin"])

    page.goto(address(server, q="violin", filter="colour=red"))
    expect(page.locator("#hits-panel .problem")).to_contain_text("colour")
    page.get_by_label("Collection").select_option("awkward")
    expect(page.locator("#filters")).to_be_hidden()
    expect(page.get_by_label("Meaning")).to_be_hidden()


def test_records_and_queries_stay_text_on_the_page_and_in_the_shell(visit, server):
    page = visit(server.url, **PHONE)
    for word in AWKWARD:
        asked = {"collection": "awkward", "q": f"odd {word}", "filter": f"it's <b>={word}"}
        page.goto(address(server, **asked))
        expect(page.locator(".hit [title=text]")).to_have_text([f"odd {word}"])
        assert texts(page, ".hit dt") == ["id", MARKUP, "it's <b>"]
        assert texts(page, ".hit dd") == [word] * 3
        assert page.locator("main :is(script, img, b)").count() == 0
        assert [hit["id"] for hit in run_command(page, "#hits-panel")["hits"]] == [word]
        assert not pages.scrolls_sideways(page)


def test_a_phone_shows_a_hit_at_once_and_the_filters_on_request(visit, server):
    page = visit(address(server, q="Electirc violin"), **PHONE)
    expect(page.locator("#q-correction a")).to_be_visible()
    expect(page.locator(".hit").first).to_be_in_viewport(ratio=1)
    page.get_by_text("Filters and options").tap()
    expect(page.get_by_label("Field to filter by")).to_have_value("brand")
    page.get_by_label("Value to filter by").fill("Yamaha")
    page.get_by_role("button", name="Filter").tap()
    expect(page.locator(".hit h2")).to_have_text(["Electric violin"])
    assert not pages.scrolls_sideways(page)


def test_a_long_record_shows_where_it_matched_and_opens_by_keyboard(visit, server):
    page = visit(address(server, q="stylus"))
    expect(page.locator(".hit:first-child mark")).to_have_text(["stylus"])
    assert texts(page, ".hit:first-child .record > p") == [
        "… drive " + "Belt drive " * 14 + "stylus"
    ]
    page.locator(".hit a").first.focus()
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".hit pre")).to_be_visible()
    expect(page.locator(".hit pre")).to_contain_text(PRODUCTS[3]["about"])
    page.keyboard.press("Tab")
    expect(page.locator("#hits-panel").get_by_role("button", name="Copy")).to_be_focused()


def test_each_view_keeps_its_question(visit, server):
    page = visit(address(server, word="violin"))
    expect_word(page, "violin")
    page.get_by_role("link", name="Search").click()
    expect(page.locator("#q")).to_be_focused()
    expect(page.locator("#facts")).to_contain_text("products · 5 records")
    page.keyboard.type("violin\n")
    expect(page.locator("#hits")).to_be_visible()
    page.get_by_role("link", name="Analogy").click()
    expect(page.locator("#a")).to_be_focused()
    expect(page.locator("#summary")).to_be_visible()
    page.go_back()
    expect(page.locator("#hits")).to_be_visible()
    expect(page.locator("#summary")).to_be_hidden()


def test_a_server_with_a_key_and_one_collection_which_is_swapped(visit, tmp_path):
    path = index_products(tmp_path / "products").path
    with serving(path, "--reload-seconds", 0.05, env={"GRAMVEC_API_KEY": KEY}) as server:
        server.client.headers["Authorization"] = f"Bearer {KEY}"
        page = unlocked(visit(address(server, view="words", q="violin")))
        expect_titles(page, ask(server, "search", q="violin"))
        expect(page.locator("#views a:visible")).to_have_text(["Search"])
        expect(page.locator(".by-meaning")).to_have_count(0)

        records = [{"sku": "v9", "title": "Old violin", "about": "", "shop": "Cremona"}]
        fingerprint = index_products(path, records, force=True).fingerprint
        wait_until(lambda: ask(server, "search", q="violin")["fingerprint"] == fingerprint)
        page.locator("#q").fill("violins")
        expect(page.locator(".hit h2")).to_have_text(["Old violin"])
        assert texts(page, "#facts") == [f"products · 1 record · spelling · {fingerprint}"]
        assert texts(page, "#filter-field option") == ["sku", "title", "about", "shop"]

        # While writes keep coming, no reply is of the version that the page last heard of.
        def answer_as_after_a_write(route):
            reply = route.fetch()
            route.fulfill(response=reply, headers=reply.headers | {"x-model-fingerprint": "0" * 16})

        page.route("**/v1/search?*", answer_as_after_a_write)
        page.locator("#q").fill("old")
        expect(page.locator("#hits-summary")).to_contain_text("1 hit for “old”")
