"""Taught models beside the untaught one, model2vec and the teacher.

    python -m benchmarks.teaching MODEL CORPUS --work FOLDER --pairs FILE... --sentences FILE

It needs the `teach-torch` and `bench` extras. The teacher's answers stay in the work folder,
so a second run is quick.
"""

import argparse
import functools
import random
import re
import statistics
import string
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

import gramvec
import gramvec_trainer
from benchmarks.report import environment, table
from gramvec._evaluation.datasets import PAIRS, SENTENCES, Item, read_items
from gramvec._evaluation.scoring import spearman
from gramvec._text.tokenizers import get_tokenizer
from gramvec_trainer._teaching.languages import ENGLISH_TEACHER

Encode = Callable[[list[str]], Any]

_PEER_DIM = 256
_MISSPELT_SHARE = 0.1
_SECTIONS = ("general", "scores", "peers")


class Comparison:
    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self._sets = {path.stem: read_items(path, PAIRS, "utf-8") for path in options.pairs}
        self._sentences = read_items(options.sentences, SENTENCES, "utf-8")

    def general(self) -> str:
        """A model from the language alone, compact and in full precision."""
        full = self._teach("general-float32", None, language=self._options.language, float32=True)
        return self._table({"The language alone": self._general, "The same, `--float32`": full})

    def scores(self) -> str:
        """What teaching does for a model at its own dimension, as `gramvec evaluate` scores it."""
        options = self._options
        models = {path.name: gramvec.load(path) for path in (*options.also, options.model)}
        models[f"{options.model.name}, taught"] = self._teach(
            "taught", options.model, corpus=options.corpus
        )
        return self._table(models)

    def _table(self, models: dict[str, gramvec.Model]) -> str:
        rows = {name: self._evaluate(model) for name, model in models.items()}
        figures = ([name, *(f"{x:.1f}" for x in row.values())] for name, row in rows.items())
        return table(["Model", *next(iter(rows.values()))], figures)

    def peers(self) -> str:
        """Scores at model2vec's dimension, as written and with a tenth of the words misspelt."""
        options = self._options
        joined = self._teach("joined", options.model, corpus=options.corpus, dim=_PEER_DIM)
        encoders = {
            "gramvec, with the model and its corpus": joined.embed,
            "gramvec, from the language alone": self._general.embed,
            "model2vec": self._model2vec.encode,
            "the teacher": self._teacher.encode,
        }
        sets = {**self._sets, options.sentences.stem: self._sentences}
        rows = [
            [
                name,
                *(
                    f"{_score(encode, items):.1f} / {_score(encode, _misspelt(items)):.1f}"
                    for items in sets.values()
                ),
            ]
            for name, encode in encoders.items()
        ]
        return table([f"{_PEER_DIM} dimensions; as written / misspelt", *sets], rows)

    @functools.cached_property
    def _general(self) -> gramvec.Model:
        return self._teach("general", None, language=self._options.language)

    @functools.cached_property
    def _teacher(self) -> Any:
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer(self._options.teacher)

    @functools.cached_property
    def _model2vec(self) -> Any:
        from model2vec import StaticModel
        from model2vec.distill import distill

        if not (folder := self._options.work / "model2vec").exists():
            distill(self._options.teacher, pca_dims=_PEER_DIM).save_pretrained(folder)
        return StaticModel.from_pretrained(folder)

    def _teach(self, name: str, model: Path | None, **settings: Any) -> gramvec.Model:
        work = self._options.work
        settings = {"teacher": self._options.teacher, "cache": work / "answers", **settings}
        if model and _splits_at_spaces(gramvec.load(model)):
            settings["tokenizer"] = "words"
        return gramvec_trainer.teach(model, work / name, force=True, **settings)

    def _evaluate(self, model: gramvec.Model) -> dict[str, float]:
        options = self._options
        found = {path.stem: gramvec.evaluate_pairs(model, path).spearman for path in options.pairs}
        if options.analogies:
            result = gramvec.evaluate_analogies(model, options.analogies)
            found |= {"Semantic": result.semantic.accuracy, "Syntactic": result.syntactic.accuracy}
        found["Mean"] = statistics.fmean(found.values())
        sentences = options.sentences
        if _splits_at_spaces(model):
            # Punctuation and capitals should not count against a model of prepared tokens.
            sentences, split = options.work / "tokenized.tsv", get_tokenizer("words").tokens
            rows = (
                [*(" ".join(split(x)) for x in item.words), item.score] for item in self._sentences
            )
            sentences.write_text("".join("{}\t{}\t{}\n".format(*row) for row in rows), "utf-8")
        found[options.sentences.stem] = gramvec.evaluate_sentences(model, sentences).spearman
        if options.misspellings:
            found["Repair, %"] = gramvec.evaluate_misspellings(
                model, options.misspellings, True
            ).first
        found["MB"] = sum(file["bytes"] for file in model.info()["files"].values()) / 1e6
        return found


def _splits_at_spaces(model: gramvec.Model) -> bool:
    return model.info()["tokenizer"]["name"] == "whitespace"


def _score(encode: Encode, items: list[Item]) -> float:
    vectors = gramvec.unit(np.float32(encode([text for item in items for text in item.words])))
    cosines = (vectors[::2] * vectors[1::2]).sum(axis=1)
    return 100 * spearman(cosines, np.array([item.score for item in items]))


def _misspelt(items: list[Item]) -> list[Item]:
    """Drop, add, change or swap a letter in a tenth of the words, the same for every model."""
    chance = random.Random(0)

    def typo(found: re.Match[str]) -> str:
        word = found[0]
        if chance.random() >= _MISSPELT_SHARE:
            return word
        cut, letter = chance.randrange(len(word) - 1), chance.choice(string.ascii_lowercase)
        head, (first, second), tail = word[:cut], word[cut : cut + 2], word[cut + 2 :]
        middle = chance.choice([second, first + letter + second, first + letter, second + first])
        return head + middle + tail

    return [
        item._replace(words=tuple(re.sub(r"\w\w+", typo, text) for text in item.words))
        for item in items
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("corpus", type=Path, help="the text that the model was trained on")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--pairs", type=Path, nargs="+", required=True)
    parser.add_argument("--sentences", type=Path, required=True)
    parser.add_argument("--analogies", type=Path)
    parser.add_argument("--misspellings", type=Path)
    parser.add_argument("--also", type=Path, nargs="+", default=[], help="other models to score")
    parser.add_argument("--teacher", default=ENGLISH_TEACHER)
    parser.add_argument("--language", default="en")
    parser.add_argument("--only", nargs="+", choices=_SECTIONS, default=_SECTIONS)
    options = parser.parse_args()
    print(f"{environment()}, torch {version('torch')}", end="\n\n")
    comparison = Comparison(options)
    for section in options.only:
        print(getattr(comparison, section)(), flush=True)


if __name__ == "__main__":
    main()
