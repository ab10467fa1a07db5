"""Prometheus metrics. No label takes its value from a request."""

import functools
import os
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Metric, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

_SECONDS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 60)
_MODEL_INFO = "gramvec_model_info"

_registry = CollectorRegistry()
_counter = functools.partial(Counter, registry=_registry)
_gauge = functools.partial(Gauge, multiprocess_mode="livesum", registry=_registry)

_requests = _counter("gramvec_requests", "Requests answered.", ["route", "method", "status"])
_durations = Histogram(
    "gramvec_request_duration_seconds",
    "Time from a request's headers to its reply.",
    ["route", "method"],
    buckets=_SECONDS,
    registry=_registry,
)
_words = _counter("gramvec_words", "Query words, by their status.", ["model", "status"])
_searches = _counter(
    "gramvec_searches", "Queries to a collection, by their outcome.", ["collection", "outcome"]
)
records = _counter(
    "gramvec_records_written", "Records added, replaced or deleted.", ["collection", "change"]
)
reloads = _counter(
    "gramvec_model_reloads", "Changes on disk, swapped in or refused.", ["model", "outcome"]
)
serving_workers = _gauge(_MODEL_INFO, "Workers that serve this build.", ["model", "fingerprint"])
heavy_requests = _gauge("gramvec_heavy_requests", "Heavy requests being read, waiting or running.")
# `labels` takes a lock and builds a key, on every request.
words, searches = functools.cache(_words.labels), functools.cache(_searches.labels)


def count_request(route: str, method: str, status: int, seconds: float) -> None:
    requests, durations = _request_series(route, method, status)
    requests.inc()
    durations.observe(seconds)


@functools.cache
def _request_series(route: str, method: str, status: int) -> tuple[Counter, Histogram]:
    return _requests.labels(route, method, status), _durations.labels(route, method)


class _CurrentSeries(Collector):
    def collect(self) -> Iterator[Metric]:
        source: Collector = _registry
        if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
            source = MultiProcessCollector(None)  # type: ignore[no-untyped-call]
        for metric in source.collect():
            if metric.name == _MODEL_INFO:
                # Series cannot be deleted across workers, so retired fingerprints are hidden.
                metric.samples = [sample for sample in metric.samples if sample.value]
            metric.samples = [each for each in metric.samples if not each.name.endswith("_created")]
            yield metric


def exposition() -> bytes:
    """The metrics of all workers, in Prometheus's text format."""
    return generate_latest(_CurrentSeries())
