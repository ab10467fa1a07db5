"""How much of ordinary text in each language finds its words in a model from `--language`.

    python -m benchmarks.teaching_languages FOLDER

FOLDER holds a text file for each language, named by its tag: `fr.txt`, `zh-TW.txt`. No teacher is
needed. Tokens without a letter of the text's own script, such as commands, are left out.
"""

import argparse
import collections
import unicodedata
from pathlib import Path

from benchmarks.report import table
from gramvec._text.known_parts import KNOWN_PARTS
from gramvec._text.tokenizers import get_tokenizer, query_tokenizer
from gramvec_trainer._teaching.languages import language_code
from gramvec_trainer._teaching.word_lists import NEEDS_KNOWN_PARTS, common_words


def is_latin(token: str) -> bool:
    return unicodedata.name(token[0], "").startswith("LATIN")


def measure(path: Path, count: int) -> list[str]:
    code, tokenizer = language_code(path.stem), get_tokenizer("words")
    words = set(common_words(code, count, tokenizer))
    if code in NEEDS_KNOWN_PARTS:
        tokenizer.normalizer = KNOWN_PARTS
    segmented = query_tokenizer(tokenizer, words.__contains__).segment(path.read_text("utf-8"))
    tokens = [token for token in segmented.decode().split() if token[0].isalpha()]
    if 2 * sum(map(is_latin, tokens)) < len(tokens):
        tokens = [token for token in tokens if not is_latin(token)]
    missing = collections.Counter(token for token in tokens if token not in words)
    found = 100 * (1 - missing.total() / len(tokens))
    commonest = " ".join(word for word, _ in missing.most_common(6))
    return [path.stem, f"{len(words):,}", f"{len(tokens):,}", f"{found:.1f}", commonest]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--language-words", type=int, default=50_000)
    options = parser.parse_args()
    rows = [measure(path, options.language_words) for path in sorted(options.folder.glob("*.txt"))]
    print(table(["Language", "Words", "Tokens", "Found, %", "Most often missing"], rows))


if __name__ == "__main__":
    main()
