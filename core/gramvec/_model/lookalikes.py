"""Telling whether two words look alike, for queries that want other spellings."""

from gramvec._text.scripts import is_syllabic

_FEWEST_LETTERS, _FEWEST_SYLLABLES = 3, 2


def look_alike(first: str, second: str) -> bool:
    """Tell whether two words are one character apart, or share much of the shorter one."""
    shorter, longer = sorted((first.casefold(), second.casefold()), key=len)
    return (
        longer.startswith(shorter) or _share_a_run(shorter, longer) or _one_apart(shorter, longer)
    )


def _share_a_run(shorter: str, longer: str) -> bool:
    if is_syllabic(shorter):
        run = min(max((len(shorter) + 1) // 2, _FEWEST_SYLLABLES), len(shorter))
    else:
        # More than half, or a common ending would make `eating` look like `drinking`.
        run = max(len(shorter) // 2 + 1, _FEWEST_LETTERS)
    return any(shorter[start : start + run] in longer for start in range(len(shorter) - run + 1))


def _one_apart(shorter: str, longer: str) -> bool:
    """Tell whether one character was changed or put in. `longer` does not start with `shorter`."""
    if len(shorter) < _FEWEST_LETTERS:
        return False
    differs = next(at for at, character in enumerate(shorter) if character != longer[at])
    return longer[differs + 1 :] in (shorter[differs:], shorter[differs + 1 :])
