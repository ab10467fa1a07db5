import bz2
import gzip
import io
import lzma
import struct
import sys
import tarfile
import zipfile

import pytest
from xopen import xopen

from gramvec import InputError
from gramvec._io.archives import read_members
from tests.archives import tar_of, zip_of

FILES = {"a/1.txt": b"one\n" * 300, "a/2.txt.gz": gzip.compress(b"two\n"), "b.txt": b""}
HIDDEN = {"__MACOSX/a/._1.txt": b"\0", ".DS_Store": b"\0", "a/.git/x": b"x"}
EXPECTED = [("a/1.txt", b"one\n" * 300), ("a/2.txt.gz", b"two\n"), ("b.txt", b"")]


def zstd_of(data):
    packed = io.BytesIO()
    with xopen(packed, "wb", format="zst", threads=0) as file:
        file.write(data)
    return packed.getvalue()


PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd_of}


class SlowPipe(io.RawIOBase):
    def __init__(self, data):
        self.data = io.BytesIO(data)

    def readable(self):
        return True

    def readinto(self, buffer):
        return self.data.readinto(memoryview(buffer)[:3])


@pytest.fixture(params=["file", "pipe"])
def read(request, tmp_path, monkeypatch):
    def run(data):
        (path := tmp_path / "data").write_bytes(data)
        if request.param == "pipe":
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(SlowPipe(data))))
            path = "-"
        return [(member.path, member.stream.read()) for member in read_members(path)]

    return run


@pytest.mark.parametrize("pack", [bytes, *PACKERS.values()], ids=["plain", *PACKERS])
@pytest.mark.parametrize("archive", [zip_of, tar_of])
def test_the_visible_files_come_unpacked(read, archive, pack):
    assert read(pack(archive(FILES | HIDDEN))) == EXPECTED


def test_a_zip_is_read_in_the_order_of_a_folder(read):
    assert read(zip_of({"a.txt": b"2", "a/z": b"1"})) == [("a/z", b"1"), ("a.txt", b"2")]


@pytest.mark.parametrize("format", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_a_tar_of_the_current_folder_with_long_names(read, format):
    name = "./" + "語" * 90
    assert read(tar_of({name: b"text"}, format)) == [(name, b"text")]


def test_archives_may_nest_a_little(read, tmp_path):
    assert read(tar_of({"inner.zip": zip_of(FILES)})) == EXPECTED
    [name, *_] = (member.name for member in read_members(tmp_path / "data"))
    assert name == f"a/1.txt in inner.zip in {tmp_path}/data"
    with pytest.raises(InputError, match="archives deep"):
        read(zip_of({"a": zip_of({"b": zip_of({"c": zip_of(FILES)})})}))


@pytest.mark.parametrize(
    "data",
    [
        zip_of(FILES)[:-30],
        zip_of({"a": b"some text"}, zipfile.ZIP_STORED).replace(b"some", b"same"),
        tar_of(FILES)[:1000],
        tar_of(FILES)[:2048],
        tar_of(FILES)[:2100],
        tar_of(FILES).replace(b"a/2.txt", b"a/3.txt"),
        tar_of(FILES) * 2,
        gzip.compress(tar_of(FILES))[:-4],
    ],
    ids=["zip", "zip sum", "in a file", "after it", "in a header", "header", "joined", "tar.gz"],
)
def test_a_damaged_archive_never_ends_quietly(read, data):
    with pytest.raises(InputError, match="cut off or damaged"):
        read(data)


def test_an_office_document_is_not_taken_for_an_archive_of_texts(read):
    with pytest.raises(InputError, match="save it as plain text"):
        read(zip_of({"[Content_Types].xml": b"<Types/>", "word/document.xml": b"<workbook/>"}))


@pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)
def test_every_stream_of_a_compressed_file_is_read(read, pack):
    [(_, text)] = read(pack(b"one\n") + pack(b"") + pack(b"two\n" * 200_000) + pack(b"three"))
    assert text == b"one\n" + b"two\n" * 200_000 + b"three"


@pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)
@pytest.mark.parametrize("damage", [lambda data: b"?" + data[1:], lambda data: data[:2]])
def test_a_damaged_later_stream_is_an_error(read, pack, damage):
    with pytest.raises(InputError, match="cut off or damaged"):
        read(pack(b"one\n") + damage(pack(b"two\n")))


def test_padding_between_xz_streams(read):
    assert read((lzma.compress(b"one\n") + bytes(16)) * 2)[0][1] == b"one\none\n"


def test_the_skippable_frames_of_pzstd(read):
    frame = zstd_of(b"one\n")
    assert read((struct.pack("<III", 0x184D2A50, 4, len(frame)) + frame) * 2)[0][1] == b"one\none\n"
