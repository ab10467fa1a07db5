import csv
import itertools
import json
import random

import numpy as np
import pytest

import gramvec
from gramvec import InputError
from gramvec._collection.lexical.ngrams import cut
from gramvec._collection.matching import sketches
from gramvec._tables.strings import pack
from tests.app.in_process import run
from tests.helpers import syllable_words

PEOPLE = """Name;Address
Margaret O'Neill;14 Harbour Road, Cork
Tomasz Kowalczyk;ul. Długa 7, Gdańsk
Margret ONeill;14 Harbour Rd, Cork
山田 太郎;東京都港区芝公園4-2-8
;
TOMASZ  KOWALCZYK;ul. Długa 7, Gdańsk
山田太郎;東京都港区芝公園４丁目2-8
Priya Raman;88 Lake View, Chennai
"""


def grouped(records, tmp_path, **options):
    gramvec.dedupe(records, tmp_path / "out.jsonl", force=True, **options)
    rows = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    return [(row["dedupe_group"], row["dedupe_score"]) for row in rows]


def test_the_command_writes_the_table_back_with_groups_and_scores(tmp_path):
    (tmp_path / "in.csv").write_text(PEOPLE)
    fields = ("--field", "name", "--field", "address")
    done = run("dedupe", tmp_path / "in.csv", *fields, "-o", tmp_path / "out.csv")
    assert "6 of 7 rows are in 3 groups" in done.stdout
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file, delimiter=";")
    assert header == ["Name", "Address", "dedupe_group", "dedupe_score"]
    assert [";".join(row[:2]) for row in rows] == [x for x in PEOPLE.splitlines()[1:] if x != ";"]
    assert [row[2] for row in rows] == list("1213234")
    assert (rows[1][3], rows[6][3]) == ("1.0", "")
    assert 0.5 <= float(rows[0][3]) == float(rows[2][3]) < 1


def test_a_collection_groups_the_ids_of_its_live_records(tmp_path):
    (tmp_path / "in.csv").write_text(PEOPLE)
    people = gramvec.build_collection(
        tmp_path / "in.csv", tmp_path / "c", fields=["name", "address"]
    )
    assert people.duplicates() == [["0", "2"], ["1", "4"], ["3", "5"]]
    assert people.duplicates(min_score=1) == [["1", "4"]]
    people.delete(["0"])
    assert people.duplicates() == [["1", "4"], ["3", "5"]]
    assert gramvec.build_collection([], tmp_path / "empty", fields="name").duplicates() == []


def test_copies_with_typos_are_found_among_many(tmp_path):
    chance, words = random.Random(0), syllable_words(3000)
    texts = [" ".join(chance.sample(words, 6)) for _ in range(2000)]
    copies = [text[: (at := chance.randrange(len(text)))] + text[at + 1 :] for text in texts[:300]]
    groups = [group for group, _ in grouped(gramvec.Lines(texts + copies), tmp_path)]
    assert groups == [*range(1, 2001), *range(1, 301)]
    assert grouped(texts + copies, tmp_path, threads=1) == grouped(texts + copies, tmp_path)


@pytest.mark.parametrize(
    ("first", "second", "are_one"),
    [
        ("Reading lens +2.50", "Reading lens -2.50", False),
        ("Copper pipe 1/2 inch", "Copper pipe 1.2 inch", False),
        ("£100 book shop gift card", "$100 book shop gift card", False),
        ("Sony Bravia television KDL-40EX500", "Sony Bravia KDL40EX700 television", False),
        ("Kingston memory card 16 GB", "Kingston 32 GB memory card, blue", False),
        ("Trail running shoe, size 10", "Trail running shoe size 12", False),
        ("Plain cotton shirt, size M", "Plain cotton shirt, size XL", False),
        ("有機緑茶ティーバッグ ２０袋", "有機緑茶ティーバッグ 50袋", False),
        ("Panasonic cordless phone KX-TG6700", "Panasonic KXTG6700 cordless phone", True),
        ("Kingston memory card 16 GB", "Kingston memory card 16GB, class 10", True),
        ("Olive oil 1,000 ml for 2.50", "Olive oil 1000ml for 2,5", True),
        ("Priya Raman, Lake View, 555-0199", "Priya Raman, Lake View, 555-0198", True),
        ("Priya Raman, 88 Lake View, 555-0199", "Priya Raman, 86 Lake View, 5550199", True),
    ],
)
def test_model_numbers_sizes_and_signs_tell_rows_apart(tmp_path, first, second, are_one):
    assert grouped([first, second], tmp_path, min_score=0.3)[1][0] == (1 if are_one else 2)


def test_a_chain_of_neighbours_is_not_one_group(tmp_path):
    words = syllable_words(60)
    texts = [" ".join(words[start : start + 8]) for start in range(50)]
    groups = [group for group, _ in grouped(texts, tmp_path)]
    assert 3 <= max(map(groups.count, groups)) <= 12


def test_rows_without_text_stay_alone_and_only_the_same_text_scores_1(tmp_path):
    with pytest.warns(match="no text in 2 of 6"):
        found = grouped(["", "", "pots, pans", "pans pots", "?", "?"], tmp_path)
    assert found == [(1, None), (2, None), (3, 0.99), (3, 0.99), (4, 1), (4, 1)]


def test_a_large_group_is_found_without_all_its_pairs(tmp_path):
    company = "International Business Machines Corporation, Armonk, New York"
    texts = [f"{company} {n:07}" for n in range(900)]
    others = [" ".join(syllable_words(2700)[n::900]) for n in range(900)]
    firsts, _ = sketches.candidates(sketches.sketch([pack([x.lower().encode() for x in texts])]), 0)
    assert len(firsts) <= 3 * len(texts)
    groups = [group for group, _ in grouped(texts + others, tmp_path, min_score=0.3)]
    assert len(set(groups[:900])) == 1


def test_the_cosine_is_that_of_plain_python():
    words = syllable_words(12)
    texts = [" ".join(random.Random(seed).sample(words, 4)).encode() for seed in range(30)]
    keys = np.empty(1000, np.uint64)
    sets = [set(keys[: cut(np.frombuffer(text, np.uint8), keys)].tolist()) for text in texts]

    def weigh(ngrams):
        counts = np.array([sum(ngram in each for each in sets) for ngram in ngrams])
        return np.sum((np.log(31 / (np.maximum(counts, 5) + 1)) + 1) ** 2)

    pairs = np.array(list(itertools.combinations(range(30), 2)), np.int32)
    expected = [
        weigh(sets[a] & sets[b]) / np.sqrt(weigh(sets[a]) * weigh(sets[b])) for a, b in pairs
    ]
    found = sketches.cosines(sketches.sketch([pack(texts)]), *pairs.T.copy())
    assert found == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("options", [{"min_score": 0}, {"min_score": 55}, {"threads": 0}])
def test_a_wrong_option_is_refused(tmp_path, options):
    with pytest.raises(InputError, match=next(iter(options))):
        grouped(["a"], tmp_path, **options)
    assert not list(tmp_path.iterdir())
