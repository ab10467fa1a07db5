"""The commands that build, change and search a collection, and that match or dedupe a table."""

from pathlib import Path
from typing import Annotated, Any

import typer

import gramvec
from gramvec_app.api.filters import parse_filter
from gramvec_app.cli import console, options
from gramvec_app.cli.info import summarize_collection
from gramvec_app.cli.options import argument, value

_CHARACTERS_SHOWN = 80

CollectionArgument = Annotated[Path, argument("COLLECTION", "A folder made by `gramvec index`.")]
IdsArgument = Annotated[list[str], argument("ID", "The ids of the records.")]
HitsOption = Annotated[int, value("N", "How many hits to list.", "-k")]
FilterOption = Annotated[
    list[str] | None,
    value("CONDITION", "Such as brand=Sony or 'price>=10' (repeatable).", "--filter"),
]
MinScoreOption = Annotated[float, value("SCORE", "Leave out hits that score lower.", min=0, max=1)]
MeaningOption = Annotated[
    float | None,
    value(
        "WEIGHT", "The weight of meaning beside spelling, from 0 to 1.  [default: chosen for you]"
    ),
]


def index(
    records: options.Records,
    output: Annotated[Path, value("COLLECTION", "The folder to write.", "--output", "-o")],
    fields: Annotated[
        list[str] | None, value("NAME", "A field to search (repeatable).", "--field")
    ] = None,
    weights: Annotated[
        list[str] | None, value("FIELD=N", "Make a field count N times (repeatable).", "--weight")
    ] = None,
    id: Annotated[
        str | None, value("NAME", "The field with the ids.  [default: id, or numbers]", "--id")
    ] = None,
    model: Annotated[
        Path | None, value("MODEL", "Also match on meaning, with this model.", "--model")
    ] = None,
    meaning: MeaningOption = None,
    documents: Annotated[
        bool, typer.Option("--documents", help="Cut Markdown and text files into passages.")
    ] = False,
    sheet: options.Sheet = None,
    teacher: Annotated[
        bool, typer.Option("--teacher", help="Have the model's teacher read each record, once.")
    ] = False,
    encoding: options.Encoding = "utf-8",
    encoding_errors: options.EncodingErrors = "strict",
    threads: options.Threads = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Make records searchable, as a collection."""
    arguments: dict[str, Any] = locals() | {"records": console.corpus_paths(records)}
    arguments["fields"] = _weighted(fields, arguments.pop("weights"))
    collection = console.run_job(gramvec.build_collection, arguments)
    console.print_result(as_json, collection.info(), summarize_collection(collection))


def upsert(
    path: CollectionArgument,
    records: options.Records,
    sheet: options.Sheet = None,
    encoding: options.Encoding = "utf-8",
    encoding_errors: options.EncodingErrors = "strict",
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Add records to a collection, or replace those with the same ids."""
    arguments: dict[str, Any] = locals() | {"records": console.corpus_paths(records)}
    report = console.run_job(gramvec.load_collection(arguments.pop("path")).upsert, arguments)
    _print_write(report, f"added {report.added:,} and replaced {report.replaced:,}", as_json)


def delete(path: CollectionArgument, ids: IdsArgument, as_json: options.Json = False) -> None:
    """Delete records from a collection."""
    report = gramvec.load_collection(path).delete(ids)
    _print_write(report, f"deleted {report.deleted:,} of {len(set(ids)):,}", as_json)


def get(path: CollectionArgument, ids: IdsArgument) -> None:
    """Print records of a collection as JSON."""
    collection = gramvec.load_collection(path)
    for id in ids:
        if (record := collection.get(id)) is None:
            raise gramvec.QueryError(f"no record has the id {id!r:.80}")
        console.print_json(record)


def search(
    path: CollectionArgument,
    words: Annotated[list[str], argument("QUERY", "What to search for.")],
    k: HitsOption = 10,
    filter: FilterOption = None,
    min_score: MinScoreOption = 0.0,
    meaning: MeaningOption = None,
    offset: Annotated[int, value("N", "Skip the best N hits.", min=0)] = 0,
    group_by: Annotated[
        str | None, value("FIELD", "List one hit for each value of this field.")
    ] = None,
    prefix: Annotated[
        bool, typer.Option("--prefix", help="Take the last word as the start of one.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """List the records of a collection that best match a query."""
    collection = console.open_collection(path)
    conditions, query = parse_filter(filter, collection.columns), " ".join(words)
    hits = collection.search(
        query,
        k,
        filter=conditions,
        min_score=min_score,
        meaning=meaning,
        offset=offset,
        prefix=prefix,
        group_by=group_by,
    )
    _print_answer(hits, collection, conditions, as_json)


def similar(
    path: CollectionArgument,
    id: Annotated[str, argument("ID", "The id of a record.")],
    k: HitsOption = 10,
    filter: FilterOption = None,
    min_score: MinScoreOption = 0.0,
    meaning: MeaningOption = None,
    as_json: options.Json = False,
) -> None:
    """List the records of a collection that are most like one of them."""
    collection = console.open_collection(path)
    conditions = parse_filter(filter, collection.columns)
    hits = collection.similar(id, k, filter=conditions, min_score=min_score, meaning=meaning)
    _print_answer(hits, collection, conditions, as_json)


def match(
    path: CollectionArgument,
    records: options.Records,
    output: options.Table,
    fields: Annotated[
        list[str] | None, value("NAME", "A field to search for (repeatable).", "--field")
    ] = None,
    k: Annotated[int, value("N", "Matches for each row.", "-k")] = 1,
    filter: FilterOption = None,
    min_score: Annotated[
        float | None, value("SCORE", "The least for a match.  [default: 0.3]", min=0, max=1)
    ] = None,
    meaning: MeaningOption = None,
    one_to_one: Annotated[
        bool, typer.Option("--one-to-one", help="Use each record at most once.")
    ] = False,
    sheet: options.Sheet = None,
    encoding: options.Encoding = "utf-8",
    encoding_errors: options.EncodingErrors = "strict",
    threads: options.Threads = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Write each row of a table with its best matches in a collection."""
    arguments: dict[str, Any] = locals() | {"records": console.corpus_paths(records)}
    collection = console.open_collection(arguments.pop("path"))
    report = console.run_job(
        collection.match, arguments, filter=parse_filter(filter, collection.columns)
    )
    outcome = f"{report.matched:,} of {report.rows:,} rows have a match"
    console.print_result(
        as_json, report, [[f"wrote {output}: {outcome} ({console.format_bytes(report.bytes)})"]]
    )


def _weighted(fields: list[str] | None, weights: list[str] | None) -> dict[str, float] | None:
    """The searched fields with their weights. A field that has a weight is searched."""
    weighted = dict.fromkeys(fields or [], 1.0)
    for text in weights or []:
        field, _, number = text.rpartition("=")
        try:
            weighted[field] = float(number if field else "")
        except ValueError:
            raise gramvec.InputError(f"--weight is like title=3, and not {text!r:.60}") from None
    return weighted or None


def _print_write(report: "gramvec.WriteReport", outcome: str, as_json: bool) -> None:
    console.print_result(as_json, report, [[f"{outcome}; records now: {report.size:,}"]])


def _print_answer(
    hits: "gramvec.Hits",
    collection: "gramvec.Collection",
    conditions: dict[str, Any] | None,
    as_json: bool,
) -> None:
    if as_json:
        name = collection.path.absolute().name
        about = {"collection": name, "fingerprint": collection.fingerprint}
        console.print_json(
            about | {"corrected": hits.corrected, "meaning": hits.meaning, "hits": hits}
        )
    elif hits:
        if hits.corrected:
            console.print_note(f"searched for: {hits.corrected}")
        _print_hits(hits, collection)
    else:
        console.print_note("; ".join(["no record matches", *collection.filter_hints(conditions)]))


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


def dedupe(
    records: options.Records,
    output: options.Table,
    fields: Annotated[
        list[str] | None, value("NAME", "A field to compare (repeatable).", "--field")
    ] = None,
    min_score: Annotated[
        float | None,
        value("SCORE", "How alike the rows of a group must be, up to 1.  [default: 0.5]"),
    ] = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = "utf-8",
    encoding_errors: options.EncodingErrors = "strict",
    threads: options.Threads = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Write a table back with a group for each row, which its duplicates share."""
    report = console.run_job(gramvec.dedupe, locals(), records=console.corpus_paths(records))
    found = f"{report.duplicates:,} of {report.rows:,} rows are in {report.groups:,} groups"
    outcome = f"wrote {output}: {found} of duplicates ({console.format_bytes(report.bytes)})"
    console.print_result(as_json, report, [[outcome]])
