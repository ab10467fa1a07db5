"""Vocabularies for the explorer's tests."""

from tests.helpers import TOPIC_WORDS

ENGLISH = [word for words in TOPIC_WORDS.values() for word in words]
JAPANESE = [
    "東京",
    "東京都",
    "京都",
    "大阪",
    "大学",
    "大学院",
    "音楽",
    "音楽家",
    "寿司",
    "の",
    "寺院",
]
AWKWARD = [
    "<script>",
    "<script>alert(1)</script>",
    "<img/src=x/onerror=alert(1)>",
    "&amp;",
    "it's",
    '"$(echo)`echo`!!',
    "@file",
    "a&b=c#d+%41",
    "back\\slash",
    "\x1b[31mred",
    "no\u00a0break",
    "שלום",
    "w" * 200,
]
