"""Cutting text into short pieces for libraries that keep the GIL while they work.

Normalising also takes time in the square of a run of combining marks, so one long text could
stall a server for minutes.
"""

import re
from collections.abc import Iterator

_LONGEST = 2048
_GAP = re.compile(r"[\s。、，！？]")
# These are a second choice, as some can stand within a word.
_MARK = re.compile(r"[,;:/|]")


def short_pieces(text: str) -> Iterator[str]:
    """Cut after line breaks, and a long line after a gap if it has one.

    Where a line is cut depends on that line alone, and no part of it is short enough to pass
    for a word.
    """
    start = 0
    while len(text) - start > _LONGEST:
        end = text.rfind("\n", start, start + _LONGEST + 1) + 1
        if not end:
            half = start + _LONGEST // 2
            stretch = text, half, half + _LONGEST // 4
            gap = _GAP.search(*stretch) or _MARK.search(*stretch)
            end = gap.end() if gap else half
        yield text[start:end]
        start = end
    yield text[start:]
