"""These functions let a test wait for a sandbox's processes and containers to come or go."""

import time

import psutil

from pytest_odyssey.isolation.sandbox.containers import LABEL


def until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.2)


def running(mark):
    """Return the processes that were given this name."""
    processes = []
    for process in psutil.process_iter(["cmdline"]):
        argv = process.info["cmdline"]
        if argv and argv[0] == mark:
            processes.append(process)
    return processes


def ours(engine, mark):
    """Return the product's containers, in any state, that have the mark in their command or image."""
    containers = engine.api.containers(all=True, filters={"label": LABEL})
    return [container for container in containers if mark in str(container)]
