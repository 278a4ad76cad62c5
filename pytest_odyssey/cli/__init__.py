"""This package is the `odyssey` command. Each public module in it is one subcommand, and provides:

- a docstring, which is the help text;
- `OPTIONS`, the names of the fields of `core.options.Options` that it takes as flags;
- `configure(parser)`, which adds its own arguments;
- `run(arguments, options)`, which does the work and returns the exit status;
- optionally `PASSES_ON_ARGUMENTS = True`, to be given the arguments that it does not know in `arguments.passed_on`.

`odyssey --help` imports every subcommand, so they import what is slow to load inside their functions.
"""

import argparse
import os
import pkgutil
import sys
from collections.abc import Collection, Sequence
from dataclasses import fields
from importlib import import_module

from pytest_odyssey import __version__
from pytest_odyssey.core import seed
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.termination import Termination
from pytest_odyssey.reporting.failure import printable

_EXIT_USAGE_ERROR = 2
# A shell reports 128 plus the number of the signal that ended a program.
_EXIT_SIGINT = 130
_EXIT_SIGPIPE = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run the subcommand that the arguments name, and return its exit status."""
    if argv is None:
        argv = sys.argv[1:]
    parser = _build_parser(argv)
    arguments, unknown = parser.parse_known_args(argv)
    if unknown and not getattr(arguments.module, "PASSES_ON_ARGUMENTS", False):
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    arguments.passed_on = unknown

    try:
        with Termination().heeded():  # SIGTERM acts as Ctrl-C, so that the command can clean up
            status: int = arguments.module.run(arguments, _read_options(arguments))
        sys.stdout.flush()
    except OdysseyError as mistake:
        print(printable(f"odyssey {arguments.command}: {mistake}"), file=sys.stderr)
        return _EXIT_USAGE_ERROR
    except KeyboardInterrupt:
        return _EXIT_SIGINT
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes the stream at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _EXIT_SIGPIPE
    return status


def flag_of(option: str) -> str:
    """Return the flag for a field of `Options`, such as `--max-cost` for `max_cost`."""
    return "--" + option.replace("_", "-")


def _read_options(arguments: argparse.Namespace) -> Options:
    given = {name: getattr(arguments, name) for name in arguments.module.OPTIONS}
    if "seed" in given and given["seed"] is None:
        given["seed"] = seed.from_environment()
    return Options.read(given, flag_of)


def _build_parser(argv: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="odyssey", description="All that pytest-odyssey does outside pytest.")
    parser.add_argument("--version", action="version", version=f"pytest-odyssey {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    names = [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]
    if argv and argv[0] in names:
        names = [argv[0]]  # import only the one that will run
    for name in names:
        module = import_module(f"{__name__}.{name}")
        summary, _, _ = (module.__doc__ or "").partition("\n")
        subparser = subparsers.add_parser(name, help=summary, description=module.__doc__, allow_abbrev=False)
        subparser.set_defaults(module=module)
        module.configure(subparser)
        subparser.add_argument("--json", action="store_true", help="print JSON")
        _add_options(subparser, module.OPTIONS)
    return parser


def _add_options(parser: argparse.ArgumentParser, names: Collection[str]) -> None:
    """Add a flag for each of these fields of `Options`. A field's default tells what kind of flag it needs."""
    for option in fields(Options):
        if option.name not in names:
            continue
        flag = flag_of(option.name)
        help_text = option.metadata["help"]
        if option.default is False:
            parser.add_argument(flag, action="store_true", help=help_text)
        elif option.default == ():
            parser.add_argument(flag, action="append", metavar=option.metadata["metavar"], help=help_text)
        else:
            parser.add_argument(flag, metavar=option.metadata["metavar"], help=help_text)
