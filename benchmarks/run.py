"""Run gramvec and its peers side by side, print the tables, and draw the chart.

    python -m benchmarks.run CORPUS --pairs FILE... --analogies FILE --work FOLDER [--quick]

CORPUS is tokenised text, compressed or not. Finished results are kept in FOLDER and not run again.
Run nothing else meanwhile.
"""

import argparse
import json
import shutil
from collections.abc import Callable
from pathlib import Path

from benchmarks import (
    avx2,
    choices,
    http_rates,
    large_model,
    queries,
    recipe,
    replicas,
    soak,
    training,
)
from benchmarks.chart import draw_chart
from benchmarks.japanese import write_segmented
from benchmarks.report import Section, environment
from benchmarks.training import default_model
from benchmarks.trials import Bench, Corpus
from gramvec._base.resources import available_cpus
from gramvec._io.textfiles import open_binary
from gramvec_trainer import TrainConfig

_QUICK_BYTES = 2_000_000
_QUICK_SECTIONS = ["skipgram", "cbow", "queries", "http"]

Measure = Callable[[Bench, Corpus], Section]


def _queries(bench: Bench, corpus: Corpus) -> Section:
    results = queries.export_and_measure(default_model(bench, corpus), corpus.path, bench.quick)
    ratios = [
        (f"{each.work.replace('`', '')}, against {each.peer}", each.ratio) for each in results
    ]
    return Section(queries.report(results), tuple(ratios))


def _http(bench: Bench, corpus: Corpus) -> Section:
    return Section(http_rates.render(http_rates.measure(default_model(bench, corpus), bench.quick)))


def _large(bench: Bench, corpus: Corpus) -> Section:
    result = large_model.measure(default_model(bench, corpus), bench.work, bench.quick)
    return Section(large_model.report(result))


def _soak(bench: Bench, corpus: Corpus) -> Section:
    large = bench.work / "large"
    rows = soak.measure(
        default_model(bench, corpus), large if large.exists() else None, bench.quick
    )
    return Section(soak.render(rows))


def _sections(options: argparse.Namespace) -> dict[str, Measure]:
    def german(bench: Bench, _: Corpus) -> Section:
        text, analogies, *pairs = options.german
        return training.language(bench, "german", _unpacked(bench, Corpus(text, pairs, analogies)))

    def japanese(bench: Bench, _: Corpus) -> Section:
        (raw, *pairs), segmented = options.japanese, bench.work / "segmented.txt"
        if not segmented.exists():
            write_segmented(raw, segmented, 5000 if bench.quick else None)
        config = TrainConfig(tokenizer="sudachi").with_defaults()
        minn, maxn = config.minn, config.maxn
        lengths = ("--minn", minn, "--maxn", maxn)
        return training.language(bench, "japanese", Corpus(segmented, pairs), *lengths)

    def catalogues(bench: Bench, _: Corpus) -> Section:
        return recipe.catalogues(bench, options.catalogues)

    return {
        "skipgram": training.skipgram,
        "time-to-quality": recipe.time_to_quality,
        "small": recipe.small_corpus,
        **({"catalogues": catalogues} if options.catalogues else {}),
        "fasttext-threads": training.fasttext_threads,
        "dim-300": training.dim_300,
        "cbow": training.cbow,
        "hs": training.hierarchical_softmax,
        "subwords": choices.subword_gain,
        **({"german": german} if options.german else {}),
        **({"japanese": japanese} if options.japanese else {}),
        "choices": choices.choices,
        "threads": choices.threads,
        "growth": choices.growth,
        "first-run": choices.first_run,
        "replicas": replicas.deterministic,
        "dask": replicas.dask,
        "queries": _queries,
        "avx2": avx2.avx2_only,
        "http": _http,
        "large": _large,
        "soak": _soak,
    }


def _unpacked(bench: Bench, corpus: Corpus) -> Corpus:
    """The peers read plain files only, so every trainer gets one."""
    plain = bench.work / f"{corpus.path.name}.plain"
    with open_binary(corpus.path) as text, plain.open("wb") as copy:
        if bench.quick:
            copy.write(text.read(_QUICK_BYTES) + text.readline())
        else:
            shutil.copyfileobj(text, copy)
    return Corpus(plain, corpus.pairs, corpus.analogies)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("corpus", type=Path)
    add("--pairs", type=Path, nargs="+", required=True, metavar="FILE")
    add("--analogies", type=Path, metavar="FILE")
    add("--german", type=Path, nargs="+", metavar="FILE", help="tokenised text, analogies, pairs")
    add("--japanese", type=Path, nargs="+", metavar="FILE", help="raw text, then pair files")
    add("--catalogues", type=Path, nargs="+", metavar="FILE", help="TSV with a header; text last")
    add("--turns", type=int, default=Bench.turns, metavar="N", help="timed runs of each of ours")
    add("--work", type=Path, required=True, metavar="FOLDER", help="one for each corpus")
    add("--only", nargs="+", metavar="SECTION", help="such as skipgram, queries or dask")
    add("--quick", action="store_true", help=f"2 MB of text; {', '.join(_QUICK_SECTIONS)}")
    return parser


def main() -> None:
    parser = _parser()
    options = parser.parse_args()
    sections = _sections(options)
    names = options.only or (_QUICK_SECTIONS if options.quick else list(sections))
    if unknown := set(names) - set(sections):
        parser.error(f"no section {unknown.pop()!r}; choose from {', '.join(sections)}")
    work = options.work / "quick" if options.quick else options.work
    work.mkdir(parents=True, exist_ok=True)
    made_on = work / "environment.txt"
    if not made_on.exists():
        made_on.write_text(environment())
    if made_on.read_text() != environment():
        parser.error(f"{work} holds results from {made_on.read_text()}; choose another --work")
    bench = Bench(work.absolute(), available_cpus(), options.quick, max(options.turns, 1))
    corpus = _unpacked(bench, Corpus(options.corpus, options.pairs, options.analogies))

    print(environment(), flush=True)
    ratios: list[tuple[str, float]] = []
    for name in names:
        kept = work / f"{name}.section.json"
        if not kept.exists():
            kept.write_text(json.dumps(sections[name](bench, corpus)))
        section = Section(*json.loads(kept.read_text()))
        print(f"\n## {name}\n\n{section.text}", flush=True)
        ratios += section.ratios
    if ratios:
        draw_chart(ratios, environment().partition(";")[0], work / "speed.png")
        print(f"The chart is {work / 'speed.png'}")


if __name__ == "__main__":
    main()
