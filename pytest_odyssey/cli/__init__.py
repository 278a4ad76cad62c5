"""The `odyssey` command. Each public module here is one subcommand.

Its docstring is the help, `OPTIONS` names the fields of `core.options` that it takes, `configure(parser)` adds its
own arguments, and `run(arguments, options)` returns the exit status. With `PASSES_ON_ARGUMENTS`, those that it does not
know are in `arguments.passed_on`.
"""

import argparse
import os
import pkgutil
import sys
from collections.abc import Sequence
from dataclasses import fields
from importlib import import_module

from pytest_odyssey import __version__
from pytest_odyssey.core import seed
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.termination import Termination
from pytest_odyssey.reporting.failure import printable


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parser = _parser(argv)
    arguments, unknown = parser.parse_known_args(argv)
    if unknown and not getattr(arguments.module, "PASSES_ON_ARGUMENTS", False):
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    arguments.passed_on = unknown
    try:
        given = {name: getattr(arguments, name) for name in arguments.module.OPTIONS}
        if "seed" in given and given["seed"] is None:
            given["seed"] = seed.from_environment()
        with Termination().heeded():
            status: int = arguments.module.run(arguments, Options.read(given, _flag))
        sys.stdout.flush()
    except OdysseyError as mistake:
        print(printable(f"odyssey {arguments.command}: {mistake}"), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # piped into `head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _parser(argv: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="odyssey", description="All that pytest-odyssey does outside pytest.")
    parser.add_argument("--version", action="version", version=f"pytest-odyssey {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    names = [each.name for each in pkgutil.iter_modules(__path__) if not each.name.startswith("_")]
    for name in [argv[0]] if argv and argv[0] in names else names:  # import only the one that will run
        module = import_module(f"{__name__}.{name}")
        summary = (module.__doc__ or "").partition("\n")[0]
        command = commands.add_parser(name, help=summary, description=module.__doc__, allow_abbrev=False)
        command.set_defaults(module=module)
        module.configure(command)
        command.add_argument("--json", action="store_true", help="print JSON")
        for option in fields(Options):
            if option.name not in module.OPTIONS:
                continue
            flag, text = _flag(option.name), option.metadata["help"]
            if option.default is False:
                command.add_argument(flag, action="store_true", help=text)
            else:
                action = "append" if option.default == () else "store"
                command.add_argument(flag, action=action, metavar=option.metadata["metavar"], help=text)
    return parser
