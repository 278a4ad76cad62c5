"""One episode as the harness holds it: the agent is briefed and acts, the days turn, and what is left is judged."""

import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Any, TypeVar

from pytest_odyssey.core.agent import AgentDriver, Ending
from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.environment import with_defaults
from pytest_odyssey.core.episode import Briefing, ToolSchema
from pytest_odyssey.core.history import Session, Turn
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json, as_stored
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.core.result import NOT_THE_AGENTS_DOING, Diagnosis, Result, Usage
from pytest_odyssey.core.secrets import Secrets
from pytest_odyssey.core.seed import keyed, shown, without_seed
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.core.tool import Tool
from pytest_odyssey.grading.diagnoses import diagnose
from pytest_odyssey.runner.days import Days, FinishedDay, after_doing_nothing, end_day
from pytest_odyssey.runner.deadline import Overran, within
from pytest_odyssey.runner.joined import clock_of
from pytest_odyssey.runner.own_tools import ASK_USER, ask_user_tool
from pytest_odyssey.runner.step_server import StepServer
from pytest_odyssey.runner.verdict import evaluate, outcome, reward

T = TypeVar("T")
Memory = Callable[[Spec], Recollection]

JUDGING_SECONDS = 600.0
"""For each thing that is asked of the environment apart from a step, so that none can hang the run."""


@dataclass
class AgentTurn:
    """One call of the agent. An episode has several if the user follows up, or if its days are fresh."""

    spec: Spec
    briefing: Briefing
    steps_before: int
    answer: str | None = None


class Attempt:
    """One trial of one task, in a booted environment."""

    def __init__(
        self,
        task: Task,
        spec: Spec,
        trial: int,
        environment: Any,
        options: Options,
        recollection: Recollection,
        memory: Memory = Recollection.whole,
    ) -> None:
        """`recollection` is what the agent is shown of the history at first. `memory` makes those of later turns."""
        self.task, self.spec, self.trial, self.options = task, spec, trial, options
        self.environment = environment
        self.ending = Ending()
        self.turns: list[AgentTurn] = []
        self.output = ""
        """What the agent and its memory have printed."""
        self.days = Days(spec, environment, options.max_steps)
        self.max_steps = sum(self.days.budgets) or options.max_steps or spec.max_steps
        """Of all its turns or days together."""
        self.day_states: dict[int, dict[str, bytes]] = {}
        """The snapshot of each evening but the last, if steps are drawn for a report."""
        self.finished_days: list[FinishedDay] = []
        """Under fresh days, those from which a resumed run could go on."""
        self.on_new_day: Callable[[], None] | None = None
        """Called once a day is over, so that its trace can be stored."""
        self._world = with_defaults(environment)
        self._memory = memory
        self._seconds = 0.0
        self._secrets = Secrets(options.agent or "", options.agent_arguments)
        self._tools = (*self._world.tools, *self._world.equip(options), *([end_day] if spec.days else []))
        self.server = StepServer(environment, (), 0, self._secrets, options.price)
        if spec.days:
            self.server.on_done = self._end_day
            self._brief(spec, recollection, self.days.budgets[0], self.days.begin(0))
        else:
            self._brief(spec, recollection, self.max_steps)

    @property
    def briefing(self) -> Briefing:
        """That of the present turn."""
        return self.turns[-1].briefing

    # Playing.

    def play(self, player: AgentDriver) -> None:
        """Have the agent play until the episode, or a hand-written test's turn, is over."""
        try:
            self._note(self._call(player))
            while self._has_another_fresh_day() and self._begin_fresh_day(self.server.ledger.close_day()):
                self._note(self._call(player))
            while self.has_follow_up and self.ending.reason not in NOT_THE_AGENTS_DOING:
                self._begin_follow_up()
                self._note(self._call(player))
            self._conclude()
        finally:
            self.server.close()

    def go_on_from(self, days: Sequence[FinishedDay]) -> None:
        """Before `play`: take these days as played, so that the agent is first called on the morning after them."""
        for day in days:
            self._needed("restoring a finished day", partial(self._world.restore, day.state))
            self.server.take_over(day.steps, day.usage, day.seconds)
            self._note(day.ending)
            if self.server.fault or not self._begin_fresh_day(day.usage):
                return

    def begin_turn(self, spec: Spec) -> None:
        """Brief the agent for a further turn, with this specification's instruction, history, budget and tools."""
        budget = self.options.max_steps or spec.max_steps
        self.max_steps += budget
        self._world.reopen()
        self._brief(spec, self._memory(spec), budget)

    @property
    def has_follow_up(self) -> bool:
        return len(self.turns) <= len(self.spec.follow_ups)

    def follow_up(self, ending: Ending) -> None:
        """End this turn, and brief the agent for the next. Call it only if you drive the referee yourself."""
        self._note(ending)
        self._begin_follow_up()

    def last_exchange(self, request: str) -> Session:
        """What the user and the agent said to each other in the latest turn, as history for the next."""
        turns = [Turn("User", request)]
        for step in self.server.steps[self.turns[-1].steps_before :]:
            if step.call and step.call.tool == ASK_USER and step.observation.ok:
                turns += [Turn("Assistant", step.call.arguments["question"]), Turn("User", step.observation.text)]
        if answer := self.turns[-1].answer:
            turns.append(Turn("Assistant", answer))
        now = clock_of(self.environment) or datetime.now()
        return Session(now.date().isoformat(), tuple(turns))

    def _begin_follow_up(self) -> None:
        last = self.turns[-1].spec
        history = (*last.history, self.last_exchange(last.instruction))
        instruction = self.spec.follow_ups[len(self.turns) - 1]
        self.begin_turn(replace(last, instruction=instruction, history=history, atomic=instruction))

    def end(self, ending: Ending) -> None:
        """Close the episode. `play` does this; call it yourself only if you drove the referee yourself."""
        self._note(ending)
        self._conclude()

    def _conclude(self) -> None:
        self._seconds = self.server.seconds
        self.server.close()
        while not self.days.is_last and self._pass_night() is not None:
            pass  # the days that the agent left go by with nothing done
        self._needed("ending the episode", lambda: self._world.finish(self.ending.answer))

    def _brief(self, spec: Spec, recollection: Recollection, budget: int, news: str = "") -> None:
        self.recollection = recollection
        self.output += recollection.output
        tools: list[Tool] = [*self._tools, *spec.tools, *recollection.tools]
        if spec.user:
            tools.append(ask_user_tool(spec.user))
        self.server.offer(tools)
        self.server.allow(budget)
        opening = self._world.opening()
        if news:
            opening = replace(opening, text=f"{news}\n\n{opening.text}".rstrip(), day=self.days.number)
        rules = f"\n\n{spec.rules}" if self.options.rules and spec.rules else ""
        briefing = Briefing(
            task_id=self.task.id,
            trial=self.trial,
            max_steps=self.max_steps if spec.days and not self._days_are_fresh else budget,
            instruction=recollection.instruction + rules,
            history=recollection.history,
            context=recollection.context,
            tools=tuple(ToolSchema(tool.name, tool.description, tool.parameters) for tool in tools),
            observation=opening,
            turn=len(self.turns) + 1,
            day=self.days.number or 1,
            days=len(spec.days) or 1,
            advice=self._world.advice,
            kinds=tuple(self._world.kinds),
        )
        self.turns.append(AgentTurn(spec, briefing, len(self.server.steps)))

    def _call(self, player: AgentDriver) -> Ending:
        return self.recollection.failure or player.play(self.spec, self.briefing, self.server)

    def _note(self, ending: Ending) -> None:
        """Take in how a turn ended. A later turn that ends well does not undo what went wrong in an earlier one."""
        self.output += ending.output
        ending = self.recollection.failure or self.server.ledger.excuse(ending)
        if self.server.fault:
            ending = replace(ending, reason="environment", detail=self.server.fault)
        elif self.ending.reason != "checks" and ending.reason not in NOT_THE_AGENTS_DOING:
            ending = replace(ending, reason=self.ending.reason, detail=self.ending.detail)
        hide = self._secrets.hide
        self.ending = replace(ending, answer=hide(ending.answer), detail=hide(ending.detail))
        self.turns[-1].answer = self.ending.answer

    # Turning the days.

    @property
    def _days_are_fresh(self) -> bool:
        return self.options.days == "fresh"

    def _end_day(self) -> None:
        """The agent has ended a day, or spent its budget. Unless it is called anew tomorrow, it goes straight on."""
        if self._days_are_fresh or self.days.is_last or (news := self._pass_night()) is None:
            return
        seen = self.server.steps[-1].observation
        spent = "\n\nToday's steps are used up, so the day is over." if seen.truncated else ""
        morning = replace(seen, text=f"{seen.text}{spent}\n\n{news}", done=False, truncated=False, day=self.days.number)
        self.server.go_on(morning, self.days.budget)
        self._store_trace()

    def _has_another_fresh_day(self) -> bool:
        """An agent that crashes or times out loses only that day. After an outage there is no point in going on."""
        return self._days_are_fresh and not self.days.is_last and self.ending.reason not in NOT_THE_AGENTS_DOING

    def _begin_fresh_day(self, usage: Usage) -> bool:
        """`usage` is that of the day which has just ended."""
        yesterday, steps = self.days.number, tuple(self.server.steps[self.days.first_steps[-1] :])
        if (news := self._pass_night()) is None:
            return False
        if yesterday in self.day_states and len(self.finished_days) == yesterday - 1:
            state = self.day_states[yesterday]
            self.finished_days.append(FinishedDay(steps, state, usage, self.server.seconds, self.ending))
        self._store_trace()
        spec = replace(self.spec, history=(*self.spec.history, *self.days.earlier_chat()))
        recollection, budget = self._memory(spec), self.days.budget
        self._needed("the morning's briefing", lambda: self._brief(spec, recollection, budget, news))
        return self.briefing.day == self.days.number

    def _pass_night(self) -> str | None:
        """Grade the day, and begin the next. Returns its news, or None if the environment has broken."""
        if self.server.draws and (state := self.snapshot()) is not None:
            self.day_states[self.days.number] = state

        def turn_day() -> str:
            self.days.end(self.server.steps)
            return self.days.begin(len(self.server.steps))

        news = self._needed(f"the night after day {self.days.number}", turn_day)
        if news is None:
            self.server.stuck = True  # half a night leaves a state that no later check can be trusted on
        return news

    def _store_trace(self) -> None:
        if self.on_new_day:
            with self.server.faults.contained("storing a day's trace"):
                self.on_new_day()

    # Judging.

    def grade(self) -> Result:
        """Evaluate all of the task's checks, however the agent ended."""
        return self.judge(self.checks())

    def checks(self) -> tuple[CheckResult, ...]:
        """The results of all the task's checks. There are none if one of them broke."""
        return self._needed("a check", self._evaluate) or ()

    def snapshot(self) -> dict[str, bytes] | None:
        """The present state, or None if the environment cannot give it."""
        return self._optional("storing the end state", lambda: self._world.snapshot())

    def judge(self, checks: Sequence[CheckResult]) -> Result:
        """The result, given these checks. They alone decide whether it passed, and with none it did not."""
        counted = () if self.server.stuck else checks
        verdict = outcome(counted, self.spec.pass_mark, self.ending.reason)
        metrics = self._optional("the metrics", self._metrics) or {}
        diagnoses = self._optional("the diagnosis", lambda: self._diagnoses(checks)) if verdict == "failed" else ()
        earned = self._optional("the reward", lambda: reward(counted, lambda: after_doing_nothing(self.spec)))
        return Result(
            suite=self.task.suite,
            task=self.task.id,
            seed=shown(self.task.seed),
            trial=self.trial,
            digest=keyed(self.spec.digest, self.task.seed),
            outcome=verdict,
            reason=None if verdict == "passed" else self.ending.reason,
            detail=self._hide(self.ending.detail),
            steps=len(self.server.steps),
            max_steps=self.max_steps,
            seconds=self._seconds,
            checks=tuple(checks),
            usage=self.server.ledger.usage,
            tags=dict(self.task.tags),
            metrics=self.recollection.metrics | metrics,
            diagnoses=diagnoses or (),
            conditions=self.options.conditions(),
            faults=tuple(map(self._hide, self.server.faults.noted)),
            confined=self.ending.confined,
            reward=earned or 0.0,
        )

    def _evaluate(self) -> tuple[CheckResult, ...]:
        if self.days.is_open:
            self.days.end(self.server.steps)
        return (*self.days.checks, *evaluate(self.spec, self.environment, self.server.steps))

    def _hide(self, text: str) -> str:
        return without_seed(self._secrets.hide(text), self.task.seed)

    def _metrics(self) -> Json:
        return dict(as_stored(self._world.metrics()))

    def _diagnoses(self, checks: Sequence[CheckResult]) -> tuple[Diagnosis, ...]:
        found = diagnose(self._world, self.server.steps, checks, self.max_steps, self.ending.reason)
        return tuple(Diagnosis(**fields) for fields in as_stored(list(found)))

    # Keeping the environment's faults from the run.

    def _needed(self, what: str, function: Callable[[], T]) -> T | None:
        """For what the verdict rests on. If it breaks, a failure is not held against the agent."""
        try:
            return self._ask(function)
        except (Exception, SystemExit) as error:
            detail = f"{what} broke: {type(error).__name__}: {error}\n{traceback.format_exc()}"
            self.server.fault = detail
            self.ending = replace(self.ending, reason="environment", detail=self._secrets.hide(detail))
            return None

    def _optional(self, what: str, function: Callable[[], T]) -> T | None:
        """For what only describes the episode. If it breaks, the verdict stands."""
        with self.server.faults.contained(what):
            return self._ask(function)
        return None

    def _ask(self, function: Callable[[], T]) -> T | None:
        if self.server.stuck:
            return None
        try:
            return within(JUDGING_SECONDS, function)
        except Overran:
            self.server.stuck = True  # the call is still at work on the environment
            raise
