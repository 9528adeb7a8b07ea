"""The command line: argument parsing and printing only. Each command mirrors the client's call of the same name."""

import gc
import os
import re
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

import click

# Each of these adds its commands.
from picsearch.cli import collection, counting, db, duplicates, finding, keywords, language, runs, showing  # noqa: F401
from picsearch.cli.commands import Exit, root
from picsearch.cli.printing import warn
from picsearch.errors import Busy, Error, InputError

PASSWORD = re.compile(r"(://[^:/@\s]*:)\S*(?=@)|(password\s*=\s*)(?:'[^']*'|[^\s&]*)")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and give its exit code. A failure is told in one line."""
    if arguments is None:
        arguments = sys.argv[1:]
        gc.freeze()  # collecting the imported modules at exit takes longer than a search
        warnings.filterwarnings("ignore", "Image size .* exceeds limit")  # Pillow's: picsearch has a limit of its own
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")  # a model's own bars would break into ours
        os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")  # it lists the weights that embedding has no use for
        sys.stdout = sys.stdout or Path(os.devnull).open("w")  # noqa: SIM115  # a job may start with it closed
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        code = _run(arguments)
        sys.stdout.flush()
        return code
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "picsearch"
        return _fail(f"{error.format_message()} See `{command} --help`.", Exit.REFUSED)
    except InputError as error:
        return _fail(str(error), Exit.REFUSED)
    except Busy as error:
        return _fail(str(error), Exit.BUSY)
    except KeyboardInterrupt:
        return _fail("Interrupted.", Exit.INTERRUPTED)
    except BrokenPipeError:
        return _fail("The output was closed before its end.", Exit.CLOSED_PIPE)
    except (Error, OSError) as error:
        return _fail(str(error), Exit.FAILED)


def _run(arguments: Sequence[str]) -> int:
    try:
        with root.make_context("picsearch", list(arguments) or ["--help"]) as context:
            root.invoke(context)
    except click.exceptions.Exit as end:
        return end.exit_code
    return 0


def _fail(message: str, code: Exit) -> int:
    """Tell of a failure, after what was printed before it."""
    try:
        sys.stdout.flush()
    except OSError:  # Python would flush once more at exit, and complain
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    warn("picsearch: " + PASSWORD.sub(r"\1\2***", message))  # it may quote a misplaced URL
    return code
