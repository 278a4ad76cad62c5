import time

import psutil

from pytest_odyssey.isolation.sandbox.containers import LABEL


def until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.2)


def running(mark):
    """The processes that were given this name."""
    return [each for each in psutil.process_iter(["cmdline"]) if mark == (each.info["cmdline"] or [""])[0]]


def ours(engine, mark):
    """The product's containers, in any state, that have this in their command or image."""
    return [each for each in engine.api.containers(all=True, filters={"label": LABEL}) if mark in str(each)]
