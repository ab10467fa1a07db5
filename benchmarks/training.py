"""Training speed and quality beside fastText and gensim, at equal settings."""

from functools import partial
from pathlib import Path

from benchmarks.report import Section, table
from benchmarks.trials import FASTTEXT_THREADS, Bench, Corpus, Trial

_PEERS = {"fasttext": f"fastText, {FASTTEXT_THREADS} threads", "gensim": "gensim"}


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
    """Quality on the same tokens as fastText, and what n-grams add."""
    trials = {
        "gramvec": bench.gramvec(f"gramvec-{name}", corpus, *flags),
        "fastText": bench.peer(f"fasttext-{name}", "fasttext", corpus, *flags),
        "gramvec `--maxn 0`": bench.gramvec(f"gramvec-{name}-words", corpus, "--maxn", 0),
    }
    rows = [[label, *trial.quality()] for label, trial in trials.items()]
    return Section(table(["Trainer", *trials["gramvec"].quality_header()], rows))


def _variant(
    bench: Bench, name: str, title: str, corpus: Corpus, flags: tuple[object, ...], peers: list[str]
) -> Section:
    theirs = {_PEERS[peer]: bench.peer(f"{peer}-{name}", peer, corpus, *flags) for peer in peers}
    bench.warm_up(corpus, *flags)
    [ours] = bench.in_turns(partial(bench.gramvec, f"gramvec-{name}", corpus, *flags))
    ratios = tuple(
        (f"{title}, against {label.partition(',')[0]}", peer.seconds / ours.seconds)
        for label, peer in theirs.items()
    )
    return Section(_side_by_side(ours, theirs), ratios)


def _side_by_side(ours: Trial, peers: dict[str, Trial]) -> str:
    rows = [["gramvec", f"{ours.seconds:.1f}", "", f"{ours.peak_mb:,.0f}", "", *ours.quality()]]
    for label, peer in peers.items():
        speed, memory = f"{peer.seconds / ours.seconds:.1f}×", f"{ours.peak_mb / peer.peak_mb:.0%}"
        rows.append(
            [label, f"{peer.seconds:.1f}", speed, f"{peer.peak_mb:,.0f}", memory, *peer.quality()]
        )
    header = ["Trainer", "Seconds", "Our speed", "Peak MB", "Our memory", *ours.quality_header()]
    return table(header, rows)
