"""Training speed and quality beside fastText and gensim, at equal settings."""

from benchmarks.report import Section, table
from benchmarks.trials import FASTTEXT_THREADS, Bench, Corpus, Trial

_PEERS = {"fasttext": f"fastText, {FASTTEXT_THREADS} threads", "gensim": "gensim"}


def default_model(bench: Bench, corpus: Corpus) -> Trial:
    """Other sections query this model, or compare with it."""
    if not (bench.work / "gramvec").exists():
        bench.warm_up(corpus)
    return bench.gramvec("gramvec", corpus)


def skipgram(bench: Bench, corpus: Corpus) -> Section:
    peer = bench.peer("fasttext", "fasttext", corpus)
    ours = default_model(bench, corpus)
    ratio = ("Skip-gram, against fastText", peer.seconds / ours.seconds)
    return Section(_side_by_side(ours, {_PEERS["fasttext"]: peer}), (ratio,))


def equal_threads(bench: Bench, corpus: Corpus, name: str = "equal") -> Section:
    """Skip-gram again, with every trainer on as many threads as there are cores."""
    fasttext = bench.peer(f"fasttext-{name}", "fasttext", corpus, "--threads", bench.threads)
    gensim = bench.peer(f"gensim-{name}", "gensim", corpus)
    bench.warm_up(corpus)
    ours = bench.gramvec(f"gramvec-{name}", corpus)
    peers = {f"fastText, {bench.threads} threads": fasttext, "gensim": gensim}
    return Section(_side_by_side(ours, peers))


def equal_threads_on_a_fifth(bench: Bench, corpus: Corpus) -> Section:
    return equal_threads(bench, bench.fifth(corpus), "fifth")


def dim_300(bench: Bench, corpus: Corpus) -> Section:
    flags = ("--dim", 300, "--epochs", 1)
    return _variant(bench, "dim-300", "300 dimensions", corpus, flags, ["fasttext"])


def cbow(bench: Bench, corpus: Corpus) -> Section:
    return _variant(bench, "cbow", "CBOW", corpus, ("--model", "cbow"), ["fasttext", "gensim"])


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
    ours = bench.gramvec(f"gramvec-{name}", corpus, *flags)
    fastest = min(theirs, key=lambda label: theirs[label].seconds)
    label = f"{title}, against {fastest.partition(',')[0]}"
    return Section(_side_by_side(ours, theirs), ((label, theirs[fastest].seconds / ours.seconds),))


def _side_by_side(ours: Trial, peers: dict[str, Trial]) -> str:
    rows = [["gramvec", f"{ours.seconds:.1f}", "", f"{ours.peak_mb:,.0f}", "", *ours.quality()]]
    for label, peer in peers.items():
        speed, memory = f"{peer.seconds / ours.seconds:.1f}×", f"{ours.peak_mb / peer.peak_mb:.0%}"
        rows.append(
            [label, f"{peer.seconds:.1f}", speed, f"{peer.peak_mb:,.0f}", memory, *peer.quality()]
        )
    header = ["Trainer", "Seconds", "Our speed", "Peak MB", "Our memory", *ours.quality_header()]
    return table(header, rows)
