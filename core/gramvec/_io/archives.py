"""The files inside a ZIP or tar archive, as streams. Nothing is extracted under its own name."""

import contextlib
import shutil
import stat
import tarfile
import tempfile
import zipfile
from collections.abc import Generator, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, BinaryIO, NamedTuple, Self

from gramvec._base.errors import InputError
from gramvec._io.decompression import CHUNK_BYTES, compression_of, explain_damage, head_of, unpacked
from gramvec._io.textfiles import FilePath, display_name, open_raw
from gramvec._store.atomic import explain_write_errors

_DEEPEST_NESTING = 3
_ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_TAR_SIGNATURES = (b"ustar\0", b"ustar  \0")
_ZIP_ENCRYPTED = 0x1
# Excel 97-2003 saves in this container, and so does any Excel under a password.
_OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin"}
_OFFICE_MEMBERS = {"[Content_Types].xml", "META-INF/manifest.xml"}


class Member(NamedTuple):
    """A file, or one of the files in an archive.

    Attributes:
        name: What messages call it, such as "a.txt in all.zip".
        path: Its own name, to read an ending from.
        stream: Its unpacked bytes, readable until the next member is asked for.
        stored: The same bytes as a file that can seek, if they are stored so.
        is_workbook: It is a spreadsheet, which is read from `stored`.
    """

    name: str
    path: str
    stream: BinaryIO
    stored: IO[bytes] | None = None
    is_workbook: bool = False


def read_members(path: FilePath) -> Generator[Member, None, None]:
    """Yield the visible files of a ZIP or tar archive, or the file itself if it is neither.

    Archives and compression are recognised by content, at any level, and "-" is standard input.
    The files of a ZIP come in order of name, and those of a tar as they are stored.
    """
    with open_raw(path) as stored:
        yield from members_of(stored, display_name(path))


def members_of(stored: IO[bytes], name: str) -> Generator[Member, None, None]:
    """As `read_members`, for a file that is open. It stays open."""
    is_plain_file = False
    if stored.seekable() and stored.tell() == 0:
        with explain_damage(name):
            is_plain_file = compression_of(stored.read(8)) is None
            stored.seek(0)
    with unpacked(stored, name, may_be_pipe=not is_plain_file) as stream:
        yield from _expand(Member(name, name, stream, stored if is_plain_file else None), 0)


def is_archive(head: bytes) -> bool:
    """Tell whether these first unpacked bytes are those of an archive or a workbook."""
    return head.startswith((*_ZIP_SIGNATURES, _OLD_OFFICE_SIGNATURE)) or _is_tar(head)


def _is_tar(head: bytes) -> bool:
    return head.startswith(_TAR_SIGNATURES, 257)


@contextlib.contextmanager
def seekable(member: Member) -> Iterator[IO[bytes]]:
    """The member's bytes for a format that is read from its end, through a copy if need be."""
    if member.stored is not None:
        yield member.stored
        return
    with contextlib.ExitStack() as stack:
        with explain_write_errors(Path(tempfile.gettempdir())):
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(member.stream, copy)
            copy.seek(0)
        yield copy


def _expand(member: Member, depth: int) -> Iterator[Member]:
    head = head_of(member.stream)
    if not is_archive(head):
        yield member
        return
    with contextlib.ExitStack() as stack:
        if _is_tar(head) and not head.startswith(_ZIP_SIGNATURES):
            files = _tar_files(member)
        else:
            member = member._replace(stored=stack.enter_context(seekable(member)))
            if head.startswith(_OLD_OFFICE_SIGNATURE) or _is_workbook(member):
                yield member._replace(is_workbook=True)
                return
            files = _zip_files(member)
        if depth == _DEEPEST_NESTING:
            raise InputError(
                f"{member.name} lies {depth} archives deep; unpack the outer ones first"
            )
        for path, stored in files:
            name = f"{display_name(path)} in {member.name}"
            with unpacked(stored, name) as stream:
                yield from _expand(Member(name, path, stream), depth + 1)


@contextlib.contextmanager
def open_zip(member: Member) -> Iterator[zipfile.ZipFile]:
    with (
        seekable(member) as stored,
        explain_damage(member.name),
        zipfile.ZipFile(stored) as archive,
    ):
        yield archive


def _is_workbook(member: Member) -> bool:
    with open_zip(member) as archive:
        names = set(archive.namelist())
        is_ods = "mimetype" in names and b".spreadsheet" in archive.open("mimetype").read(64)
    if not (is_workbook := is_ods or bool(_WORKBOOK_MEMBERS & names)) and _OFFICE_MEMBERS & names:
        raise InputError(f"{member.name} is an office document; save it as plain text")
    return is_workbook


def _is_visible(path: str) -> bool:
    parts = PurePosixPath(path).parts
    return not any(part == "__MACOSX" or (part[0] == "." and part != "..") for part in parts)


def _zip_files(member: Member) -> Iterator[tuple[str, IO[bytes]]]:
    with open_zip(member) as archive:
        for entry in sorted(archive.infolist(), key=lambda entry: entry.filename.split("/")):
            is_link = stat.S_ISLNK(entry.external_attr >> 16)
            if entry.is_dir() or is_link or not _is_visible(entry.filename):
                continue
            if entry.flag_bits & _ZIP_ENCRYPTED:
                raise InputError(f"{member.name} is protected by a password; unpack it first")
            try:
                opened = archive.open(entry)
            except NotImplementedError:
                raise InputError(
                    f"{member.name} is packed by a method that Python lacks, such as Deflate64; "
                    "unpack it first"
                ) from None
            with opened:
                yield entry.filename, opened


class _CheckedHeader(tarfile.TarInfo):
    """Raises where `tarfile` would take a missing or damaged header for the archive's end."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise tarfile.ReadError(error) from None


def _tar_files(member: Member) -> Iterator[tuple[str, IO[bytes]]]:
    with (
        explain_damage(member.name),
        tarfile.open(fileobj=member.stream, mode="r|", tarinfo=_CheckedHeader) as archive,
    ):
        while entry := archive.next():
            if (
                entry.isfile()
                and _is_visible(entry.name)
                and (opened := archive.extractfile(entry))
            ):
                yield entry.name, opened
            archive.members.clear()  # type: ignore[attr-defined]  # It would keep every header.
        # Reading on also lets the compression around the archive compare its checksum.
        while rest := archive.fileobj.read(CHUNK_BYTES):
            if rest.strip(b"\0"):
                raise tarfile.ReadError("more follows the end of the archive")
