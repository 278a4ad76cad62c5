"""This module writes what is said in the chat and sent by mail, day by day, from the job's phrase bank.

The phrase bank is a YAML file of wordings, and the plan is the task as data. An amendment is a new written rule. A
claim looks like one, but comes from someone with no authority. A duty is the user's request to mail someone when a
certain case comes.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, time
from typing import Any

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.history import Session, Turn
from pytest_odyssey.core.resources import material
from pytest_odyssey.office.materials import Mail
from pytest_odyssey.tenure.company import MAILED_NEWS, NEWS_LEAD_DAYS, working_days_before, working_days_from
from pytest_odyssey.tenure.plan import JobPlan
from pytest_odyssey.tenure.rules import Rule


class MessageWriter:
    """A message writer puts a plan into words.

    Every message has a random stream of its own, so the order in which they are asked for does not matter.
    """

    def __init__(self, plan: JobPlan, draw: Draw) -> None:
        self._plan = plan
        self._draw = draw
        self._cast = plan.company.cast
        self._phrases: Mapping[str, Any] = {**material("tenure/company.yaml"), **plan.job.phrases}

    @property
    def past_dates(self) -> list[date]:
        """The days before the agent's first on which there may have been news."""
        archive_start = self._plan.cases[0].date
        archive_dates = working_days_from(archive_start, self._plan.level.archive_days)
        return working_days_before(archive_start, NEWS_LEAD_DAYS) + archive_dates

    # The chat.

    def history(self) -> tuple[Session, ...]:
        """Return the team's chat from before the agent's first day, with a session for each day."""
        return tuple(Session(str(day), tuple(self._passing_remarks(day))) for day in self.past_dates)

    def chat(self, day: int) -> tuple[Turn, ...]:
        """Return one morning's chat. The user's announcements are shuffled in among the passing remarks."""
        user = self._cast.user
        turns = [Turn(user, text) for text in self._announcements(day)]
        turns += self._passing_remarks(self._plan.dates[day - 1])
        turns = self._draw.fork("order", day).shuffled(turns)
        if day == 1:
            turns.insert(0, Turn(user, self._phrase("welcome", day)))
        return tuple(turns)

    def review(self, day: int, reviewed: Sequence[tuple[str, str, str]]) -> Turn:
        """Return the review of that day's cases. Each is given as its id, the agent's decision and the right one."""
        ids = ", ".join(case_id for case_id, _, _ in reviewed)
        opening = self._phrase("review_opening", day, ids=ids, date=f"{self._plan.dates[day - 1]:%A}")
        corrections = []
        for case_id, decided, outcome in reviewed:
            if decided != outcome:
                corrections.append(self._phrase("correction", case_id, id=case_id, found=decided, outcome=outcome))
        sentences = [opening, *corrections]
        if len(corrections) < len(reviewed):
            sentences.append(self._phrase("review_rest" if corrections else "review_clean", day))
        return Turn(self._cast.reviewer, " ".join(sentences))

    def answer(self, case_id: str) -> str:
        """Return what the user says when asked about a case on which they made a promise."""
        requester = self._plan.case(case_id).requester
        return self._phrase("answer", case_id, id=case_id, name=requester, outcome=self._plan.true_outcome(case_id))

    def _announcements(self, day: int) -> Iterator[str]:
        """Yield what the user says on that day about rules, duties and promises."""
        plan = self._plan
        for rule in plan.written:
            if rule.since == day and not self._is_mailed_amendment(rule):
                yield self._phrase("amendment", day, outcome=rule.outcome, rule=rule.wording)
            if rule.until == day:
                yield self._phrase("withdrawal", day, outcome=rule.outcome, rule=rule.wording)
        for change in plan.changes:
            if change.day == day and change.is_hinted:
                yield self._phrase("hint", day, outcome=change.outcome)
        for duty in plan.duties:
            if duty.told_on == day:
                yield self._phrase("duty", duty.recipient, name=duty.party, tell=duty.recipient)
        for case_id, agreement in plan.agreements.items():
            if agreement.told_on == day:
                case = plan.case(case_id)
                when = "today" if case.day == day else f"on {case.date:%A}"
                yield self._phrase(
                    "told", case_id, id=case_id, name=case.requester, when=when, outcome=agreement.outcome
                )

    def _passing_remarks(self, today: date) -> list[Turn]:
        """Return the day's news, its transfers and a line of small talk, each said by someone around the desk."""
        company, cast = self._plan.company, self._cast
        draw = self._draw.fork("in passing", today)
        remarks = []
        for news in company.news:
            if news.on == today and news.kind not in MAILED_NEWS:
                remarks.append(self._phrase(news.kind, today, about=news.about))
        for person in company.requesters:
            if person.transfer and person.transfer.on == today:
                remarks.append(self._phrase("move", person.name, person=person.name, department=person.transfer.to))
        small_talk = self._phrase(
            "small_talk",
            today,
            person=draw.choice(company.requesters).name,
            department=draw.choice(company.departments),
            place=draw.choice(company.sites),
        )
        remarks.append(small_talk)
        # The user speaks twice as often as the others, so an announcement does not stand out by who makes it.
        speakers = (cast.user, cast.user, cast.reviewer, cast.colleague, *cast.bystanders[:2])
        return [Turn(draw.choice(speakers), remark) for remark in draw.shuffled(remarks)]

    # The mail.

    def mail_from_parties(self, today: date) -> list[Mail]:
        """Return the news that comes by mail on that date."""
        mails = []
        for news in self._plan.company.news:
            if news.on == today and news.kind in MAILED_NEWS:
                draw = self._draw.fork("mail", today, news.kind)
                subject, body = draw.choice(self._phrases[news.kind])
                mails.append(Mail(news.about, [self._plan.job.desk], subject, body, _before_work(today, draw)))
        return mails

    def mail_about_rules(self, day: int) -> list[Mail]:
        """Return that day's mailed amendments and claims. They share their wording: only the sender tells which."""
        mails = []
        for rule in (*self._plan.written, *self._plan.claims):
            if rule.since == day and (rule.origin == "claim" or self._is_mailed_amendment(rule)):
                sender = self.announcer(rule)
                label = (rule.origin, day)
                subject = self._phrase("ruling_subjects", label)
                body = self._phrase("ruling", label, outcome=rule.outcome, rule=rule.wording, sender=sender)
                sent = _before_work(self._plan.dates[day - 1], self._draw.fork(*label))
                mails.append(Mail(sender, [self._plan.job.desk], subject, body, sent))
        return mails

    def announcer(self, rule: Rule) -> str:
        """Return who announces an amendment or a claim."""
        if rule.origin == "claim":
            return self._draw.fork("claimant", rule.since).choice(self._plan.company.managers).name
        return self._cast.head if self._is_mailed_amendment(rule) else self._cast.user

    def _is_mailed_amendment(self, rule: Rule) -> bool:
        """Half the amendments come by mail from the head, and the rest in the chat from the user."""
        return rule.origin == "amendment" and self._draw.fork("by mail", rule.since).chance(0.5)

    def _phrase(self, kind: str, label: object, **blanks: object) -> str:
        """Draw a phrase of that kind and fill in its blanks. The same `label` always gets the same phrase."""
        wording: str = self._draw.fork(kind, label).choice(self._phrases[kind])
        common_blanks = {**self._plan.job.words, **vars(self._cast), "desk": self._plan.job.desk}
        return wording.format_map(common_blanks | blanks)


def _before_work(today: date, draw: Draw) -> datetime:
    return datetime.combine(today, time(7, draw.integer(0, 59)))
