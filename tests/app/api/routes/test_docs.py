"""Swagger UI in a real browser, which is allowed to reach only the server."""

import json

from playwright.sync_api import sync_playwright

from tests.app.serving import PATIENCE, serving
from tests.helpers import syllable_words, write_random_model
from tests.programs import find_program


def test_examples_run_as_offered_offline_and_with_two_models(model_path, tmp_path):
    other = write_random_model(tmp_path / "other", syllable_words(50))
    chromium = find_program("chromium", "chromium-browser", "google-chrome")
    with serving(model_path, other) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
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
