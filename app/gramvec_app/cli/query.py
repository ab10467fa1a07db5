"""The commands that ask about words and spellings. Their JSON is that of the HTTP routes."""

import itertools
from pathlib import Path
from typing import Annotated, Any

import typer

import gramvec
from gramvec_app.cli import console, options
from gramvec_app.cli.options import argument, value

WordArgument = Annotated[str, argument("WORD", "Any word, known or not.")]
FirstWord = Annotated[str, argument("A", "A word.")]
SecondWord = Annotated[str, argument("B", "Another word.")]
KOption = Annotated[int, value("N", "How many words to list.", "-k")]
ExactOption = Annotated[bool, typer.Option("--exact", help="Scan every word, without the index.")]


def vector(
    path: options.Model,
    words: Annotated[list[str], argument("WORD", "Known or not.")],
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
    min_score: Annotated[float | None, value("COSINE", "Only words at least this near.")] = None,
    min_count: Annotated[int | None, value("N", "Only words seen at least N times.", min=0)] = None,
    among: Annotated[list[str] | None, value("WORD", "Only these words (repeatable).")] = None,
    exclude: Annotated[list[str] | None, value("WORD", "Not these words (repeatable).")] = None,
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
    _print_ranking(model.lookups([word], repair), "neighbors", found, as_json)


def contexts(
    path: options.Model,
    word: WordArgument,
    k: KOption = 10,
    repair: options.Repair = False,
    as_json: options.Json = False,
) -> None:
    """List a word's likeliest context words, with probabilities."""
    model = console.open_model(path)
    found = model.contexts(word, k, repair)
    _print_ranking(model.lookups([word], repair), "contexts", found, as_json)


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
        console.print_json({"score": score, **_inputs(lookups)})
    else:
        console.print_lines([*map(describe, lookups), f"{score:.4f}"])


def analogy(
    path: options.Model,
    a: FirstWord,
    b: SecondWord,
    c: Annotated[str, argument("C", "A word like A.")],
    k: KOption = 10,
    exact: ExactOption = False,
    repair: options.Repair = False,
    as_json: options.Json = False,
) -> None:
    """A is to B as C is to what?"""
    model = console.open_model(path)
    found, lookups = model.analogy(a, b, c, k, exact, repair), model.lookups([a, b, c], repair)
    _print_ranking(lookups, "neighbors", found, as_json)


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


def _inputs(lookups: "list[gramvec.Lookup]") -> dict[str, object]:
    """Describe a query's words as a reply does: one by its fields, and several as a, b and c."""
    described = [_fields(each) for each in lookups]
    return described[0] if len(lookups) == 1 else dict(zip("abc", described, strict=False))


def _print_ranking(
    lookups: "list[gramvec.Lookup]", name: str, found: list[Any], as_json: bool
) -> None:
    if as_json:
        console.print_json({**_inputs(lookups), name: [each._asdict() for each in found]})
    else:
        console.print_lines(map(describe, lookups))
        console.print_table(((f"  {word}", f"{score:.4f}") for word, score in found), right=[1])


def correct(
    path: options.Folder,
    words: Annotated[
        list[str], argument("TEXT", "A query; - reads one a line from standard input.")
    ],
    min_confidence: Annotated[
        float | None, value("P", "Make only changes this likely to be right; 0 to 1.")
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
