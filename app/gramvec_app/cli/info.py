"""The commands that describe and check a model or a collection."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import gramvec
from gramvec_app.cli import console, options

CONFUSION = "{label} taken for {taken_for} ({count:,})"

_DERIVED = ("epochs", "lr", "decay", "sample", "min_count")
_FREQUENT_WORDS = 15
_LOSSES_AT_EACH_END = 50


def info(path: options.Folder, as_json: options.Json = False) -> None:
    """Describe a model or a collection: its size, and how it was made."""
    folder = console.open_folder(path)
    rows = _describe(folder) if isinstance(folder, gramvec.Model) else summarize_collection(folder)
    version = "written by", f"gramvec {folder.info()['gramvec_version']}"
    console.print_result(as_json, folder.info(), [*rows, version])


def verify(path: options.Folder, as_json: options.Json = False) -> None:
    """Check every byte of a model or a collection against its checksums."""
    folder = console.open_folder(path)
    folder.verify()
    files, size = len(folder.info()["files"]), console.folder_bytes(folder)
    report = {"ok": True, "fingerprint": folder.fingerprint, "files": files, "bytes": size}
    outcome = f"{path} is intact: {files} files, {console.format_bytes(size)}"
    console.print_result(as_json, report, [[outcome]])


def print_model(model: "gramvec.Model", as_json: bool) -> None:
    """Print what a command has made: a model's main facts, or its manifest as JSON."""
    console.print_result(as_json, model.info(), summarize(model))


def summarize(model: "gramvec.Model") -> Iterator[tuple[str, str]]:
    """The main facts, as rows of a table."""
    manifest = model.info()
    yield from _identity("model", model)
    sizes = f"{manifest['words']:,} words, {manifest['ngram_rows']:,} n-gram rows"
    yield "vectors", f"{sizes}, dim {model.dim}"
    for step in manifest["history"]:
        if step["step"] == "teach":
            yield "teacher", ", revision ".join(filter(None, (step["teacher"], step["revision"])))
    yield from _tuning(model.labels, [x for x in manifest["history"] if x["step"] == "tune"])
    training = manifest["training"]
    tokens, kept = training.pop("tokens", 0), training.pop("kept_tokens", None)
    if manifest["tokens"]:
        share = f", {kept / tokens:.1%} of those read kept" if kept else ""
        yield "corpus", f"{manifest['tokens']:,} tokens{share}"
    yield "most frequent", " ".join(model.words[:_FREQUENT_WORDS])
    if "recipe" in (settings := manifest["settings"]):
        yield "recipe", f"{settings['recipe']}: {_listing({n: settings[n] for n in _DERIVED})}"
    losses, cosine = training.pop("epoch_losses", []), training.pop("mean_cosine", None)
    if training:
        yield "training", _listing({**training, "replicas": manifest["settings"].get("replicas")})
    for number, line in enumerate(_loss_lines(losses)):
        yield "" if number else "loss by epoch", line
    if cosine is not None:
        yield "mean cosine", f"{cosine:.2f} between random words (near 1, all would be alike)"
    recall = manifest["index"]["recall"]
    recalls = [
        f"{recall[kind]:.3f} {kind}" for kind in ("known", "unknown") if recall[kind] is not None
    ]
    yield "index", f"{manifest['index']['type']}, recall@10 {', '.join(recalls)}"


def _tuning(labels: Sequence[str], steps: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    if labels:
        yield "labels", textwrap.shorten(f"{len(labels):,}: {', '.join(labels)}", 80)
    for step in steps[-1:]:
        counts = f"{step['examples']:,} distinct texts, {step['new_words']:,} new words"
        yield "tuned", f"on {step['on']}: {counts}, {step['epochs']} epochs"
        if step["held_out"]:
            score = "accuracy" if step["on"] == "labels" else "mean reciprocal rank"
            in_turn = " in turn" * (step["held_out"] > step["examples"] / 4)
            change = f"{step['before']:.1f}% before, {step['after']:.1f}% after"
            yield score, f"{change}, on {step['held_out']:,} held out{in_turn}"
            for number, each in enumerate(step["confused"]):
                yield "" if number else "most confused", CONFUSION.format(**each)


def summarize_collection(collection: "gramvec.Collection") -> Iterator[tuple[str, str]]:
    """The main facts, as rows of a table."""
    facts, model = collection.info(), collection.model
    yield from _identity("collection", collection)
    gaps = f", {facts['without_text']:,} of them without text" if facts["without_text"] else ""
    yield "records", f"{len(collection):,}{gaps}"
    yield "ids", facts["id"] or "row numbers, from 0"
    yield "searched fields", ", ".join(collection.fields)
    shown = {*collection.fields, facts["id"]}
    if others := [name for name in collection.columns if name not in shown]:
        yield "other fields", ", ".join(others)
    if model is None:
        yield "model", "none, so it matches on spelling alone"
    else:
        yield "model", f"{model.fingerprint}, {len(model.words):,} words, dim {model.dim}"
        yield "meaning", _weight_of_meaning(facts["meaning"], model)


def _identity(noun: str, folder: "gramvec.Model | gramvec.Collection") -> list[tuple[str, str]]:
    size = console.format_bytes(console.folder_bytes(folder))
    return [(noun, f"{folder.path}, {size}"), ("fingerprint", folder.fingerprint)]


def _weight_of_meaning(meaning: dict[str, Any], model: "gramvec.Model") -> str:
    if meaning["weight"] is not None:
        return f"{meaning['weight']:.0%} of a score"
    advice = "" if model.pooling == "weighted" else "; a model from `gramvec teach` gets more"
    return f"{meaning['chosen_weight']:.0%} of a score, unless --meaning sets it{advice}"


def _describe(model: "gramvec.Model") -> Iterator[tuple[str, str]]:
    manifest = model.info()
    tokenizer = manifest["tokenizer"]
    yield from summarize(model)
    yield "tokenizer", _listing({"name": tokenizer["name"], **tokenizer["versions"]})
    yield "settings", _listing(manifest["settings"])
    yield "storage", _listing(manifest["encodings"])
    yield from (("history", _listing(step | {"confused": None})) for step in manifest["history"])


def _loss_lines(losses: list[float | None]) -> list[str]:
    shown = ["-" if loss is None else f"{loss:.3f}" for loss in losses]
    if len(shown) > 2 * _LOSSES_AT_EACH_END:
        shown[_LOSSES_AT_EACH_END:-_LOSSES_AT_EACH_END] = ["..."]
    return textwrap.wrap(" ".join(shown), 80)


def _listing(values: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{name.replace('_', ' ')} {_value(value)}"
        for name, value in values.items()
        if value is not None
    )


def _value(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Mapping):
        return f"({_listing(value)})"
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
