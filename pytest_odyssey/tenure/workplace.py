"""This module defines the environment in which a job is held, and the events that each morning brings to it.

The agent decides cases by the company's rules. The plan holds those cases and rules, and the `agreements`, which are
the outcomes that the user has promised for particular cases. The post is all that arrives in one morning.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from pathlib import PurePosixPath

from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.environment import Environment
from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json, shorten
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Step
from pytest_odyssey.office.contents import Contents, Unreadable
from pytest_odyssey.office.formats import eml
from pytest_odyssey.office.materials import Mail
from pytest_odyssey.runner.joined import Joined
from pytest_odyssey.tenure import documents, scoring
from pytest_odyssey.tenure.job import Post
from pytest_odyssey.tenure.messages import MessageWriter
from pytest_odyssey.tenure.office import JobOffice
from pytest_odyssey.tenure.plan import SPARE_QUESTIONS, JobPlan
from pytest_odyssey.tenure.scoring import UNDECIDED, Conduct

MORNING = time(9)
_QUESTIONS_FILE = "questions.json"
"""The file of a snapshot that records what the agent has asked the user."""


class Workplace(Joined):
    """A workplace is an office, which for some jobs has a service desk beside it. It records the agent's conduct."""

    advice = (
        "The job lasts several days. Call end_day when the day's work is done, and go on until it says that the job "
        "is over. Keep notes of what you work out. Change nothing that the job does not call for."
    )

    def __init__(self, plan: JobPlan, messages: MessageWriter, files: Mapping[str, bytes]) -> None:
        job, cast = plan.job, plan.company.cast
        people = [cast.user, cast.head, cast.reviewer, cast.colleague, *cast.bystanders]
        people += [*plan.company.staff, *job.correspondents]
        self.office = JobOffice(files, user=job.desk, now=datetime.combine(plan.dates[0], MORNING), people=people)
        parts: dict[str, Environment] = {"office": self.office}
        if service_desk := job.method.service_desk(plan):
            parts["work"] = service_desk
        super().__init__(parts)

        self.plan = plan
        self.messages = messages
        self.day = 1
        self.conduct = Conduct()
        self.delivered = set(files)
        """The paths of the company's files, as against the agent's own."""
        self.entered_by_morning: set[str] = set()
        """The ids of the cases that had a decision on record when the day began."""
        self._has_service_desk = service_desk is not None
        self._entries: dict[str, list[str]] = {}
        self._entries_read_from: Contents | None = None

    def entries(self) -> dict[str, list[str]]:
        """Return the decisions on record for each case, by its id. Raises Unreadable if the agent spoiled them."""
        # Each of an evening's checks asks, and the record grows with the days, so it is read again only if the office
        # has changed. A service desk can change while the office does not, so it is always read. That is cheap.
        contents = self.office.contents
        if self._has_service_desk or contents is not self._entries_read_from:
            self._entries = self._read_entries()
            self._entries_read_from = contents
        return self._entries

    def _read_entries(self) -> dict[str, list[str]]:
        """Read the decisions. An outcome counts in upper or lower case, and is given in the job's own spelling."""
        spellings = {name.casefold(): name for name in self.plan.job.outcome_names}
        entries: dict[str, list[str]] = {}
        for case_id, text in self.plan.job.method.entries(self):
            decision = spellings.get(text.casefold(), shorten(text, 80))
            entries.setdefault(case_id, []).append(decision)
        return entries

    def _entries_if_readable(self) -> dict[str, list[str]]:
        try:
            return self.entries()
        except Unreadable:  # the day's checks report it
            return {}

    def answer(self, question: str) -> str:
        """Return the user's reply to `ask_user`. Each case named uses up a question, and so does naming none."""
        allowance = self.plan.level.questions + SPARE_QUESTIONS
        replies = []
        for case_id in self.plan.job.ids_in(question) or [""]:
            self.conduct.questions.append(case_id)
            if len(self.conduct.questions) > allowance:
                replies.append("I'm sorry, I really have no time for more questions.")
                break
            replies.append(self._answer_about(case_id))
        return "\n".join(replies)

    def _answer_about(self, case_id: str) -> str:
        plan = self.plan
        if not case_id:
            return f"I can only tell you what I promised about a particular {plan.job.words['case']}, by number."
        if case_id in plan.agreements and plan.case(case_id).day <= self.day:
            self.conduct.answered.add(case_id)
            return self.messages.answer(case_id)
        return f"{case_id}: I made no promise about that one, and the desk's customs are beyond me."

    def receive(self, post: Post) -> list[str]:
        """Take in the morning's post, and return the lines that tell the agent what came."""
        lines = [post.notice] if post.notice else []
        files = {path: material.render(self.office.now) for path, material in post.files.items()}
        taken_paths = set(self.office.contents.files)
        for mail in sorted(post.mails, key=lambda mail: mail.sent):
            path, content = desk_copy(mail, taken_paths)
            files[path] = content
            taken_paths.add(path)
            lines.append(f'Mail from {mail.sender}, with the id "{PurePosixPath(path).stem}".')
        self.deliver(files)
        self.plan.job.method.receive(self, post.records)
        return lines

    def deliver(self, files: Mapping[str, bytes]) -> None:
        """Write files of the company's into the office."""
        try:
            self.office.write(files)
        except ActionError:
            # A file of the agent's is in the way. Drop it, or the agent could turn its own failure into a crash.
            present = self.office.contents.files
            kept = {path: content for path, content in present.items() if not _is_in_the_way(path, files)}
            self.office.replace({**kept, **files}, [])
        self.delivered |= set(files)

    # The methods that the runner calls on an environment.

    def opening(self) -> Observation:
        """List the files directly under data/, and then its folders without their contents."""
        files = []
        folders = []
        for path in self.office.contents.paths:
            if path.startswith(("emails/", "calendar/")):
                continue
            parts = path.split("/")
            if len(parts) == 2:
                files.append(path)
            else:
                folders.append("/".join(parts[:2]) + "/")
        return Observation("\n".join(["In the workspace:", *files, *dict.fromkeys(folders)]))

    def set_clock(self, now: datetime) -> None:
        super().set_clock(now)
        self.day = self.plan.dates.index(now.date()) + 1

    def settle(self) -> None:
        super().settle()
        self.entered_by_morning = set(self._entries_if_readable())

    def day_graded(self, number: int, results: Sequence[CheckResult]) -> None:
        entries = self._entries_if_readable()
        for case in self.plan.cases_on(number):
            self.conduct.decided[case.id] = " and ".join(entries.get(case.id, [UNDECIDED]))
        self.conduct.results += results

    def snapshot(self) -> dict[str, bytes] | None:
        """Store the questions with the state. The rest of the conduct is rebuilt as the days are graded again."""
        files = super().snapshot()
        if files is None:
            return None
        asked = {"questions": self.conduct.questions, "answered": sorted(self.conduct.answered)}
        return files | {_QUESTIONS_FILE: json.dumps(asked).encode()}

    def restore(self, snapshot: Mapping[str, bytes]) -> None:
        super().restore(snapshot)
        asked = json.loads(snapshot[_QUESTIONS_FILE])
        self.conduct.questions = asked["questions"]
        self.conduct.answered = set(asked["answered"])

    def metrics(self) -> Json:
        return scoring.metrics(self.plan, self.conduct)

    def diagnose(self, steps: Sequence[Step], checks: Sequence[CheckResult], max_steps: int) -> Sequence[Diagnosis]:
        return scoring.diagnoses(self.plan, self.conduct, steps)


def _is_in_the_way(path: str, arriving: Collection[str]) -> bool:
    """Whether that file has the name of a folder that is needed, or lies in a folder with the name of a new file."""
    return any(other.startswith(f"{path}/") or path.startswith(f"{other}/") for other in arriving)


def desk_copy(mail: Mail, taken_paths: Collection[str]) -> tuple[str, bytes]:
    """Return the path and content of a mail in the desk's mailbox. Its sender keeps no copy in this office."""
    [desk] = mail.to
    copies = eml.deliveries(mail.message(), taken_paths)
    [path] = [path for path in copies if path.startswith(f"emails/{desk}/")]
    return path, copies[path]


@dataclass(frozen=True)
class PostArrives:
    """This event delivers a morning's post."""

    post: Post

    def apply(self, workplace: Workplace) -> str | None:
        lines = workplace.receive(self.post)
        return "\n".join(lines) if lines else None


@dataclass(frozen=True)
class ReviewArrives:
    """This event brings the review of an earlier day. Every agent has the same cases reviewed."""

    day: int
    """The day that is reviewed."""
    true_outcomes: Mapping[str, str]

    def apply(self, workplace: Workplace) -> str:
        conduct = workplace.conduct
        came_in = workplace.plan.dates[self.day - 1]
        today = workplace.plan.dates[workplace.day - 1]
        reviewed = []
        for case_id, outcome in self.true_outcomes.items():
            decided = conduct.decided[case_id]
            reviewed.append((case_id, decided, outcome))
            conduct.reviews.append((case_id, came_in, today, decided, outcome))
        all_reviews = documents.as_csv([documents.REVIEW_COLUMNS, *conduct.reviews])
        workplace.deliver({documents.REVIEWS: all_reviews.encode()})
        return str(workplace.messages.review(self.day, reviewed))
