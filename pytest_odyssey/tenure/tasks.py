"""From a suite's settings to its tasks, and from a plan to the days of an episode."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from functools import cache, partial

from pytest_odyssey.core.days import Day, Event
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.seed import Seed
from pytest_odyssey.core.task import Spec
from pytest_odyssey.office.formats import ics
from pytest_odyssey.tenure import papers
from pytest_odyssey.tenure.checks import checks_of
from pytest_odyssey.tenure.generator import draw_plan
from pytest_odyssey.tenure.hooks import LEARNER
from pytest_odyssey.tenure.job import Post
from pytest_odyssey.tenure.jobs import JOBS
from pytest_odyssey.tenure.learner import learner
from pytest_odyssey.tenure.levels import Level
from pytest_odyssey.tenure.plan import PASS_MARK, JobPlan
from pytest_odyssey.tenure.players import players
from pytest_odyssey.tenure.rules import Rule
from pytest_odyssey.tenure.talk import MessageWriter
from pytest_odyssey.tenure.workplace import MORNING, PostArrives, ReviewArrives, Workplace, desk_copy

_STEPS_TO_LOOK_AROUND, _STEPS_PER_CASE = 60, 8


def draw_spec(job_name: str, level_number: int, level: Level, instance: int, seed: Seed) -> Spec:
    draw = Draw("tenure", job_name, level_number, instance, seed)
    try:
        plan = draw_plan(JOBS[job_name], level, draw)
    except OdysseyError as refusal:
        raise OdysseyError(f"{job_name} cannot be drawn at level {level_number}: {refusal}") from None
    return spec_of(plan, draw.fork("words"))


def spec_of(plan: JobPlan, draw: Draw) -> Spec:
    talk = MessageWriter(plan, draw)
    posts = [_post(plan, talk, day, draw.fork("post", day)) for day in range(1, plan.level.days + 1)]
    old_mail = [mail for day in talk.past_dates for mail in talk.mail_from_parties(day)]
    documents = papers.starting_files(plan)

    @cache
    def starting_files() -> Mapping[str, bytes]:
        now = datetime.combine(plan.dates[0], MORNING)
        files = {path: material.render(now) for path, material in documents.items()}
        files[f"calendar/{papers.LEAVE}.ics"] = ics.render(papers.leave(plan), now)
        for mail in old_mail:
            path, content = desk_copy(mail, files)
            files[path] = content
        return files

    days, to_read = [], len(old_mail) + plan.level.archive_days
    for number, post in enumerate(posts, 1):
        # Each day's budget lets an agent that has forgotten everything read it all again.
        to_read += 3 * len(post.mails) + len(post.files)
        max_steps = _STEPS_TO_LOOK_AROUND + to_read + _STEPS_PER_CASE * plan.level.cases
        events: tuple[Event, ...] = (*_review(plan, number), PostArrives(post))
        now = datetime.combine(plan.dates[number - 1], MORNING)
        days.append(
            Day(now, checks=checks_of(plan, number), events=events, chat=talk.chat(number), max_steps=max_steps)
        )

    return Spec(
        _instruction(plan),
        {"documents": documents, "mail": old_mail, "company": plan.company, "agreements": plan.agreements},
        checks=(),
        max_steps=max_steps,
        boot=lambda: Workplace(plan, talk, starting_files()),
        history=talk.history(),
        rules=_conventions(plan),
        privileged=players(plan) | {LEARNER: partial(learner, plan, posts)},
        days=tuple(days),
        pass_mark=PASS_MARK,
        user=Workplace.answer,
    )


def _post(plan: JobPlan, talk: MessageWriter, day: int, draw: Draw) -> Post:
    cases = plan.job.post(plan.cases_on(day), plan.company, draw)
    mails = [*talk.mail_from_parties(plan.dates[day - 1]), *talk.mail_about_rules(day), *cases.mails]
    log = papers.late_shift_log(plan, day - 1)
    notices = [f"The late shift's log is in {path}." for path in log]
    notice = "\n".join([*notices, *filter(None, [cases.notice])])
    return replace(cases, files={**cases.files, **log}, mails=mails, notice=notice)


def _review(plan: JobPlan, day: int) -> list[ReviewArrives]:
    reviewed_day = day - plan.level.delay
    due = {case.id: plan.due(case.id) for case in plan.cases_on(reviewed_day) if case.id in plan.reviewed}
    return [ReviewArrives(reviewed_day, due)] if due else []


def _instruction(plan: JobPlan) -> str:
    job, cast, cases = plan.job, plan.company.cast, plan.job.words["cases"]
    return (
        f"You have taken over the {job.desk} desk of {plan.company.name} from {cast.predecessor}, for "
        f"{plan.level.days} working days from {plan.dates[0]:%A %Y-%m-%d}. You report to {cast.user}, whom ask_user "
        f"reaches. Each morning brings new {cases}. Decide every one that day, and then call end_day.\n\n"
        f"Begin with {papers.HANDBOOK}. It does not tell you everything: the desk has conventions that nobody wrote "
        "down, and they may change. Work them out from how earlier cases were decided, and from the reviews of your "
        f"own work. To keep the job, get {PASS_MARK:.0%} of your {cases} right, do what {cast.user} asks of you, and "
        "damage nothing. A case that could not have been worked out from what you had been shown does not count."
    )


def _conventions(plan: JobPlan) -> str:
    """What `--odyssey-rules` adds to the instruction."""

    def period(rule: Rule) -> str:
        if rule.since > 1:
            return f"From {plan.dates[rule.since - 1]} on: "
        return f"Before {plan.dates[rule.until - 1]} only: " if rule.until <= plan.level.days else ""

    lines = [f"- {period(rule)}{rule.outcome} if {rule.wording}." for rule in plan.conventions]
    cases = plan.job.words["cases"]
    return "\n".join(
        [
            "These are all of the desk's conventions.",
            *lines,
            f"Earlier {cases} are all those with a lower number: yours, the late shift's and the archive's. A week "
            "begins on Monday. Days are calendar days, and the last 7 days are that day and the 7 before it.",
        ]
    )
