"""The commands that build, search and join to a collection of the user's own records."""

from pathlib import Path
from typing import Annotated

import typer

import gramvec
from gramvec_app.api.filters import parse_filter
from gramvec_app.cli import console, options
from gramvec_app.cli.info import summarize_collection

_CHARACTERS_SHOWN = 80

CollectionArgument = Annotated[
    Path, typer.Argument(metavar="COLLECTION", help="A folder made by `gramvec index`.")
]
RecordsArgument = Annotated[
    list[str],
    typer.Argument(
        metavar="RECORDS",
        help="Tables, JSON or plain lines, in files, folders or archives; - is standard input.",
    ),
]
FilterOption = Annotated[
    list[str] | None,
    typer.Option(
        "--filter", metavar="FIELD=VALUE", help="Only records with this value (repeatable)."
    ),
]
MinScoreOption = Annotated[
    float, typer.Option(metavar="SCORE", min=0, max=1, help="Leave out hits that score lower.")
]
MeaningOption = Annotated[
    float | None,
    typer.Option(
        metavar="WEIGHT",
        help="The weight of meaning beside spelling, from 0 to 1.  [default: chosen for you]",
    ),
]
ThreadsOption = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="Threads.  [default: the CPU quota]")
]


def index(
    records: RecordsArgument,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="COLLECTION", help="The folder to write.")
    ],
    fields: Annotated[
        list[str] | None,
        typer.Option("--field", metavar="NAME", help="A field to search (repeatable)."),
    ] = None,
    id: Annotated[
        str | None,
        typer.Option(
            "--id", metavar="NAME", help="The field with the ids.  [default: id, or numbers]"
        ),
    ] = None,
    model: Annotated[
        Path | None,
        typer.Option("--model", metavar="MODEL", help="Also match on meaning, with this model."),
    ] = None,
    meaning: MeaningOption = None,
    encoding: options.Encoding = "utf-8",
    encoding_errors: options.EncodingErrors = "strict",
    threads: ThreadsOption = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Make records searchable, as a collection."""
    collection = console.run_job(
        gramvec.build_collection, locals(), records=console.corpus_paths(records)
    )
    console.print_result(as_json, collection.info(), summarize_collection(collection))


def search(
    path: CollectionArgument,
    words: Annotated[list[str], typer.Argument(metavar="QUERY", help="What to search for.")],
    k: Annotated[int, typer.Option("-k", metavar="N", help="How many hits to list.")] = 10,
    filter: FilterOption = None,
    min_score: MinScoreOption = 0.0,
    meaning: MeaningOption = None,
    as_json: options.Json = False,
) -> None:
    """List the records of a collection that best match a query."""
    conditions, collection = parse_filter(filter), console.open_collection(path)
    query = " ".join(words)
    hits = collection.search(query, k, filter=conditions, min_score=min_score, meaning=meaning)
    if as_json:
        source = {"collection": path.absolute().name, "fingerprint": collection.fingerprint}
        console.print_json({**source, "hits": hits})
    elif hits:
        _print_hits(hits, collection)
    else:
        console.print_note("no record matches")


def match(
    path: CollectionArgument,
    records: RecordsArgument,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", help="A .csv, .tsv, .jsonl or .parquet."),
    ],
    fields: Annotated[
        list[str] | None,
        typer.Option("--field", metavar="NAME", help="A field to search for (repeatable)."),
    ] = None,
    k: Annotated[int, typer.Option("-k", metavar="N", help="Matches for each row.")] = 1,
    filter: FilterOption = None,
    min_score: MinScoreOption = 0.0,
    meaning: MeaningOption = None,
    encoding: options.Encoding = "utf-8",
    encoding_errors: options.EncodingErrors = "strict",
    threads: ThreadsOption = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Write each row of a table with its best matches in a collection."""
    arguments = locals() | {
        "records": console.corpus_paths(records),
        "filter": parse_filter(filter),
    }
    report = console.run_job(console.open_collection(arguments.pop("path")).match, arguments)
    outcome = f"{report.matched:,} of {report.rows:,} rows have a match"
    console.print_result(
        as_json, report, [[f"wrote {output}: {outcome} ({console.format_bytes(report.bytes)})"]]
    )


def _print_hits(hits: "list[gramvec.Hit]", collection: "gramvec.Collection") -> None:
    scores = ["score"] if hits[0].meaning is None else ["score", "spelling", "meaning"]
    rows = [[*scores, "id", *collection.fields]]
    for hit in hits:
        texts = (_shorten(hit.record.get(field)) for field in collection.fields)
        rows.append([*(f"{getattr(hit, name):.3f}" for name in scores), hit.id, *texts])
    console.print_table(rows)


def _shorten(value: object) -> str:
    """Put a field's text on one short line."""
    parts = value if isinstance(value, list) else [value]
    text = " ".join(" ".join(str(part) for part in parts if part is not None).split())
    return text if len(text) <= _CHARACTERS_SHOWN else text[: _CHARACTERS_SHOWN - 3] + "..."
