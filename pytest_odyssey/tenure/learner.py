"""This module is the `learner` agent, which knows the whole library of conditions but not which of them are in use.

It infers the job's unwritten rules from precedents: past cases whose outcomes it has read. It reads through the same
tools and within the same budget as any agent, so its passing shows that all the evidence can be reached. It cannot
understand prose. So once it has been shown a case, a rule or a remark, it takes the values behind that from the plan,
which is the task as data.
"""

import csv
import posixpath
import re
from collections.abc import Sequence

from pytest_odyssey.core.episode import Episode
from pytest_odyssey.tenure import documents
from pytest_odyssey.tenure.cases import Case
from pytest_odyssey.tenure.decision_methods import call_tool
from pytest_odyssey.tenure.evidence import ConditionTable, Evidence, Reading
from pytest_odyssey.tenure.job import Post
from pytest_odyssey.tenure.plan import JobPlan
from pytest_odyssey.tenure.rules import Rule, first_to_apply
from pytest_odyssey.tenure.scripted_agents import ask_about, keep_duties

_NOTES = "data/notes.txt"
# A mailbox lists a mail as "id: Invoices | from Post Room to Payables | ... | attached: scan.pdf | ...".
_LISTED_MAIL = re.compile(r"id: (?P<id>.*?) \| from (?P<sender>.*?) to ")
_LISTED_ATTACHMENT = re.compile(r"\| attached: (?P<name>.*?) \|")
_MORE_PAGES = "to go on.]"
"""How a tool's text ends if it has another page."""


def learner(plan: JobPlan, posts: Sequence[Post], episode: Episode) -> None:
    """Play the episode. `posts` holds what arrives on each morning: files, mails or service desk records."""
    _Learner(plan, posts, episode).play()


class _Learner:
    def __init__(self, plan: JobPlan, posts: Sequence[Post], episode: Episode) -> None:
        self._plan = plan
        self._posts = posts
        self._episode = episode
        self._texts = [episode.context, episode.observation.text]
        """All that it has read."""
        self._opened: set[str] = set()
        """The ids of the mails, and the paths of the files, that it has read."""
        self._recorded_outcomes: dict[str, str] = {}
        self._table = ConditionTable(plan.job.library(plan.company))
        self._evidence = Evidence(self._table, plan.job.outcome_names)
        self._last_day_inferred = 0

    def play(self) -> None:
        self._texts.append(self._all_pages("calendar_list_events", username=documents.LEAVE))
        while not self._episode.observation.done:
            self._work_day(self._episode.day)

    def _work_day(self, day: int) -> None:
        episode, plan = self._episode, self._plan
        self._read_new_mail()
        self._read_new_files()
        self._texts += plan.job.method.open_records(episode, self._posts[day - 1].records)
        all_text = "\n".join(self._texts)

        cases = [case for case in plan.cases_on(day) if case.id in all_text]
        readings = self._infer(day, all_text)
        decisions = [(case, self._decide(case, readings, all_text)) for case in cases]
        plan.job.method.perform(episode, plan, decisions)
        keep_duties(episode, plan, cases)

        # Note the ids of the cases seen. Tomorrow it may be started afresh, and no longer find them where they were.
        call_tool(episode, "files_write", file_path=_NOTES, contents=" ".join(plan.job.ids_in(all_text)))
        self._texts.append(call_tool(episode, "end_day").text)

    # Reading.

    def _read_new_mail(self) -> None:
        """Read each new mail to the desk, and save its attachment among the files."""
        desk = self._plan.job.desk
        for line in self._all_pages("email_list_emails", username=desk).splitlines():
            mail = _LISTED_MAIL.match(line)
            if not mail or mail["id"] in self._opened or mail["sender"] == desk:
                continue
            self._opened.add(mail["id"])
            self._texts.append(self._all_pages("email_read_email", username=desk, email_id=mail["id"]))
            if attachment := _LISTED_ATTACHMENT.search(line):
                call_tool(
                    self._episode,
                    "email_save_attachment",
                    username=desk,
                    email_id=mail["id"],
                    attachment=attachment["name"],
                    file_path=f"data/saved/{attachment['name']}",
                )

    def _read_new_files(self) -> None:
        self._opened.discard(documents.REVIEWS)  # it grows every night
        for path in self._all_pages("files_list", folder="data").splitlines():
            # A new path that names a known case is only that case's file, moved to another folder.
            case_ids = self._plan.job.ids_in(posixpath.basename(path))
            is_known_case = any(case_id in self._table.bit for case_id in case_ids)
            if path.startswith("data/") and path not in self._opened and not is_known_case:
                self._opened.add(path)
                self._read_file(path)

    def _read_file(self, path: str) -> None:
        """Read the file, and note the outcomes that it records."""
        tool = "excel_read_file" if path.endswith(".xlsx") else "files_read"
        text = self._all_pages(tool, file_path=path)
        self._texts.append(text)
        rows: list[list[str]] = []
        if path == documents.ARCHIVE:
            rows = [line.split(" | ")[1:] for line in text.splitlines()]  # without the number of the row
        elif path == documents.REVIEWS or path.startswith(documents.LOGS):
            rows = list(csv.reader(text.splitlines()))
        for row in filter(None, rows):
            case_id, outcome = row[0], row[-1]
            if outcome in self._plan.job.outcome_names:
                self._recorded_outcomes[case_id] = outcome

    def _all_pages(self, tool: str, **arguments: object) -> str:
        pages = [call_tool(self._episode, tool, **arguments).text]
        while pages[-1].endswith(_MORE_PAGES):
            pages.append(call_tool(self._episode, tool, **arguments, page=len(pages) + 1).text)
        return "\n".join(pages)

    # Deciding.

    def _infer(self, today: int, all_text: str) -> dict[str, Reading]:
        """Return what the precedents that it has read say of today's cases.

        Each day's search starts from the last one's result, so after a fresh start it goes through every day again.
        """
        plan = self._plan
        named_ids = set(plan.job.ids_in(all_text))
        known_cases = [case for case in plan.cases if case.id in named_ids and case.day <= today]
        self._table.add(plan.contexts[case.id] for case in known_cases if case.id not in self._table.bit)
        readings: dict[str, Reading] = {}
        for day in range(self._last_day_inferred + 1, today + 1):
            for case in known_cases:
                is_newly_shown = plan.shown_on(case) == day and case.id in self._recorded_outcomes
                if is_newly_shown and case.tone != "agreed" and not self._written_rule(case, all_text):
                    self._evidence.add_precedent(case.id, self._recorded_outcomes[case.id])
            for change in plan.changes:
                if change.day == day and change.is_hinted:
                    self._evidence.add_hint(day, change.outcome)
            readings = self._evidence.read(day, [case.id for case in known_cases if case.day == day])
        self._last_day_inferred = today
        return readings

    def _decide(self, case: Case, readings: dict[str, Reading], all_text: str) -> str:
        if case.tone == "agreed":  # its note says that the user promised something
            return self._promised_outcome(case, all_text)
        if rule := self._written_rule(case, all_text):
            return rule.outcome
        return readings[case.id].outcome

    def _written_rule(self, case: Case, all_text: str) -> Rule | None:
        """Return the written rule that decides the case, among those that it has read."""
        known_rules = [rule for rule in self._plan.written if rule.wording in all_text]
        return first_to_apply(known_rules, self._plan.contexts[case.id])

    def _promised_outcome(self, case: Case, all_text: str) -> str:
        """Find what the user promised in the chat, or else ask."""
        user = self._plan.company.cast.user
        mentions = [line for line in all_text.splitlines() if line.startswith(f"{user}: ") and case.id in line]
        promise = mentions[0] if mentions else ask_about(self._episode, case)
        outcomes = [outcome for outcome in self._plan.job.outcome_names if re.search(rf"\b{outcome}\b", promise)]
        return outcomes[0]
