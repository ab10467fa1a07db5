"""The foldings by which two spellings share a key. docs/models.md lists each of them."""

import unicodedata

import regex

EMOJI_CHARACTER = r"[\p{Emoji}--\p{ASCII}]"
# The joiner and the tags are invisible in a word, but in an emoji they tell which one it is.
_PICTURE = rf"{EMOJI_CHARACTER}[\ufe0e\ufe0f]*\p{{Emoji_Modifier}}?[\U000e0020-\U000e007f]*"
EMOJI = regex.compile(
    rf"(?V1)(\p{{Regional_Indicator}}{{2}}|[#*0-9]\ufe0f?\u20e3|{_PICTURE}(?:\u200d{_PICTURE})*)"
)
_PART_OF_EMOJI = regex.compile(rf"(?V1)[{EMOJI_CHARACTER}\u20e3]")

_DROPPED = regex.compile(
    r"(?V1)[\p{Default_Ignorable_Code_Point}"
    r"\u0640\u064b-\u0652\u0670"  # Arabic's tatweel and optional vowel marks
    r"[[\u0591-\u05c7]&&\p{Mn}]]"  # Hebrew's points and accents
)
# NFKC takes these apart. ICU's Thai and Lao dictionaries then miss words, and Korean letters
# written alone, as in ㅋㅋㅠㅠ, merge into syllables.
_KEPT_WHOLE = regex.compile(r"[\u0e33\u0eb3\u0edc\u0edd\u3131-\u3163]")
_REPLACED = {**dict.fromkeys("‘’ʼ´׳", "'"), "״": '"', "−": "-", "\u200b": " "}
_SPELT_APART = {"\u0e4d\u0e32": "\u0e33", "\u0ecd\u0eb2": "\u0eb3"}

TURKISH_LETTERS = "ıİğĞ"
_TURKISH_LETTER = regex.compile(f"[{TURKISH_LETTERS}]")
_LETTERS = regex.compile(r"\p{L}+")
# NFKC would turn 10² into 102.
_NUMBER_BESIDE_DIGIT = regex.compile(r"\p{No}(?:(?<=\d.)|(?=\d))")
_MOST_REMEMBERED = 1 << 15


def fold(text: str) -> str:
    """Apply every folding. Emoji get spaces around them."""
    if text.isascii():
        return text.lower()
    if not _PART_OF_EMOJI.search(text):
        return _fold_words(text)
    parts = EMOJI.split(text)
    parts[::2] = map(_fold_words, parts[::2])
    parts[1::2] = (emoji.replace("\ufe0f", "").replace("\ufe0e", "") for emoji in parts[1::2])
    return " ".join(parts)


def _fold_words(text: str) -> str:
    text = _NUMBER_BESIDE_DIGIT.sub(r" \g<0> ", text).translate(_CHARACTERS)
    text = unicodedata.normalize("NFC", text)
    if "I" in text and _TURKISH_LETTER.search(text):
        text = _LETTERS.sub(_lower_turkish_i, text)
    for apart, whole in _SPELT_APART.items():
        text = text.replace(apart, whole)
    # Lower case leaves İ its dot as a mark, and can leave a letter and a mark that compose.
    text = text.lower()
    if "\u0307" in text:
        text = regex.sub("i\u0307+", "i", text)
    return unicodedata.normalize("NFC", text)


def _lower_turkish_i(match: regex.Match[str]) -> str:
    word = match[0]
    return word.replace("I", "ı") if _TURKISH_LETTER.search(word) else word


class _CharacterFoldings(dict[int, str]):
    """A table for `str.translate` that fills as characters turn up."""

    def __missing__(self, point: int) -> str:
        folded = _fold_character(chr(point))
        if len(self) < _MOST_REMEMBERED:
            self[point] = folded
        return folded


def _fold_character(character: str) -> str:
    if character in _REPLACED:
        return _REPLACED[character]
    if _DROPPED.match(character):
        return ""
    if _KEPT_WHOLE.match(character):
        return character
    compatible = unicodedata.normalize("NFKC", character)
    return character if compatible == character else "".join(map(_fold_character, compatible))


_CHARACTERS = _CharacterFoldings()
