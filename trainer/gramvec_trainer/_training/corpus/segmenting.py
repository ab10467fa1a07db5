"""Cutting text into blocks of bounded size."""

from collections.abc import Iterable, Iterator

from gramvec._toolkit.text import SEPARATORS, Tokenizer

BLOCK_CHARACTERS = 1 << 17


def text_blocks(pieces: Iterable[str], tokenizer: Tokenizer) -> Iterator[str]:
    """Regroup text. Where a long line is cut depends on that line alone, not on the pieces."""
    waiting: list[str] = []
    length = 0
    for piece in pieces:
        waiting.append(piece)
        length += len(piece)
        if length >= BLOCK_CHARACTERS:
            text, start = "".join(waiting), 0
            while length - start >= BLOCK_CHARACTERS:
                window = text[start : start + BLOCK_CHARACTERS]
                cut = window.rfind("\n") + 1 or _last_gap(window, tokenizer)
                yield window[:cut]
                start += cut
            waiting, length = [text[start:]], length - start
    if length:
        yield "".join(waiting)


def _last_gap(window: str, tokenizer: Tokenizer) -> int:
    if (space := window.rfind(" ")) > 0:
        return space
    gaps = (char for char in set(window) if not tokenizer.segment(char).strip(SEPARATORS))
    # With no gap at all, both halves are too long to pass for words.
    return max([0, *map(window.rfind, gaps)]) or len(window) // 2
