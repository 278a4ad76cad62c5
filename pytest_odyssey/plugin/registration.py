"""Which plugin objects a run has. Each is registered only if it is asked for, so an unused one costs nothing."""

import re
from typing import TYPE_CHECKING

import pytest

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.seed import is_secret
from pytest_odyssey.plugin.options import GATE_WITHOUT_AGENT, OPTIONS, has_gate, only_looks
from pytest_odyssey.reporting.failure import printable

if TYPE_CHECKING:
    from pytest_odyssey.plugin.collection import Collection
    from pytest_odyssey.plugin.controller import Controller

_COLLECTION = pytest.StashKey["Collection"]()


def assemble_controller(config: pytest.Config) -> None:
    """In the process that the user started, once an agent or a gate is named."""
    from pytest_odyssey.plugin import cost_cap, sigterm
    from pytest_odyssey.plugin.broken_setup import FalseStart
    from pytest_odyssey.plugin.confinement import RESERVATION, Reservation
    from pytest_odyssey.plugin.controller import Controller
    from pytest_odyssey.plugin.gate import Gate
    from pytest_odyssey.plugin.opt_in import is_typed
    from pytest_odyssey.plugin.progress import Progress
    from pytest_odyssey.plugin.rerun import Rerun
    from pytest_odyssey.plugin.resume import Resume
    from pytest_odyssey.plugin.secret_seed import SecretSeed

    options, register = config.stash[OPTIONS], config.pluginmanager.register
    typed = any(is_typed(config, name) for name in ("agent", "fail_under", "baseline"))
    if typed and not options.agent:
        raise pytest.UsageError(GATE_WITHOUT_AGENT)
    _declare_hooks(config)
    controller = Controller(config, options)
    try:
        resume = Resume(controller, options) if options.resume and options.agent else None
    except OdysseyError as mistake:
        raise pytest.UsageError(printable(str(mistake))) from None
    register(controller, "odyssey-controller")
    register(sigterm.Sigterm(config), sigterm.NAME)
    register(Progress(config, controller), "odyssey-progress")
    register(FalseStart(controller), "odyssey-false-start")
    if options.agent:
        register(Reservation(config, controller.folder), RESERVATION)
        register(Rerun(config, controller, options), "odyssey-rerun")
    if is_secret(options.seed):
        register(SecretSeed(config, controller, options.seed), "odyssey-secret-seed")
    if resume:
        register(resume, "odyssey-resume")
    if options.max_cost is not None:
        register(cost_cap.CostCap(options, resume.kept if resume else ()), cost_cap.NAME)
    if has_gate(options) and not only_looks(config):
        register(Gate(controller, options, typed=typed), "odyssey-gate")
    if options.agent and config.getoption("tx", None) and config.getoption("dist") != "no":
        _assemble_distribution(config, controller)


def _assemble_distribution(config: pytest.Config, controller: "Controller") -> None:
    """With xdist's workers."""
    from pytest_odyssey.plugin.scheduling import Scheduling

    options, register = config.stash[OPTIONS], config.pluginmanager.register
    register(Scheduling(config, options.concurrency), "odyssey-scheduling")
    if any(map(_may_differ, config.getoption("tx"))):
        from pytest_odyssey.plugin.cluster import Cluster

        register(Cluster(config, controller, options), "odyssey-cluster")


def _may_differ(worker: str) -> bool:
    """Of a `--tx`: another Python or another folder can differ from here as much as another machine."""
    import execnet

    spec = execnet.XSpec(re.sub(r"^\d+\*", "", worker))
    return bool(not spec.popen or spec.python or spec.via or spec.chdir)


def _declare_hooks(config: pytest.Config) -> None:
    from pytest_odyssey.plugin import hooks

    if not hasattr(config.hook, "pytest_odyssey_judge"):
        config.pluginmanager.add_hookspecs(hooks)


def assemble_worker(config: pytest.Config) -> "Collection":
    """Where tests are collected, when the first task is met."""
    if _COLLECTION not in config.stash:
        from pytest_odyssey.plugin import concurrency, sigterm
        from pytest_odyssey.plugin.collection import Collection
        from pytest_odyssey.plugin.cost_cap import Brake
        from pytest_odyssey.plugin.worker import Worker

        options, register = config.stash[OPTIONS], config.pluginmanager.register
        _declare_hooks(config)
        collection = config.stash[_COLLECTION] = Collection(config)
        worker = Worker(config, collection)
        register(collection, "odyssey-collection")
        register(worker.selection, "odyssey-selection")
        register(worker, "odyssey-worker")
        if sigterm.NAME in getattr(config, "workerinput", {}):
            register(sigterm.Sigterm(config), sigterm.NAME)
        if options.agent and options.max_cost is not None:
            register(Brake(config), "odyssey-brake")  # after the worker, so that it is asked first
        if options.agent and options.concurrency > 1:
            register(concurrency.Concurrency(config, worker), concurrency.NAME)
    return config.stash[_COLLECTION]
