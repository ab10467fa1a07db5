"""Reading the explorer's page, as its tests do."""

import json
import os
import subprocess
from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.app.serving import KEY
from tests.programs import find_program

DESKTOP, PHONE = {"width": 1100, "height": 720}, {"width": 360, "height": 640}


def address(server, **fields):
    return f"{server.url}/#{urlencode(fields, doseq=True)}"


def move(page, *fragments):
    """Change the address without loading the page again, and wait for its answers."""
    script = """fragments => fragments.forEach(fragment => {
        history.pushState(null, "", `#${fragment}`);
        dispatchEvent(new Event("hashchange"));
    })"""
    page.evaluate(script, list(fragments))
    expect(page.locator("[aria-busy=true]")).to_have_count(0)


def go(page, **fields):
    move(page, urlencode(fields, doseq=True))


def ask(server, route, **parameters):
    return server.client.get(f"/v1/{route}", params=parameters).raise_for_status().json()


def words_of(answer):
    return [each["word"] for each in answer["neighbors"]]


def expect_word(page, key):
    expect(page.locator("#summary h2:visible")).to_have_text(key)


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def run_command(page, panel="#word-panel"):
    """Run a panel's curl command in a shell, and return the JSON that it prints."""
    find_program("curl")
    command = page.locator(f"{panel} .command pre").text_content()
    assert command.isprintable()
    variables = {"PATH": os.environ["PATH"], "GRAMVEC_API_KEY": KEY}
    return json.loads(subprocess.check_output(["sh", "-c", command], env=variables, timeout=60))


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth") > page.viewport_size["width"]


def compose(page, selector, steps):
    """Type with an input method, pausing after each step, and press Enter to confirm the last.

    Chromium's protocol drives a real composition. In Firefox its events are dispatched instead.
    """
    field = page.locator(selector)
    field.focus()
    is_real = page.context.browser.browser_type.name == "chromium"
    session = is_real and page.context.new_cdp_session(page)

    def dispatch(kind, text):
        script = """(field, [kind, data]) => {
            field.dispatchEvent(new CompositionEvent(`composition${kind}`, {data, bubbles: true}));
            field.value = data;
            const isComposing = kind !== "end";
            field.dispatchEvent(new InputEvent("input", {isComposing, bubbles: true}));
        }"""
        field.evaluate(script, [kind, text])

    for number, text in enumerate(steps):
        if is_real:
            ends = {"selectionStart": len(text), "selectionEnd": len(text)}
            session.send("Input.imeSetComposition", {"text": text, **ends})
        else:
            dispatch("update" if number else "start", text)
        page.wait_for_timeout(250)  # The page searches after a pause of 180 ms.
    if is_real:
        # With its text, this key would submit the form if the page let it.
        key = {"key": "Enter", "windowsVirtualKeyCode": 13, "text": "\r"}
        session.send("Input.dispatchKeyEvent", {"type": "keyDown", **key})
        session.send("Input.insertText", {"text": steps[-1]})
    else:
        page.keyboard.press("Enter")
        dispatch("end", steps[-1])
    expect(field).to_have_value(steps[-1])
