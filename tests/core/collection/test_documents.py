import pytest

import gramvec
from gramvec import InputError
from tests.app.in_process import run

GUIDE = """---
title: Guide
---
Read this first.

# Installing *on* `Linux`

Unpack the tarball.

```sh
# not a heading
```

Uninstalling
------------

Remove the folder.
"""
STORY = "京都には古い寺がたくさんある。" * 150


@pytest.fixture
def docs(tmp_path):
    (folder := tmp_path / "docs" / "more").mkdir(parents=True)
    (folder / "guide.md").write_text(GUIDE, encoding="utf-8-sig", newline="\r\n")
    (folder.parent / "story.TXT").write_text(STORY)
    (folder.parent / "empty.md").touch()
    return folder.parent


def passages(collection, path):
    records = map(collection.record, range(len(collection)))
    return [(each["heading"], each["text"]) for each in records if each["path"] == path]


def test_passages_keep_their_path_and_heading(docs, tmp_path):
    (docs / "logo.png").write_bytes(b"\x89PNG\xff")
    (docs / "prices.csv").write_text("a,b\n")
    assert "skipped 2 files" in run("index", "--documents", docs, "-o", tmp_path / "c").stderr
    collection = gramvec.load_collection(tmp_path / "c")
    assert passages(collection, "more/guide.md") == [
        ("", "Read this first."),
        ("Installing on Linux", "Unpack the tarball.\n\n```sh\n# not a heading\n```"),
        ("Uninstalling", "Remove the folder."),
    ]
    texts = [text for _, text in passages(collection, "story.TXT")]
    assert "".join(texts) == STORY
    assert all(len(text) <= 1000 and text.endswith("。") for text in texts)
    assert collection.search("uninstalling")[0].id == "more/guide.md#3"


def test_upserting_a_file_replaces_its_passages(docs, tmp_path, monkeypatch):
    collection = gramvec.build_collection(docs, tmp_path / "c", documents=True)
    story = passages(collection, "story.TXT")
    (docs / "more" / "guide.md").write_text("# Updating\nRun the updater.")
    monkeypatch.chdir(docs / "more")
    assert collection.upsert("guide.md") == gramvec.WriteReport(0, 1, 2, 1 + len(story))
    assert passages(collection, "more/guide.md") == [("Updating", "Run the updater.")]

    (docs / "more" / "guide.md").write_text("")
    (docs / "new.md").write_text("Fresh")
    assert run("upsert", tmp_path / "c", docs).status == 0
    collection = collection.latest()
    assert (passages(collection, "more/guide.md"), passages(collection, "story.TXT")) == ([], story)

    collection.upsert([{"id": "note", "text": "by hand"}])
    assert collection.delete(["", " "]).deleted == 0
    assert collection.delete("story.TXT").deleted == len(story)
    assert [collection.record(row)["id"] for row in range(2)] == ["new.md#1", "note"]


def test_a_file_from_elsewhere_does_not_replace_its_namesake(docs, tmp_path):
    collection = gramvec.build_collection(docs, tmp_path / "c", documents=True)
    (tmp_path / "story.TXT").write_text("Another story")
    with pytest.raises(InputError, match="would both have the path 'story"):
        collection.upsert(tmp_path / "story.TXT")


def test_a_file_of_a_moved_folder_does_not_replace_its_namesake(docs, tmp_path):
    (docs / "guide.md").write_text("The top one")
    collection = gramvec.build_collection(docs, tmp_path / "c", documents=True)
    moved = docs.rename(tmp_path / "moved")
    (moved / "more" / "guide.md").write_text("The inner one")
    for given in (moved / "more" / "guide.md", moved / "more", moved):
        collection.upsert(given)
        assert passages(collection, "guide.md") == [("", "The top one")]
        assert passages(collection, "more/guide.md") == [("", "The inner one")]
    with pytest.raises(InputError, match=r"cannot be told whether .* is its 'guide\.md'"):
        collection.upsert((moved / "more").rename(tmp_path / "apart"))


def test_what_is_not_a_set_of_documents_is_refused(docs, tmp_path):
    (docs / "a.csv").write_text("text\na\n")
    for source, options, message in (
        (docs / "a.csv", {}, "no file ends in .md"),
        ([{"text": "a"}], {}, "takes files and folders"),
        (docs / "more", {"id": "sku"}, "`id`"),
        (docs / "more", {"fields": "title"}, "no record has the field 'title'"),
    ):
        with pytest.raises(InputError, match=message):
            gramvec.build_collection(source, tmp_path / "c", documents=True, **options)
