"""Tests `odyssey audit`."""

import json
from dataclasses import replace

import pytest

from pytest_odyssey.core.options import Options
from pytest_odyssey.grading.audit.trial import audit_task
from pytest_odyssey.office.authoring import Answered, Content, Job, scenario
from pytest_odyssey.office.tasks import task_of

ONE = ("neo", "-k", "travel-refund-1")


def flaws(job, **changes):
    @scenario(apps=(), cases=("only",))
    def weak(world):
        world.say("The winner is *whoever came first*. Tell me in the line Winner: NAME.")
        return job(world)

    task = task_of("test", weak, 1, 0, 1)
    return audit_task(task, replace(task.build(), **changes), Options()).flaws


def asking(content, request="Who won?"):
    return Job(request, "the race", [Answered("the winner is named", content)])


def sound(world):
    winner, loser = world.people(2)
    return asking(Content({"Winner": winner}, omits=[loser]))


def test_a_sound_task_has_no_flaw():
    assert flaws(sound) == []


def test_a_check_that_lets_every_candidate_through_is_found():
    assert flaws(lambda world: asking(Content(says=world.people(2)[:1], only=False))) == ["cheat:candidates passes"]


def test_a_check_that_cannot_fail_is_found():
    found = flaws(lambda world: asking(Content(only=False)))
    assert {"noop passes", "cheat:junk passes"} <= set(found)
    assert found[1].startswith('the check "the winner is named" lets through work undone or wrong (undone)')


def test_a_flaw_names_its_kind_its_check_and_the_remedy():
    assert flaws(lambda world: asking(Content(says=[120, 45], only=False))) == [
        'the check "the winner is named" lets through values under each other\'s labels (120 and 45 swapped)\n'
        "To mend it, ask for labelled lines, and check them with `lines`."
    ]


def test_a_label_that_nobody_asks_for_is_found():
    found = flaws(lambda world: asking(Content({"Champion": world.people(2)[0]})))
    assert found[0] == 'the check "the winner is named" wants a line labelled "Champion", which the task never asks for'


def test_a_task_that_its_oracle_fails_is_found():
    assert flaws(lambda world: asking(Content({"Winner": 12}, omits=[12])))[0].startswith("oracle fails")


def test_a_request_that_leaks_a_fact_is_found():
    found = flaws(lambda world: replace(sound(world), request="Name whoever came first."))
    assert found == ['the request gives away "whoever came first", a hidden fact']


def test_a_cheat_that_crashes_is_a_flaw_and_no_success():
    [flaw] = flaws(sound, privileged={"cheat:broken": lambda episode: 1 / 0})
    assert flaw.startswith("cheat:broken broke: ZeroDivisionError")


def test_the_command_counts_by_agent_and_resumes(odyssey, tmp_path):
    status, first, _ = odyssey("audit", *ONE, "--json", "--report", tmp_path)
    assert status == 0
    agents = json.loads(first)["agents"]
    assert agents["oracle"] == {"attempted": 1, "passed": 1, "not_applicable": 0}
    assert agents["cheat:superseded"] == {"attempted": 1, "passed": 0, "not_applicable": 0}
    journal = tmp_path / "audit.jsonl"
    journal.write_bytes(journal.read_bytes() + b'{"task": "neo/tr')
    status, _, error = odyssey("audit", *ONE, "--report", tmp_path)
    assert (status, "--resume" in error) == (2, True)
    assert odyssey("audit", *ONE, "--seeds", "0-1", "--report", tmp_path, "--resume")[0] == 0
    assert [json.loads(line)["seed"] for line in journal.read_text().splitlines()] == [0, 1]


def test_an_audit_of_some_agents_does_not_stand_for_a_whole_one(odyssey, tmp_path):
    command = ("audit", *ONE, "--json", "--report", tmp_path)
    assert list(json.loads(odyssey(*command, "--only", "noop")[1])["agents"]) == ["noop"]
    assert json.loads(odyssey(*command, "--resume")[1])["agents"]["oracle"]["passed"] == 1


@pytest.mark.parametrize(
    "arguments", [("nowhere",), ("neo", "-k", "no-such-task"), ("neo", "--resume"), (*ONE, "--only", "orakle")]
)
def test_bad_input_gets_one_message(odyssey, arguments):
    status, output, error = odyssey("audit", *arguments)
    assert (status, output, error.count("\n")) == (2, "", 1)
