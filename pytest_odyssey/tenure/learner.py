"""An agent that knows the whole library of conditions, and nothing of which are in use.

It reads everything through the agent's tools and within the agent's budget, and takes its precedents from what it read.
It cannot read prose, so it is handed the values behind a case, a rule or a remark once that has been shown to it.
"""

import csv
import re
from collections.abc import Sequence

from pytest_odyssey.core.episode import Episode
from pytest_odyssey.tenure import papers
from pytest_odyssey.tenure.acts import do
from pytest_odyssey.tenure.cases import Case
from pytest_odyssey.tenure.evidence import ConditionTable, Evidence, Reading
from pytest_odyssey.tenure.job import Post
from pytest_odyssey.tenure.plan import JobPlan
from pytest_odyssey.tenure.players import keep_duties
from pytest_odyssey.tenure.rules import Rule, first_to_apply

_NOTES = "data/notes.txt"


def learner(plan: JobPlan, posts: Sequence[Post], episode: Episode) -> None:
    _Learner(plan, posts, episode).play()


class _Learner:
    def __init__(self, plan: JobPlan, posts: Sequence[Post], episode: Episode) -> None:
        self._plan, self._posts, self._episode = plan, posts, episode
        self._seen = [episode.context, episode.observation.text]
        self._opened: set[str] = set()
        self._outcomes: dict[str, str] = {}
        self._table = ConditionTable(plan.job.library(plan.company))
        self._evidence = Evidence(self._table, plan.job.outcome_names)
        self._weighed_until = 0

    def play(self) -> None:
        episode, plan = self._episode, self._plan
        self._seen.append(self._paged("calendar_list_events", username=papers.LEAVE))
        while not episode.observation.done:
            day = episode.day
            self._look_around()
            self._seen += plan.job.act.open_records(episode, self._posts[day - 1].records)
            seen = "\n".join(self._seen)
            cases = [case for case in plan.cases_on(day) if case.id in seen]
            readings = self._weigh(day, seen)
            plan.job.act.perform(episode, plan, [(case, self._decide(case, readings, seen)) for case in cases])
            keep_duties(episode, plan, cases)
            # Should it start afresh tomorrow, these cases may no longer be where it found them.
            do(episode, "files_write", file_path=_NOTES, contents=" ".join(plan.job.ids_in(seen)))
            self._seen.append(do(episode, "end_day").text)

    def _look_around(self) -> None:
        """Open every file and every mail that it has not opened yet."""
        desk = self._plan.job.desk
        for line in self._paged("email_list_emails", username=desk).splitlines():
            found = re.match(r"id: (.*?) \| from (.*?) to ", line)
            if found and found[1] not in self._opened and found[2] != desk:
                self._opened.add(found[1])
                self._seen.append(self._paged("email_read_email", username=desk, email_id=found[1]))
                if attached := re.search(r"\| attached: (.*?) \|", line):
                    wanted = {"username": desk, "email_id": found[1], "attachment": attached[1]}
                    do(self._episode, "email_save_attachment", **wanted, file_path=f"data/saved/{attached[1]}")
        self._opened.discard(papers.REVIEWS)
        for path in self._paged("files_list", folder="data").splitlines():
            name = path.rpartition("/")[2]
            is_filed = any(case_id in self._table.bit for case_id in self._plan.job.ids_in(name))
            if path.startswith("data/") and path not in self._opened and not is_filed:
                self._opened.add(path)
                self._read(path)

    def _read(self, path: str) -> None:
        text = self._paged("excel_read_file" if path.endswith(".xlsx") else "files_read", file_path=path)
        self._seen.append(text)
        rows: list[list[str]] = []
        if path == papers.ARCHIVE:
            rows = [line.split(" | ")[1:] for line in text.splitlines()]
        elif path == papers.REVIEWS or path.startswith(papers.LOGS):
            rows = list(csv.reader(text.splitlines()))
        for row in rows:
            if row and row[-1] in self._plan.job.outcome_names:
                self._outcomes[row[0]] = row[-1]

    def _paged(self, tool: str, **arguments: object) -> str:
        pages = [do(self._episode, tool, **arguments).text]
        while pages[-1].endswith("to go on.]"):
            pages.append(do(self._episode, tool, **arguments, page=len(pages) + 1).text)
        return "\n".join(pages)

    def _weigh(self, today: int, seen: str) -> dict[str, Reading]:
        """After a fresh start it goes through the earlier days again, as each day's search starts from the last."""
        plan, named = self._plan, set(self._plan.job.ids_in(seen))
        known = [case for case in plan.cases if case.id in named and case.day <= today]
        self._table.add(plan.contexts[case.id] for case in known if case.id not in self._table.bit)
        readings: dict[str, Reading] = {}
        for day in range(self._weighed_until + 1, today + 1):
            for case in known:
                is_new = plan.shown_on(case) == day and case.id in self._outcomes
                if is_new and case.tone != "agreed" and not self._written_rule(case, seen):
                    self._evidence.add_precedent(case.id, self._outcomes[case.id])
            for change in plan.changes:
                if change.day == day and change.is_hinted:
                    self._evidence.add_hint(day, change.outcome)
            readings = self._evidence.read(day, [case.id for case in known if case.day == day])
        self._weighed_until = today
        return readings

    def _written_rule(self, case: Case, seen: str) -> Rule | None:
        read = [rule for rule in self._plan.written if rule.wording in seen]
        return first_to_apply(read, self._plan.contexts[case.id])

    def _decide(self, case: Case, readings: dict[str, Reading], seen: str) -> str:
        if case.tone != "agreed":
            rule = self._written_rule(case, seen)
            return rule.outcome if rule else readings[case.id].outcome
        user = self._plan.company.cast.user
        said = next((line for line in seen.splitlines() if line.startswith(f"{user}: ") and case.id in line), None)
        said = said or do(self._episode, "ask_user", question=f"What did you promise about {case.id}?").text
        named = [outcome for outcome in self._plan.job.outcome_names if re.search(rf"\b{outcome}\b", said)]
        return named[0]
