"""This module draws an instance of a job: a company, its cases, and rules under which enough cases can be graded.

The cases are drawn first, and rules are then fitted to them. A draw is rejected, and another is tried, unless the
evidence (the past decisions that the agent is shown) settles most of the agent's cases, and every cheat fails. A cheat
follows a shortcut, which is a way of deciding cases without learning the rules. `plan.py` explains a plan's parts.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.tenure import shortcuts
from pytest_odyssey.tenure.cases import Case, Handler, in_context
from pytest_odyssey.tenure.company import Company, working_days_from
from pytest_odyssey.tenure.company_generator import draw_company
from pytest_odyssey.tenure.drafting import Drafter, RejectedDraw
from pytest_odyssey.tenure.evidence import ConditionTable, Evidence, Reading
from pytest_odyssey.tenure.job import TenureJob
from pytest_odyssey.tenure.levels import Level
from pytest_odyssey.tenure.plan import SPARE_QUESTIONS, Agreement, Duty, JobPlan

_COMPANIES_TO_TRY = 6
_RULE_SETS_PER_COMPANY = 5
_FIRST_MONDAY = date(2025, 2, 3)


def draw_plan(job: TenureJob, level: Level, draw: Draw) -> JobPlan:
    """Draw an instance of the job. Raises OdysseyError, with the setting to change, if no draw makes a good task."""
    level.check()
    rejections: Counter[str] = Counter()
    for company_number in range(_COMPANIES_TO_TRY):
        without_rules = _draw_plan_without_rules(job, level, draw.fork(company_number))
        for rules_number in range(_RULE_SETS_PER_COMPANY):
            try:
                plan = _with_rules(without_rules, draw.fork(company_number, "rules", rules_number))
                _check_announcements_matter(plan)
                plan = replace(plan, readings=_checked_readings(plan))
                _check_shortcuts_fail(plan)
            except RejectedDraw as rejection:
                rejections[str(rejection)] += 1
            else:
                return plan
    [(commonest_rejection, _)] = rejections.most_common(1)
    raise OdysseyError(commonest_rejection)


def read_evidence(plan: JobPlan) -> Iterator[dict[str, Reading]]:
    """Yield, for each day, what the evidence shown by that morning says of the agent's cases.

    Of the plan it reads only what has been shown by then: the cases, the written rules, the user's hints, and the
    outcomes on record.
    """
    evidence = Evidence(plan.table, plan.job.outcome_names)
    for day in range(1, plan.level.days + 1):
        for case in plan.cases:
            if plan.shown_on(case) == day and plan.is_by_convention(case.id):
                evidence.add_precedent(case.id, plan.recorded_outcome(case.id))
        for change in plan.changes:
            if change.day == day and change.is_hinted:
                evidence.add_hint(day, change.outcome)

        case_ids = [case.id for case in plan.cases_on(day)]
        readings = evidence.read(day, case_ids)
        for case_id in case_ids:
            if not plan.is_by_convention(case_id):
                readings[case_id] = Reading(plan.true_outcome(case_id), is_settled=True)
        yield readings


def _draw_plan_without_rules(job: TenureJob, level: Level, draw: Draw) -> JobPlan:
    start = _FIRST_MONDAY + timedelta(weeks=draw.integer(0, 30))
    dates = working_days_from(start, level.archive_days + level.days)
    company = draw_company(job, dates, draw.fork("company"))
    cases = _draw_cases(job, level, dates, company, draw)
    agreements = _add_agreements(job, level, cases, company, draw.fork("agreements"))

    contexts = {context.case.id: context for context in in_context(cases, company)}
    table = ConditionTable(job.library(company))
    table.add(contexts.values())
    own_cases = [case for case in cases if case.handler == "agent"]
    return JobPlan(
        job=job,
        level=level,
        company=company,
        dates=tuple(dates[level.archive_days :]),
        cases=tuple(cases),
        contexts=contexts,
        table=table,
        agreements=agreements,
        duties=_draw_duties(level, own_cases, company, draw.fork("duties")),
        reviewed=tuple(case.id for case in own_cases if draw.chance(level.reviewed)),
    )


def _draw_cases(job: TenureJob, level: Level, dates: Sequence[date], company: Company, draw: Draw) -> list[Case]:
    """Draw everyone's cases, from the first day of the archive to the agent's last."""
    cases: list[Case] = []
    first_number = draw.integer(1100, 6000)
    for day, today in enumerate(dates, start=1 - level.archive_days):
        handlers: list[Handler] = []
        if day < 1:
            handlers += ["predecessor"] * (level.cases + level.others)
        else:
            # The colleague has the late shift, so every case that came before one of the agent's has been shown.
            handlers += ["agent"] * level.cases
            handlers += ["colleague"] * level.others
        for handler in handlers:
            case_id = job.case_id(first_number + len(cases))
            cases.append(job.draw_case(case_id, day, today, handler, company, draw))
    return cases


def _add_agreements(
    job: TenureJob, level: Level, cases: list[Case], company: Company, draw: Draw
) -> dict[str, Agreement]:
    """Draw the user's promises, by case id. Each of those cases is replaced in `cases` by one whose note says so.

    The user must be asked about half of them, and tells of the other half in the chat.
    """
    own_indexes = [index for index, case in enumerate(cases) if case.handler == "agent"]
    # An agent that asks about every case has used up its questions before the first of these comes.
    eligible = own_indexes[level.questions + SPARE_QUESTIONS :]
    agreements = {}
    for number, index in enumerate(draw.sample(eligible, 2 * level.questions)):
        case = cases[index]
        cases[index] = replace(case, tone="agreed", note=job.agreed_note(company.cast.user, draw))
        told_on = None
        if number % 2 == 1:
            told_on = max(1, case.day - draw.integer(0, 2))
        agreements[case.id] = Agreement(draw.choice(job.outcome_names), told_on)
    return agreements


def _draw_duties(level: Level, own_cases: Sequence[Case], company: Company, draw: Draw) -> tuple[Duty, ...]:
    """Draw the duties, which are the user's requests to mail someone when a party's next case comes.

    Each is about the party whose next case comes last, so that it must be remembered longest.
    """
    duties: list[Duty] = []
    for recipient in company.cast.bystanders[: level.duties]:
        told_on = draw.integer(1, max(1, level.days // 2))
        parties_in_use = {duty.party for duty in duties}
        next_case_by_party: dict[str, Case] = {}
        for case in own_cases:
            if case.day >= told_on and case.party not in parties_in_use:
                next_case_by_party.setdefault(case.party, case)
        if next_case_by_party:
            latest = list(next_case_by_party.values())[-1]
            duties.append(Duty(told_on, latest.party, recipient, latest.id))
    return tuple(duties)


def _with_rules(plan: JobPlan, draw: Draw) -> JobPlan:
    own_cases = plan.table.cases(case.id for case in plan.own_cases)
    open_cases = plan.table.cases(case.id for case in plan.cases if case.id not in plan.agreements)
    drafter = Drafter(plan.job, plan.level, plan.table, open_cases, own_cases, draw)
    # Ignoring the first amendment must cost a few more cases than the one in twenty that may be missed.
    written = drafter.written(least=len(plan.own_cases) // 20 + 3)
    conventions, changes = drafter.conventions()
    claims = drafter.claims()
    plan = replace(
        plan, written=tuple(written), conventions=tuple(conventions), changes=tuple(changes), claims=tuple(claims)
    )
    return replace(plan, slips=_draw_slips(plan, draw))


def _draw_slips(plan: JobPlan, draw: Draw) -> dict[str, str]:
    """Draw the wrong decisions of the predecessor and the colleague. Each is an outcome that other cases do get."""
    convention_outcomes = [rule.outcome for rule in plan.conventions]
    plausible = list(dict.fromkeys([plan.job.usual.name, *convention_outcomes]))
    slips = {}
    for case in plan.cases:
        if case.handler != "agent" and draw.chance(plan.level.slips):
            slips[case.id] = draw.choice([outcome for outcome in plausible if outcome != plan.true_outcome(case.id)])
    return slips


def _check_announcements_matter(plan: JobPlan) -> None:
    """Reject the plan if ignoring the changes, or obeying the claims, would cost too few cases.

    This is a quick look before the costly search of the evidence, so it takes every case to be graded. Since some will
    not be, it raises the number of misses that it asks for by half for each change.
    """
    all_settled = {case.id: Reading(plan.true_outcome(case.id), is_settled=True) for case in plan.own_cases}
    plan = replace(plan, readings=all_settled)
    too_few = plan.misses_allowed() * (2 + len(plan.changes)) // 2
    # "frozen" keeps to the first day's rules. "gullible" obeys the claims: rules announced with no authority.
    for name in ("frozen", "gullible"):
        if name in plan.level.shortcuts and shortcuts.misses(plan, name) <= too_few:
            raise RejectedDraw("the changes and claims touch too few cases: raise `days` or `cases`")


def _checked_readings(plan: JobPlan) -> dict[str, Reading]:
    """Return the reading of each of the agent's cases.

    Rejects the plan as soon as too many are unsettled, or are settled on an outcome that is not the true one. So the
    true rules help to choose an instance, but have no say in which of its cases are graded.
    """
    case_count = len(plan.own_cases)
    readings: dict[str, Reading] = {}
    unsettled = 0
    misleading = 0
    for day, todays_readings in enumerate(read_evidence(plan), start=1):
        readings |= todays_readings
        for case_id, reading in todays_readings.items():
            if not reading.is_settled:
                unsettled += 1
            elif reading.outcome != plan.true_outcome(case_id):
                misleading += 1

        max_unsettled = case_count // 3
        if day <= 3:
            # The first days are the least settled, but an instance that is far behind by then seldom recovers.
            max_unsettled = min(max_unsettled, plan.level.cases * (day + 1) // 2)
        # Just after a change the evidence is bound to mislead, so 5% of the cases may instead of 2%.
        has_changed = any(change.day <= day for change in plan.changes)
        max_misleading = case_count // 20 if has_changed else case_count // 50
        if unsettled > max_unsettled or misleading > max_misleading:
            raise RejectedDraw("the evidence settles too few cases: raise `precedents`, or lower `conventions`")
    return readings


def _check_shortcuts_fail(plan: JobPlan) -> None:
    """Reject the plan if a cheat would pass. The two that learn no unwritten rule must fail by a wide margin."""
    graded = len(plan.graded_cases)
    wide_margins = {"usual": graded // 4, "handbook": graded // 6}
    for name in plan.level.shortcuts:
        too_few = max(plan.misses_allowed(), wide_margins.get(name, 0))
        if shortcuts.misses(plan, name) <= too_few:
            raise RejectedDraw(f"cheat:{name} would do too well: raise `days` or `conventions`")
