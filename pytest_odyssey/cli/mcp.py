"""Serve one episode over MCP, to try a task by hand in any MCP client.

Beside the task's own tools, `odyssey_task` gives the task and `odyssey_finish` ends it with the verdict; neither costs
a step. The exit status is 1 for a failed task. To score many tasks, use `pytest --agent exec:COMMAND`.
"""

from argparse import ArgumentParser, Namespace

from pytest_odyssey.cli import play
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options

# The fields of `Options` that this command takes as flags, which are those of `odyssey play`.
OPTIONS = play.OPTIONS

_HIGHEST_PORT = 65535


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", help="SUITE/NAME")
    parser.add_argument(
        "--http", action="store_true", help="serve on the loopback and print the URL, not on standard input and output"
    )
    parser.add_argument("--port", type=int, default=0, help="the port for --http (default: any free one)")


def run(arguments: Namespace, options: Options) -> int:
    if not 0 <= arguments.port <= _HIGHEST_PORT:
        raise OdysseyError(f"--port {arguments.port}: wanted a number from 1 to {_HIGHEST_PORT}")

    from pytest_odyssey.cli._mcp_server import serve

    return serve(arguments, options)
