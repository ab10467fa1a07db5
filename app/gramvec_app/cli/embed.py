"""`gramvec embed`."""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import orjson

import gramvec
from gramvec_app.cli import console, options
from gramvec_app.cli.options import argument, value


def embed(
    path: options.Model,
    file: Annotated[
        Path, argument("FILE", "One text a line, or records; - is standard input.")
    ] = Path("-"),
    output: Annotated[
        Path | None, value("FILE", "Write a .npy or .parquet file.", "--output", "-o")
    ] = None,
    field: options.Field = None,
    sheet: options.Sheet = None,
    pooling: options.Pooling = None,
    repair: options.Repair = False,
    encoding: options.Encoding = "utf-8",
    encoding_errors: options.EncodingErrors = "strict",
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Print or save a vector for each line or record."""
    model, done = console.open_model(path), 0
    reading: dict[str, Any] = {
        "field": field,
        "sheet": sheet,
        "encoding": encoding,
        "encoding_errors": encoding_errors,
    }
    if output is not None:
        job = functools.partial(gramvec.embed_to_file, model, file, output)
        report = console.run_job(job, reading, pooling=pooling, repair=repair, force=force)
        shape = f"{report.rows:,} vectors of {report.dim} values, {report.empty:,} of them empty"
        console.print_result(
            as_json, report, [[f"wrote {output}: {shape} ({console.format_bytes(report.bytes)})"]]
        )
        return
    for texts in gramvec.read_texts(file, **reading):
        rows = model.embed(texts, pooling, repair)
        if as_json:
            console.print_json(*_embeddings(rows, done))
        else:
            console.print_lines(map(console.format_vector, rows))
        done += len(texts)


def _embeddings(rows: "gramvec.Floats", first_index: int) -> Iterator[dict[str, object]]:
    """Describe vectors as `/v1/embeddings` does, digit for digit."""
    for index, (row, text) in enumerate(zip(rows, gramvec.json_arrays(rows), strict=True)):
        embedding = {"embedding": orjson.Fragment(text), "empty": not row.any()}
        yield {"object": "embedding", "index": first_index + index, **embedding}
