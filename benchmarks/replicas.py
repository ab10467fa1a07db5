"""Replicas on local threads and on Dask workers, against one shared table."""

from functools import partial
from typing import Any

from benchmarks.dask_cluster import DaskCluster
from benchmarks.report import Section, table
from benchmarks.trials import Bench, Corpus, Trial
from gramvec import load


def deterministic(bench: Bench, corpus: Corpus) -> Section:
    """A cluster of one-thread workers makes the same vectors, so the quality is Dask's too."""
    bench.warm_up(corpus, "--deterministic")
    runs = {"One shared table": partial(bench.gramvec, "shared-table", corpus)}
    for replicas in (4, 8):
        flags = ("--deterministic", "--replicas", replicas)
        runs[f"{replicas} replicas"] = partial(
            bench.gramvec, f"replicas-{replicas}", corpus, *flags
        )
    trials = dict(zip(runs, bench.in_turns(*runs.values()), strict=True))
    shared = trials["One shared table"]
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
    bytes_sent: dict[int, int] = {}

    def on_cluster(workers: int, turn: int) -> Trial:
        with DaskCluster(bench.work, workers) as cluster:
            there = (*flags, "--scheduler", cluster.address)
            trial = bench.gramvec(f"dask-{workers}", Corpus(corpus.path), *there, turn=turn)
            bytes_sent[workers] = sum(cluster.client.run(_bytes_sent).values())
        return trial

    trials = bench.in_turns(partial(on_cluster, 1), partial(on_cluster, 2))
    rows, first = [], trials[0]
    for workers, trial in enumerate(trials, 1):
        name, sent, costs = f"dask-{workers}", bytes_sent[workers], trial.training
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
    return Section(f"{table(header, rows)}\nMB and merge seconds are means over {rounds} rounds.\n")


def _bytes_sent(dask_worker: Any) -> int:
    return int(dask_worker.transfer_outgoing_bytes_total)
