"""On folders of our own, in each of the shapes that OdysseyBench's files take."""

import json

import pytest

from pytest_odyssey import catalog
from pytest_odyssey.core.options import Options
from tests.upstream.benchmark_copy import add_task, answer_holds, write

REPEAT = """
def run(episode):
    found = [episode.call(tool.name, query="free room").text for tool in episode.tools if tool.name == "history_search"]
    return " ".join([episode.instruction, episode.context, *found])
"""


def history(sessions):
    conversation = {}
    for number, (date, *turns) in sessions.items():
        conversation |= {f"session_{number}_date_time": date, f"session_{number}": turns}
    return [{"conversation": conversation}]


@pytest.fixture
def data(tmp_path):
    root = tmp_path / "OdysseyBench/tasks"
    asked = {"task": "Say that the attic is free.", "query_sentence": "Tell me the free room."}
    for number in (0, 1):
        add_task(root, f"3-4/subtasks_plus/{number}.json", **asked)
    plus = {
        10: ["2020-04-20", {"speaker": "Ines", "text": "The free room is the attic."}],
        2: ["2020-04-27", {"speaker": "Omar", "text": "Good morning."}, {"speaker": "AI assistant", "text": "Hello."}],
    }
    for number in (0, 1):
        write(root / f"3-4/chat_histories_plus/{number}_day_session.json", history(plus))
    memories = [{"fact": "The attic is free."}, {"memory_type": "rule", "value": "Be brief."}, {"urgent": False}]
    checks = {"evaluation": None, "evaluation_criteria": [answer_holds("attic")]}
    add_task(root, "3-4/subtasks_neo/9.json", **asked, **checks, ground_truth_memory=memories)
    neo = {1: ["2020-04-26", {"speaker": "user", "text": "The free room is the attic.", "ts": "2020-04-26 09:00"}]}
    write(root / "3-4/chat_histories_neo/9_day_session.json", history(neo))
    return root


def specs(data):
    tasks = catalog.tasks(catalog.find_suite("odysseybench"), Options(data=str(data)))
    return {task.name: task.build() for task in tasks}


def test_both_splits_are_listed(data, odyssey):
    listed = json.loads(odyssey("list", "odysseybench", "--data", data.parent, "--json")[1])
    assert [each["task"] for each in listed] == [f"odysseybench/{n}" for n in ("plus-3-4.0", "plus-3-4.1", "neo-3-4.9")]
    assert listed[2]["tags"] == {"apps": 3, "family": "3-4", "split": "neo"}


def test_the_agent_gets_the_query_and_sessions_in_the_order_of_their_numbers(data):
    spec = specs(data)["plus-3-4.0"]
    assert spec.instruction.endswith("Tell me the free room.")
    assert spec.atomic.endswith("Say that the attic is free.")
    assert [session.date for session in spec.history] == ["2020-04-27", "2020-04-20"]
    assert list(map(str, spec.history[0].turns)) == ["Omar: Good morning.", "AI assistant: Hello."]


def test_a_missing_history_fails_that_task_alone(project, data):
    (data / "3-4/chat_histories_plus/1_day_session.json").unlink()
    project.add_suite("odysseybench")
    project.write("repeat.py", REPEAT)
    project.run("repeat:run", f"--odyssey-data={data}")
    results = {result["task"].partition("/")[2]: result for result in project.results()}
    outcomes = {name: result["outcome"] for name, result in results.items()}
    assert outcomes == {"plus-3-4.0": "passed", "plus-3-4.1": "error", "neo-3-4.9": "passed"}
    assert "1_day_session.json is missing" in results["plus-3-4.1"]["detail"]


def test_memories_of_any_shape_become_facts(data):
    facts = [fact.text for fact in specs(data)["neo-3-4.9"].facts]
    assert facts == ["The attic is free.", "memory_type: rule; value: Be brief.", "urgent: false"]


@pytest.mark.parametrize(
    ("memory", "outcomes"),
    [
        ("full", {"passed": 3}),
        ("none", {"failed": 3}),
        ("atomic", {"passed": 3}),
        ("facts", {"passed": 1, "skipped": 2}),
        ("search", {"passed": 3}),
    ],
)
def test_an_agent_that_repeats_what_it_is_shown_passes_where_the_memory_shows_it(project, data, memory, outcomes):
    project.add_suite("odysseybench")
    project.write("repeat.py", REPEAT)
    project.run("repeat:run", f"--odyssey-data={data}", f"--odyssey-memory={memory}").assert_outcomes(**outcomes)


NEO_HISTORY = "3-4/chat_histories_neo/9_day_session.json"


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda root: (root / "3-4/testbed").rmdir(), "3-4 has no testbed/. Testbeds come from OfficeBench"),
        (lambda root: write(root / NEO_HISTORY, []), "9_day_session.json holds no session"),
        (lambda root: write(root / NEO_HISTORY, [{"chat": {}}]), "conversation: this field is missing"),
        (lambda root: write(root / NEO_HISTORY, history({1: [None]})), "session_1_date_time its date"),
        (lambda root: write(root / NEO_HISTORY, history({1: ["2020-01-01", {}]})), "session_1, turn 1: speaker"),
        (lambda root: add_task(root, "3-4/subtasks_neo/9.json"), "9.json: query_sentence: this field is missing"),
    ],
)
def test_a_spoiled_copy_gets_one_message_that_names_the_cause(data, odyssey, spoil, message):
    spoil(data)
    status, output, errors = odyssey("list", "odysseybench", "--data", data, "--json")
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert message in errors
