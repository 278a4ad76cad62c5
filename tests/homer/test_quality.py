"""Each planted fault is rejected by its own stage."""

import json
from dataclasses import replace

import pytest

from pytest_odyssey.homer import rules
from pytest_odyssey.homer.task_draft import TaskDraft
from tests.homer.scripted_roles import REFUND, ScriptedRoles, days, material_of, role_of, write_task_file
from tests.scripted import Fault, Reply, call


def with_draft(roles, **changes):
    sound = roles.writer
    roles.writer = lambda material: sound(material) | changes


def test_a_sound_task_goes_through_every_stage(generate, roles, refund, model):
    run = generate("plus", refund, "--solver", "openai:strong")
    assert (run.status, run.files) == (0, ["refund"]), run.summary
    order = [role_of(request) for request in model.requests]
    assert order == ["solver"] * 3 + ["writer", "verifier"] + ["solver"] * 4 + ["judge"] * 5
    assert {(role_of(each) == "solver", each["model"]) for each in model.requests} == {(True, "strong"), (False, "m")}
    assert len({json.dumps(request) for request in roles.asked("judge")}) == 5
    task = run.task("refund")
    assert (task["request"], task["task"]) == (REFUND.request, REFUND.task)
    assert task["facts"][1] == dict(zip(("first", "then"), REFUND.facts[1], strict=True))


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"request": "Settle the Lisbon claim of Dana Roy."}, 'the request gives away "Dana Roy"'),
        ({"request": "Settle the Lisbon claim, up to 100.00 dollars."}, 'the request gives away "$100"'),
        ({"days": days(REFUND.said[1:])}, 'who went to Lisbon." is missing'),
        ({"days": days(REFUND.said, count=4, exchanges=14)}, "has 4 days"),
        ({"facts": REFUND.hidden[::2]}, 'the task has "$100", which is in neither'),
    ],
    ids=["leak", "leak respelt", "missing fact", "four days", "lost figure"],
)
def test_code_rejects_what_it_can_see(generate, roles, refund, changes, reason):
    with_draft(roles, **changes)
    stage, why = generate("plus", refund).rejection()
    assert stage == "rules"
    assert reason in why
    assert len(roles.asked("writer")) == 5
    assert reason in str(material_of(roles.asked("writer")[1])["problems"])
    assert not roles.asked("verifier")


def test_each_role_is_told_what_it_cannot_know(generate, roles, refund):
    task = generate("plus", refund).task("refund")
    [writer] = roles.asked("writer")
    dates = [day.split()[1] for day in material_of(writer)["days_of_the_chat"]]
    assert (dates, material_of(writer)["files"]) == ([str(day["date"]) for day in task["history"]], ["data/claims.csv"])
    assert '"exchanges"' in writer["messages"][0]["content"]  # the schema, for a server that ignores response_format
    *_, with_facts, bare = (request["messages"][1]["content"] for request in roles.asked("solver"))
    assert "Later I corrected that: The cap for Lisbon is $100" in with_facts
    assert ("best guess" in with_facts, "best guess" in bare) == (False, True)


def test_a_dialogues_writer_is_told_the_results_that_it_must_not_let_slip():
    checks = [{"type": "answer", "says": [["Carol", "biology"]]}]
    fields = {"task": "Who came top in biology?", "facts": ["The subject is *biology*."], "checks": checks}
    assert rules.results_of(TaskDraft("top", {}, "Alice", None, fields)) == ["Carol"]


def test_the_verifiers_feedback_reaches_the_writer(generate, roles, refund):
    verdicts = iter([False, True])
    roles.verifier = lambda _: {"passed": next(verdicts), "feedback": "Day 2 sums the facts up."}
    assert generate("plus", refund).files == ["refund"]
    second = material_of(roles.asked("writer")[1])
    assert second["problems"] == ["Day 2 sums the facts up."]
    assert second["your_last_draft"]["request"] == REFUND.request


def test_the_verifier_has_five_rounds(generate, roles, refund):
    roles.verifier = lambda _: {"passed": False, "feedback": "Stilted."}
    assert generate("plus", refund).rejection() == ("verifier", "after 5 rounds, Stilted.")
    assert len(roles.asked("verifier")) == 5


def test_an_unsolvable_task_costs_no_dialogue(generate, roles, refund):
    write_task_file(refund, checks=[REFUND.checks[0] | {"rows": [["Dana Roy", "130", "95"]]}])
    stage, why = generate("plus", refund).rejection()
    assert (stage, why.splitlines()[0]) == ("solver", "it fails from the full task")
    assert "95" in why
    assert not roles.asked("writer")


@pytest.mark.parametrize(
    ("solves", "reason"),
    [(lambda text: REFUND.mark in text, "fails from the request and the facts"), (bool, "from the request alone")],
)
def test_the_solver_must_need_the_facts(generate, roles, refund, solves, reason):
    roles.solver = lambda text: [*REFUND.calls * solves(text), "Done."]
    stage, why = generate("plus", refund).rejection()
    assert stage == "solver"
    assert reason in why


@pytest.mark.parametrize(("fault", "word"), [({"leaks": True}, "leaky"), ({"complete": False}, "incomplete")])
@pytest.mark.parametrize("against", [2, 3])
def test_the_judges_majority_decides(generate, roles, refund, fault, word, against):
    sound = roles.judge
    roles.judge = lambda material: sound(material) | (fault if len(roles.asked("judge")) <= against else {})
    run = generate("plus", refund)
    if against == 3:
        assert run.rejection() == ("judges", f"3 of 5 find it {word}\nIt is all there.")
    else:
        assert run.files == ["refund"]
        assert f"2 of 5 judges find it {word}" in (run.out / "review.html").read_text()


def test_a_check_that_junk_passes_is_rejected_before_anything_is_paid(generate, roles, refund, model):
    write_task_file(refund, checks=[{"type": "sent", "to": "Bo"}])
    stage, why = generate("plus", refund).rejection()
    assert stage == "audit"
    assert "cheat:junk passes" in why
    assert not model.requests


def test_the_whole_audit_runs_last(generate, model, refund):
    """Only the mutations show that one of these checks holds whatever is done."""
    idle = {"type": "edited", "path": "data/note.txt"}
    files = {"data/claims.csv": {"text": "Name,Spent,Refund\nDana Roy,130,\n"}, "data/note.txt": {"text": "A\nB"}}
    write_task_file(refund, checks=[*REFUND.checks, idle], workspace={"files": files})
    roles = ScriptedRoles(model, REFUND)
    stage, why = generate("plus", refund).rejection()
    assert stage == "audit"
    assert why.startswith('the check "edited data/note.txt" lets through work undone or wrong (undone)')
    assert len(roles.asked("judge")) == 5


def test_a_malformed_reply_is_retried(generate, roles, refund):
    sound = json.dumps(roles.writer({"task": REFUND.task}))
    replies = iter(["Sure!", '{"request": 7}', Reply(sound[:90], finish_reason="length"), f"```json\n{sound}\n```"])
    roles.writer = lambda _: next(replies)
    assert generate("plus", refund).files == ["refund"]
    corrections = [request["messages"][-1]["content"] for request in roles.asked("writer")[1:]]
    for correction, words in zip(corrections, ["Invalid JSON", "request: Input should", "cut off"], strict=True):
        assert words in correction


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("[" * 5000, "the writer's reply was malformed (4 tried)"),
        (Reply(refusal="I cannot."), "the writer refused: I cannot."),
        (Fault(400, "over the context length"), "does not fit the model's context"),
    ],
    ids=["malformed", "refusal", "overflow"],
)
def test_a_bad_reply_costs_only_its_own_task(generate, model, refund, reply, reason):
    other = replace(REFUND, mark="Repay Dana Roy", request="See to the claim.")
    write_task_file(refund.with_name("other.yaml"), request="Repay Dana Roy up to $100.")
    roles = ScriptedRoles(model, REFUND, other)
    sound = roles.writer
    roles.writer = lambda material: reply if other.mark in material["task"] else sound(material)
    run = generate("plus", refund.parent)
    [rejected] = run.summary["rejected"]
    assert (run.status, run.files, rejected["task"], rejected["stage"]) == (0, ["refund"], "other", "model")
    assert reason in rejected["reason"]


def test_values_that_yaml_retypes_survive_in_the_solution(generate, model, refund):
    row = ["007", "no", "12:30", "null", "a: b\nc", "1e3 x", 2.5]
    calls = [call("excel_append_rows", file_path="data/a.xlsx", rows=[row])]
    checks = [{"type": "cells", "path": "data/a.xlsx", "values": {"A2": "007", "B2": "no", "D2": "null"}}]
    workspace = {"files": {"data/a.xlsx": {"rows": [list("abcdefg")]}}}
    write_task_file(refund, checks=checks, workspace=workspace, allow_other_changes=True)
    ScriptedRoles(model, replace(REFUND, calls=calls))
    run = generate("plus", refund)
    assert run.files == ["refund"], run.summary
    assert run.task("refund")["solution"]["calls"][0]["arguments"]["rows"] == [row]


def test_every_form_suits_strict_structured_output(generate, roles, refund, folder, model, tmp_path):
    generate("plus", refund)
    generate("neo", folder, out=tmp_path / "neo")
    forms = {role_of(x): x["response_format"]["json_schema"] for x in model.requests if "response_format" in x}
    assert len(forms) == 6

    def parts(schema):
        inside = schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ()
        return [schema] * isinstance(schema, dict) + [part for each in inside for part in parts(each)]

    for form in forms.values():
        assert form["strict"] is True
        for part in parts(form["schema"]):
            assert "default" not in part
            if part.get("type") == "object":
                assert (part["additionalProperties"], part["required"]) == (False, list(part["properties"]))
    assert list(forms["writer"]["schema"]["properties"]) == ["request", "facts", "days"]
