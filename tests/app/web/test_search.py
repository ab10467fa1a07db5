"""The explorer's view of a collection, in a real browser, against a real server."""

import re
from urllib.parse import quote

from playwright.sync_api import expect

from tests.app.web import pages
from tests.app.web.pages import PHONE, address, compose, go, run_command, texts
from tests.app.web.sources import AWKWARD, MANUAL, MARKUP

SHOP = "/v1/collections/shop/records"


def search(server, q, **options):
    return pages.ask(server, "search", collection="products", q=q, prefix=True, **options)


def titles_of(answer):
    return [hit["record"]["title"] for hit in answer["hits"]]


def expect_hits_for(page, query):
    expect(page.locator("#hits-summary")).to_contain_text(f"“{query}”")


def add_filter(page, field, sign, value):
    page.locator("#filter-field").select_option(field)
    page.locator("#filter-sign").select_option(sign)
    page.locator("#filter-value").fill(value)
    page.keyboard.press("Enter")


def stored(server, id):
    return server.client.get(f"{SHOP}/{quote(id, safe='')}")


def store(server, record):
    server.client.post(SHOP, json={"records": [record]}).raise_for_status()


def press(page, label):
    page.locator("button:visible", has_text=re.compile(f"^{label}$")).last.click()


def test_typing_shows_hits_with_the_words_that_matched(visit, server):
    page = visit(address(server), afresh=True)
    expect(page.locator("#q")).to_be_focused()
    page.keyboard.type("concert vi")
    expect_hits_for(page, "concert vi")
    answer = search(server, "concert vi")
    assert texts(page, ".hit h2") == titles_of(answer)
    for part in ("score", "spelling", "meaning"):
        assert texts(page, f".by-{part} .score") == [f"{hit[part]:.3f}" for hit in answer["hits"]]
    assert texts(page, ".hit:first-child mark") == ["Concert", "vi"]
    assert texts(page, ".hit:first-child dt") == ["brand", "about", "sku", "year", "price"]
    shown = page.locator(".hit:first-child dd").all_inner_texts()
    assert shown == ["Amati", "Made for\nthe opera", "v1", "2019", "900.5"]
    assert run_command(page, "#hits-panel") == answer

    for query, marked in [
        ("pslx350h", ["PS-LX350H"]),
        ("duplex 7 ", ["7", "duplex"]),
        ("寺院", ["寺院"]),
    ]:
        page.locator("#q").fill(query)
        expect(page.locator(".hit:first-child mark")).to_have_text(marked)
    assert texts(page, ".hit:first-child dd")[-1] == "12345678901234567890"

    page.locator("#q").fill("priner")
    expect(page.locator("#hits-summary")).to_contain_text("“printer”, corrected from “priner”")
    assert texts(page, ".hit:first-child :is(mark, .note)") == ["printer", "priner → printer"]
    page.locator("#corrected").click()
    expect(page.locator("#q")).to_have_value("printer")
    page.evaluate("history.back()")
    expect(page.locator("#q")).to_have_value("priner")


def test_a_long_field_shows_the_passage_that_matched_and_opens_by_keyboard(visit, server):
    assert MANUAL.index("stylus") > 6000
    page = visit(address(server, q="stylus"))
    expect(page.locator(".hit:first-child mark")).to_have_text(["stylus"])
    about = page.locator(".hit:first-child .searched dd").last
    passage = about.text_content().removeprefix("… ").removesuffix("…")
    assert len(passage) < 350
    assert f" {passage}" in MANUAL
    assert passage.endswith(" ")
    page.locator(".hit").first.get_by_role("link", name="Similar").focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(about).to_have_text(MANUAL)
    page.keyboard.press("Tab")
    expect(page.locator("#hits-panel").get_by_role("button", name="Copy")).to_be_focused()

    page.locator("#q").fill("寺院と" * 3000)
    expect(page.locator("#hits-summary")).to_contain_text("Only the first 800 characters")
    assert texts(page, ".hit h2")[0] == "𠮷野と京都の寺院ガイド"


def test_filters_ranges_and_hints(visit, server):
    page = visit(address(server, q="violin", meaning=0))
    titles, chips = page.locator(".hit h2"), page.locator("#filters bdi")
    expect(titles).to_have_count(3)
    page.locator("#filter-field").select_option("brand")
    assert sorted(texts(page, "#filter-values option")) == ["Amati", "Yamaha"]
    page.locator(".searched a", has_text="Yamaha").click()
    expect(titles).to_have_text(["Electric violin"])
    page.get_by_label("Remove brand is Yamaha").click()

    add_filter(page, "price", ">=", "100")
    add_filter(page, "price", "<", "500")
    expect(titles).to_have_count(2)
    add_filter(page, "price", ">", "200")
    expect(chips).to_have_text(["price < 500", "price > 200", "meaning 0%"])
    expect(titles).to_have_text(["Electric violin"])
    page.locator(".others a", has_text="450").click()
    expect(chips).to_have_text(["price is 450", "meaning 0%"])

    for text, chip in [("for beginners", "tags is for beginners"), ("59", "size=cm is 59")]:
        go(page, q="violin")
        expect(page.locator("#filters")).to_be_hidden()
        page.locator(".others a", has_text=text).click()
        expect(titles).to_have_text(["Student violin"])
        expect(chips).to_have_text([chip])

    go(page, q="printer", filter="brand=sony")
    expect(page.locator("#hints")).to_contain_text("there is 'Sony'")
    page.locator("#hints a").click()
    expect(titles.first).to_have_text("Laser printer")
    expect(chips).to_have_text(["brand is Sony"])


def test_the_weight_of_meaning_is_shown_and_explained(visit, server):
    page = visit(address(server, q="violin"))
    weight = round(100 * search(server, "violin")["meaning"])
    expect(page.locator("#blend")).to_contain_text(
        f"{100 - weight}% spelling and {weight}% meaning"
    )
    page.get_by_label("Weight of meaning").select_option("1")
    expect(page.locator("#blend")).to_contain_text("100% meaning, as you set it")
    page.locator("#q").fill("trumpet")
    expect_hits_for(page, "trumpet")
    assert texts(page, ".hit:first-child .note") == ["No whole word matched: found by meaning."]
    page.locator("#q").fill("寺院")
    expect(page.locator("#blend")).to_contain_text(re.compile("knows no word.* 0% meaning"))
    go(page, q="violin", meaning=0.3)
    expect(page.get_by_label("Weight of meaning")).to_have_value("0.3")


def test_a_phone_shows_a_hit_at_once_and_a_chip_for_what_is_folded_away(visit, server):
    page = visit(address(server, q="Electirc violin", min_score=0.1), PHONE, afresh=True)
    expect(page.locator(".hit .record").first).to_be_in_viewport(ratio=1)
    expect(page.get_by_label("Least score")).to_be_hidden()
    expect(page.locator("#filters bdi")).to_have_text(["score ≥ 0.1"])
    page.get_by_text("Filters and options").click()
    add_filter(page, "brand", "=", "Amati")
    expect(page.locator(".hit h2")).to_have_count(2)
    assert not pages.scrolls_sideways(page)
    page.get_by_label("Least score").fill("50")
    expect(page.locator("#hits-panel .problem")).to_contain_text("from 0 to 1, and not 50")
    page.get_by_label("Collection").select_option("odd")
    expect(page.locator("#filters")).to_be_hidden()
    expect(page.get_by_label("Least score")).to_have_value("")
    expect(page.get_by_label("Weight of meaning")).to_be_hidden()


def test_examples_more_hits_and_similar_records(visit, server):
    page = visit(address(server, collection="numbered"), PHONE)
    example, hits = page.locator("#queries a").first, page.locator(".hit")
    expect(example).to_have_text(re.compile(r"^Lamp \d+ with a( lengthy)+$"))
    assert example.evaluate("link => link.scrollWidth <= link.clientWidth")
    example.click()
    expect(hits).to_have_count(10)
    press(page, "More hits")
    expect(hits.nth(10).locator(":focus")).to_be_in_viewport()
    press(page, "More hits")
    expect(hits).to_have_count(35)
    expect(page.locator("#more")).to_be_hidden()
    page.keyboard.press("ArrowUp")
    expect(hits.nth(29).locator(":focus")).to_be_visible()
    assert texts(page, ".hit:first-child button:visible") == ["Delete"]
    page.locator("#q").fill("lamp")
    expect(hits).to_have_count(10)
    go(page, collection="numbered", q="lamp", k=20)
    expect(hits).to_have_count(20)

    go(page, q="student")
    expect_hits_for(page, "student")
    hits.first.get_by_role("link", name="Similar").click()
    expect(page.locator("#origin h2")).to_have_text("Student violin")
    answer = pages.ask(server, "collections/products/records/v2/similar")
    assert texts(page, ".hit h2") == titles_of(answer) != []
    assert run_command(page, "#hits-panel") == answer
    page.locator("#q").fill("laser")
    expect_hits_for(page, "laser")
    expect(page.locator("#origin")).to_be_hidden()


def test_records_and_queries_stay_text_on_the_page_and_in_the_shell(visit, server):
    page = visit(address(server), PHONE)
    for word in AWKWARD:
        go(page, collection="odd", q=f"odd {word}", filter=f"it's <b>={word}")
        expect(page.locator(".hit dd").last).to_have_text(word)
        assert texts(page, ".hit dt")[-3:] == ["id", MARKUP, "it's <b>"]
        assert texts(page, ".others dd") == [word] * 3
        assert page.locator("main :is(script, img, b)").count() == 0
        assert [hit["id"] for hit in run_command(page, "#hits-panel")["hits"]] == [word]
        assert not pages.scrolls_sideways(page)
    go(page, collection="odd", like="<img/src=x/onerror=alert(1)>")
    page.locator("#origin").get_by_role("button", name="Edit").click()
    expect(page.locator("#editor label")).to_have_text(["id", "text", MARKUP, "it's <b>"])
    assert page.locator(":is(main, dialog) :is(script, img, b)").count() == 0
    for control in ("#editor [type=submit]", "#editor select >> nth=0"):
        expect(page.locator(control)).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")


def test_an_input_method_neither_searches_nor_submits_until_it_is_done(visit, server):
    page = visit(address(server))
    page.evaluate("""() => {
        window.seen = [];
        addEventListener("submit", () => seen.push("submit"));
        const fetchFirst = fetch;
        fetch = (url, options) => {
            if (url.pathname === "/v1/search") seen.push(url.searchParams.get("q"));
            return fetchFirst(url, options);
        };
    }""")
    compose(page, "#q", ["きょうと", "京都"])
    expect(page.locator(".hit:first-child mark")).to_have_text(["京都"])
    page.locator("#filter-field").select_option("brand")
    compose(page, "#filter-value", ["カフェ"])
    assert page.evaluate("seen") == ["京都"]
    page.keyboard.press("Enter")
    expect(page.locator("#filters bdi")).to_have_text(["brand is カフェ"])


def test_an_edit_changes_only_what_was_edited(visit, server):
    record = {
        "id": 18446744073709551615,
        "text": "Wall\r\nclock",
        "notes": "one\r\ntwo\nthree\r ",
        "zip": "00123",
        "weight": 9.0,
        "parts": {"serial": 9007199254740993, "sizes": [1, 2.0, None], "__proto__": {"a": 1}},
        "sold": False,
        "__proto__": None,
        "stock": 3,
    }
    store(server, record)
    page = visit(address(server, collection="shop", like=record["id"]))
    page.locator("#origin button", has_text="Edit").click()
    problem = page.locator("#editor .problem")
    expect(page.get_by_label("id", exact=True)).not_to_be_editable()
    page.get_by_label("text", exact=True).fill("Wall\nclocks")
    page.keyboard.press("Escape")
    expect(problem).to_contain_text("not saved")
    for wrong in ("1,5", "1e999"):
        page.get_by_label("stock", exact=True).fill(wrong)
        press(page, "Save")
        expect(problem).to_contain_text("“stock” must be a number")

    page.get_by_label("stock", exact=True).fill("9007199254740995")
    store(server, record | {"zip": "someone else's"})
    press(page, "Save")
    expect(problem).to_contain_text("changed while you were editing")
    assert stored(server, str(record["id"])).json()["zip"] == "someone else's"
    press(page, "Save")
    expect(page.locator("#origin h2")).to_have_text("Wall clocks")
    # As text, which tells 9.0 from 9, False from 0, and one order of fields from another.
    wanted = record | {"text": "Wall\r\nclocks", "stock": 9007199254740995}
    assert repr(stored(server, str(record["id"])).json()) == repr(wanted)
    server.client.delete(f"{SHOP}/{record['id']}").raise_for_status()


def test_a_record_is_added_and_deleted(visit, server):
    page = visit(address(server, collection="shop"))
    id, problem = "docs/a b#1?", page.locator("dialog[open] .problem")
    press(page, "Add a record")
    page.get_by_label("id", exact=True).fill(" first ")
    page.get_by_label("price", exact=True).fill("８０")
    press(page, "Save")
    expect(problem).to_contain_text("id “first” already")
    assert stored(server, "first").json()["price"] == 25
    page.get_by_label("id", exact=True).fill(id)
    press(page, "Save")
    expect(problem).to_contain_text("has no field 'text'")
    page.get_by_label("text", exact=True).fill("Floor lamp")
    page.locator("#new-field").fill("colour")
    page.keyboard.press("Enter")
    page.keyboard.type("red")
    press(page, "Save")
    expect(page.locator("#written")).to_have_text(f"Added “{id}”.")
    expect(page.locator("#origin h2")).to_have_text("Floor lamp")
    assert stored(server, id).json() == {
        "id": id,
        "text": "Floor lamp",
        "price": 80,
        "colour": "red",
    }

    page.locator("#origin button", has_text="Delete").click()
    expect(page.locator("#deleter")).to_contain_text("Floor lamp")
    page.keyboard.press("Enter")
    expect(page.locator("#deleter")).to_be_hidden()
    assert stored(server, id).status_code == 200

    store(server, {"id": "..", "text": "Floor polish"})
    for each, query in [(id, "floor lamp"), ("..", "polish")]:
        page.locator("#q").fill(query)
        expect_hits_for(page, query)
        page.locator(".hit:first-child button", has_text="Delete").click()
        page.locator("#deleter [type=submit]").click()
        expect(page.locator("#written")).to_have_text(f"Deleted “{each}”.")
    expect(page.locator("#hits-summary")).to_contain_text("No record matches")
    expect(page.locator("#facts")).to_contain_text("1 record ")
