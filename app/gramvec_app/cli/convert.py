"""The commands that turn one model into another, or into a file."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import gramvec
from gramvec_app.cli import console, options
from gramvec_app.cli.info import print_model
from gramvec_app.cli.options import argument, value
from gramvec_trainer import TokenizerName

_FORMAT_NAMES = {
    "fasttext": "fastText .bin",
    "ftz": "fastText .ftz",
    "vec": ".vec text",
    "word2vec": "binary word2vec",
    "glove": "GloVe text",
    "tsv": "Embedding Projector",
}


def import_(
    file: Annotated[
        Path,
        argument(
            "FILE",
            "A fastText .bin, .ftz or .vec, word2vec or GloVe file, compressed or not, "
            "or a ZIP or tar archive of one; - for standard input.",
        ),
    ],
    output: options.Output,
    max_words: Annotated[int | None, value("N", "Keep only the N most frequent words.")] = None,
    tokenizer: Annotated[
        TokenizerName | None,
        typer.Option(
            help="Splits queries. Default: the file's own keys, then `words`. "
            "`whitespace` reads them as fastText does."
        ),
    ] = None,
    encoding: Annotated[
        str, value("NAME", "The encoding of the words, such as gbk or cp932.")
    ] = "utf-8",
    member: Annotated[
        str | None, value("NAME", "The file to read, if an archive holds several.")
    ] = None,
    fit_ngrams: Annotated[
        bool,
        typer.Option("--fit-ngrams", help="Fit n-grams, so that unknown words get vectors too."),
    ] = False,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Convert a fastText, word2vec or GloVe file into a model folder."""
    report = console.run_job(gramvec.import_model, locals())
    origin = _FORMAT_NAMES[report.format] + (f" ({report.member})" if report.member else "")
    lines = [f"Imported {_describe(report)} from {origin} into {output}."]
    if not report.has_ngrams:
        lines.append(
            "The file has no n-grams, so unknown words will be `empty`. To give them vectors, "
            "import with --fit-ngrams."
        )
    if report.held_out_cosine is not None:
        lines.append(
            "Fitted n-grams. Words left out of the fit get a mean cosine of "
            f"{report.held_out_cosine:.3f} to their own vectors."
        )
    if report.escaped_keys:
        lines.append(
            f"Words that are not valid {encoding}, kept with escapes as in caf\\xe9 (if the file "
            f"has another encoding, such as gbk, name it with --encoding): {report.escaped_keys:,}."
        )
    if report.skipped_keys:
        lines.append(f"Empty or repeated words, left out: {report.skipped_keys:,}.")
    console.print_result(as_json, report, ([line] for line in lines))


def export(
    model: options.Model,
    output: Annotated[
        Path,
        value("FILE", "The file to write; .gz, .bz2, .xz or .zst compresses it.", "--output", "-o"),
    ],
    format_: Annotated[
        gramvec.ExportFormat | None,
        typer.Option(
            "--format",
            help="Default: vec for a .vec or .txt file, word2vec for .w2v, tsv for .tsv, and "
            "otherwise fasttext. tsv also writes the words, to NAME.metadata.tsv.",
        ),
    ] = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Write a model as a file for fastText, gensim, word2vec or the Embedding Projector."""
    loaded = gramvec.load(model)
    with console.show_progress() as progress:
        report = gramvec.export_model(loaded, output, format_, force=force, progress=progress)
    tokenizer = loaded.info()["tokenizer"]["name"]
    if tokenizer != "whitespace" and not report.metadata_file:
        console.print_note(
            f"note: other tools will not normalise or split queries as the {tokenizer} tokeniser "
            "does, so pass them the model's keys, which `Model.tokenize` gives for a text"
        )
    if loaded.pooling == "weighted" and not report.metadata_file:
        console.print_note(
            "note: to embed a text as this model does, average its words' vectors unscaled"
        )
    kind = f"{_FORMAT_NAMES[report.format]}, {console.format_bytes(report.bytes)}"
    lines = [f"Exported {_describe(report)} to {output} ({kind})."]
    if report.metadata_file:
        lines.append(f"The words are in {report.metadata_file}: load it as the metadata.")
    elif not report.has_ngrams:
        lines.append("The file has no n-grams, so it gives no vectors for unknown words.")
    elif loaded.info()["settings"]["pruned"]:
        lines.append("A .bin cannot be pruned, so it gives unknown words shorter vectors.")
    console.print_result(as_json, report, ([line] for line in lines))


def align(
    model: options.Model,
    to: Annotated[Path, value("OLD", "The model whose space to take.")],
    output: options.Output,
    anchors: Annotated[
        int, value("N", "Fit the rotation on the N most frequent shared words.")
    ] = 20_000,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Rotate a model onto an older one, so that stored vectors stay useful."""
    loaded = gramvec.load(model)
    with console.show_progress() as progress:
        report = gramvec.align(loaded, to, output, anchors=anchors, force=force, progress=progress)
    if set(loaded.info()["encodings"].values()) != {"float32"}:
        console.print_note(
            f"note: {output} is not compressed; run `gramvec compress` after aligning"
        )
    fitted, others = f"{report.anchors:,} anchors", report.shared_words - report.anchors
    means = [
        (f"{fitted}, before", report.agreement_before),
        (f"{fitted}, after", report.agreement),
        (f"{others:,} other words, after", report.agreement_elsewhere),
    ]
    if as_json:
        console.print_json(report)
        return
    console.print_lines([f"Rotated {model} onto {to} as {output}."])
    moved = [(each.word, each.cosine) for each in report.moved]
    for title, rows in ("Mean cosine to the old model", means), ("Anchors that moved most", moved):
        console.print_lines(["", f"{title}:"])
        console.print_table([(f"  {name}", f"{x:.3f}") for name, x in rows if x is not None], [1])


def reindex(
    model: options.Model,
    output: options.Output,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Copy a model with its index built again from the vectors."""
    print_model(console.run_job(gramvec.reindex, locals()), as_json)


def upgrade(
    model: options.Model,
    output: options.Output,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Copy an older model with today's way of reading and pooling texts."""
    print_model(console.run_job(gramvec.upgrade, locals()), as_json)


def _describe(report: "gramvec.ImportReport | gramvec.ExportReport") -> str:
    return f"{report.words:,} words of {report.dim} dimensions"


def compress(
    model: options.Model,
    output: options.Output,
    method: Annotated[
        Literal["pq", "int8", "float16"],
        typer.Option(help="Product quantisation (smallest; no contexts), 8-bit or half precision."),
    ] = "pq",
    dsub: Annotated[int, value("N", "pq: a word's values to code in one byte.", min=1)] = 1,
    ngram_dsub: Annotated[
        int, value("N", "pq: an n-gram's values to code in one byte.", min=1)
    ] = 5,
    max_ngrams: Annotated[
        int | None, value("N", "Keep only the N most used n-gram rows.", min=0)
    ] = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Write a smaller copy of a model, and report what it lost."""
    report = console.run_job(gramvec.compress, locals())
    unknown = (
        "none (no n-grams)" if report.unknown_cosine is None else f"{report.unknown_cosine:.4f}"
    )
    sizes = map(console.format_bytes, (report.bytes_before, report.bytes_after))
    rows = [
        ("size", " -> ".join(sizes)),
        ("n-gram rows", f"{report.ngram_rows_before:,} -> {report.ngram_rows_after:,}"),
        ("mean cosine, known words", f"{report.known_cosine:.4f}"),
        ("mean cosine, unknown words", unknown),
        ("neighbour overlap at 10", f"{report.neighbor_overlap:.1%}"),
    ]
    console.print_result(as_json, report, rows)
