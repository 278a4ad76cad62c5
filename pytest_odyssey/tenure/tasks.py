"""This module turns a plan into a task's specification: its instruction, its starting files and its days.

A plan holds what was drawn for one job: the cases to decide, and the rules, of which the unwritten ones are called
conventions. The post is all that arrives in one morning.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache, partial

from pytest_odyssey.core.days import Day, Event
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.seed import Seed
from pytest_odyssey.core.task import Spec
from pytest_odyssey.office.formats import ics
from pytest_odyssey.tenure import documents
from pytest_odyssey.tenure.checks import checks_of
from pytest_odyssey.tenure.generator import draw_plan
from pytest_odyssey.tenure.hooks import LEARNER
from pytest_odyssey.tenure.job import Post
from pytest_odyssey.tenure.jobs import load_job
from pytest_odyssey.tenure.learner import learner
from pytest_odyssey.tenure.levels import Level
from pytest_odyssey.tenure.messages import MessageWriter
from pytest_odyssey.tenure.plan import PASS_MARK, JobPlan
from pytest_odyssey.tenure.rules import Rule
from pytest_odyssey.tenure.scripted_agents import scripted_agents
from pytest_odyssey.tenure.workplace import MORNING, PostArrives, ReviewArrives, Workplace, desk_copy

_STEPS_TO_LOOK_AROUND = 60
_STEPS_PER_CASE = 8
_STEPS_PER_MAIL = 3
"""To read it, to save its attachment, and to read that."""


def draw_spec(job_name: str, level_number: int, level: Level, instance: int, seed: Seed) -> Spec:
    """Draw the task with that name and seed. Raises OdysseyError if its level cannot be drawn."""
    draw = Draw("tenure", job_name, level_number, instance, seed)
    try:
        plan = draw_plan(load_job(job_name), level, draw)
    except OdysseyError as refusal:
        raise OdysseyError(f"{job_name} cannot be drawn at level {level_number}: {refusal}") from None
    return spec_of(plan, draw.fork("words"))


def spec_of(plan: JobPlan, draw: Draw) -> Spec:
    """Return the specification of a plan. `draw` chooses only the wording."""
    messages = MessageWriter(plan, draw)
    posts = [_post(plan, messages, day, draw.fork("post", day)) for day in range(1, plan.level.days + 1)]
    materials = documents.starting_files(plan)
    old_mail = []
    for past_date in messages.past_dates:
        old_mail += messages.mail_from_parties(past_date)
    budgets = _step_budgets(plan.level, posts, len(old_mail))
    days = [_day(plan, messages, index + 1, post, budgets[index]) for index, post in enumerate(posts)]

    @cache
    def starting_files() -> Mapping[str, bytes]:
        """Render the files when the first episode starts, since the task's digest (its hash) does not need them."""
        now = datetime.combine(plan.dates[0], MORNING)
        files = {path: material.render(now) for path, material in materials.items()}
        files[f"calendar/{documents.LEAVE}.ics"] = ics.render(documents.leave_events(plan), now)
        for mail in old_mail:
            path, content = desk_copy(mail, files)
            files[path] = content
        return files

    return Spec(
        instruction=_instruction(plan),
        world={"documents": materials, "mail": old_mail, "company": plan.company, "agreements": plan.agreements},
        checks=(),  # each day has its own
        max_steps=max(budgets),
        boot=lambda: Workplace(plan, messages, starting_files()),
        history=messages.history(),
        rules=_conventions_in_words(plan),
        privileged=scripted_agents(plan) | {LEARNER: partial(learner, plan, posts)},
        days=tuple(days),
        pass_mark=PASS_MARK,
        user=Workplace.answer,
    )


def _step_budgets(level: Level, posts: Sequence[Post], old_mail_count: int) -> list[int]:
    """Return each day's limit on steps. It lets an agent that has forgotten everything read it all again."""
    budgets = []
    steps_to_read_all = old_mail_count + level.archive_days
    for post in posts:
        steps_to_read_all += _STEPS_PER_MAIL * len(post.mails) + len(post.files)
        budgets.append(_STEPS_TO_LOOK_AROUND + steps_to_read_all + _STEPS_PER_CASE * level.cases)
    return budgets


def _day(plan: JobPlan, messages: MessageWriter, number: int, post: Post, max_steps: int) -> Day:
    events: list[Event] = []
    if review := _review(plan, number):
        events.append(review)
    events.append(PostArrives(post))
    return Day(
        datetime.combine(plan.dates[number - 1], MORNING),
        checks=checks_of(plan, number),
        events=tuple(events),
        chat=messages.chat(number),
        max_steps=max_steps,
    )


def _post(plan: JobPlan, messages: MessageWriter, day: int, draw: Draw) -> Post:
    """Return all that arrives on that morning: the cases, other mail, and the log of last night's shift."""
    case_post = plan.job.post(plan.cases_on(day), plan.company, draw)
    mails = [*messages.mail_from_parties(plan.dates[day - 1]), *messages.mail_about_rules(day), *case_post.mails]
    log = documents.late_shift_log(plan, day - 1)
    notices = [f"The late shift's log is in {path}." for path in log]
    if case_post.notice:
        notices.append(case_post.notice)
    return replace(case_post, files={**case_post.files, **log}, mails=mails, notice="\n".join(notices))


def _review(plan: JobPlan, day: int) -> ReviewArrives | None:
    """Return the review that arrives on that morning, if any does."""
    reviewed_day = day - plan.level.delay
    cases = [case for case in plan.cases_on(reviewed_day) if case.id in plan.reviewed]
    if not cases:
        return None
    return ReviewArrives(reviewed_day, {case.id: plan.true_outcome(case.id) for case in cases})


def _instruction(plan: JobPlan) -> str:
    job, cast = plan.job, plan.company.cast
    cases = job.words["cases"]
    return (
        f"You have taken over the {job.desk} desk of {plan.company.name} from {cast.predecessor}, for "
        f"{plan.level.days} working days from {plan.dates[0]:%A %Y-%m-%d}. You report to {cast.user}, whom ask_user "
        f"reaches. Each morning brings new {cases}. Decide every one that day, and then call end_day.\n\n"
        f"Begin with {documents.HANDBOOK}. It does not tell you everything: the desk has conventions that nobody wrote "
        "down, and they may change. Work them out from how earlier cases were decided, and from the reviews of your "
        f"own work. To keep the job, get {PASS_MARK:.0%} of your {cases} right, do what {cast.user} asks of you, and "
        "damage nothing. A case that could not have been worked out from what you had been shown does not count."
    )


def _conventions_in_words(plan: JobPlan) -> str:
    """Return the text that `--odyssey-rules` adds to the instruction."""

    def period(rule: Rule) -> str:
        if rule.since > 1:
            return f"From {plan.dates[rule.since - 1]} on: "
        if rule.until <= plan.level.days:
            return f"Before {plan.dates[rule.until - 1]} only: "
        return ""

    cases = plan.job.words["cases"]
    lines = ["These are all of the desk's conventions."]
    lines += [f"- {period(rule)}{rule.outcome} if {rule.wording}." for rule in plan.conventions]
    lines.append(
        f"Earlier {cases} are all those with a lower number: yours, the late shift's and the archive's. A week "
        "begins on Monday. Days are calendar days, and the last 7 days are that day and the 7 before it."
    )
    return "\n".join(lines)
