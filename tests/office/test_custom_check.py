"""A new kind of check, written in one file with its scenario, is solved by the oracles and mutated by the audit."""

from dataclasses import dataclass

from pytest_odyssey.core.options import Options
from pytest_odyssey.grading.audit.trial import audit_task
from pytest_odyssey.grading.mutation import Mutation
from pytest_odyssey.office.authoring import Content, Job, dollars, scenario
from pytest_odyssey.office.checks import CustomCheck
from pytest_odyssey.office.checks.mutant import Mutant
from pytest_odyssey.office.checks.text import problems_in
from pytest_odyssey.office.tasks import task_of

STAMP = "-- end of note --"


@dataclass(frozen=True)
class Stamped(CustomCheck):
    """This check wants a text file that carries the content, and whose last line is the stamp."""

    tag = "Stamped"

    path: str
    content: Content

    def problems(self, office):
        text = office.contents.text(self.path).strip()
        if not text.endswith(STAMP):
            yield f"{self.path}: wanted the stamp at the end, found none"
        yield from problems_in(text.removesuffix(STAMP), self.path, self.content, office, has_title=True)

    def solve(self, episode, start, text):
        episode.call("files_write", file_path=self.path, contents=f"{text}\n{STAMP}")

    def mutations(self, solved):
        state = Mutant.of(solved)
        unstamped = state.contents.text(self.path).replace(STAMP, "")
        yield Mutation("no stamp", state.with_text(self.path, unstamped))


class BlindToTheStamp(Stamped):
    def problems(self, office):
        return (problem for problem in super().problems(office) if "stamp" not in problem)


def audit(check_type):
    @scenario(apps=("word",), cases=("only",))
    def fee_note(world):
        world.say("The venue's fee is *$120*.")
        check = check_type("the note is stamped", "data/note.txt", Content({"Fee": dollars(120)}))
        return Job(f'Write data/note.txt with a line "Fee", and end it with "{STAMP}".', "the venue", [check])

    task = task_of("mine", fee_note, number=1, seed=0, tokens=1000)
    return audit_task(task, task.build(), Options())


def test_both_oracles_meet_it_and_no_cheat_does():
    finding = audit(Stamped)
    assert finding.flaws == []
    assert finding.verdicts["oracle"] == finding.verdicts["oracle:alternative"] == "passed"
    assert finding.verdicts["cheat:junk"] == finding.verdicts["cheat:candidates"] == "failed"


def test_the_audit_reports_a_mutation_that_it_lets_through():
    (flaw,) = audit(BlindToTheStamp).flaws
    assert 'the check "the note is stamped" lets through work undone or wrong (no stamp)' in flaw
