"""An `Attempt` takes one episode through its stages: the agent is briefed and acts, days pass, and checks are run."""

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
"""A memory decides what the agent is shown of a task's history, which is its earlier chats with the user."""

JUDGING_SECONDS = 600.0
"""The deadline for each call into the environment that is not a step, so that none can hang the run."""


@dataclass
class AgentTurn:
    """A turn is one call of the agent. There are several if the user follows up, or if it is called anew each day."""

    spec: Spec
    briefing: Briefing
    steps_before: int
    """How many steps the episode had when this turn began."""
    answer: str | None = None


class Attempt:
    """An attempt is the harness's side of one episode, where `Episode` is the agent's side.

    It holds what the agent must not see: the specification with its checks, and the environment itself. Making one
    briefs the agent. Then call `play`, and then `grade`.

    A task of many days runs in one of two ways. With continuous days the agent is called once, and each morning's news
    comes back from its `end_day`. With fresh days it is called anew each morning.
    """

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
        self.task = task
        self.spec = spec
        self.trial = trial
        self.options = options
        self.environment = environment
        self.ending = Ending()
        self.turns: list[AgentTurn] = []
        self.output = ""
        """What the agent and its memory have printed."""

        self.days = Days(spec, environment, options.max_steps)
        self.max_steps = sum(self.days.budgets) or options.max_steps or spec.max_steps
        """The step budget of all turns or days together."""
        self.day_states: dict[int, dict[str, bytes]] = {}
        """The snapshot of each evening but the last, by day. These are taken only if there will be a report."""
        self.finished_days: list[FinishedDay] = []
        """With fresh days, the days from which a resumed run could go on."""
        self.on_new_day: Callable[[], None] | None = None
        """This is called once a day is over, so that its trace can be stored."""

        self._with_defaults = with_defaults(environment)
        self._memory = memory
        self._seconds = 0.0
        self._secrets = Secrets(options.agent or "", options.agent_arguments)
        self._tools = [*self._with_defaults.tools, *self._with_defaults.equip(options)]
        self.server = StepServer(environment, tools=(), max_steps=0, secrets=self._secrets, price=options.price)

        if spec.days:
            self._tools.append(end_day)
            self.server.on_done = self._continue_into_next_day
            news = self.days.begin(steps_so_far=0)
            self._brief(spec, recollection, self.days.budget, news)
        else:
            self._brief(spec, recollection, self.max_steps)

    @property
    def briefing(self) -> Briefing:
        """The briefing of the present turn."""
        return self.turns[-1].briefing

    # Playing.

    def play(self, agent: AgentDriver) -> None:
        """Have the agent play until the episode, or a hand-written test's turn, is over."""
        try:
            self._play_turn(agent)

            # An agent that crashes or times out loses only that day or turn.
            while self._days_are_fresh and not self.days.is_last and self._can_go_on:
                if not self._begin_fresh_day(self.server.ledger.close_day()):
                    break
                self._play_turn(agent)

            while self.has_follow_up and self._can_go_on:
                self._begin_follow_up()
                self._play_turn(agent)

            self._conclude()
        finally:
            self.server.close()

    def go_on_from(self, days: Sequence[FinishedDay]) -> None:
        """Take these days as played, so that `play` first calls the agent on the morning after them."""
        for day in days:
            self._call_essential("restoring a finished day", partial(self._with_defaults.restore, day.state))
            self.server.take_over(day)
            self._record_ending(day.ending)
            if self.server.fault:
                return
            if not self._begin_fresh_day(day.usage):
                return

    def begin_turn(self, spec: Spec) -> None:
        """Brief the agent for a further turn, with this specification's instruction, history, budget and tools."""
        budget = self.options.max_steps or spec.max_steps
        self.max_steps += budget
        self._with_defaults.reopen()
        self._brief(spec, self._memory(spec), budget)

    @property
    def has_follow_up(self) -> bool:
        """Whether the user has a further request after the present turn."""
        return len(self.turns) <= len(self.spec.follow_ups)

    def follow_up(self, ending: Ending) -> None:
        """End this turn, and brief the agent for the next. This is for a caller that does not use `play`."""
        self._record_ending(ending)
        self._begin_follow_up()

    def end(self, ending: Ending) -> None:
        """End the episode. This is for a caller that does not use `play`."""
        self._record_ending(ending)
        self._conclude()

    def last_exchange(self, request: str) -> Session:
        """Return what the user and the agent said to each other in the latest turn, as history for the next."""
        latest = self.turns[-1]
        chat = [Turn("User", request)]
        for step in self.server.steps[latest.steps_before :]:
            if step.call and step.call.tool == ASK_USER and step.observation.ok:
                chat.append(Turn("Assistant", step.call.arguments["question"]))
                chat.append(Turn("User", step.observation.text))
        if latest.answer:
            chat.append(Turn("Assistant", latest.answer))
        now = clock_of(self.environment) or datetime.now()
        return Session(now.date().isoformat(), tuple(chat))

    @property
    def _can_go_on(self) -> bool:
        """False after an outage or a fault of the environment, when further turns would be pointless."""
        return self.ending.reason not in NOT_THE_AGENTS_DOING

    def _brief(self, spec: Spec, recollection: Recollection, budget: int, news: str = "") -> None:
        """Begin a turn: offer its tools, allow its steps, and write its briefing."""
        self.recollection = recollection
        self.output += recollection.output

        tools: list[Tool] = [*self._tools, *spec.tools, *recollection.tools]
        if spec.user:
            tools.append(ask_user_tool(spec.user))
        self.server.offer(tools)
        self.server.allow(budget)

        opening = self._with_defaults.opening()
        if news:
            opening = replace(opening, text=f"{news}\n\n{opening.text}".rstrip(), day=self.days.number)
        instruction = recollection.instruction
        if self.options.rules and spec.rules:
            instruction += f"\n\n{spec.rules}"
        turn_spans_all_days = bool(spec.days) and not self._days_are_fresh

        briefing = Briefing(
            task_id=self.task.id,
            trial=self.trial,
            max_steps=self.max_steps if turn_spans_all_days else budget,
            instruction=instruction,
            history=recollection.history,
            context=recollection.context,
            tools=tuple(ToolSchema(tool.name, tool.description, tool.parameters) for tool in tools),
            observation=opening,
            turn=len(self.turns) + 1,
            day=self.days.number or 1,
            days=len(spec.days) or 1,
            advice=self._with_defaults.advice,
            kinds=tuple(self._with_defaults.kinds),
        )
        self.turns.append(AgentTurn(spec, briefing, steps_before=len(self.server.steps)))

    def _play_turn(self, agent: AgentDriver) -> None:
        if self.recollection.failure:  # the memory broke, so running the agent would only waste money
            self._record_ending(self.recollection.failure)
        else:
            self._record_ending(agent.play(self.spec, self.briefing, self.server))

    def _record_ending(self, ending: Ending) -> None:
        """Make a turn's ending that of the episode, with the reason that explains a failure best."""
        self.output += ending.output
        # `excuse` blames the model's provider, if the model's calls show that it failed.
        ending = self.recollection.failure or self.server.ledger.excuse(ending)

        earlier = self.ending
        if self.server.fault:
            ending = replace(ending, reason="environment", detail=self.server.fault)
        elif earlier.reason != "checks" and ending.reason not in NOT_THE_AGENTS_DOING:
            # "checks" is the reason of a turn that ended normally. Any other still stands after a later turn.
            ending = replace(ending, reason=earlier.reason, detail=earlier.detail, error_origin=earlier.error_origin)

        hide = self._secrets.hide
        self.ending = replace(ending, answer=hide(ending.answer), detail=hide(ending.detail))
        self.turns[-1].answer = self.ending.answer

    def _begin_follow_up(self) -> None:
        last_spec = self.turns[-1].spec
        history = (*last_spec.history, self.last_exchange(last_spec.instruction))
        follow_ups_made = len(self.turns) - 1
        instruction = self.spec.follow_ups[follow_ups_made]
        self.begin_turn(replace(last_spec, instruction=instruction, history=history, atomic=instruction))

    def _conclude(self) -> None:
        self._seconds = self.server.seconds
        self.server.close()
        # Any days that the agent left go by with nothing done.
        while not self.days.is_last:
            if self._pass_night() is None:
                break
        self._call_essential("ending the episode", lambda: self._with_defaults.finish(self.ending.answer))

    # Going from one day to the next.

    @property
    def _days_are_fresh(self) -> bool:
        return self.options.days == "fresh"

    def _continue_into_next_day(self) -> None:
        """With continuous days, make a day's last observation bring the next morning instead of ending the episode.

        This is called when the agent has called `end_day`, or has spent the day's budget.
        """
        if self._days_are_fresh or self.days.is_last:
            return
        news = self._pass_night()
        if news is None:
            return
        evening = self.server.steps[-1].observation
        text = evening.text
        if evening.truncated:
            text += "\n\nToday's steps are used up, so the day is over."
        morning = replace(evening, text=f"{text}\n\n{news}", done=False, truncated=False, day=self.days.number)
        self.server.go_on(morning, self.days.budget)
        self._store_trace()

    def _begin_fresh_day(self, usage_yesterday: Usage) -> bool:
        """Pass the night, and brief the agent for the next day. Return False if the environment has broken."""
        yesterday = self.days.number
        steps_yesterday = tuple(self.days.steps_today(self.server.steps))
        news = self._pass_night()
        if news is None:
            return False

        # A run can be resumed from this day only if the day has a snapshot, and every day before it has one too.
        if yesterday in self.day_states and len(self.finished_days) == yesterday - 1:
            earlier_calls = sum(len(day.model_calls) for day in self.finished_days)
            finished = FinishedDay(
                steps=steps_yesterday,
                state=self.day_states[yesterday],
                usage=usage_yesterday,
                seconds=self.server.seconds,
                ending=self.ending,
                model_calls=tuple(self.server.ledger.transcript[earlier_calls:]),
                logs=tuple(self.server.logs),
                faults=tuple(map(self._hide, self.server.faults.noted)),
            )
            self.finished_days.append(finished)
        self._store_trace()

        spec = replace(self.spec, history=(*self.spec.history, *self.days.earlier_chat()))
        brief = partial(self._brief, spec, self._memory(spec), self.days.budget, news)
        self._call_essential("the morning's briefing", brief)
        return self.briefing.day == self.days.number  # if briefing broke, the latest is still yesterday's

    def _pass_night(self) -> str | None:
        """Grade the day, and begin the next. Return its news, or None if the environment has broken."""
        # `draws` is set if there will be a report.
        if self.server.records_views and (state := self.snapshot()) is not None:
            self.day_states[self.days.number] = state

        def end_and_begin() -> str:
            self.days.end(self.server.steps)
            return self.days.begin(steps_so_far=len(self.server.steps))

        news = self._call_essential(f"the night after day {self.days.number}", end_and_begin)
        if news is None:
            self.server.stuck = True  # half a night leaves a state that no later check can be trusted on
        return news

    def _store_trace(self) -> None:
        if self.on_new_day:
            with self.server.faults.contained("storing a day's trace"):
                self.on_new_day()

    # Judging.

    def grade(self) -> Result:
        """Evaluate all of the task's checks, however the agent ended, and return the result."""
        return self.judge(self.checks())

    def checks(self) -> tuple[CheckResult, ...]:
        """Evaluate all of the task's checks. If one of them raises, there are no results at all."""
        return self._call_essential("a check", self._evaluate) or ()

    def snapshot(self) -> dict[str, bytes] | None:
        """Return the present state, or None if the environment cannot give it."""
        return self._call_optional("storing the end state", lambda: self._with_defaults.snapshot())

    def judge(self, checks: Sequence[CheckResult]) -> Result:
        """Return the result, given these checks. They alone decide whether it passed, and with none it did not."""
        trusted_checks = () if self.server.stuck else checks
        verdict = outcome(trusted_checks, self.spec.pass_mark, self.ending.reason)
        metrics = self._call_optional("the metrics", self._metrics) or {}
        diagnoses = None
        if verdict == "failed":
            diagnoses = self._call_optional("the diagnosis", lambda: self._diagnoses(checks))
        earned = self._call_optional("the reward", lambda: self._reward(trusted_checks))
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

    def _metrics(self) -> Json:
        return dict(as_stored(self._with_defaults.metrics()))

    def _diagnoses(self, checks: Sequence[CheckResult]) -> tuple[Diagnosis, ...]:
        diagnoses = diagnose(self._with_defaults, self.server.steps, checks, self.max_steps, self.ending.reason)
        # Going through the stored form makes a diagnosis that cannot be stored fail here, where that does no harm.
        return tuple(Diagnosis(**fields) for fields in as_stored(list(diagnoses)))

    def _reward(self, checks: Sequence[CheckResult]) -> float:
        return reward(checks, partial(after_doing_nothing, self.spec))

    def _hide(self, text: str) -> str:
        return without_seed(self._secrets.hide(text), self.task.seed)

    # Calling into the environment, which may raise or hang. `what` names the call in the message about that.

    def _call_essential(self, what: str, function: Callable[[], T]) -> T | None:
        """Make a call that the verdict rests on. If it breaks, return None, and blame the environment for a failure."""
        try:
            return self._call_with_deadline(function)
        except (Exception, SystemExit) as error:
            detail = f"{what} broke: {type(error).__name__}: {error}\n{traceback.format_exc()}"
            self.server.fault = detail
            self.ending = replace(self.ending, reason="environment", detail=self._secrets.hide(detail))
            return None

    def _call_optional(self, what: str, function: Callable[[], T]) -> T | None:
        """Make a call that only describes the episode. If it breaks, note that and return None. The verdict stands."""
        with self.server.faults.contained(what):
            return self._call_with_deadline(function)
        return None

    def _call_with_deadline(self, function: Callable[[], T]) -> T | None:
        if self.server.stuck:
            return None
        try:
            return within(JUDGING_SECONDS, function)
        except Overran:
            self.server.stuck = True  # the call is still at work on the environment
            raise
