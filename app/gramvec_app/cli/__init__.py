"""The `gramvec` command. Its modules import NumPy and the rest inside their functions, which
keeps `--help` instant."""

import atexit
import gc
import os
import signal
import sys
import warnings
from collections.abc import Callable, Sequence
from threading import current_thread, main_thread
from typing import Annotated

import typer

import gramvec
from gramvec_app.cli import (
    collections,
    console,
    convert,
    demo,
    embed,
    evaluate,
    info,
    query,
    serve,
    teach,
    train,
    tune,
)
from gramvec_app.cli.flags import with_flags
from gramvec_trainer import TrainingInterrupted

USER_ERROR = 2
_KILLED_BY_SIGNAL = 128

COMMANDS: dict[str, Callable[..., None]] = {
    "demo": demo.demo,
    "train": train.train,
    "teach": teach.teach,
    "tune": tune.tune,
    "serve": serve.serve,
    "index": collections.index,
    "upsert": collections.upsert,
    "delete": collections.delete,
    "get": collections.get,
    "search": collections.search,
    "similar": collections.similar,
    "match": collections.match,
    "dedupe": collections.dedupe,
    "vector": query.vector,
    "neighbors": query.neighbors,
    "contexts": query.contexts,
    "similarity": query.similarity,
    "analogy": query.analogy,
    "correct": query.correct,
    "classify": tune.classify,
    "embed": embed.embed,
    "info": info.info,
    "verify": info.verify,
    "evaluate": evaluate.evaluate,
    "import": convert.import_,
    "export": convert.export,
    "compress": convert.compress,
    "align": convert.align,
    "reindex": convert.reindex,
    "upgrade": convert.upgrade,
}

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _name, _command in COMMANDS.items():
    app.command(_name)(_command)


@app.callback(invoke_without_command=True)
def _gramvec(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Train word vectors that cover every word, search your own records, and serve both."""
    if version:
        console.print_lines([f"gramvec {gramvec.__version__}"])
        raise typer.Exit
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())
    elif context.invoked_subcommand != "serve" and current_thread() is main_thread():
        # SIGTERM would end the process on the spot. This lets it clean up, as after Ctrl-C.
        before = signal.signal(
            signal.SIGTERM, lambda number, _: sys.exit(_KILLED_BY_SIGNAL + number)
        )
        context.call_on_close(lambda: signal.signal(signal.SIGTERM, before or signal.SIG_DFL))


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    _replace_closed_streams()
    # Collecting Numba's objects would hold up the exit for over half a second.
    atexit.register(gc.freeze)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _tell(f"warning: {message}")
            _run(sys.argv[1:] if arguments is None else arguments)
    except typer.Exit as exit_:
        return exit_.exit_code
    except TrainingInterrupted as interruption:
        _tell(str(interruption))
        return _KILLED_BY_SIGNAL + interruption.signal_number
    except KeyboardInterrupt:
        return _KILLED_BY_SIGNAL + signal.SIGINT
    except BrokenPipeError:
        _discard_output()
        return _KILLED_BY_SIGNAL + signal.SIGPIPE
    except (gramvec.GramvecError, typer.TyperException, OSError, MemoryError) as error:
        _tell(f"error: {_explain(error)}")
        return USER_ERROR
    return 0


def _run(arguments: Sequence[str]) -> None:
    # Typer's own entry point would swallow interruptions and print errors on several lines.
    command = typer.main.get_command(app)
    with command.make_context("gramvec", list(arguments)) as context:
        command.invoke(context)


def _tell(message: str) -> None:
    commands = typer.main.get_group(app).commands.values()
    console.print_note(with_flags(message, commands))


def _explain(error: Exception) -> str:
    if isinstance(error, typer.TyperException):
        context = getattr(error, "ctx", None)
        problem = " ".join(error.format_message().split()).rstrip(".")
        return f"{problem}; see `{context.command_path if context else 'gramvec'} --help`"
    if isinstance(error, MemoryError):
        return "out of memory; free some, or use a smaller model or input"
    if isinstance(error, OSError):
        place = f" ({error.filename})" if error.filename else ""
        return f"{error.strerror or error}{place}; check paths, permissions and free disk space"
    return str(error)


def _replace_closed_streams() -> None:
    """Give the null device to standard streams that are missing.

    Some job runners start a program without them, and Python then leaves them None.
    """
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: PTH123, SIM115


def _discard_output() -> None:
    """Python flushes standard output on exit, and would complain of the closed pipe again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
