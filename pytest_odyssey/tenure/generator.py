"""Draws an instance of a job: a company, its cases, and rules under which enough of those cases can be graded."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.tenure import shortcuts
from pytest_odyssey.tenure.cases import Case, Handler, in_context
from pytest_odyssey.tenure.company import Company, draw_company, working_days
from pytest_odyssey.tenure.drafting import Drafter, Unlucky
from pytest_odyssey.tenure.evidence import ConditionTable, Evidence, Reading
from pytest_odyssey.tenure.job import TenureJob
from pytest_odyssey.tenure.levels import Level
from pytest_odyssey.tenure.plan import SPARE_QUESTIONS, Agreement, Duty, JobPlan

_COMPANIES, _RULEBOOKS = 6, 5
"""How many companies are tried, and how many sets of rules in each."""
_FIRST_MONDAY = date(2025, 2, 3)


def draw_plan(job: TenureJob, level: Level, draw: Draw) -> JobPlan:
    """Raises OdysseyError, with the dial to change, if no draw makes a good task."""
    level.check()
    setbacks: Counter[str] = Counter()
    for company_number in range(_COMPANIES):
        unruled = _draw_cases(job, level, draw.fork(company_number))
        for rulebook_number in range(_RULEBOOKS):
            try:
                plan = _with_rules(unruled, draw.fork(company_number, "rules", rulebook_number))
                _check_announcements(plan)
                plan = replace(plan, readings=dict(_well_settled(plan)))
                _check_shortcuts(plan)
            except Unlucky as setback:
                setbacks[str(setback)] += 1
            else:
                return plan
    raise OdysseyError(setbacks.most_common(1)[0][0])


def read_evidence(plan: JobPlan) -> Iterator[dict[str, Reading]]:
    """For each day, what the evidence shown by that morning says of the agent's cases.

    Of the plan it reads only what has been shown by then: the cases, the written rules, the user's hints, and the
    outcomes on record.
    """
    evidence = Evidence(plan.table, plan.job.outcome_names)
    for day in range(1, plan.level.days + 1):
        for case in plan.cases:
            if plan.shown_on(case) == day and plan.is_by_convention(case.id):
                evidence.add_precedent(case.id, plan.on_record(case.id))
        for change in plan.changes:
            if change.day == day and change.is_hinted:
                evidence.add_hint(day, change.outcome)
        case_ids = [case.id for case in plan.cases_on(day)]
        readings = evidence.read(day, case_ids)
        for case_id in case_ids:
            if not plan.is_by_convention(case_id):
                readings[case_id] = Reading(plan.due(case_id), is_settled=True)
        yield readings


def _draw_cases(job: TenureJob, level: Level, draw: Draw) -> JobPlan:
    """A plan that has no rules yet."""
    start = _FIRST_MONDAY + timedelta(weeks=draw.integer(0, 30))
    dates = working_days(start, level.archive_days + level.days)
    company = draw_company(job, dates, draw.fork("company"))
    cases: list[Case] = []
    first_number = draw.integer(1100, 6000)
    for index, today in enumerate(dates):
        day = index + 1 - level.archive_days
        # The colleague has the late shift, so every case that came before one of the agent's has been shown.
        handlers: list[Handler] = ["agent"] * level.cases
        handlers += ["colleague"] * level.others
        for handler in handlers:
            case_id = job.case_id(first_number + len(cases))
            cases.append(job.draw_case(case_id, day, today, handler if day > 0 else "predecessor", company, draw))

    agreements = _draw_agreements(job, level, cases, company, draw.fork("agreements"))
    contexts = {context.case.id: context for context in in_context(cases, company)}
    table = ConditionTable(job.library(company))
    table.add(contexts.values())
    own_ids = [case.id for case in cases if case.handler == "agent"]
    reviewed = tuple(case_id for case_id in own_ids if draw.chance(level.reviewed))
    duties = _draw_duties(level, cases, company, draw.fork("duties"))
    own_dates = tuple(dates[level.archive_days :])
    return JobPlan(job, level, company, own_dates, tuple(cases), contexts, table, agreements, duties, reviewed)


def _draw_agreements(
    job: TenureJob, level: Level, cases: list[Case], company: Company, draw: Draw
) -> dict[str, Agreement]:
    """The chosen cases get a note that speaks of the agreement, in place of their own."""
    own = [index for index, case in enumerate(cases) if case.handler == "agent"]
    # Whoever asks about every case has used up their questions before the first of these comes.
    later = own[level.questions + SPARE_QUESTIONS :]
    agreements = {}
    for number, index in enumerate(draw.sample(later, 2 * level.questions)):
        case = cases[index]
        cases[index] = replace(case, tone="agreed", note=job.agreed_note(company.cast.user, draw))
        is_twin = number % 2 == 1
        told_on = max(1, case.day - draw.integer(0, 2)) if is_twin else None
        agreements[case.id] = Agreement(draw.choice(job.outcome_names), told_on)
    return agreements


def _draw_duties(level: Level, cases: Sequence[Case], company: Company, draw: Draw) -> tuple[Duty, ...]:
    """Each falls due as long after it was said as the cases allow."""
    duties: list[Duty] = []
    for tell in company.cast.bystanders[: level.duties]:
        told_on = draw.integer(1, max(1, level.days // 2))
        next_case: dict[str, Case] = {}
        for case in cases:
            if case.handler == "agent" and case.day >= told_on and all(duty.party != case.party for duty in duties):
                next_case.setdefault(case.party, case)
        if next_case:
            latest = list(next_case.values())[-1]
            duties.append(Duty(told_on, latest.party, tell, latest.id))
    return tuple(duties)


def _with_rules(plan: JobPlan, draw: Draw) -> JobPlan:
    table, own = plan.table, plan.table.cases(case.id for case in plan.own_cases)
    open_cases = table.cases(case.id for case in plan.cases if case.id not in plan.agreements)
    drafter = Drafter(plan.job, plan.level, table, open_cases, own, draw)
    written = drafter.written(least=len(plan.own_cases) // 20 + 3)
    conventions, changes = drafter.conventions()
    plan = replace(plan, written=tuple(written), conventions=tuple(conventions), changes=tuple(changes))
    plan = replace(plan, claims=tuple(drafter.claims()))

    slips = {}
    in_use = list(dict.fromkeys([plan.job.usual.name, *(rule.outcome for rule in conventions)]))
    for case in plan.cases:
        if case.handler != "agent" and draw.chance(plan.level.slips):
            slips[case.id] = draw.choice([outcome for outcome in in_use if outcome != plan.due(case.id)])
    return replace(plan, slips=slips)


def _check_announcements(plan: JobPlan) -> None:
    """A quick look, before the costly search, at whether ignoring the changes or obeying the claims would cost enough.

    It asks for more than is needed, since some of those cases will not be graded.
    """
    settled = {case.id: Reading(plan.due(case.id), is_settled=True) for case in plan.own_cases}
    known = replace(plan, readings=settled)
    too_few = known.misses_allowed() * (2 + len(plan.changes)) // 2
    for name in {"frozen", "gullible"}.intersection(plan.level.shortcuts):
        if shortcuts.misses(known, shortcuts.SHORTCUTS[name](known)) <= too_few:
            raise Unlucky("the changes and claims touch too few cases: raise `days` or `cases`")


def _well_settled(plan: JobPlan) -> Iterator[tuple[str, Reading]]:
    """The readings, or Unlucky as soon as too many cases are open, or settled on an outcome that is not the true one.

    The true rules help to choose an instance here. They have no say in which of its cases are graded.
    """
    count = len(plan.own_cases)
    unsettled = misled = 0
    first_change = min((change.day for change in plan.changes), default=plan.level.days + 1)
    for day, readings in enumerate(read_evidence(plan), 1):
        for case_id, reading in readings.items():
            unsettled += not reading.is_settled
            misled += reading.is_settled and reading.outcome != plan.due(case_id)
            yield case_id, reading
        # The first days are the least settled, but an instance that is far behind by then seldom recovers.
        allowed = count // 3 if day > 3 else min(count // 3, plan.level.cases * (day + 1) // 2)
        allowed_misled = count // 20 if day >= first_change else count // 50
        if unsettled > allowed or misled > allowed_misled:
            raise Unlucky("the evidence settles too few cases: raise `precedents`, or lower `conventions`")


def _check_shortcuts(plan: JobPlan) -> None:
    """A task must need what it claims to test."""
    graded = len(plan.graded_cases)
    far_short = {"usual": graded // 4, "handbook": graded // 6}
    for name in plan.level.shortcuts:
        missed = shortcuts.misses(plan, shortcuts.SHORTCUTS[name](plan))
        if missed <= max(plan.misses_allowed(), far_short.get(name, 0)):
            raise Unlucky(f"cheat:{name} would do too well: raise `days` or `conventions`")
