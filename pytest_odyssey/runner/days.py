"""Turning the days of a task: each morning the world moves, and each evening the agent's work is checked."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.days import Day
from pytest_odyssey.core.environment import with_defaults
from pytest_odyssey.core.history import Session
from pytest_odyssey.core.observation import Observation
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
    """All that a fresh day leaves for the next, so that an episode which was stopped can go on from its evening."""

    steps: tuple[Step, ...]
    state: dict[str, bytes]
    usage: Usage
    seconds: float
    """From the start of the episode."""
    ending: Ending


class Days:
    def __init__(self, spec: Spec, environment: object, max_steps: int | None = None) -> None:
        """`max_steps` takes the place of every day's own budget."""
        self.budgets = [max_steps or day.max_steps or spec.max_steps for day in spec.days]
        self.number = 0
        """Of the day that was last begun, from 1."""
        self.is_open = False
        """That day has not been graded yet."""
        self.checks: list[CheckResult] = []
        self.first_steps: list[int] = []
        """For each day that has begun, how many steps were made before it."""
        self._days = spec.days
        self._state = environment
        self._environment = with_defaults(environment)

    @property
    def today(self) -> Day:
        return self._days[self.number - 1]

    @property
    def budget(self) -> int:
        return self.budgets[self.number - 1]

    @property
    def is_last(self) -> bool:
        return self.number == len(self._days)

    def begin(self, steps_so_far: int) -> str:
        """Pass the night, and return the morning's news."""
        self.number += 1
        self.is_open = True
        self.first_steps.append(steps_so_far)
        day = self.today
        self._environment.reopen()
        self._environment.set_clock(day.now)
        told = [event.apply(self._state) for event in day.events]
        # Yesterday has been graded, so this hides no damage. It keeps the night's changes from counting as any.
        self._environment.settle()
        return "\n".join(filter(None, [self._heading(), day.news, *told, *map(str, day.chat)]))

    def end(self, steps: Sequence[Step]) -> None:
        """Grade the day. `steps` are those of the whole episode so far."""
        self.is_open = False
        graded = run_checks(self.today.checks, self._state, steps[self.first_steps[-1] :], self.number)
        self.checks += graded
        self._environment.day_graded(self.number, graded)

    def earlier_chat(self) -> tuple[Session, ...]:
        before_today = self._days[: self.number - 1]
        return tuple(Session(day.now.date().isoformat(), day.chat) for day in before_today if day.chat)

    def _heading(self) -> str:
        now = self.today.now
        date = f"{WEEKDAYS[now.weekday()].title()} {now.day} {MONTHS[now.month - 1].title()} {now.year}"
        budget = f"You have {self.budget} steps today. Call end_day when the day's work is done."
        return f"Day {self.number} of {len(self._days)}: it is {date}, {now:%H:%M}. {budget}"


def after_doing_nothing(spec: Spec) -> tuple[CheckResult, ...]:
    """All of a task's checks, in a fresh environment where no step is made."""
    state = spec.boot()
    with closing(with_defaults(state)) as environment:
        days = Days(spec, state)
        while not days.is_last:
            if days.is_open:
                days.end(())
            days.begin(0)
        environment.finish(None)
        if days.is_open:
            days.end(())
        return (*days.checks, *evaluate(spec, state))
