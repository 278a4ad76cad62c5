"""These functions run episodes of the service desk without the plugin."""

from contextlib import closing, suppress

from pytest_odyssey import catalog
from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.errors import EpisodeOver
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.runner.attempt import Attempt
from pytest_odyssey.work.atoms.browser_actions import BrowserActions


def level(number, seed=0, **options):
    """Return the tasks of `work_l1`, `work_l2` or `work_l3`, by name."""
    suite = catalog.find_suite(f"work_l{number}")
    return {task.name: task for task in catalog.tasks(suite, Options(seed=seed, **options))}


def level1(seed=0, **options):
    return level(1, seed, **options)


def named(family, variant=None):
    """Return the name of the family's first workflow whose `variant` tag begins in this way."""
    for task in level(2).values():
        if task.tags["family"] == family and task.tags.get("variant", "").startswith(variant or ""):
            return task.name
    raise LookupError(f"{family} has no variant {variant!r}")


def attempt_in(environment, spec):
    return Attempt(Task("test", "test", 0, {}, lambda: spec), spec, 1, environment, Options(), Recollection.whole(spec))


def actions_in(environment):
    """Begin an episode, and return its `BrowserActions`, with the environment as `desk` and its `server` beside it."""
    attempt = attempt_in(environment, Spec("", None, (), 500, lambda: environment))
    browser = BrowserActions(Episode(attempt.briefing, attempt.server))
    browser.desk, browser.server = environment, attempt.server
    return browser


def played(spec, policy):
    """Return the result of an episode that `policy` plays, given the `BrowserActions`."""
    with closing(spec.boot()) as environment:
        attempt, answer = attempt_in(environment, spec), None
        with suppress(EpisodeOver):
            answer = policy(BrowserActions(Episode(attempt.briefing, attempt.server)))
        attempt.end(Ending(answer))
        return attempt.grade()
