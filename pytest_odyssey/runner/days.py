"""This module plays the days of a task: each night events change the environment, and each evening checks are run."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.days import Day
from pytest_odyssey.core.environment import with_defaults
from pytest_odyssey.core.history import Session
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Usage
from pytest_odyssey.core.spelling.scanning import MONTHS, WEEKDAYS
from pytest_odyssey.core.step import Step
from pytest_odyssey.core.task import Spec
from pytest_odyssey.core.tool import tool
from pytest_odyssey.runner.verdict import evaluate, run_checks


@tool
def end_day(environment: object) -> Observation:
    """Say that today's work is done. It is judged as it stands, and the next morning's news comes back."""
    return Observation("The day is over.", done=True)


@dataclass(frozen=True)
class FinishedDay:
    """This holds what is needed to resume after a day. That works only if the agent is started afresh each morning."""

    steps: tuple[Step, ...]
    state: dict[str, bytes]
    usage: Usage
    seconds: float
    """The time from the start of the episode to the end of this day."""
    ending: Ending
    model_calls: tuple[Json, ...]
    """This day's lines of the transcript. They refer to parts in those of earlier days."""
    logs: tuple[str, ...]
    """What the agent logged after the day's last step."""
    faults: tuple[str, ...]
    """The lesser faults that were noted up to the end of this day."""


class Days:
    """This keeps track of which day an episode is on, and begins and grades each day. A task may have no days."""

    def __init__(self, spec: Spec, environment: object, max_steps: int | None = None) -> None:
        """`max_steps` takes the place of every day's own budget."""
        self.budgets = [max_steps or day.max_steps or spec.max_steps for day in spec.days]
        self.number = 0
        """The number of the present day, from 1. It is 0 until the first day begins."""
        self.is_open = False
        """Whether the present day has yet to be graded."""
        self.checks: list[CheckResult] = []
        """The check results of all the days that have been graded."""
        self.first_steps: list[int] = []
        """For each day that has begun, how many steps were made before it."""
        self._days = spec.days
        self._environment = environment
        self._with_defaults = with_defaults(environment)

    @property
    def today(self) -> Day:
        return self._days[self.number - 1]

    @property
    def budget(self) -> int:
        """How many steps the agent may make today."""
        return self.budgets[self.number - 1]

    @property
    def is_last(self) -> bool:
        """Whether no day is left to begin. That is so from the start in a task without days."""
        return self.number == len(self._days)

    def begin(self, steps_so_far: int) -> str:
        """Begin the next day: set the clock and apply the night's events. Return the morning's news."""
        self.number += 1
        self.is_open = True
        self.first_steps.append(steps_so_far)

        self._with_defaults.reopen()
        self._with_defaults.set_clock(self.today.now)
        event_news = [event.apply(self._environment) for event in self.today.events]
        # From here on, changes count as the agent's, so the night's do not. Yesterday's have been graded already.
        self._with_defaults.settle()

        chat = [str(turn) for turn in self.today.chat]
        lines = [self._heading(), self.today.news, *event_news, *chat]
        return "\n".join(line for line in lines if line)

    def end(self, steps: Sequence[Step]) -> None:
        """Grade the day. `steps` are those of the whole episode so far."""
        self.is_open = False
        results = run_checks(self.today.checks, self._environment, self.steps_today(steps), self.number)
        self.checks += results
        self._with_defaults.day_graded(self.number, results)

    def steps_today(self, steps: Sequence[Step]) -> Sequence[Step]:
        """Pick today's steps from those of the whole episode."""
        return steps[self.first_steps[-1] :]

    def earlier_chat(self) -> tuple[Session, ...]:
        """Return what the user said on the mornings before today, as history."""
        earlier_days = self._days[: self.number - 1]
        return tuple(Session(day.now.date().isoformat(), day.chat) for day in earlier_days if day.chat)

    def _heading(self) -> str:
        now = self.today.now
        # strftime would spell these names in the machine's language.
        date = f"{WEEKDAYS[now.weekday()].title()} {now.day} {MONTHS[now.month - 1].title()} {now.year}"
        budget = f"You have {self.budget} steps today. Call end_day when the day's work is done."
        return f"Day {self.number} of {len(self._days)}: it is {date}, {now:%H:%M}. {budget}"


def after_doing_nothing(spec: Spec) -> tuple[CheckResult, ...]:
    """Evaluate all of a task's checks in a fresh environment in which no step is made."""
    environment = spec.boot()
    with closing(with_defaults(environment)) as environment_with_defaults:
        days = Days(spec, environment)
        while not days.is_last:
            if days.is_open:
                days.end(steps=())
            days.begin(steps_so_far=0)
        environment_with_defaults.finish(None)
        if days.is_open:
            days.end(steps=())
        return (*days.checks, *evaluate(spec, environment))
