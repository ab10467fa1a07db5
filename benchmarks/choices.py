"""What each training choice costs and gains, and how training grows with threads and text."""

import shutil
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import gramvec
from benchmarks.report import Section, table
from benchmarks.trials import Bench, Corpus
from gramvec_trainer import evaluate_objective

_CHOICES = [
    "",
    "--recipe fasttext",
    "--context-weight uniform",
    "--context-weight harmonic",
    "--loss hs",
    "--loss nce",
    "--loss sampled-softmax",
    "--model cbow",
    "--model cbow --loss hs",
    "--model cbow --loss nce",
    "--model cbow --loss sampled-softmax",
    "--whole-words 5000",
    "--maxn 0",
]
_SOFTMAX_WORDS = 500


def choices(bench: Bench, corpus: Corpus) -> Section:
    """Five epochs on a fifth of the corpus. The slow exact softmax gets the commonest words."""
    part = bench.fifth(corpus)
    bench.warm_up(part, "--loss", "hs")
    trials = {
        f"`{flags}`" if flags else "defaults": bench.gramvec(
            f"choice-{n}", part, "--epochs", 5, *flags.split()
        )
        for n, flags in enumerate(_CHOICES)
    }
    rows = [[label, f"{t.training['seconds']:.1f}", *t.quality()] for label, t in trials.items()]
    header = ["Choice", "Training seconds", *trials["defaults"].quality_header()]
    return Section(f"{table(header, rows)}\n{_losses_on_few_words(bench, part)}")


def _losses_on_few_words(bench: Bench, part: Corpus) -> str:
    model = gramvec.load(bench.work / "choice-0")
    min_count = model.count(model.words[:_SOFTMAX_WORDS][-1])
    rows = []
    for loss in ("softmax", "sampled-softmax", "nce", "ns", "hs"):
        flags = ("--loss", loss, "--min-count", min_count, "--epochs", 1, "--sample", 0)
        trial = bench.gramvec(f"few-words-{loss}", Corpus(part.path), *flags)
        fit = evaluate_objective(gramvec.load(bench.work / f"few-words-{loss}"), part.path)
        rows.append([f"`{loss}`", f"{trial.training['seconds']:.1f}", f"{fit.gap:.3f}"])
    return table([f"Loss, on {_SOFTMAX_WORDS} words", "Training seconds", "Gap in nats"], rows)


def subword_gain(bench: Bench, corpus: Corpus) -> Section:
    ours, plain = (
        bench.gramvec("gramvec", corpus),
        bench.gramvec("gramvec-words", corpus, "--maxn", 0),
    )
    rows = [["gramvec", *ours.quality()], ["gramvec `--maxn 0`", *plain.quality()]]
    return Section(table(["Trainer", *ours.quality_header()], rows))


def threads(bench: Bench, corpus: Corpus) -> Section:
    unscored = Corpus(corpus.path)
    bench.warm_up(corpus)
    one, many = bench.in_turns(
        partial(bench.gramvec, "one-thread", unscored, "--threads", 1),
        partial(bench.gramvec, "all-threads", unscored),
    )
    pairs = {
        "The whole command": (one.seconds, many.seconds),
        "Training alone": (one.training["seconds"], many.training["seconds"]),
    }
    rows = [[label, f"{a:.1f} s", f"{b:.1f} s", f"{a / b:.2f}×"] for label, (a, b) in pairs.items()]
    return Section(table(["Work", "1 thread", f"{bench.threads} threads", "Ratio"], rows))


def growth(bench: Bench, corpus: Corpus) -> Section:
    """One epoch on the corpus, and on ten copies of it with the same vocabulary."""
    longer = bench.work / "ten-times.txt"
    with longer.open("wb") as copies:
        for _ in range(10):
            with corpus.path.open("rb") as text:
                shutil.copyfileobj(text, copies)
    bench.warm_up(corpus)
    once, tenfold = bench.in_turns(
        partial(bench.gramvec, "once", Corpus(corpus.path), "--epochs", 1),
        partial(bench.gramvec, "ten-times", Corpus(longer), "--epochs", 1, "--min-count", 50),
    )
    longer.unlink()
    pairs = {
        "The whole command, seconds": (once.seconds, tenfold.seconds),
        "Training alone, seconds": (once.training["seconds"], tenfold.training["seconds"]),
        "Peak resident MB": (once.peak_mb, tenfold.peak_mb),
    }
    rows = [[label, f"{a:.1f}", f"{b:.1f}", f"{b / a:.2f}×"] for label, (a, b) in pairs.items()]
    return Section(table(["One epoch", "The corpus", "Ten times the corpus", "Ratio"], rows))


def first_run(bench: Bench, corpus: Corpus) -> Section:
    """A small training with an empty cache of compiled code, and again with a full one."""
    part = Corpus(corpus.head(0.005, bench.work / "small.txt").path)
    with tempfile.TemporaryDirectory() as scratch:
        # No result is kept from an earlier try, whose cache is gone.
        anew, env = replace(bench, work=Path(scratch)), {"NUMBA_CACHE_DIR": scratch}
        cold, warm = (anew.gramvec(name, part, env=env) for name in ("cold", "warm"))
        wider = anew.gramvec("new-dim", part, "--dim", 128, env=env)
    rows = [
        ["The first `train` on a machine", f"{cold.seconds - warm.seconds:.1f}"],
        ["The first with another `--dim`", f"{wider.seconds - warm.seconds:.1f}"],
    ]
    return Section(table(["Compiling for", "Seconds"], rows))
