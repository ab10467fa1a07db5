"""`gramvec demo`: from nothing to a served model, without a download."""

import signal
import socket
import tempfile
from pathlib import Path
from typing import Annotated

import typer

import gramvec
import gramvec_trainer
from gramvec_app.api.settings import Settings
from gramvec_app.cli._console import print_lines, print_note, print_table, show_progress
from gramvec_app.cli._python_prose import gather_paragraphs, source_folders
from gramvec_app.cli.query import describe
from gramvec_app.cli.serve import serve

_CONFIG = gramvec_trainer.TrainConfig(epochs=15)
_KNOWN_WORDS = ("socket", "matrix", "thread")
_MISSPELT_WORD = "dictionarry"


def demo(
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 takes a free port.")
    ] = Settings.port,
) -> None:
    """Train on Python's own docstrings and comments, and serve."""
    _check_port(port)
    _unwind_on_signals()
    with tempfile.TemporaryDirectory(prefix="gramvec-demo-") as folder:
        model = _train(Path(folder, "demo"))
        _show(model)
        print_lines(["", f"The model is in {model.path} until you press Ctrl-C."])
        if port:
            url = f"http://{Settings.host}:{port}"
            query = f"curl '{url}/v1/neighbors?word={_MISSPELT_WORD}'"
            print_lines([f"Once it is being served, open {url} or try", f"  {query}"])
        serve([str(model.path)], port=port, access_log=False)


def _check_port(port: int) -> None:
    try:
        socket.create_server((Settings.host, port)).close()
    except OSError:
        raise gramvec.InputError(
            f"port {port} is in use or reserved; choose another with --port"
        ) from None


def _unwind_on_signals() -> None:
    """Make SIGTERM and a closed terminal stop the demo as Ctrl-C does, which removes the model."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as under nohup
        # Training and the server each put in their own handler for SIGTERM.
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))


def _train(path: Path) -> "gramvec.Model":
    print_note("Training on the docstrings and comments of this Python installation.")
    print_note("The first run also compiles gramvec's kernels; later runs reuse them.")
    paragraphs = gather_paragraphs(source_folders())
    try:
        with show_progress() as progress:
            return gramvec_trainer.train(paragraphs, path, _CONFIG, progress=progress)
    except gramvec_trainer.TrainingInterrupted:
        # Its message offers a checkpoint, which goes away with the folder.
        raise KeyboardInterrupt from None


def _show(model: "gramvec.Model") -> None:
    print_lines(["", f"Learnt {len(model.words):,} words. Some neighbours:"])
    print_table(
        (f"  {describe(lookup)}", ", ".join(each.word for each in model.neighbors(lookup.word, 5)))
        for lookup in model.lookups([*_KNOWN_WORDS, _MISSPELT_WORD])
    )
