"""Training speed and quality beside fastText and gensim, at equal settings."""

from functools import partial
from pathlib import Path

from benchmarks.report import Section, table
from benchmarks.trials import FASTTEXT_THREADS, Bench, Corpus, Trial

_PEERS = {"fasttext": f"fastText, {FASTTEXT_THREADS} threads", "gensim": "gensim"}
# The peers' values of the settings that decide the amount of work, which the recipe would derive.
_EQUAL = ("--epochs", 5, "--sample", 1e-4, "--min-count", 5)
_WHAT_IS_EQUAL = (
    "Equal in all rows: model, loss, dimension, window, epochs, negatives, subsampling, minimum "
    "count, n-gram lengths and buckets. `--recipe fasttext` also has the peers' learning rate and "
    "no decay."
)


def default_model(bench: Bench, corpus: Corpus) -> Path:
    """For the sections that query a model."""
    bench.gramvec("gramvec", corpus)
    return bench.work / "gramvec"


def skipgram(bench: Bench, corpus: Corpus) -> Section:
    return _variant(bench, "skipgram", "Skip-gram", corpus, (), ["gensim", "fasttext"])


def fasttext_threads(bench: Bench, corpus: Corpus) -> Section:
    """Shows that having more threads than cores costs fastText nothing."""
    part, rows = bench.fifth(corpus), []
    for threads in (bench.threads, FASTTEXT_THREADS):
        trial = bench.peer(f"fasttext-{threads}-threads", "fasttext", part, "--threads", threads)
        rows.append([f"fastText, {threads} threads", f"{trial.seconds:.1f}", *trial.quality()])
    return Section(table(["Trainer", "Seconds", *trial.quality_header()], rows))


def dim_300(bench: Bench, corpus: Corpus) -> Section:
    flags = ("--dim", 300, "--epochs", 1)
    return _variant(bench, "dim-300", "300 dimensions", corpus, flags, ["fasttext"])


def cbow(bench: Bench, corpus: Corpus) -> Section:
    return _variant(bench, "cbow", "CBOW", corpus, ("--model", "cbow"), ["gensim", "fasttext"])


def hierarchical_softmax(bench: Bench, corpus: Corpus) -> Section:
    part = bench.fifth(corpus)
    return _variant(bench, "hs", "Hierarchical softmax", part, ("--loss", "hs"), ["fasttext"])


def language(bench: Bench, name: str, corpus: Corpus, *flags: object) -> Section:
    """Quality on the same tokens as fastText, at equal settings and with our defaults."""
    trials = {
        "gramvec, 5 epochs": bench.gramvec(f"gramvec-{name}", corpus, *_EQUAL, *flags),
        "gramvec, defaults": bench.gramvec(f"gramvec-{name}-defaults", corpus, *flags),
        "fastText": (peer := bench.peer(f"fasttext-{name}", "fasttext", corpus, *flags)),
        "gramvec `--maxn 0`": bench.gramvec(f"gramvec-{name}-words", corpus, *_EQUAL, "--maxn", 0),
    }
    rows = [[label, *trial.quality()] for label, trial in trials.items()]
    return Section(table(["Trainer", *peer.quality_header()], rows))


def _variant(
    bench: Bench, name: str, title: str, corpus: Corpus, flags: tuple[object, ...], peers: list[str]
) -> Section:
    theirs = {_PEERS[peer]: bench.peer(f"{peer}-{name}", peer, corpus, *flags) for peer in peers}
    bench.warm_up(corpus, *flags)
    equal = corpus, *_EQUAL, *flags
    ours, plain = bench.in_turns(
        partial(bench.gramvec, f"gramvec-{name}", *equal),
        partial(bench.gramvec, f"gramvec-{name}-plain", *equal, "--recipe", "fasttext"),
    )
    ratios = tuple(
        (f"{title}, against {label.partition(',')[0]}", peer.seconds / ours.seconds)
        for label, peer in theirs.items()
    )
    rows = side_by_side({"gramvec": ours, "gramvec `--recipe fasttext`": plain}, theirs)
    return Section(f"{rows}\n{_WHAT_IS_EQUAL}\n", ratios)


def side_by_side(ours: dict[str, Trial], peers: dict[str, Trial]) -> str:
    """Tabulate the trials, with the speed of each of ours as a multiple of each peer's."""
    rows = []
    for label, trial in (ours | peers).items():
        speeds = (
            f"{peer.seconds / trial.seconds:.1f}×" if label in ours else ""
            for peer in peers.values()
        )
        costs = [f"{trial.seconds:.1f}", *speeds, f"{trial.peak_mb:,.0f}"]
        rows.append([label, *costs, *trial.quality()])
    against = (f"Against {label.partition(',')[0]}" for label in peers)
    return table(["Trainer", "Seconds", *against, "Peak MB", *trial.quality_header()], rows)
