"""Score `dedupe` on a table with known duplicates, or time it on made-up people.

    python -m benchmarks.duplicates cora.csv --id "Entity Id" --pairs cora_duplicates.csv
    python -m benchmarks.duplicates dataset3.csv --id rec_id --group-pattern 'rec-(\\d+)'
    python -m benchmarks.duplicates --people 100000 1000000

All the fields of a table but its id are compared. The peer is scikit-learn's average linkage over
all pairs of TF-IDF vectors of character 3-grams.
"""

import argparse
import csv
import random
import re
import resource
import string
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import orjson

import gramvec

SCORES = (0.4, 0.5, 0.55, 0.6, 0.7)


def pair_f1(found: np.ndarray, right: np.ndarray) -> float:
    def pairs(*labels: np.ndarray) -> int:
        sizes = np.unique(np.stack(labels), axis=1, return_counts=True)[1]
        return int((sizes * (sizes - 1) // 2).sum())

    return 200 * pairs(found, right) / (pairs(found) + pairs(right))


def groups_in(path: Path) -> np.ndarray:
    with path.open("rb") as file:
        return np.array([orjson.loads(line)["dedupe_group"] for line in file])


def read_table(path: Path) -> list[list[str]]:
    lines = path.read_text().splitlines()
    return list(
        csv.reader(lines, delimiter=max(",;|\t", key=lines[0].count), skipinitialspace=True)
    )


def score_table(options: argparse.Namespace, output: Path) -> None:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from sklearn.cluster import AgglomerativeClustering
    from sklearn.feature_extraction.text import TfidfVectorizer

    header, *rows = read_table(options.table)
    ids = [row.pop(header.index(options.id)) for row in rows]
    if options.pairs:
        row_of = {id: row for row, id in enumerate(ids)}
        ends = np.array([[row_of[id] for id in pair] for pair in read_table(options.pairs)]).T
        right = connected_components(coo_array((np.ones(len(ends[0])), ends), (len(ids),) * 2))[1]
    else:
        keys = [re.findall(options.group_pattern, id)[0] for id in ids]
        right = np.unique(keys, return_inverse=True)[1]
    fields = [name for name in header if name and name != options.id]
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3)).fit_transform(
        map(" ".join, rows)
    )
    distances = (1 - (vectors @ vectors.T).toarray()).clip(0)
    print("| Least score | gramvec | scikit-learn |\n|---|---|---|")
    for least in SCORES:
        gramvec.dedupe(options.table, output, fields=fields, min_score=least, force=True)
        peer = AgglomerativeClustering(
            None, metric="precomputed", linkage="average", distance_threshold=1 - least
        )
        ours, theirs = groups_in(output), peer.fit_predict(distances)
        print(f"| {least} | {pair_f1(ours, right):.1f} | {pair_f1(theirs, right):.1f} |")


def write_people(path: Path, count: int) -> np.ndarray:
    """Write people, of whom a fifth repeat an earlier one with two typos. Return their groups."""
    chance = random.Random(0)
    syllables = [first + second for first in "bcdfghjklmnprstvwz" for second in "aeiou"]
    names = ["".join(chance.choices(syllables, k=chance.randint(2, 4))) for _ in range(50_000)]
    # As in life, some names are far commoner than others.
    odds = np.cumsum(1 / np.arange(10, 10 + len(names))).tolist()
    rows, groups = [], []
    for row in range(count):
        if row and chance.random() < 0.2:
            letters = list(rows[earlier := chance.randrange(row)])
            for at in chance.sample(range(len(letters)), 2):
                letters[at] = chance.choice(string.ascii_lowercase) if letters[at] != "," else ","
            rows.append("".join(letters))
            groups.append(groups[earlier])
        else:
            first, last, street, town = chance.choices(names, cum_weights=odds, k=4)
            phone = chance.randrange(10**8)
            rows.append(f"{first} {last},{chance.randint(1, 200)} {street} road {town},{phone:08}")
            groups.append(row)
    path.write_text("\n".join(["name,address,phone", *rows]))
    return np.array(groups)


def time_dedupe(table: Path, output: Path) -> tuple[float, float, float]:
    """Return the seconds, the CPU seconds and the peak megabytes, once the kernels are loaded."""
    gramvec.dedupe(gramvec.Lines(["warm up", "warm up!"]), output, force=True)
    start, cpu_start = time.perf_counter(), time.process_time()
    gramvec.dedupe(table, output, fields=["name", "address", "phone"], force=True)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    return time.perf_counter() - start, time.process_time() - cpu_start, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table", type=Path, nargs="?")
    parser.add_argument("--id", default="id", help="the table's field of ids")
    parser.add_argument("--pairs", type=Path, help="pairs of ids that are duplicates, no header")
    parser.add_argument("--group-pattern", help="or: the part of an id that duplicates share")
    parser.add_argument("--people", type=int, nargs="*", default=[], help="numbers of rows")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        table, output = Path(folder, "people.csv"), Path(folder, "grouped.jsonl")
        if options.table:
            score_table(options, output)
        if options.people:
            print("| Rows | Seconds | CPU seconds | Peak MB | Pair F1 |\n|---|---|---|---|---|")
        for count in options.people:
            # Each step has a process of its own, so that the peak is that of `dedupe` alone.
            with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
                right = pool.submit(write_people, table, count).result()
                seconds, cpu, peak = pool.submit(time_dedupe, table, output).result()
            f1 = pair_f1(groups_in(output), right)
            print(f"| {count:,} | {seconds:.1f} | {cpu:.1f} | {peak:,.0f} | {f1:.1f} |")


if __name__ == "__main__":
    main()
