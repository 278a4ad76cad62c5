"""Episodes of the service desk, outside the plugin."""

from contextlib import closing, suppress

from pytest_odyssey import catalog
from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.errors import EpisodeOver
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.runner.attempt import Attempt
from pytest_odyssey.work.atoms.hand import BrowserActions


def level(number, seed=0, **options):
    suite = catalog.find_suite(f"work_l{number}")
    return {task.name: task for task in catalog.tasks(suite, Options(seed=seed, **options))}


def level1(seed=0, **options):
    return level(1, seed, **options)


def named(family, variant=None):
    """The name of a shipped workflow, by the start of its `variant` tag."""
    found = (task for task in level(2).values() if task.tags["family"] == family)
    return next(task.name for task in found if task.tags.get("variant", "").startswith(variant or ""))


def attempt_in(environment, spec):
    return Attempt(Task("test", "test", 0, {}, lambda: spec), spec, 1, environment, Options(), Recollection.whole(spec))


def hand_at(environment):
    attempt = attempt_in(environment, Spec("", None, (), 500, lambda: environment))
    hand = BrowserActions(Episode(attempt.briefing, attempt.server))
    hand.desk, hand.server = environment, attempt.server
    return hand


def played(spec, policy):
    """The result of an episode in which `policy` is given a hand."""
    with closing(spec.boot()) as environment:
        attempt, answer = attempt_in(environment, spec), None
        with suppress(EpisodeOver):
            answer = policy(BrowserActions(Episode(attempt.briefing, attempt.server)))
        attempt.end(Ending(answer))
        return attempt.grade()
