"""Reading UTF-8 in compiled code."""

from gramvec._base.arrays import Bytes, Ids
from gramvec._native.jit import inline


@inline
def read_character(text: Bytes | bytes, position: int) -> tuple[int, int]:
    """Return the code point at `position`, and the position of the next.

    Damaged text gives wrong code points, but is never overrun.
    """
    lead = int(text[position])
    if lead < 0x80:
        return lead, position + 1
    size = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    point = lead & (0x7F >> size)
    for following in range(position + 1, min(position + size, len(text))):
        point = point << 6 | int(text[following]) & 0x3F
    return point, position + size


@inline
def decode(text: Bytes | bytes, points: Ids) -> int:
    """Fill `points` with the code points of `text`, as far as they fit, and return their number."""
    count = position = 0
    while position < len(text) and count < len(points):
        points[count], position = read_character(text, position)
        count += 1
    return count
