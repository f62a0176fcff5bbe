"""The han-viz command. Results go to standard output; progress and errors to standard error."""

import io
import os
import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from types import FrameType

from han_viz.errors import HanVizError, is_gpu_full

_COMMANDS = {  # each has a module with add_flags and run, and only the one that is asked for loads
    "app": ("app", "serve the web page"),
    "models": ("models", "list the bundled models"),
    "explain": ("explain", "classify one text and show its attention"),
    "compare": ("compare", "set two models' attention on one text side by side"),
    "compare-many": ("compare_many", "follow many models' attention on one text: epochs or seeds"),
    "predict": ("predict", "classify every text in a file"),
    "subjects": ("subjects", "count what a file's texts praise and blame"),
    "evaluate": ("evaluate", "score a model on a labelled file"),
    "train": ("train", "train a model on a labelled file"),
    "import": ("convert", "convert another program's checkpoint to our format"),
}


def _parse(words: Sequence[str]) -> Namespace:
    parser = ArgumentParser(
        prog="han-viz",
        description="See what HAN and SASE text classifiers attend to, in Korean and English.",
        allow_abbrev=False,  # so that a new flag cannot break a script
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (module, summary) in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name in words[:1]:
            import_module(f"han_viz.cli.{module}").add_flags(command)
    arguments, extra = parser.parse_known_args(words)
    # Python 3.11's argparse misses an optional TEXT that comes after a flag.
    wants_text = arguments.command == "compare" and arguments.text is None and not arguments.file
    if wants_text and extra and (extra[0] == "--" or not extra[0].startswith("-")):
        arguments.text = extra.pop()
        extra = [word for word in extra if word != "--"]
    if extra:
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    return arguments


def _say_interrupted(words: Sequence[str]) -> None:
    resumes = " Run the same command again to go on." if "train" in words[:1] else ""
    print(f"\nInterrupted.{resumes}", file=sys.stderr, flush=True)


def _interrupt(words: Sequence[str], _signal: int, frame: FrameType | None) -> None:
    """Handles Ctrl-C.

    While torch starts, an exception can abort the process. Nothing has been written by then.
    """
    while frame:
        if (frame.f_globals.get("__name__"), frame.f_code.co_name) == ("torch", "<module>"):
            _say_interrupted(words)
            os._exit(130)
        frame = frame.f_back
    raise KeyboardInterrupt


def _take_over_the_process(words: Sequence[str]) -> None:
    """Sets up what only a process of our own may change: its signals and its console."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, partial(_interrupt, words))
    for name in ("SIGTERM", "SIGHUP"):  # an exception lets half-written files be removed
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda number, _frame: sys.exit(128 + number))
    if sys.platform == "win32":
        import colorama

        colorama.just_fix_windows_console()  # or the classic console prints colour codes


def _discard_output() -> None:
    """Keeps Python from failing again as it flushes standard output at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # also in a pipe on Windows
    words = sys.argv[1:] if argv is None else argv
    if argv is None:
        _take_over_the_process(words)
    try:
        arguments = _parse(words)
        from han_viz.cli.streams import remark  # after parsing, so that --help is instant

        import_module(f"han_viz.cli.{_COMMANDS[arguments.command][0]}").run(arguments)
        sys.stdout.flush()
    except HanVizError as error:
        remark(f"han-viz: {error}")
        return 2
    except RuntimeError as error:
        if not is_gpu_full(error):
            raise
        remark("han-viz: The GPU ran out of memory. Run the command again with --device cpu.")
        return 2
    except KeyboardInterrupt:
        _say_interrupted(words)
        if argv is None:  # the process is ours, and unloading torch and the JVM takes seconds
            os._exit(130)
        return 130
    except BrokenPipeError:  # the reader, such as head, has had enough
        _discard_output()
    except OSError as error:  # such as a full disk under standard output
        remark(f"han-viz: {error.strerror or error}.")
        if argv is None:
            _discard_output()
        return 2
    return 0
