import errno
import io
import re
import sys

import pytest
from hypothesis import given, strategies as st
from xopen import xopen

from gramvec import InputError, ResourceError, read_texts
from gramvec._io.decompression import explain_damage
from gramvec._io.textfiles import decode, open_binary

COMPRESSIONS = ["gz", "bz2", "xz", "zst"]
LINES = [f"line {number} of the café" for number in range(2000)]


def read_lines(path, encoding="utf-8"):
    return [line for batch in read_texts(path, encoding=encoding) for line in batch]


def compressed(path, compression):
    with xopen(path, "wb", format=compression, threads=0) as file:
        file.write("\n".join(LINES).encode())
    return path


@pytest.mark.parametrize("compression", COMPRESSIONS)
def test_compression_is_recognised_by_content(tmp_path, monkeypatch, compression):
    path = compressed(tmp_path / "misnamed.txt", compression)
    assert list(read_lines(path)) == LINES
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    assert list(read_lines("-")) == LINES


def test_a_file_that_a_browser_unpacked_keeps_working_under_its_old_name(tmp_path):
    (tmp_path / "text.gz").write_text("plain\n")
    assert list(read_lines(tmp_path / "text.gz")) == ["plain"]


@pytest.mark.parametrize("compression", COMPRESSIONS)
@pytest.mark.parametrize("damage", ["cut", "overwritten"])
def test_a_damaged_archive_is_named(tmp_path, compression, damage):
    path = compressed(tmp_path / "broken", compression)
    whole = path.read_bytes()
    path.write_bytes(whole[:-20] if damage == "cut" else whole[:8] + b"\xff" * 60 + whole[68:])
    with pytest.raises(InputError, match="broken is cut off or damaged"), open_binary(path) as file:
        file.read()


def test_the_callers_own_errors_are_not_blamed_on_the_file(tmp_path):
    with pytest.raises(OSError, match="disk full"), open_binary(compressed(tmp_path / "a", "gz")):
        raise OSError("disk full")


@pytest.mark.parametrize("name", ["missing.txt", "two\nlines"])
def test_an_unreadable_path_gets_one_line(tmp_path, name):
    with pytest.raises(InputError, match="cannot read") as caught:
        list(read_lines(tmp_path / name))
    assert "\n" not in str(caught.value)


def test_lines_end_at_lf_crlf_and_cr_only(tmp_path):
    (tmp_path / "text").write_bytes("\ufeffa\u2028b\x85c\r\n\nd\fe\rf\ng".encode())
    assert list(read_lines(tmp_path / "text")) == ["a\u2028b\x85c", "", "d\fe", "f", "g"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("京都の寺", "cp932"),
        ("京都の寺", "utf-16-le"),
        ("café", "cp1252"),
    ],
)
def test_another_encoding_must_be_named(tmp_path, text, encoding):
    path = tmp_path / "saved.txt"
    path.write_bytes(f"{text}\r\n{text}\r\n".encode(encoding))
    with pytest.raises(InputError, match=r"saved\.txt .*`encoding"):
        list(read_lines(path))
    assert list(read_lines(path, encoding)) == [text, text]


@given(st.text("aé語😀\r\n"), st.integers(1, 5), st.sampled_from(["utf-8-sig", "utf-16"]))
def test_chunks_may_end_anywhere(text, size, encoding):
    data = (text + "\n").encode(encoding)
    chunks = [data[start : start + size] for start in range(0, len(data), size)]
    assert "".join(decode(chunks, "text")) == re.sub("\r\n?", "\n", text + "\n")


@pytest.mark.parametrize("line", [b"\n", b"a\n"])
def test_a_short_first_line_is_not_held_back(line):
    chunks = iter([line, b"more"])
    assert (next(decode(chunks, "a pipe")), list(chunks)) == (line.decode(), [b"more"])


@pytest.mark.parametrize("size", [1, 7, 1000])
@pytest.mark.parametrize(
    ("data", "encoding"),
    [
        ("\ufeffé\n語\nb".encode() + b"\xe8 c\nd\n", "utf-8"),
        ("\ufeffé\n語\nb".encode() + b"\xe8\xaa", "utf-8-sig"),
        ("\ufeff上\n語\nb".encode("utf-16-be") + b"\xdc\x00\x00\n", "utf-16"),
        ("a\n語\nb".encode("cp932") + b"\x81\nd\n", "cp932"),
    ],
)
def test_a_bad_byte_names_its_line_or_is_replaced(data, encoding, size):
    chunks = [data[start : start + size] for start in range(0, len(data), size)]
    with pytest.raises(InputError, match=r"line 3 of text .*`encoding_errors='replace'`"):
        list(decode(chunks, "text", encoding, "strict"))
    lines = "".join(decode(chunks, "text", encoding, "replace")).split("\n")
    assert lines[1] == "語"
    assert lines[2].startswith("b\ufffd")


def test_a_failing_disk_is_an_error_to_retry_on_and_not_a_damaged_file():
    with pytest.raises(ResourceError, match="check the disk"), explain_damage("a.gz"):
        raise OSError(errno.EIO, "Input/output error")
