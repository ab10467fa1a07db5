"""Writes, as one user sees them."""

import copy
import gc
import pickle
import random
import shutil
from pathlib import Path

import psutil
import pytest

import gramvec
from gramvec import InputError, ModelError, QueryError, WriteReport
from tests.core.collection.samples import PRODUCTS, ids, topic_records, word_salad

RELEASED = Path(__file__).parents[2] / "fixtures" / "collection-1"


def records_of(collection):
    return [collection.record(row) for row in range(len(collection))]


def assert_same_hits(collection, fresh, queries, **options):
    for query in queries:
        found, expected = (each.search(query, 8, **options) for each in (collection, fresh))
        assert [hit.score for hit in found] == pytest.approx([h.score for h in expected], abs=2e-5)
        assert ids(found) == ids(expected)


def test_records_are_added_replaced_and_deleted(build):
    shop = build(PRODUCTS, id="sku")
    lamp, radio = {"sku": 7, "title": "desk lamp", "watts": 9}, {"sku": "tv-40", "title": "radio"}
    assert shop.upsert([lamp, radio]) == WriteReport(added=1, replaced=1, deleted=0, size=10)
    assert shop.delete(["tea", " cpp", "unheard of"]) == WriteReport(0, 0, 2, 8)
    for each in (shop, gramvec.load_collection(shop.path, verify=True)):
        assert [each.get(id) for id in (7, "7", "tv-40", "tea")] == [lamp, lamp, radio, None]
        assert ids(each.search("bravia")) == ["tv-55"]
        assert ids(each.search("lamp", filter={"watts": 9})) == ["7"]
        assert (len(each), each.record(-1), each.columns[-1]) == (8, radio, "watts")


@pytest.mark.parametrize("seed", range(3))
def test_any_history_gives_the_results_of_a_fresh_build(build, tmp_path, many_segments, seed):
    chance, texts = random.Random(seed), word_salad(400, seed)
    collection, expected, most_segments = build([]), {}, 0
    for step in range(30):
        some = chance.sample(range(900), 700 if step == 1 else chance.choice([1, 1, 3, 10, 60]))
        present = len(expected.keys() & set(some))
        if chance.random() < 0.3 and step != 1:
            assert collection.delete(some).deleted == present
            expected = {id: record for id, record in expected.items() if id not in some}
        else:
            new = [{"id": id, "title": chance.choice(texts), "step": step} for id in some]
            assert collection.upsert(new).replaced == present
            expected = {id: record for id, record in expected.items() if id not in some}
            expected |= dict(zip(some, new, strict=True))
        assert [collection.get(id) for id in some] == [expected.get(id) for id in some]
        most_segments = max(most_segments, len(collection.info()["segments"]))
        if step % 10 == 9:
            reopened = gramvec.load_collection(collection.path, verify=True)
            assert records_of(reopened) == list(expected.values())
            fresh = gramvec.build_collection(
                list(expected.values()), tmp_path / "fresh", fields="title", force=True
            )
            assert reopened.info()["ngrams"] == fresh.info()["ngrams"]
            assert_same_hits(collection, fresh, chance.sample(texts, 5))
            assert_same_hits(reopened, fresh, texts[:3], filter={"step": {"gt": 1}})
    assert most_segments >= 3


def test_with_a_model_new_records_are_found_by_meaning(build, model_path, many_segments):
    records = [{"id": id, **record} for id, record in enumerate(topic_records(60))]
    collection = build([], model=model_path, meaning=0.5)
    assert collection.search("trumpet") == []
    collection.upsert(records)
    collection.upsert({"id": "new", "title": "violin piano", "topic": "music"})
    collection.delete([record["id"] for record in records if record["topic"] == "music"][:3])
    assert len(collection.info()["segments"]) > 1
    hits = collection.search("trumpet", 5)
    assert {hit.record["topic"] for hit in hits} == {"music"}
    assert collection.search("trumpet", filter={"id": "new"})[0].meaning > 0.5


def test_a_collection_starts_empty_and_may_be_emptied(build):
    collection = build([], id="sku")
    for _ in range(2):
        assert (len(collection), collection.get("a"), collection.search("lamp")) == (0, None, [])
        assert collection.search("lamp", filter={"price": {"lt": 5}, "shop": None}) == []
        assert collection.correct("lamq").text == "lamq"
        collection.upsert({"sku": "a", "title": "lamp"})
        assert collection.search("lamp")[0].score == 1
        collection.delete("a")


def test_disk_and_open_files_stay_in_proportion_to_the_live_records(build, many_segments):
    records = [{"id": id, "title": text} for id, text in enumerate(word_salad(400))]
    collection = build(records)

    def disk():
        return sum(file.stat().st_size for file in collection.path.iterdir())

    fresh, descriptors = disk(), psutil.Process().num_fds()
    gc.disable()
    try:
        for start in [*range(0, 400, 40)] * 2:
            collection.upsert(records[start : start + 40])
            collection.correct(collection.search(records[start]["title"])[0].record["title"])
            assert disk() < 2 * fresh
        assert psutil.Process().num_fds() <= descriptors + 3
    finally:
        gc.enable()
    collection.delete(range(390))
    assert disk() < fresh / 4


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"title": "rug"}, "item 1 of .* has no id in 'sku'; give every record a text or number$"),
        ({"sku": ["a"], "title": "rug"}, "item 1 of .* has no id"),
        ({"sku": "new ", "title": "rug"}, "item 0 of .* and item 1 of .* have the same id, 'new'"),
        (
            {"sku": "tea", "price": 5},
            "item 1 of .* has no field 'title'; an upsert replaces the whole",
        ),
    ],
)
def test_a_bad_record_is_named_and_changes_nothing(build, second, message):
    collection = build(PRODUCTS, id="sku")
    with pytest.raises(InputError, match=message):
        collection.upsert([{"sku": "new", "title": "lamp"}, second])
    assert collection.is_latest()
    assert collection.get("new") is None


def test_a_new_record_without_text_is_kept_and_reported(build):
    collection = build(PRODUCTS, id="sku")
    with pytest.warns(UserWarning, match="no text in 1 of 2 records, starting with item 1 of"):
        collection.upsert([{"sku": "a", "title": "lamp"}, {"sku": "b", "title": ""}])
    assert collection.info()["without_text"] == 1
    collection.delete("b")
    assert collection.info()["without_text"] == 0


@pytest.mark.parametrize("id", [None, ["a"], {"sku": "a"}])
def test_an_id_is_a_text_or_a_number(products, id):
    with pytest.raises(QueryError, match="a text or a number"):
        products.get(id)
    with pytest.raises(QueryError, match="a text or a number"):
        products.delete([id])


def test_numbered_records_keep_their_numbers_and_take_no_upsert(build):
    collection = build(["desk", "rug", "lamp", "sofa"])
    for gone in (0, "1"):
        assert collection.delete([gone, "02", 99, -1]).deleted == 1
        assert (collection.get(gone), collection.get(2)) == (None, {"title": "lamp"})
        assert ids(collection.search("sofa")) == ["3"]
    with pytest.raises(InputError, match="build it again with an `id`"):
        collection.upsert([{"title": "bed"}])


def test_other_objects_keep_their_version_until_they_ask(build):
    writer = build(PRODUCTS, id="sku")
    reader, pickled = copy.copy(writer), pickle.dumps(writer)
    assert reader.latest() is reader
    writer.delete("tea")
    assert not reader.is_latest()
    assert reader.fingerprint != writer.fingerprint
    assert ids(reader.search("抹茶")) == ["tea"]
    assert reader.latest(verify=True).get("tea") is pickle.loads(pickled).get("tea") is None
    assert reader.delete("cpp").size == len(PRODUCTS) - 2


def test_damage_gets_no_fresh_checksum(build):
    [file] = build(PRODUCTS, id="sku").path.glob("*.tar")
    file.write_bytes(file.read_bytes().replace(b"Bravia", b"Brovia"))
    with pytest.raises(ModelError, match="checksum"):
        gramvec.load_collection(file.parent).delete("tea")


def test_similar_finds_others_like_a_record(products):
    assert ids(products.similar("tv-40", k=1)) == ["tv-55"]
    assert "phone" not in ids(products.similar("phone-2", filter={"year": 2019}))
    with pytest.raises(QueryError, match="no record has the id 'tv'"):
        products.similar("tv")


@pytest.mark.parametrize("name", ["spelling", "meaning", "taught"])
def test_a_released_collection_is_migrated_by_its_first_write(tmp_path, name):
    old = gramvec.load_collection(shutil.copytree(RELEASED / name, tmp_path / "old"))
    records, pickled, last = records_of(old), pickle.dumps(old), ids(old.search("抹茶"))[0]
    assert old.get(last) == PRODUCTS[-1]
    assert len(old.search("sony", filter={"year": {"gt": 2019}, "tags": "tv"})) == 1
    old.delete(ids(old.search("sony 40", 1)))
    new = pickle.loads(pickled)
    new.verify()
    assert (new.info()["format_version"], records_of(new)) == (2, records[1:])
    assert ids(new.search("抹茶", 1)) == [last]
    assert (new.model and new.model.fingerprint) == (old.model and old.model.fingerprint)
    assert {file.name for file in new.path.iterdir()} == {"manifest.json", *new.info()["files"]}
