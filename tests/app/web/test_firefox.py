"""The explorer's main tests once more, in Firefox as Debian ships it."""

# ruff: noqa: F401

import pytest

from tests.app.web.test_search import (
    test_a_record_is_added_and_deleted,
    test_an_edit_changes_only_what_was_edited,
    test_an_input_method_neither_searches_nor_submits_until_it_is_done,
    test_filters_ranges_and_hints,
    test_typing_shows_hits_with_the_words_that_matched,
)
from tests.app.web.test_words import test_a_typed_word_shows_what_the_api_answers
from tests.programs import find_program


@pytest.fixture(scope="module")
def browser(driver):
    # This channel speaks WebDriver BiDi, and so needs no build of Playwright's own.
    path = find_program("firefox-esr", "firefox")
    return driver.firefox.launch(channel="moz-firefox", executable_path=path)
