"""The `tune` function."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import gramvec
from gramvec import EncodingErrors, FilePath, InputError, Model, Progress, ProgressEvent
from gramvec._toolkit.choices import field_names
from gramvec._toolkit.labels import LABEL_VECTORS, Labels, read_examples
from gramvec._toolkit.models import (
    Description,
    ModelDraft,
    Settings,
    describe_tokenizer,
    draft_model,
    verified_folder,
)
from gramvec._toolkit.reading import ReadOptions, listed, warn
from gramvec._toolkit.system import silent
from gramvec._toolkit.teachers import TEACHER_MAP
from gramvec_trainer._stopping import on_stop_signals
from gramvec_trainer._tuning.examples import Examples, number_examples
from gramvec_trainer._tuning.learner import Learner
from gramvec_trainer._tuning.publishing import write_ngrams, write_words
from gramvec_trainer._tuning.source import Source
from gramvec_trainer._tuning.validation import validate

# Fewer texts with several labels than this are taken for disagreements among their labellers.
_SHARE_WITH_SEVERAL = 0.05


def tune(
    model: Model | FilePath | None,
    output: FilePath,
    records: FilePath | Iterable[Any],
    *,
    field: str | Sequence[str] | None = None,
    label: str | None = None,
    pair: str | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    encoding_errors: EncodingErrors = "strict",
    force: bool = False,
    progress: Progress | None = None,
) -> Model:
    """Move a model's vectors so that texts lie near their labels or answers, and load the result.

    The last step of its `info()["history"]` has the scores on held-out examples.

    Args:
        model: The model to start from. With None or "-", the examples' words are all that it knows.
        output: The folder to write.
        records: Tables, a data frame or dicts. Without `field`, fastText's `__label__` lines.
        field: The field of each record that holds its text, or several.
        label: The field that holds its label, or a list of them. The result can then `classify`.
        pair: The field that holds a text that answers it. The result then searches better.
        sheet: The sheet to read, if several of a workbook have these fields.
        encoding: The encoding of text files.
        encoding_errors: "replace" reads past bytes that do not fit the encoding.
        force: Replace a model at `output`.
        progress: Called with `gramvec.ProgressEvent`s.

    Example:
        model = tune("general", "support", "tickets.csv", field="text", label="intent")
    """
    if (label and pair) or (field and not (label or pair)):
        raise InputError("give either `label` or `pair`, the field that each text is tuned on")
    reading = ReadOptions(field_names(field), encoding, encoding_errors, sheet)
    progress = progress or silent

    folder = None if model is None or str(model) == "-" else verified_folder(model)
    if folder and Path(output).resolve() == folder.location.resolve():
        raise InputError(f"tuning cannot be undone, so {output} is kept; name another output")
    with on_stop_signals(), draft_model(output, force) as draft:
        source, batches = Source(folder), read_examples(records, reading, label, pair)
        examples = number_examples(batches, source.segment_all, not pair, progress)
        _tune(draft, source, examples, progress)
    return gramvec.load(output)


def _tune(draft: ModelDraft, source: Source, examples: Examples, progress: Progress) -> None:
    words, earlier = source.vectors(examples.words), source.model.manifest if source.model else None
    counts = np.diff(examples.right.starts)
    several = bool(examples.labels and np.mean(counts > 1) >= _SHARE_WITH_SEVERAL)
    report, calibration = validate(examples, words, several, progress)
    if not report["epochs"]:
        cause = "did not improve" if report["held_out"] else "were too few"
        warn(f"the held-out examples {cause}, so no word was moved; add more")
    if earlier and (before := earlier.labels):
        # The model may have learnt the held-out examples then, which would make it too sure.
        scale = min(calibration.scale, before.calibration.scale)
        calibration = calibration.model_copy(update={"scale": scale})
        if lost := sorted(set(before.names) - set(examples.labels)):
            warn(f"the model's labels {listed(lost)} have no examples here, and are dropped")

    # The held-out examples have done their work, and are learnt from too.
    learner = Learner(examples, words, np.empty(0, np.int64), several)
    for epoch in range(report["epochs"]):
        progress(ProgressEvent("tuning", epoch, report["epochs"], "epochs"))
        learner.learn_once()
    tuned = learner.table[: len(words)]
    vocabulary = write_words(draft, source, examples.words, tuned, learner.map)
    subwords = write_ngrams(draft, source, vocabulary, examples.words, tuned, learner.map, progress)
    if examples.labels:
        labels = examples.questions + np.arange(examples.answers)
        draft.write_array(LABEL_VECTORS, learner.vectors(labels))
    if source.model and (teacher_map := source.model.extra_rows().get(TEACHER_MAP)) is not None:
        draft.write_array(TEACHER_MAP, teacher_map @ learner.map)
    step = {
        "step": "tune",
        "from": earlier and earlier.fingerprint,
        "on": "labels" if examples.labels else "pairs",
        "examples": examples.questions,
        "overlap": None if examples.labels else examples.overlap(),
        "new_words": len(vocabulary) - len(source.vocabulary),
    }
    pruned = bool(earlier and earlier.settings.pruned)
    description = Description(
        settings=Settings(dim=source.dim, pooling="weighted", pruned=pruned, **subwords._asdict()),
        tokenizer=describe_tokenizer(source.tokenizer),
        tokens=earlier.tokens if earlier else 0,
        history=[*(earlier.history if earlier else ()), step | report],
        labels=Labels(names=examples.labels, calibration=calibration) if examples.labels else None,
    )
    is_small = bool(earlier and "pq" in earlier.encodings.values())
    draft.publish(description, progress, compact_index=is_small)
