"""Reading the explorer's page, as its tests do."""

import json
import os
import subprocess
from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.app.serving import KEY
from tests.programs import find_program

PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}


def address(server, **fields):
    return f"{server.url}/#{urlencode(fields, doseq=True)}"


def unlocked(page):
    page.get_by_label("API key").fill(KEY)
    page.keyboard.press("Enter")
    return page


def ask(server, route, **parameters):
    return server.client.get(f"/v1/{route}", params=parameters).raise_for_status().json()


def words_of(answer):
    return [each["word"] for each in answer["neighbors"]]


def expect_word(page, key):
    expect(page.locator("#summary h2")).to_have_text(key)


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def run_command(page, panel="#word-panel", **variables):
    """Run a panel's curl command in a shell, and return the JSON that it prints."""
    find_program("curl")
    command = page.locator(f"{panel} .command pre").text_content()
    assert command.isprintable()
    variables["PATH"] = os.environ["PATH"]
    return json.loads(subprocess.check_output(["sh", "-c", command], env=variables, timeout=60))


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth") > page.viewport_size["width"]
