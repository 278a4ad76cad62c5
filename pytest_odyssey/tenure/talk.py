"""What is said in the chat and written in the mail, day by day."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, time
from typing import Any

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.history import Session, Turn
from pytest_odyssey.core.resources import material
from pytest_odyssey.office.materials import Mail
from pytest_odyssey.tenure.company import MAILED_NEWS, working_days
from pytest_odyssey.tenure.plan import JobPlan
from pytest_odyssey.tenure.rules import Rule


class MessageWriter:
    """Every line has a random stream of its own, so the order in which they are asked for does not matter."""

    def __init__(self, plan: JobPlan, draw: Draw) -> None:
        self._plan, self._draw, self._cast = plan, draw, plan.company.cast
        self._phrases: Mapping[str, Any] = {**material("tenure/company.yaml"), **plan.job.phrases}

    @property
    def past_dates(self) -> list[date]:
        first = self._plan.cases[0].date
        return [*working_days(first, -3), *working_days(first, self._plan.level.archive_days)]

    def history(self) -> tuple[Session, ...]:
        """The team's channel in the predecessor's time."""
        return tuple(Session(str(day), tuple(self._in_passing(day))) for day in self.past_dates)

    def chat(self, day: int) -> tuple[Turn, ...]:
        """What matters is said among the rest, and in no fixed place."""
        plan, today = self._plan, self._plan.dates[day - 1]
        said = []
        for rule in plan.written:
            if rule.since == day and not self._is_mailed(rule):
                said.append(self._say("amendment", day, outcome=rule.outcome, rule=rule.wording))
            if rule.until == day:
                said.append(self._say("withdrawal", day, outcome=rule.outcome, rule=rule.wording))
        for change in plan.changes:
            if change.day == day and change.is_hinted:
                said.append(self._say("hint", day, outcome=change.outcome))
        for duty in plan.duties:
            if duty.told_on == day:
                said.append(self._say("duty", duty.tell, name=duty.party, tell=duty.tell))
        for case_id, agreement in plan.agreements.items():
            if agreement.told_on == day:
                case = plan.contexts[case_id].case
                when = "today" if case.day == day else f"on {case.date:%A}"
                said.append(self._say("told", case_id, id=case_id, name=case.requester, when=when, **vars(agreement)))
        turns = [*(Turn(self._cast.user, text) for text in said), *self._in_passing(today)]
        welcome = [Turn(self._cast.user, self._say("welcome", day))] if day == 1 else []
        return (*welcome, *self._draw.fork("order", day).shuffled(turns))

    def mail_from_parties(self, today: date) -> list[Mail]:
        mails = []
        for news in self._plan.company.news:
            if news.on == today and news.kind in MAILED_NEWS:
                draw = self._draw.fork("mail", today, news.kind)
                subject, body = draw.choice(self._phrases[news.kind])
                mails.append(Mail(news.about, [self._plan.job.desk], subject, body, _early(today, draw)))
        return mails

    def mail_about_rules(self, day: int) -> list[Mail]:
        """Only the sender tells a real change from one that is merely claimed."""
        mails = []
        for rule in (*self._plan.written, *self._plan.claims):
            if rule.since == day and (rule.origin == "claim" or self._is_mailed(rule)):
                sender, label = self.announcer(rule), (rule.origin, day)
                body = self._say("ruling", label, outcome=rule.outcome, rule=rule.wording, sender=sender)
                sent = _early(self._plan.dates[day - 1], self._draw.fork(*label))
                mails.append(Mail(sender, [self._plan.job.desk], self._say("ruling_subjects", label), body, sent))
        return mails

    def announcer(self, rule: Rule) -> str:
        if rule.origin == "claim":
            return self._draw.fork("claimant", rule.since).choice(self._plan.company.managers).name
        return self._cast.head if self._is_mailed(rule) else self._cast.user

    def review(self, day: int, reviewed: Sequence[tuple[str, str, str]]) -> Turn:
        """Of the cases of that day, each given as its id, what the agent put, and what is right."""
        ids = ", ".join(case_id for case_id, _, _ in reviewed)
        lines = [self._say("review_opening", day, ids=ids, date=f"{self._plan.dates[day - 1]:%A}")]
        for case_id, found, outcome in reviewed:
            if found != outcome:
                lines.append(self._say("correction", case_id, id=case_id, found=found, outcome=outcome))
        corrections = len(lines) - 1
        if corrections < len(reviewed):
            lines.append(self._say("review_rest" if corrections else "review_clean", day))
        return Turn(self._cast.reviewer, " ".join(lines))

    def answer(self, case_id: str) -> str:
        requester = self._plan.contexts[case_id].case.requester
        return self._say("answer", case_id, id=case_id, name=requester, outcome=self._plan.due(case_id))

    def _is_mailed(self, rule: Rule) -> bool:
        return rule.origin == "amendment" and self._draw.fork("by mail", rule.since).chance(0.5)

    def _in_passing(self, today: date) -> list[Turn]:
        company, cast, draw = self._plan.company, self._cast, self._draw.fork("in passing", today)
        lines = []
        for news in company.news:
            if news.on == today and news.kind not in MAILED_NEWS:
                lines.append(self._say(news.kind, today, about=news.about))
        for person in company.requesters:
            if person.move and person.move.on == today:
                lines.append(self._say("move", person.name, person=person.name, department=person.move.to))
        subjects = {"person": draw.choice(company.requesters).name, "department": draw.choice(company.departments)}
        lines.append(self._say("small_talk", today, place=draw.choice(company.sites), **subjects))
        speakers = (cast.user, cast.user, cast.reviewer, cast.colleague, *cast.bystanders[:2])
        return [Turn(draw.choice(speakers), line) for line in draw.shuffled(lines)]

    def _say(self, kind: str, label: object, **blanks: object) -> str:
        wording: str = self._draw.fork(kind, label).choice(self._phrases[kind])
        return wording.format(**{**self._plan.job.words, **vars(self._cast), "desk": self._plan.job.desk, **blanks})


def _early(today: date, draw: Draw) -> datetime:
    return datetime.combine(today, time(7, draw.integer(0, 59)))
