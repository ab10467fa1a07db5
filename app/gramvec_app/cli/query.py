"""The commands that ask about words and spellings. Their JSON is that of the HTTP routes."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

import gramvec
from gramvec_app.cli import console, options

WordArgument = Annotated[str, typer.Argument(metavar="WORD", help="Any word, known or not.")]
FirstWord = Annotated[str, typer.Argument(metavar="A", help="A word.")]
SecondWord = Annotated[str, typer.Argument(metavar="B", help="Another word.")]
KOption = Annotated[int, typer.Option("-k", metavar="N", help="How many words to list.")]
ExactOption = Annotated[bool, typer.Option("--exact", help="Scan every word, without the index.")]


def vector(
    path: options.Model,
    words: Annotated[list[str], typer.Argument(metavar="WORD", help="Known or not.")],
    repair: options.Repair = False,
    as_json: options.Json = False,
) -> None:
    """Print words' vectors."""
    lookups = console.open_model(path).lookups(words, repair)
    if as_json:
        console.print_json({"data": [{**_fields(each), "vector": each.vector} for each in lookups]})
        return
    for lookup in lookups:
        console.print_lines([describe(lookup), console.format_vector(lookup.vector)])


def neighbors(
    path: options.Model,
    word: WordArgument,
    k: KOption = 10,
    exact: ExactOption = False,
    repair: options.Repair = False,
    min_score: Annotated[
        float | None, typer.Option(metavar="COSINE", help="Only words at least this near.")
    ] = None,
    min_count: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Only words seen at least N times.")
    ] = None,
    among: Annotated[
        list[str] | None, typer.Option(metavar="WORD", help="Only these words (repeatable).")
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="WORD", help="Not these words (repeatable).")
    ] = None,
    lookalikes: Annotated[
        bool, typer.Option(help="Whether to list words that share much of its spelling.")
    ] = True,
    as_json: options.Json = False,
) -> None:
    """List the words nearest to a word."""
    model = console.open_model(path)
    found = model.neighbors(
        word,
        k,
        exact,
        repair,
        min_score=min_score,
        min_count=min_count,
        among=among or None,
        exclude=exclude,
        lookalikes=lookalikes,
    )
    _print_answer(model.lookup(word, repair), "neighbors", found, as_json)


def contexts(
    path: options.Model,
    word: WordArgument,
    k: KOption = 10,
    repair: options.Repair = False,
    as_json: options.Json = False,
) -> None:
    """List a word's likeliest context words, with probabilities."""
    model = console.open_model(path)
    _print_answer(model.lookup(word, repair), "contexts", model.contexts(word, k, repair), as_json)


def similarity(
    path: options.Model,
    a: FirstWord,
    b: SecondWord,
    repair: options.Repair = False,
    as_json: options.Json = False,
) -> None:
    """Print the cosine of two words."""
    model = console.open_model(path)
    score, lookups = model.similarity(a, b, repair), model.lookups([a, b], repair)
    if as_json:
        console.print_json({"score": score, **dict(zip("ab", map(_fields, lookups), strict=True))})
    else:
        console.print_lines([*map(describe, lookups), f"{score:.4f}"])


def analogy(
    path: options.Model,
    a: FirstWord,
    b: SecondWord,
    c: Annotated[str, typer.Argument(metavar="C", help="A word like A.")],
    k: KOption = 10,
    exact: ExactOption = False,
    repair: options.Repair = False,
    as_json: options.Json = False,
) -> None:
    """A is to B as C is to what?"""
    model = console.open_model(path)
    found, lookups = model.analogy(a, b, c, k, exact, repair), model.lookups([a, b, c], repair)
    if as_json:
        inputs = dict(zip("abc", map(_fields, lookups), strict=True))
        console.print_json({"neighbors": [each._asdict() for each in found], **inputs})
    else:
        console.print_lines(map(describe, lookups))
        _print_ranking(found)


def describe(lookup: "gramvec.Lookup") -> str:
    """Say how a word's vector was obtained."""
    facts = [f"repaired with {lookup.spelling}" if lookup.spelling else str(lookup.status)]
    facts.append(f"coverage {lookup.coverage:.2f}")
    if lookup.tokens:
        facts.append(f"as a text of {len(lookup.tokens)} tokens: {' '.join(lookup.tokens)}")
    elif lookup.key != lookup.word:
        facts.append(f"key {lookup.key}" if lookup.key else "no letters or digits")
    if lookup.status == "empty" and lookup.key:
        facts.append("no part of it was seen in training")
    return f"{lookup.word} ({', '.join(facts)})"


def _fields(lookup: "gramvec.Lookup") -> dict[str, object]:
    names = "word", "key", "status", "coverage", "spelling", "tokens"
    return {name: value for name in names if (value := getattr(lookup, name)) is not None}


def _print_answer(
    lookup: "gramvec.Lookup",
    name: str,
    found: Sequence["gramvec.Neighbor | gramvec.Context"],
    as_json: bool,
) -> None:
    if as_json:
        console.print_json({**_fields(lookup), name: [each._asdict() for each in found]})
    else:
        console.print_lines([describe(lookup)])
        _print_ranking(found)


def _print_ranking(found: Sequence[tuple[str, float]]) -> None:
    console.print_table(((f"  {word}", f"{value:.4f}") for word, value in found), right=[1])


def correct(
    path: options.Folder,
    words: Annotated[
        list[str],
        typer.Argument(metavar="TEXT", help="A query; - reads one a line from standard input."),
    ],
    min_confidence: Annotated[
        float | None,
        typer.Option(metavar="P", help="Make only changes this likely to be right; 0 to 1."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Mend, split and join the words of a query."""
    folder = console.open_folder(path)
    given = {} if min_confidence is None else {"min_confidence": min_confidence}
    batches = gramvec.read_texts(Path("-")) if words == ["-"] else [[" ".join(words)]]
    for text in itertools.chain.from_iterable(batches):
        found = folder.correct(text, **given)
        if as_json:
            console.print_json(found)
            continue
        console.print_lines([found.text])
        # Standard output is the corrected text alone, for the next program to read.
        for change in found.changes:
            typed = text[change.start : change.end]
            console.print_note(f"  {typed} -> {change.replacement} ({change.confidence:.2f})")
