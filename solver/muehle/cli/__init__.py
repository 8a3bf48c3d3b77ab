"""The `muehle` command. Each subcommand is a module of its own, imported only when it is asked for."""

import gc
import importlib
import io
import logging
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import click

from muehle.cli.language_option import LANGUAGE_OPTION, choose_language, in_language
from muehle.support.errors import MuehleError, ResourceError, as_error, reason_of, suggestion, unreadable
from muehle.support.language import localised, translate
from muehle.support.messages import Message
from muehle.support.output import closed_pipes

__all__ = ["main"]

_COMMANDS = {
    "variants": Message("List the variants, or show one's board and rules."),
    "solve": Message("Solve a variant's tables."),
    "query": Message("Give a position's value, ranked moves and main line."),
    "analyse": Message("Value every move of recorded games."),
    "openings": Message("Show the tree of sound moves, with its traps."),
    "play": Message("Play or train against the tables in the terminal."),
    "puzzles": Message("Make a sheet of puzzles to print."),
    "engine": Message("Play as an engine, in Sanmill's protocol."),
    "serve": Message("Serve the board explorer and the JSON API."),
    "stats": Message("Count wins, draws and losses, by phase or by table."),
    "count": Message("Count the positions that a game can reach."),
    "compare": Message("Set solved variants side by side."),
    "sample": Message("Draw positions for training data and puzzles."),
    "export": Message("Write the tables as one file, for programs without Python."),
    "verify": Message("Check the tables, or prove every entry."),
    "upgrade": Message("Add checksums to the tables of earlier releases."),
    "prune": Message("Free disk: remove full tables that compact ones cover."),
    "bench": Message("Measure solving and probing on this machine."),
    "help": Message("Explain a command."),
}


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        choose_language(args)
        return super().parse_args(ctx, args)

    def get_help(self, ctx: click.Context) -> str:
        return click.Group.get_help(in_language(self), ctx)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = "analyse" if cmd_name == "analyze" else cmd_name
        if name not in _COMMANDS:
            ctx.fail(localised("No such command {name!r}.", name=cmd_name) + translate(suggestion(cmd_name, _COMMANDS)))
        command: click.Command = importlib.import_module(f"muehle.cli.{name}").command
        return in_language(command)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section(localised("Commands")):
            formatter.write_dl([(name, translate(purpose)) for name, purpose in _COMMANDS.items()])


@click.group(
    cls=_Commands,
    params=[LANGUAGE_OPTION],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 160},
)
@click.version_option(package_name="muehle")
def cli() -> None:
    """Solve the games of the Mill (Morris) family, and ask the tables for perfect play."""


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        bars = sys.modules.get("tqdm")  # a notice must not run into a progress bar
        (bars.tqdm.write if bars else print)(
            record.getMessage() if record.args else translate(record.msg), file=sys.stderr
        )


def _fail(error: MuehleError) -> int:
    click.echo(translate(as_error(error)), err=True)
    return error.status


def _run(arguments: list[str]) -> int:
    try:
        with cli.make_context("muehle", arguments) as context:
            cli.invoke(context)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except MuehleError as error:
        return _fail(error)
    except MemoryError:
        return _fail(ResourceError("out of memory. Finished tables are kept; --memory sets a lower aim for a solve."))
    return 0


class _ErrorStream(io.FileIO):
    """A standard error stream that ignores failed writes, so that losing it does not end a solve."""

    def write(self, data: Any, /) -> int:
        with suppress(OSError):
            return super().write(data)
        return len(data)


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by the caller
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115
    if not sys.stderr.isatty():
        lenient = _ErrorStream(sys.stderr.fileno(), "w", closefd=False)
        sys.stderr = io.TextIOWrapper(lenient, sys.stderr.encoding, write_through=True)
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would give a file or a pipe its code page, which lacks most letters of the world.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


class _Terminated(KeyboardInterrupt):
    """SIGTERM or SIGHUP has arrived, and is cleaned up after as Ctrl-C is. The argument is the signal's number."""


def _catch_termination() -> None:
    def terminate(number: int, frame: object) -> NoReturn:
        signal.signal(number, signal.SIG_DFL)
        raise _Terminated(number)

    for number in signal.Signals:
        # A signal that the caller has chosen to ignore, as nohup does, stays ignored.
        if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, terminate)


def main() -> NoReturn:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's idle algebra threads would spin at start-up
    os.environ.pop("NUMBA_DISABLE_JIT", None)  # whoever has set it wants to debug another program
    gc.set_threshold(100_000)  # imports make many objects, and no garbage
    _prepare_streams()
    log = logging.getLogger("muehle")
    log.addHandler(_Notices())
    log.setLevel(logging.INFO)
    log.propagate = False
    status = 0
    try:
        _catch_termination()
        with closed_pipes():
            status = _run(sys.argv[1:])
            sys.stdout.flush()
    except _Terminated as request:  # the caller gets to see that its signal has ended the process
        signal.raise_signal(request.args[0])
        os._exit(128 + request.args[0])  # the first process of a container outlives its own signals
    except (KeyboardInterrupt, click.Abort):
        _leave(130, localised("\nInterrupted."))
    except BrokenPipeError:  # the program at the other end of the pipe has seen enough
        os._exit(status)
    except OSError as error:
        unwritten = ResourceError("cannot write {path}: {reason}.", path=Message("the output"), reason=reason_of(error))
        _leave(4, translate(as_error(unreadable(error.filename, error) if error.filename else unwritten)))
    gc.freeze()  # it would be a waste to collect garbage on the way out
    sys.exit(status)


def _leave(status: int, message: str) -> NoReturn:
    """Exit at once, without waiting for a thread that is compiling."""
    with suppress(OSError):
        sys.stdout.flush()
    with suppress(OSError):
        print(message, file=sys.stderr, flush=True)
    os._exit(status)
