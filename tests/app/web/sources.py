"""The models and collections that the explorer's tests are served."""

import warnings

import gramvec
import gramvec_trainer
from tests.helpers import TOPIC_OF, TOPIC_WORDS, topic_lines, write_random_model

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
MARKUP = '<img src=x onerror="alert(1)">'
# The emoji take two units each in JavaScript, and one in the server's spans.
MANUAL = "😀 Belt drive. " * 430 + "Replace the stylus yearly. " + "Belt drive. " * 40
PRODUCTS = [
    {"sku": sku, "title": title, "brand": brand, "about": about, "year": year, "price": price}
    for sku, title, brand, about, year, price in [
        ("v1", "Concert violin", "Amati", "Made for\nthe opera", 2019, 900.5),
        ("v2", "Student violin", "Amati", "With a bow", 2021, 120.0),
        ("v3", "Electric violin", "Yamaha", "Quiet in the evening", 2019, 450),
        ("t1", "Turntable PS-LX350H", "Sony", MANUAL, 2008, None),
        ("k1", "𠮷野と京都の寺院ガイド", "Café", "", 2020, 12345678901234567890),
        ("p1", "Laser printer", "Sony", ["😀 toner", 7.0, "duplex"], 2022, 99),
    ]
]
PRODUCTS[1] |= {"tags": ["bowed", "for beginners"], "size=cm": 59}


def write_models(folder, trained):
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
    paths = {
        name: write_random_model(folder / name, words, **options)
        for name, (words, options) in recipes.items()
    }
    examples = [
        {"text": line, "topic": f"<b>{TOPIC_OF[line.split()[0]]}"} for line in topic_lines(60)
    ]
    with warnings.catch_warnings(action="ignore"):  # The topics are told apart before any tuning.
        tuned = gramvec_trainer.tune(
            trained, folder / "tuned", examples, field="text", label="topic"
        )
    return paths | {"topics": trained, "tuned": tuned.path}


def index_products(path, records=PRODUCTS, **options):
    fields = ["title", "brand", "about"]
    return gramvec.build_collection(records, path, fields=fields, id="sku", **options)


def write_collections(folder, model):
    odd = [{"id": word, "text": f"odd {word}", MARKUP: word, "it's <b>": word} for word in AWKWARD]
    rows = [{"text": f"Lamp {number} with a " + "lengthy " * 12} for number in range(35)]
    shop = [{"id": "first", "text": "Desk lamp", "price": 25}]
    records = {"odd": odd, "numbered": rows, "shop": shop}
    built = [
        gramvec.build_collection(records[name], folder / name, fields="text") for name in records
    ]
    return [each.path for each in (index_products(folder / "products", model=model), *built)]
