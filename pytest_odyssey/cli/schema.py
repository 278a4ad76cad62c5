"""Print the JSON Schema of a task file, for an editor to check and complete it with."""

import json
from argparse import ArgumentParser, Namespace

from pytest_odyssey.core.options import Options

# This command takes none of the fields of `Options` as flags.
OPTIONS = ()


def configure(parser: ArgumentParser) -> None:
    """This command takes no arguments of its own."""


def run(arguments: Namespace, options: Options) -> int:
    from pytest_odyssey.taskfiles.model import schema

    print(json.dumps(schema(), indent=1))
    return 0
