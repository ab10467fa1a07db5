"""Replicas on local threads and on Dask workers, against one shared table."""

from typing import Any

from benchmarks.dask_cluster import DaskCluster
from benchmarks.report import Section, table
from benchmarks.trials import Bench, Corpus
from gramvec import load


def deterministic(bench: Bench, corpus: Corpus) -> Section:
    """A cluster of one-thread workers makes the same vectors, so the quality is Dask's too."""
    bench.warm_up(corpus, "--deterministic")
    shared = bench.gramvec("shared-table", corpus)
    trials = {"One shared table": shared}
    for replicas in (2, 4, 8):
        flags = ("--deterministic", "--replicas", replicas)
        trials[f"{replicas} replicas"] = bench.gramvec(f"replicas-{replicas}", corpus, *flags)
    rows = [
        [
            label,
            f"{t.seconds:.1f}",
            f"{t.seconds / shared.seconds:.2f}×",
            f"{t.peak_mb:,.0f}",
            *t.quality(),
        ]
        for label, t in trials.items()
    ]
    return Section(table(["Run", "Seconds", "Time", "Peak MB", *shared.quality_header()], rows))


def dask(bench: Bench, corpus: Corpus) -> Section:
    """The same job of 2 replicas on one worker and on two, with one thread each."""
    bench.warm_up(corpus, "--deterministic")
    flags = ("--replicas", 2, "--deterministic")
    bench.gramvec("replicas-2", corpus, *flags)
    local = load(bench.work / "replicas-2")
    rounds = local.info()["settings"]["rounds"] * local.info()["settings"]["epochs"]
    rows, first = [], None
    for workers in (1, 2):
        name = f"dask-{workers}"
        with DaskCluster(bench.work, workers) as cluster:
            trial = bench.gramvec(name, Corpus(corpus.path), *flags, "--scheduler", cluster.address)
            sent = sum(cluster.client.run(_bytes_sent).values())
        first, costs = first or trial, trial.training
        rows.append(
            [
                workers,
                f"{trial.seconds:.1f}",
                f"{first.seconds / trial.seconds:.2f}×",
                f"{costs['seconds']:.1f}",
                f"{first.training['seconds'] / costs['seconds']:.2f}×",
                f"{costs['changed_bytes_per_round'] / 1e6:.0f}",
                f"{costs['merged_bytes_per_round'] / 1e6:.0f}",
                f"{sent / rounds / 1e6:.0f}" if sent else "not rerun",
                f"{costs['merge_seconds_per_round']:.3f}",
                "yes" if load(bench.work / name).fingerprint == local.fingerprint else "no",
            ]
        )
    header = ["Workers", "Seconds", "Speed", "Training seconds", "Training speed"]
    header += ["MB changed", "MB merged", "MB sent", "Merge seconds", "Equal to local"]
    return Section(
        f"{table(header, rows)}\nMB and merge seconds are for each of {rounds} rounds.\n"
    )


def _bytes_sent(dask_worker: Any) -> int:
    return int(dask_worker.transfer_outgoing_bytes_total)
