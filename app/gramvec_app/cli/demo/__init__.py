"""`gramvec demo`: from nothing to a served model and a search, without a download."""

import signal
import tempfile
from pathlib import Path
from typing import Annotated

import gramvec
import gramvec_trainer
from gramvec_app.api.settings import Settings
from gramvec_app.cli import console
from gramvec_app.cli.demo.functions import gather_functions
from gramvec_app.cli.demo.prose import gather_paragraphs, read_modules, source_folders
from gramvec_app.cli.options import value
from gramvec_app.cli.query import describe

_CONFIG = gramvec_trainer.TrainConfig(epochs=15)
_KNOWN_WORDS = ("socket", "matrix", "thread")
_MISSPELT_WORD = "dictionarry"
_QUERY = "create a temporary directry"


def demo(
    port: Annotated[int, value("N", "0 takes a free port.", min=0, max=65535)] = Settings.port,
) -> None:
    """Train on Python's own docstrings, index its functions, and serve both."""
    from gramvec_app.api import server

    server.listen(Settings({}, port=port)).close()  # A busy port is reported before training.
    _unwind_on_signals()
    with tempfile.TemporaryDirectory(prefix="gramvec-demo-") as folder:
        model, collection = _build(Path(folder))
        _show(model, collection)
        console.print_lines(["", f"Both are in {folder} until you press Ctrl-C."])
        if port:
            url = f"http://{Settings.host}:{port}"
            routes = f"neighbors?word={_MISSPELT_WORD}", f"search?q={_QUERY.replace(' ', '+')}&k=3"
            console.print_lines([f"Once they are being served, open {url} or try"])
            console.print_lines(f"  curl '{url}/v1/{route}'" for route in routes)
        folders = {each.path.name: each.path for each in (model, collection)}
        server.serve(Settings(folders, port=port, access_log=False))


def _unwind_on_signals() -> None:
    """Make SIGTERM and a closed terminal stop the demo as Ctrl-C does, which removes its files."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as under nohup
        # Training and the server each put in their own handler for SIGTERM.
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))


def _build(folder: Path) -> "tuple[gramvec.Model, gramvec.Collection]":
    console.print_note("Training on the docstrings and comments of this Python installation.")
    console.print_note("The first run also compiles gramvec's kernels; later runs reuse them.")
    modules = list(read_modules(source_folders()))
    paragraphs, functions = gather_paragraphs(modules), gather_functions(modules)
    try:
        with console.show_progress() as progress:
            model = gramvec_trainer.train(paragraphs, folder / "demo", _CONFIG, progress=progress)
            return model, gramvec.build_collection(
                functions,
                folder / "functions",
                fields=["name", "summary"],
                id="name",
                model=model,
                progress=progress,
            )
    except gramvec_trainer.TrainingInterrupted:
        # Its message offers a checkpoint, which goes away with the folder.
        raise KeyboardInterrupt from None


def _show(model: "gramvec.Model", collection: "gramvec.Collection") -> None:
    console.print_lines(["", f"Learnt {len(model.words):,} words. Some neighbours:"])
    console.print_table(
        (f"  {describe(lookup)}", ", ".join(each.word for each in model.neighbors(lookup.word, 5)))
        for lookup in model.lookups([*_KNOWN_WORDS, _MISSPELT_WORD])
    )
    console.print_lines(["", f"Indexed {len(collection):,} functions. The best for {_QUERY!r}:"])
    console.print_table((f"  {hit.id}", f"{hit.score:.3f}") for hit in collection.search(_QUERY, 3))
