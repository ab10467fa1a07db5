"""How unlikely it is that someone who meant one word typed another.

Costs are negative log probabilities, reasoned and not fitted. An edit costs about 5: one typo in
five has a further edit, a word has some eight places for it, and there are four kinds. An edit
that brings in a character also pays for the choice of it, which is less the fewer suggest
themselves.
"""

import functools
import itertools
import unicodedata
from typing import NamedTuple

import numpy as np

from gramvec._base.arrays import Floats, frozen
from gramvec._native.jit import inline, kernel
from gramvec._spelling.spelling_index import Characters
from gramvec._text.scripts import is_kana, is_syllable

OMISSION = 5.0
OMISSION_OF_DOUBLE = 3.5  # "ocur"
SWAP = 5.0  # "teh"
SWAP_ACROSS_ONE = 8.0  # "revelant"
DOUBLING = 5.0  # "untill"
LIKELY_INSERTION = 7.0  # a vowel, a neighbouring key, or an echo of a character close by
INSERTION = 8.5
VARIANT = 3.5  # the same letter in another case, or with another accent or voicing mark
VOWEL_FOR_VOWEL = 6.5
LIKELY_SUBSTITUTION = 7.0  # a neighbouring key or a similar sound
SUBSTITUTION = 9.5
# An ideograph or a Hangul syllable is one of thousands, and carries much of a word's meaning.
LARGE_SCRIPT = 10.0
# People seldom get the start of a word wrong, and another ending tends to make another word.
AT_START = 1.5
AT_END = 0.5

_CASED_OR_MARKED = 0x3100  # From here on, characters have no case or marks to lose.
_FIRST_HANGUL, _LAST_HANGUL = ord("가"), ord("힣")
_ASCII = 128
_VOWELS = "aeiouy"
_SIMILAR_SOUNDS = ("ckq", "csz", "cst", "sxz", "dt", "bp", "fv", "gj", "mn", "lr", "vw")
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KATAKANA_TO_HIRAGANA = {point: point - 0x60 for point in range(ord("ァ"), ord("ヶ") + 1)}
_SMALL_TO_FULL_KANA = str.maketrans("ぁぃぅぇぉっゃゅょゎ", "あいうえおつやゆよわ")


class CharacterCosts(NamedTuple):
    """The costs of mistyping particular characters. Others get the general costs."""

    plain: Characters  # each character in lower case and without marks
    substitutions: Floats  # [typed, meant], for plain ASCII
    insertions: Floats  # [typed, the character beside it], for plain ASCII


@functools.cache
def character_costs() -> CharacterCosts:
    plain = "".join(
        unicodedata.normalize("NFD", chr(point).lower())[0] for point in range(_CASED_OR_MARKED)
    )
    plain = plain.translate(_KATAKANA_TO_HIRAGANA).translate(_SMALL_TO_FULL_KANA)
    substitutions = np.full((_ASCII, _ASCII), SUBSTITUTION, np.float32)
    insertions = np.full((_ASCII, _ASCII), INSERTION, np.float32)

    places = {
        ord(key): complex(column + row / 2, row)
        for row, keys in enumerate(_KEY_ROWS)
        for column, key in enumerate(keys)
    }
    for pair in itertools.permutations(places, 2):
        if abs(places[pair[0]] - places[pair[1]]) < 1.2:
            substitutions[pair], insertions[pair] = LIKELY_SUBSTITUTION, LIKELY_INSERTION
    for letters in (*_SIMILAR_SOUNDS, _VOWELS):
        alike = list(letters.encode())
        cost = VOWEL_FOR_VOWEL if letters == _VOWELS else LIKELY_SUBSTITUTION
        substitutions[np.ix_(alike, alike)] = cost
    insertions[list(_VOWELS.encode())] = LIKELY_INSERTION
    points = np.frombuffer(plain.encode("utf-32-le"), np.int32)
    return CharacterCosts(points, frozen(substitutions), frozen(insertions))


@inline
def _plain(characters: CharacterCosts, character: int) -> int:
    return int(characters.plain[character]) if 0 <= character < len(characters.plain) else character


@inline
def _script_cost(character: int) -> float:
    return LARGE_SCRIPT if is_syllable(character) and not is_kana(character) else 0.0


@inline
def _place_cost(position: int, length: int) -> float:
    return AT_START if position == 0 else AT_END if position == length - 1 else 0.0


@kernel
def _omission(meant: Characters, position: int) -> float:
    if position and meant[position] == meant[position - 1]:
        return OMISSION_OF_DOUBLE
    return OMISSION + _script_cost(meant[position]) + _place_cost(position, len(meant))


@kernel
def _insertion(characters: CharacterCosts, typed: Characters, position: int) -> float:
    if position and typed[position] == typed[position - 1]:
        return DOUBLING
    extra, cost = _plain(characters, typed[position]), INSERTION
    for nearby in range(max(position - 2, 0), min(position + 3, len(typed))):
        other = _plain(characters, typed[nearby])
        if nearby != position and other == extra:
            cost = LIKELY_INSERTION
        elif abs(nearby - position) == 1 and 0 <= extra | other < _ASCII:
            cost = min(cost, characters.insertions[extra, other])
    return cost + _script_cost(extra) + _place_cost(position, len(typed))


@inline
def _one_jamo_apart(first: int, second: int) -> bool:
    """Unicode numbers Hangul syllables by their three letters, of 19, 21 and 28 kinds."""
    if min(first, second) < _FIRST_HANGUL or max(first, second) > _LAST_HANGUL:
        return False
    a, b = first - _FIRST_HANGUL, second - _FIRST_HANGUL
    return (a // 588 != b // 588) + (a // 28 % 21 != b // 28 % 21) + (a % 28 != b % 28) == 1


@inline
def _substitution(characters: CharacterCosts, typed: int, meant: int, place_cost: float) -> float:
    if typed == meant:
        return 0.0
    wrong, right = _plain(characters, typed), _plain(characters, meant)
    if wrong == right:
        return VARIANT
    if 0 <= wrong | right < _ASCII:
        return float(characters.substitutions[wrong, right]) + place_cost
    if _one_jamo_apart(wrong, right):
        return SUBSTITUTION + place_cost
    return SUBSTITUTION + _script_cost(max(wrong, right)) + place_cost


@inline
def _swapped(typed: Characters, row: int, meant: Characters, column: int, span: int) -> bool:
    """Whether the `span` characters that end at `row` and at `column` have their ends swapped."""
    return bool(
        min(row, column) >= span
        and typed[row - 1] == meant[column - span]
        and typed[row - span] == meant[column - 1]
        and (span == 2 or typed[row - 2] == meant[column - 2])
    )


@kernel
def typo_cost(
    characters: CharacterCosts, typed: Characters, meant: Characters, costs: Floats
) -> float:
    """The cheapest way to type `meant` as `typed`. `costs` is room for the edit table."""
    costs[0, 0] = 0
    for column in range(len(meant)):
        costs[0, column + 1] = costs[0, column] + _omission(meant, column)
    for row in range(1, len(typed) + 1):
        insertion = _insertion(characters, typed, row - 1)
        costs[row, 0] = costs[row - 1, 0] + insertion
        for column in range(1, len(meant) + 1):
            omission = costs[0, column] - costs[0, column - 1]
            place = _place_cost(column - 1, len(meant))
            substitution = _substitution(characters, typed[row - 1], meant[column - 1], place)
            cost = min(
                costs[row - 1, column] + insertion, costs[row - 1, column - 1] + substitution
            )
            if _swapped(typed, row, meant, column, 2):
                cost = min(cost, costs[row - 2, column - 2] + SWAP + AT_START * (column == 2))
            if _swapped(typed, row, meant, column, 3):
                cost = min(cost, costs[row - 3, column - 3] + SWAP_ACROSS_ONE)
            costs[row, column] = min(cost, costs[row, column - 1] + omission)
    return float(costs[len(typed), len(meant)])
