"""Cutting text into words with ICU, tailored for emoji and for names such as C++ and .NET."""

from itertools import accumulate

import regex
from icu4py.breakers import WordBreaker
from icu4py.locale import Locale

from gramvec._text.words.folding import EMOJI, EMOJI_CHARACTER

_LOCALE = Locale("root")

_OPENING = r"""(?:^|\s)["']?|[\p{Ps}\p{Pi}/,=、。]"""
_SIGN = regex.compile(
    r"(?=[-+#.])(?:"
    r"(?<=[a-zA-Z])(?P<last>\+\+(?![a-zA-Z+])|[+#](?![a-zA-Z0-9+#]))"
    rf"|(?<={_OPENING})(?:-(?=\.?[0-9])\.?|\.(?=[a-zA-Z0-9]))"
    r"|(?<=[\p{Han}\p{Hiragana}\p{Katakana}])\.(?=[a-zA-Z])"
    r")"
)
# icu4py takes no rules of ours. So while ICU reads, a sign that belongs to its word is stood in
# for by a variant of the underscore, which ICU joins to words and which folded text never holds.
_STAND_INS = dict(zip("+#.-", "\ufe33\ufe34\ufe4d\ufe4e", strict=True))
_HIDE_SIGNS = str.maketrans(_STAND_INS)
_is_kept = regex.compile(rf"(?V1)[\p{{L}}\p{{N}}\n{EMOJI_CHARACTER}]|[#*]\ufe0f?\u20e3").search

# ICU loads its dictionary at the first kanji or kana, and cuts a leading ー differently until then.
list(WordBreaker("辞書", _LOCALE))


def separate_words(text: str) -> str:
    """Put spaces between words, and drop the punctuation and symbols around them.

    Line breaks are kept, and emoji must have spaces around them.
    """
    segments = WordBreaker(_SIGN.sub(_hide_sign, text), _LOCALE)
    words = " ".join([segment for segment in segments if segment.isalpha() or _is_kept(segment)])
    for sign, stand_in in _STAND_INS.items():
        words = words.replace(stand_in, sign)
    return words.replace(" \n", "\n").replace("\n ", "\n")


def written_words(text: str) -> list[str]:
    """Cut text that has not been folded."""
    return separate_words(" ".join(EMOJI.split(text))).split()


def word_breaks(text: str) -> list[int]:
    """The places between words, with those at either end of the text."""
    return [0, *accumulate(map(len, WordBreaker(text, _LOCALE)))]


def _hide_sign(match: regex.Match[str]) -> str:
    hidden = match[0].translate(_HIDE_SIGNS)
    return hidden + " " if match["last"] else " " + hidden
