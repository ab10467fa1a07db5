"""The `teach` function."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import gramvec
from gramvec import EncodingErrors, FilePath, InputError, Model, Progress
from gramvec._toolkit.models import draft_model, verified_folder
from gramvec._toolkit.reading import check_whole
from gramvec._toolkit.system import silent
from gramvec._toolkit.teachers import Teacher as Teacher, load_teacher, open_answers
from gramvec_trainer._stopping import TrainingInterrupted, on_stop_signals
from gramvec_trainer._teaching.languages import default_teacher, language_code, recognize_language
from gramvec_trainer._teaching.run import Run
from gramvec_trainer._training.corpus.sources import Corpus
from gramvec_trainer._training.recipe.config import TokenizerName, TrainConfig


def teach(
    model: Model | FilePath | None,
    output: FilePath,
    *,
    teacher: Teacher | None = None,
    corpus: Corpus | None = None,
    language: str | None = None,
    dim: int | None = None,
    tokenizer: TokenizerName | None = None,
    language_words: int = 50_000,
    max_spans: int = 60_000,
    float32: bool = False,
    field: str | Sequence[str] | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    encoding_errors: EncodingErrors = "strict",
    cache: FilePath | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> Model:
    """Fit word and n-gram vectors to a teacher, write them as a model, and load it.

    After an interruption, the same call goes on from the teacher's last answer.

    Args:
        model: A model whose own vectors are joined to the teacher's, or None.
        output: The folder to write.
        teacher: A sentence-transformers name or folder, a gramvec model, or a function from a list
            of texts to an array. By default a small transformer that suits the language.
        corpus: Texts as for `train`. Their words are taught, and so is how they add up in them.
        language: A code such as "en". That language's common words are taught too.
        dim: Values in a vector. By default those of `model`, or else 256.
        tokenizer: What splits texts. By default that of `model`, or else "words".
        language_words: How many words `language` adds.
        max_spans: The most short texts that the teacher encodes, besides the words.
        float32: Keep full precision. By default the tables are compact, an eighth of the size.
        field: The field of each record of `corpus` that holds its text, or several.
        sheet: The sheet to read, if several of a workbook have these fields.
        encoding: The encoding of text files.
        encoding_errors: "replace" reads past bytes that do not fit the encoding.
        cache: A folder that keeps the teacher's answers for later calls.
        force: Replace a model at `output`.
        progress: Called with `gramvec.ProgressEvent`s.

    Example:
        model = teach("my-model", "taught", corpus="corpus.txt", language="en")
    """
    if model is None and corpus is None and language is None:
        raise InputError("there are no words to teach; give a model, a `corpus` or a `language`")
    if field and corpus is None:
        raise InputError("`field` says how to read a `corpus`, and none was given")
    check_whole(2, language_words=language_words)
    check_whole(0, max_spans=max_spans)
    check_whole(1, dim=dim, optional=True)
    reading = TrainConfig(
        field=field, sheet=sheet, encoding=encoding, encoding_errors=encoding_errors
    )
    code = None if language is None else language_code(language)
    _check_inputs_survive(Path(output), cache, model, teacher)
    target, progress = Path(output).resolve(), progress or silent
    kept = target.with_name(f".{target.name}.teaching") if cache is None else Path(cache)

    def stop(signal_number: int) -> NoReturn:
        saved = f"the teacher's answers are kept in {kept}, and teaching again goes on from there"
        message = saved if kept.exists() else "nothing was changed"
        raise TrainingInterrupted(f"stopped; {message}", signal_number)

    with contextlib.ExitStack() as stack:
        stack.enter_context(on_stop_signals(stop))
        draft = stack.enter_context(draft_model(output, force))
        run = Run(None if model is None else verified_folder(model), tokenizer, draft, progress)
        run.gather(corpus, reading, code, int(language_words), int(max_spans))
        progress(gramvec.ProgressEvent("loading the teacher"))
        if teacher is None:
            teacher = default_teacher(code or recognize_language(run.vocabulary))
        loaded = load_teacher(teacher)
        with open_answers(loaded, kept, keep=cache is not None) as answers:
            run.learn(answers, dim and int(dim))
            run.publish(loaded, float32)
    return gramvec.load(output)


def _check_inputs_survive(output: Path, cache: FilePath | None, *inputs: object) -> None:
    for each in inputs:
        path = each.path if isinstance(each, Model) else each
        if not isinstance(path, str | os.PathLike) or not Path(path).exists():
            continue
        if output.exists() and output.samefile(path):
            raise InputError(f"teaching cannot be undone, so {output} is kept; name another output")
    if cache is not None and Path(cache).resolve().is_relative_to(output.resolve()):
        raise InputError(f"the `cache` would lie inside the model {output}; name another folder")
