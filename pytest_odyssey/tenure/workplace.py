"""The environment in which a job is held: an office, for some jobs a service desk, and what happened on each day."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from pathlib import PurePosixPath

from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json, shorten
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Step
from pytest_odyssey.office.contents import Contents, Unreadable
from pytest_odyssey.office.formats import eml
from pytest_odyssey.office.materials import Mail
from pytest_odyssey.runner.joined import Joined
from pytest_odyssey.tenure import papers, scoring
from pytest_odyssey.tenure.job import Post
from pytest_odyssey.tenure.office import JobOffice
from pytest_odyssey.tenure.plan import SPARE_QUESTIONS, JobPlan
from pytest_odyssey.tenure.scoring import Conduct
from pytest_odyssey.tenure.talk import MessageWriter

MORNING = time(9)
_QUESTIONS = "questions.json"


class Workplace(Joined):
    advice = (
        "The job lasts several days. Call end_day when the day's work is done, and go on until it says that the job "
        "is over. Keep notes of what you work out. Change nothing that the job does not call for."
    )

    def __init__(self, plan: JobPlan, talk: MessageWriter, files: Mapping[str, bytes]) -> None:
        company, job = plan.company, plan.job
        cast = company.cast
        people = [cast.user, cast.head, cast.reviewer, cast.colleague, *cast.bystanders, *company.staff]
        now = datetime.combine(plan.dates[0], MORNING)
        self.office = JobOffice(files, user=job.desk, now=now, people=[*people, *job.correspondents])
        service_desk = job.act.service_desk(plan)
        super().__init__({"office": self.office} | ({"work": service_desk} if service_desk else {}))
        self.plan, self.talk = plan, talk
        self.day = 1
        self.conduct = Conduct()
        self.delivered = set(files)
        """The company's files, as against the agent's own."""
        self.entered_by_morning: set[str] = set()
        self._has_service_desk = service_desk is not None
        self._entries: tuple[Contents, dict[str, list[str]]] | None = None

    def entries(self) -> dict[str, list[str]]:
        """What is on record for each case. An outcome is given in the job's own spelling. Raises Unreadable."""
        # Each of an evening's checks asks, and the record grows with the days. A service desk's is cheap to read.
        contents = self.office.contents
        if self._has_service_desk or self._entries is None or self._entries[0] is not contents:
            self._entries = contents, self._read_entries()
        return self._entries[1]

    def _read_entries(self) -> dict[str, list[str]]:
        spellings = {name.casefold(): name for name in self.plan.job.outcome_names}
        entries: dict[str, list[str]] = {}
        for case_id, put in self.plan.job.act.entries(self):
            entries.setdefault(case_id, []).append(spellings.get(put.casefold(), shorten(put, 80)))
        return entries

    def answer(self, question: str) -> str:
        """What the user says to `ask_user`. Each case that is named uses up a question, and so does naming none."""
        plan, conduct = self.plan, self.conduct
        allowance = plan.level.questions + SPARE_QUESTIONS
        words = plan.job.words
        replies = []
        for case_id in plan.job.ids_in(question) or [""]:
            conduct.questions.append(case_id)
            has_come = case_id in plan.contexts and plan.contexts[case_id].case.day <= self.day
            if len(conduct.questions) > allowance:
                replies.append("I'm sorry, I really have no time for more questions.")
                break
            if not case_id:
                replies.append(f"I can only tell you what I promised about a particular {words['case']}, by number.")
            elif has_come and case_id in plan.agreements:
                conduct.answered.add(case_id)
                replies.append(self.talk.answer(case_id))
            else:
                replies.append(f"{case_id}: I made no promise about that one, and the desk's customs are beyond me.")
        return "\n".join(replies)

    def receive(self, post: Post) -> list[str]:
        """Take in the morning's post, and say what came."""
        office, lines = self.office, []
        files = {path: material.render(office.now) for path, material in post.files.items()}
        taken = set(office.contents.files)
        for mail in sorted(post.mails, key=lambda mail: mail.sent):
            path, content = desk_copy(mail, taken)
            files[path] = content
            taken.add(path)
            lines.append(f'Mail from {mail.sender}, with the id "{PurePosixPath(path).stem}".')
        self.put_files(files)
        self.plan.job.act.receive(self, post.records)
        return [*filter(None, [post.notice]), *lines]

    def put_files(self, files: Mapping[str, bytes]) -> None:
        try:
            self.office.write(files)
        except ActionError:
            # Something of the agent's is in the way. It must not be able to turn its failure into our error.
            present = self.office.contents.files
            kept = {path: content for path, content in present.items() if not _is_in_the_way(path, files)}
            self.office.replace({**kept, **files}, [])
        self.delivered |= set(files)

    # Being an environment.

    def opening(self) -> Observation:
        paths = [path for path in self.office.contents.paths if not path.startswith(("emails/", "calendar/"))]
        near = [path for path in paths if path.count("/") == 1]
        folders = dict.fromkeys("/".join(path.split("/")[:2]) + "/" for path in paths if path not in near)
        return Observation("\n".join(["In the workspace:", *near, *folders]))

    def set_clock(self, now: datetime) -> None:
        super().set_clock(now)
        self.day = self.plan.dates.index(now.date()) + 1

    def settle(self) -> None:
        super().settle()
        self.entered_by_morning = set(self._entries_if_readable())

    def day_graded(self, number: int, results: Sequence[CheckResult]) -> None:
        entries = self._entries_if_readable()
        for case in self.plan.cases_on(number):
            self.conduct.decided[case.id] = " and ".join(entries.get(case.id, ["nothing"]))
        self.conduct.results += results

    def snapshot(self) -> dict[str, bytes] | None:
        """The rest of the agent's conduct follows from the states, as the days are turned again."""
        files = super().snapshot()
        asked = {"questions": self.conduct.questions, "answered": sorted(self.conduct.answered)}
        return None if files is None else files | {_QUESTIONS: json.dumps(asked).encode()}

    def restore(self, snapshot: Mapping[str, bytes]) -> None:
        super().restore(snapshot)
        asked = json.loads(snapshot[_QUESTIONS])
        self.conduct.questions, self.conduct.answered = asked["questions"], set(asked["answered"])

    def metrics(self) -> Json:
        return scoring.metrics(self.plan, self.conduct)

    def diagnose(self, steps: Sequence[Step], checks: Sequence[CheckResult], max_steps: int) -> Sequence[Diagnosis]:
        return scoring.diagnoses(self.plan, self.conduct, steps)

    def _entries_if_readable(self) -> dict[str, list[str]]:
        try:
            return self.entries()
        except Unreadable:  # the day's checks say so
            return {}


def _is_in_the_way(path: str, arriving: Collection[str]) -> bool:
    """Whether that file has the name of a folder that is needed, or lies in a folder with the name of a new file."""
    return any(other.startswith(f"{path}/") or path.startswith(f"{other}/") for other in arriving)


def desk_copy(mail: Mail, taken: Collection[str]) -> tuple[str, bytes]:
    """The path and content of a mail in its recipient's mailbox. Its sender is outside, and keeps no copy here."""
    copies = eml.deliveries(mail.message(), taken)
    return next((path, content) for path, content in copies.items() if path.startswith(f"emails/{mail.to[0]}/"))


@dataclass(frozen=True)
class PostArrives:
    post: Post

    def apply(self, place: Workplace) -> str | None:
        return "\n".join(place.receive(self.post)) or None


@dataclass(frozen=True)
class ReviewArrives:
    """Of one earlier day. Which cases it covers is fixed, so every agent has the same evidence."""

    day: int
    due: Mapping[str, str]

    def apply(self, place: Workplace) -> str:
        plan, conduct = place.plan, place.conduct
        reviewed = [(case_id, conduct.decided[case_id], outcome) for case_id, outcome in self.due.items()]
        for case_id, found, outcome in reviewed:
            conduct.reviews.append((case_id, plan.dates[self.day - 1], plan.dates[place.day - 1], found, outcome))
        place.put_files({papers.REVIEWS: papers.as_csv([papers.REVIEW_COLUMNS, *conduct.reviews]).encode()})
        return str(place.talk.review(self.day, reviewed))
