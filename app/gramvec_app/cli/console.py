"""What the commands share: opening a folder, running a job, and printing results."""

import contextlib
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import orjson

import gramvec

_Result = TypeVar("_Result")
_Folder = TypeVar("_Folder", "gramvec.Model", "gramvec.Collection")

# Checking more than this on every command would keep the user waiting.
_MOST_BYTES_TO_VERIFY = 1 << 30
# Control characters, line separators, direction overrides and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def open_model(path: Path) -> "gramvec.Model":
    """Load a model, and check its checksums unless it is large."""
    return _checked(gramvec.load(path))


def open_collection(path: Path) -> "gramvec.Collection":
    return _checked(gramvec.load_collection(path))


def open_folder(path: Path) -> "gramvec.Model | gramvec.Collection":
    return open_collection(path) if gramvec.is_collection(path) else open_model(path)


def _checked(folder: _Folder) -> _Folder:
    if folder_bytes(folder) <= _MOST_BYTES_TO_VERIFY:
        folder.verify()
    return folder


def run_job(job: Callable[..., _Result], arguments: Mapping[str, Any], **changed: Any) -> _Result:
    """Call a function of the library with a command's `locals()`, and show its progress.

    A command's parameters have the names of that function's, but for `as_json`.
    """
    passed = {name: value for name, value in arguments.items() if name != "as_json"}
    with show_progress() as progress:
        return job(**passed | changed, progress=progress)


def corpus_paths(names: Iterable[str]) -> list["gramvec.FilePath"]:
    """Mark arguments as paths, so that none is taken for a line of text. URLs stay as they are."""
    return [Path(name) if name and "://" not in name else name for name in names]


def folder_bytes(folder: "gramvec.Model | gramvec.Collection") -> int:
    return sum(file["bytes"] for file in folder.info()["files"].values())


def format_bytes(count: int) -> str:
    if count < 1e5:
        return f"{count / 1e3:.1f} kB"
    return f"{count / 1e9:,.2f} GB" if count >= 1e9 else f"{count / 1e6:,.1f} MB"


def format_vector(values: "gramvec.Floats") -> str:
    """Print the shortest digits that read back as the same float32 values."""
    return orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].decode().replace(",", " ")


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey, in a way that JSON reads back."""
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def print_lines(lines: Iterable[str]) -> None:
    """Write results to standard output."""
    text = "".join(f"{printable(line)}\n" for line in lines)
    encoding = sys.stdout.encoding or "utf-8"
    sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))
    sys.stdout.flush()


def print_table(rows: Iterable[Sequence[object]], right: Sequence[int] = ()) -> None:
    """Print aligned columns. Those whose index is in `right` are aligned to the right."""
    from rich.cells import cell_len

    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def pad(column: int, cell: str) -> str:
        padding = " " * (widths[column] - cell_len(cell))
        return padding + cell if column in right else cell + padding

    print_lines("  ".join(map(pad, range(len(row)), row)).rstrip() for row in cells)


def print_json(*values: object) -> None:
    """Print each value on a line, as UTF-8. Dataclasses and NumPy arrays may be among them."""
    encoded = (
        orjson.dumps(value, default=str, option=orjson.OPT_SERIALIZE_NUMPY) for value in values
    )
    sys.stdout.flush()
    sys.stdout.buffer.write("".join(f"{printable(line.decode())}\n" for line in encoded).encode())
    sys.stdout.buffer.flush()


def print_result(as_json: bool, result: object, rows: Iterable[Sequence[object]]) -> None:
    """Print a result as JSON, or else its `rows` as a table."""
    if as_json:
        print_json(result)
    else:
        print_table(rows)


def print_note(message: str) -> None:
    """Write one line to standard error."""
    sys.stderr.write(f"{printable(message)}\n")
    sys.stderr.flush()


@contextlib.contextmanager
def show_progress() -> Iterator[gramvec.Progress]:
    """A bar on a terminal and occasional plain lines elsewhere, both on standard error."""
    from gramvec_app.cli.meters import Bar, PlainLines

    if sys.stderr.isatty():
        with contextlib.closing(Bar()) as bar:
            yield bar
    else:
        yield PlainLines(print_note)
