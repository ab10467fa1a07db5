"""What the XML of an .xlsx file holds, and calamine does not tell."""

import re
import zipfile
from collections.abc import Callable
from xml.etree import ElementTree

from gramvec._base.errors import InputError
from gramvec._io.archives import Member, open_zip

# calamine takes 32 bytes for each cell of a sheet's rectangle, even an empty one.
_MOST_CELLS = 1 << 27
# A program that saves no results saves none in any row, so the first rows are enough.
_HEAD_BYTES = 1 << 16
_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')
_UNSAVED = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
# Such as 00000, or 000\-0000, which Excel's Japanese postal code puts after two conditions.
_digit_mask = re.compile(r"(?:\[<=.*;)?(0[0\\-]*0)").fullmatch

# For the number of a row, the columns that have a mask, counted from 0, each with its mask.
Masks = dict[int, list[tuple[int, str]]]


def inspect_sheet(member: Member, sheet: str, warn: Callable[[str], None]) -> Masks:
    """Refuse a sheet that is too large, point out formulas without results, and find its masks.

    A mask is a format that pads a number with zeros, as ids and postal codes need.
    """
    if not zipfile.is_zipfile(member.stored or member.stream):
        return {}
    with open_zip(member) as archive:
        if (part := _part_of(archive, sheet)) is None:
            return {}
        head, place = archive.open(part).read(_HEAD_BYTES), f"sheet {sheet!r} of {member.name}"
        if (last := _LAST_CELL.search(head)) and _column(last[1]) * int(last[2]) > _MOST_CELLS:
            raise InputError(
                f"{place} reaches to cell {(last[1] + last[2]).decode()}, which makes over "
                f"{_MOST_CELLS:,} cells; delete what lies beyond the table"
            )
        if formula := _UNSAVED.search(head):
            warn(
                f"{place} has formulas without results, as in {formula[1].decode()}, which are "
                "read as empty; open the file in a spreadsheet program and save it"
            )
        masks: Masks = {}
        if styles := _masked_styles(archive):
            cell = rb'<c r="([A-Z]+)(\d+)"[^>]*? s="(%s)"' % b"|".join(styles)
            for found in re.finditer(cell, archive.read(part)):
                column = _column(found[1]) - 1
                masks.setdefault(int(found[2]), []).append((column, styles[found[3]]))
        return masks


def masked(value: object, mask: str) -> object:
    """Show a whole number through a mask. Further digits go in front."""
    if not (type(value) is float and value >= 0 and value.is_integer()):
        return value
    digits = list(str(int(value)))
    shown = [digits.pop() if mark == "0" and digits else mark for mark in reversed(mask)]
    return "".join(digits + shown[::-1])


def _column(letters: bytes) -> int:
    return sum(26**at * (letter - ord("@")) for at, letter in enumerate(reversed(letters)))


def _elements(archive: zipfile.ZipFile, part: str, path: str) -> list[dict[str, str]]:
    """The attributes of the elements at `path`, in a part that may be missing."""
    if part not in archive.namelist():
        return []
    return [x.attrib for x in ElementTree.fromstring(archive.read(part)).iterfind(path)]


def _part_of(archive: zipfile.ZipFile, sheet: str) -> str | None:
    sheets = [x for x in _elements(archive, "xl/workbook.xml", "{*}sheets/*") if x["name"] == sheet]
    # The namespace of the id differs between the strict and the usual form of the format.
    ids = [value for each in sheets for key, value in each.items() if key.endswith("}id")]
    for relation in _elements(archive, "xl/_rels/workbook.xml.rels", "*"):
        if relation["Id"] in ids:
            part = "xl/" + relation["Target"].removeprefix("/").removeprefix("xl/")
            return part if part in archive.namelist() else None
    return None


def _masked_styles(archive: zipfile.ZipFile) -> dict[bytes, str]:
    masks = {
        each["numFmtId"]: found[1].replace("\\", "")
        for each in _elements(archive, "xl/styles.xml", "{*}numFmts/*")
        if (found := _digit_mask(each.get("formatCode", "")))
    }
    styles = enumerate(_elements(archive, "xl/styles.xml", "{*}cellXfs/*"))
    return {b"%d" % at: mask for at, x in styles if (mask := masks.get(x.get("numFmtId", "")))}
