"""The han-viz command. Results go to standard output; progress and errors to standard error."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from han_viz.cli.arguments import parse
from han_viz.errors import HanVizError, is_gpu_full


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # also in a pipe on Windows
    arguments = parse(argv)
    try:
        from han_viz.cli.streams import remark  # after parsing, so that --help is instant

        module = "convert" if arguments.command == "import" else arguments.command
        import_module(f"han_viz.cli.commands.{module}").run(arguments)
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
        resumes = " Run the same command again to go on." if arguments.command == "train" else ""
        print(f"\nInterrupted.{resumes}", file=sys.stderr, flush=True)
        if argv is None:  # the process is ours, and unloading torch and the JVM takes seconds
            os._exit(130)
        return 130
    except BrokenPipeError:  # the reader, such as head, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
