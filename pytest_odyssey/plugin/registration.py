"""This module registers the plugin's objects. Each is registered only if it is needed, so an unused one costs nothing.

A run has two sides. The controller's side writes the run folder and judges the run. The worker's side collects the
tasks and plays them. Without xdist both are in one process.
"""

import re
from typing import TYPE_CHECKING

import pytest

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.seed import is_secret
from pytest_odyssey.plugin.errors import usage_error
from pytest_odyssey.plugin.options import GATE_WITHOUT_AGENT, OPTIONS, has_gate, only_looks

if TYPE_CHECKING:
    from pytest_odyssey.plugin.collection import Collection
    from pytest_odyssey.plugin.controller import Controller

_COLLECTION = pytest.StashKey["Collection"]()
_WORKER_COUNT = re.compile(r"^\d+\*")  # the 4* of --tx 4*popen


def register_controller(config: pytest.Config) -> None:
    """Register the controller's side, in the process that the user started.

    This is called only if the options name an agent or a gate, which is a pass mark for the whole run.
    """
    from pytest_odyssey.plugin import cost_cap, sigterm
    from pytest_odyssey.plugin.broken_setup import BrokenSetupGuard
    from pytest_odyssey.plugin.confinement import RESERVATION, FolderReservation
    from pytest_odyssey.plugin.controller import Controller
    from pytest_odyssey.plugin.gate import Gate
    from pytest_odyssey.plugin.opt_in import is_typed
    from pytest_odyssey.plugin.progress import Progress
    from pytest_odyssey.plugin.rerun import Rerun
    from pytest_odyssey.plugin.resume import Resume
    from pytest_odyssey.plugin.secret_seed import SecretSeed
    from pytest_odyssey.plugin.summary import TerminalSummary

    options = config.stash[OPTIONS]
    register = config.pluginmanager.register
    asked_by_command = any(is_typed(config, name) for name in ("agent", "fail_under", "baseline"))
    if asked_by_command and not options.agent:
        raise usage_error(GATE_WITHOUT_AGENT)

    _declare_hooks(config)
    controller = Controller(config, options)
    resume = None
    if options.resume and options.agent:
        try:
            resume = Resume(controller, options)
        except OdysseyError as mistake:
            raise usage_error(mistake) from None

    if options.agent:
        # pytest calls later plugins first, so the controller stores a crash report before `Rerun` adds a command to it.
        register(Rerun(config, controller, options), "odyssey-rerun")
    register(controller, "odyssey-controller")
    register(TerminalSummary(config, controller), "odyssey-summary")
    register(sigterm.Sigterm(config), sigterm.NAME)
    register(Progress(config, controller), "odyssey-progress")
    register(BrokenSetupGuard(controller), "odyssey-broken-setup")
    if options.agent:
        register(FolderReservation(config, controller.folder), RESERVATION)
    if is_secret(options.seed):
        register(SecretSeed(config, controller, options.seed), "odyssey-secret-seed")
    if resume:
        register(resume, "odyssey-resume")
    if options.max_cost is not None:
        register(cost_cap.CostCap(options, resume.kept if resume else ()), cost_cap.NAME)
    if has_gate(options) and not only_looks(config):
        register(Gate(controller, options, asked_by_command=asked_by_command), "odyssey-gate")

    has_xdist_workers = config.getoption("tx", None) and config.getoption("dist") != "no"
    if options.agent and has_xdist_workers:
        _register_for_xdist(config, controller)


def _register_for_xdist(config: pytest.Config, controller: "Controller") -> None:
    from pytest_odyssey.plugin.scheduling import Scheduling

    options = config.stash[OPTIONS]
    config.pluginmanager.register(Scheduling(config, options.concurrency), "odyssey-scheduling")
    if any(_may_differ_from_here(tx) for tx in config.getoption("tx")):
        from pytest_odyssey.plugin.cluster import Cluster

        config.pluginmanager.register(Cluster(config, controller, options), "odyssey-cluster")


def _may_differ_from_here(tx: str) -> bool:
    """Say whether the worker of a `--tx` is on another machine, or has another Python or another folder."""
    import execnet

    spec = execnet.XSpec(_WORKER_COUNT.sub("", tx))
    return bool(not spec.popen or spec.python or spec.via or spec.chdir)


def register_worker(config: pytest.Config) -> "Collection":
    """Register the worker's side when the first task is met. Every call returns the same `Collection`."""
    if _COLLECTION in config.stash:
        return config.stash[_COLLECTION]

    from pytest_odyssey.plugin import concurrency, sigterm
    from pytest_odyssey.plugin.collection import Collection
    from pytest_odyssey.plugin.cost_cap import CostCapClient
    from pytest_odyssey.plugin.runtest import TaskProtocol
    from pytest_odyssey.plugin.worker import Worker

    options = config.stash[OPTIONS]
    register = config.pluginmanager.register
    _declare_hooks(config)
    collection = Collection(config)
    config.stash[_COLLECTION] = collection
    worker = Worker(config, collection)

    register(collection, "odyssey-collection")
    register(worker.selection, "odyssey-selection")
    register(worker, "odyssey-worker")
    register(TaskProtocol(worker), "odyssey-runtest")
    if sigterm.NAME in getattr(config, "workerinput", {}):
        register(sigterm.Sigterm(config), sigterm.NAME)
    if options.agent and options.max_cost is not None:
        # pytest calls later plugins first, so this can refuse a test before `TaskProtocol` runs it.
        register(CostCapClient(config), "odyssey-cost-cap-client")
    if options.agent and options.concurrency > 1:
        register(concurrency.Concurrency(config, worker), concurrency.NAME)
    return collection


def _declare_hooks(config: pytest.Config) -> None:
    """Declare the plugin's own hooks, unless the other side has done so in this process."""
    from pytest_odyssey.plugin import hooks

    if not hasattr(config.hook, "pytest_odyssey_judge"):
        config.pluginmanager.add_hookspecs(hooks)
