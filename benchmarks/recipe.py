"""What the default recipe gains: fastText's quality sooner, and useful vectors from little text."""

import itertools
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import gramvec
from benchmarks.report import Section, table
from benchmarks.training import side_by_side
from benchmarks.trials import Bench, Corpus, Trial

_MOST_EPOCHS = 5
_MOST_POINTS_BEHIND = 3
_SMALL_LINES = 55_000


def time_to_quality(bench: Bench, corpus: Corpus) -> Section:
    """The fewest epochs that score as well as fastText's five. The settings are not equal."""
    peer = bench.peer("fasttext-skipgram", "fasttext", corpus)
    bench.warm_up(corpus)
    trials = {}
    for epochs in range(1, _MOST_EPOCHS + 1):
        run = partial(bench.gramvec, f"gramvec-{epochs}-epochs", corpus, "--epochs", epochs)
        [trial] = bench.in_turns(run) if _is_as_good(run(), peer) else [run()]
        trials[f"gramvec `--epochs {epochs}`"] = trial
        if _is_as_good(trial, peer):
            ratio = "Time to fastText's quality, in fewer epochs", peer.seconds / trial.seconds
            return Section(side_by_side(trials, {"fastText": peer}), (ratio,))
    return Section(f"{side_by_side(trials, {'fastText': peer})}\nNone scores as fastText does.\n")


def _is_as_good(ours: Trial, peer: Trial) -> bool:
    behind = max(score - ours.scores[name] for name, score in peer.scores.items())
    return ours.mean >= peer.mean and behind <= _MOST_POINTS_BEHIND


def small_corpus(bench: Bench, corpus: Corpus) -> Section:
    """The corpus's first lines, with each trainer's own defaults."""
    part = Corpus(bench.work / "first-lines.txt", corpus.pairs, corpus.analogies)
    with corpus.path.open("rb") as text:
        part.path.write_bytes(b"".join(itertools.islice(text, _SMALL_LINES)))
    peer = bench.peer("fasttext-small", "fasttext", part)
    bench.warm_up(part)
    [ours] = bench.in_turns(partial(bench.gramvec, "gramvec-small", part))
    return Section(side_by_side({"gramvec": ours}, {"fastText": peer}))


def catalogues(bench: Bench, files: Sequence[Path]) -> Section:
    """How alike two random words are, after training on the last column of each table."""
    rows = []
    for number, file in enumerate(files):
        records = file.read_text(encoding="utf-8").splitlines()[1:]
        text = Corpus(bench.work / f"catalogue-{number}.txt")
        text.path.write_text("\n".join(each.rpartition("\t")[2] for each in records), "utf-8")
        cosines = []
        for recipe in ("fasttext", "balanced"):
            name = f"catalogue-{number}-{recipe}"
            trial = bench.gramvec(name, text, "--recipe", recipe, "--tokenizer", "words")
            cosines.append(f"{trial.training['mean_cosine']:.2f}")
        model = gramvec.load(bench.work / name)
        word = next(word for word in model.words[20:] if len(word) > 3)
        near = ", ".join(each.word for each in model.neighbors(word, 4, lookalikes=False))
        tokens = f"{trial.training['tokens']:,}"
        rows.append([file.parent.name, tokens, *cosines, f"{word}: {near}"])
    header = ["Catalogue", "Tokens", "Mean cosine, `fasttext`", "`balanced`", "Neighbours"]
    return Section(table(header, rows))
