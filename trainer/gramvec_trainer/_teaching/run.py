"""The stages of teaching: gathering words and spans, learning from the teacher, and publishing."""

import contextlib
import dataclasses
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from gramvec import InputError, Progress, ProgressEvent
from gramvec._toolkit.arrays import ABSENT
from gramvec._toolkit.fitting import MOST_BUCKETS, Spool, compact, fit_ngrams, usual_subwords
from gramvec._toolkit.models import (
    Description,
    ModelDraft,
    ModelFolder,
    Settings,
    describe_tokenizer,
)
from gramvec._toolkit.system import explain_write_errors
from gramvec._toolkit.teachers import TEACHER_MAP, Answers, Halves, LoadedTeacher
from gramvec._toolkit.text import (
    KNOWN_PARTS,
    Tokenizer,
    get_tokenizer,
    query_tokenizer,
    tokenizer_of_model,
)
from gramvec._toolkit.words import Subwords, Vocabulary
from gramvec_trainer._teaching.joining import joined_vectors
from gramvec_trainer._teaching.spans import SpanSampler, made_up_spans
from gramvec_trainer._teaching.vocabulary import (
    corpus_words,
    general_frequencies,
    merge_vocabularies,
)
from gramvec_trainer._teaching.word_lists import NEEDS_KNOWN_PARTS, common_words
from gramvec_trainer._teaching.word_vectors import WordVectors
from gramvec_trainer._training.corpus.sources import Corpus
from gramvec_trainer._training.recipe.config import FullConfig, TrainConfig
from gramvec_trainer._training.recipe.inherited import unfolded_words

_USUAL_DIM = 256
# Half as many spans would save a third of the teacher's time, and cost English 0.35 on STS-B.
_WORDS_FOR_EACH_MADE_UP_SPAN = 2


class Run:
    """Fills `draft` with a taught model. Call `gather`, `learn` and `publish`, in that order."""

    vocabulary: Vocabulary
    _sources: list[Vocabulary]
    _spans: list[str]
    _dim: int

    def __init__(
        self,
        model: ModelFolder | None,
        tokenizer: str | None,
        draft: ModelDraft,
        progress: Progress,
    ) -> None:
        self._model, self._draft, self._progress = model, draft, progress
        if model and model.manifest.labels:
            warnings.warn("teaching drops the model's labels; tune the result again", stacklevel=3)
        self._tokenizer = _choose_tokenizer(model, tokenizer)
        self._scratch = draft.folder.parent
        self._step: dict[str, Any] = {"from": model and model.manifest.fingerprint}

    def gather(
        self,
        corpus: Corpus | None,
        reading: TrainConfig,
        language: str | None,
        language_words: int,
        max_spans: int,
    ) -> None:
        """Choose the words and the spans to ask the teacher about."""
        sources = [self._model.vocabulary] if self._model else []
        sampler = SpanSampler(max_spans)
        splitter = self._tokenizer
        if splitter.name == "whitespace" and splitter.normalizer != "none":
            splitter = get_tokenizer("words")  # Otherwise `Paris.` would become a new word.
        if corpus is not None:
            config = dataclasses.replace(reading, tokenizer=splitter.name)  # type: ignore[arg-type]
            with explain_write_errors(self._draft.target):
                sources.append(
                    corpus_words(
                        corpus, config, self._model, sampler, self._scratch, self._progress
                    )
                )
        if language:
            sources.append(common_words(language, language_words, splitter))
        if language in NEEDS_KNOWN_PARTS and self._tokenizer.normalizer == "folded":
            self._tokenizer.normalizer = KNOWN_PARTS
        self._sources, self.vocabulary = sources, merge_vocabularies(sources)
        if corpus is None:
            count = min(len(self.vocabulary) // _WORDS_FOR_EACH_MADE_UP_SPAN, max_spans)
            self._spans = made_up_spans(self.vocabulary, count)
        else:
            self._spans = sampler.spans()
        self._step |= {
            "language": language,
            "spans": len(self._spans),
            "corpus": corpus is not None,
        }

    def learn(self, answers: Answers, dim: int | None) -> None:
        """Ask the teacher, and write the words and their vectors."""
        teacher_dim = answers.dim(self.vocabulary[0])
        self._dim = self._choose_dim(dim, teacher_dim)
        with contextlib.closing(Spool(self._scratch, teacher_dim, np.float16)) as alone:
            self._ask_about_words(answers, alone)
            frequencies = general_frequencies(self.vocabulary, self._sources)
            taught = WordVectors(alone, self.vocabulary, frequencies)
            if self._spans:
                wanted = np.concatenate(list(self._ask(answers, self._spans, "spans")))
                splitter = query_tokenizer(self._tokenizer, self.vocabulary.__contains__)
                taught.learn_from_spans(splitter.segment_all(self._spans), wanted, self._progress)
            self._draft.write_vocabulary(self.vocabulary)
            vectors, teacher_map = joined_vectors(
                taught, self.vocabulary, self._model, self._dim, self._progress
            )
            self._draft.write_table("vectors", self._dim, vectors)
            self._draft.write_array(TEACHER_MAP, teacher_map)

    def publish(self, teacher: LoadedTeacher, float32: bool) -> None:
        """Fit the n-grams, index the model and move it into place."""
        subwords = self._choose_subwords()
        fit_ngrams(self._draft, subwords, self._dim, self._progress)
        if not float32:
            compact(self._draft, self._dim, self._progress)
        named = {"teacher": teacher.name, "revision": teacher.revision, "kind": teacher.kind}
        named |= {"folder": teacher.folder} if teacher.folder else {}
        earlier = self._model.manifest if self._model else None
        description = Description(
            settings=Settings(dim=self._dim, pooling="weighted", **subwords._asdict()),
            tokenizer=describe_tokenizer(self._tokenizer),
            tokens=earlier.tokens if earlier else 0,
            history=[
                *(earlier.history if earlier else ()),
                {"step": "teach", **named, **self._step},
            ],
        )
        self._draft.publish(description, self._progress)

    def _choose_dim(self, wanted: int | None, teacher_dim: int) -> int:
        own_dim = self._model.manifest.settings.dim if self._model else 0
        if wanted and wanted > teacher_dim + own_dim:
            has = f"and the model {own_dim}" if own_dim else "only"
            raise InputError(
                f"`dim={wanted}` is too many, as the teacher has {teacher_dim} dimensions {has}; "
                f"ask for at most {teacher_dim + own_dim}"
            )
        return wanted or own_dim or min(_USUAL_DIM, teacher_dim)

    def _ask(self, answers: Answers, texts: Sequence[str], unit: str) -> Iterator[Halves]:
        stage = f"asking the teacher about {unit}"
        return answers.vectors(
            texts, lambda done: self._progress(ProgressEvent(stage, done, len(texts), unit))
        )

    def _ask_about_words(self, answers: Answers, alone: Spool) -> None:
        """Spool the teacher's word vectors, and drop words that neither it nor the model knows."""
        words = self.vocabulary
        is_kept = np.zeros(len(words), bool)
        if self._model:
            is_kept |= self._model.vocabulary.find(words.strings) != ABSENT
        start, is_varied = 0, False
        for block in self._ask(answers, words, "words"):
            kept_here = is_kept[start : start + len(block)]
            kept_here |= (is_known := block.any(axis=1))
            with explain_write_errors(self._draft.target):
                alone.append(block[kept_here])
            is_varied |= bool((block[is_known] != block[is_known][:1]).any())
            start += len(block)
        if not is_varied:
            raise InputError(
                "the teacher gives every word the same vector or none, so it has nothing to teach; "
                "choose a `teacher` that knows the language"
            )
        if not is_kept.all():
            ids = np.flatnonzero(is_kept)
            self.vocabulary = Vocabulary.build(
                [word.encode() for word in words.spell(ids.tolist())], words.counts[ids]
            )

    def _choose_subwords(self) -> Subwords:
        if not self._model or not (own := self._model.tables.subwords).maxn:
            return usual_subwords(self.vocabulary)
        return own._replace(buckets=min(own.buckets, MOST_BUCKETS))


def _choose_tokenizer(model: ModelFolder | None, name: str | None) -> Tokenizer:
    if model is None:
        return get_tokenizer(name or FullConfig.tokenizer)
    own = model.manifest.tokenizer
    if name is None and own.name == "whitespace":
        # A taught model is for text as people write it, with capitals and punctuation.
        return get_tokenizer(own.name, as_written=True)
    if name is None or name == own.name:
        return tokenizer_of_model(own.name, own.normalizer, own.versions)
    # As after an import, words such as `Paris` must stay within reach.
    return get_tokenizer(name, as_written=bool(unfolded_words(model, get_tokenizer(name))))
