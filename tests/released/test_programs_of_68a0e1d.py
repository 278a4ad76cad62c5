"""Every program in the docs and the examples of the release 68a0e1d still runs, as it was written.

The archive is that commit's README.md, docs/*.md and examples/, from `git archive`.
"""

import re
import shutil
import sys
import zipfile
from pathlib import Path
from textwrap import indent

import pytest

from tests.project import TOTAL_ROW
from tests.scripted import call

ARCHIVE = Path(__file__).with_name("68a0e1d-docs.zip")
TOTAL = call("excel_set_cell", file_path="data/q3.xlsx", row_idx=4, column_idx=2, text="=SUM(B2:B3)")


def code_blocks():
    """By the page's name and the block's place among its Python and YAML, as in `arena 2`."""
    blocks = {}
    with zipfile.ZipFile(ARCHIVE) as archive:
        for name in filter(lambda name: name.endswith(".md"), archive.namelist()):
            found = re.findall(r"^```(?:python|yaml)\n(.*?)^```", archive.read(name).decode(), re.DOTALL | re.MULTILINE)
            blocks |= {f"{Path(name).stem} {place}": block for place, block in enumerate(found, 1)}
    return blocks


BLOCKS = code_blocks()
AGENTS = ("README 1", "agents 1")
CALLS = ("office 1", "sandboxes 1")
TESTS = ("arena 3", "office 2", "own-tasks 2", "work 1")
SUITES = {
    "arena 1": "mine/suite.yaml",
    "arena 2": "mine/test_mine.py",
    "own-tasks 1": "task_suites/own/refund.yaml",
    "memory 1": "memory.py",
    "workflows 1": "examples/escalations/flows.py",
}
FRAMEWORKS, HOOK = "agents 2", "architecture 1"


@pytest.fixture(autouse=True)
def _with_the_old_examples(project):
    shutil.unpack_archive(ARCHIVE, project.path)


def test_no_block_is_left_out():
    assert sorted(BLOCKS) == sorted([*AGENTS, *CALLS, *TESTS, *SUITES, FRAMEWORKS, HOOK])


def test_its_agents_and_their_calls(project, model, require):
    require("bwrap")
    classes = [f"{BLOCKS[name]}\nagents.append(Agent())" for name in AGENTS]
    body = "".join(BLOCKS[name] for name in (*CALLS, FRAMEWORKS))
    head = "from langchain.agents import create_agent\nfrom agents import Runner\nagents = []"
    run = "async def run(episode):\n    from agents import Agent\n    for agent in agents: agent.run(episode)\n"
    project.write("mine.py", "\n".join([head, *classes, run + indent(body, "    ")]))
    project.write("test_total.py", TOTAL_ROW.partition("    assert office.changed")[0])
    model.script("Done.")
    project.run("mine:run", "test_total.py", "--odyssey-sandbox=bwrap").assert_outcomes(passed=1)
    (result,) = project.results()
    assert (result["detail"], len(model.requests)) == ("", 2)
    assert [step["tool"] for step in project.trace(result)][2:] == [
        "excel_set_cell",
        "excel_read_file",
        "shell_command",
        "shell_command",
    ]


def test_its_hand_written_tests_with_an_agent_from_its_hook(project, monkeypatch):
    for place, name in enumerate(TESTS):
        project.write(f"own/test_{place}.py", BLOCKS[name])
    project.write("site/my_package/odyssey.py", BLOCKS[HOOK])
    project.write("site/my_package/agent.py", "def Agent(episode): pass")
    project.write("site/mine-1.dist-info/METADATA", "Name: mine\nVersion: 1")
    project.write("site/mine-1.dist-info/entry_points.txt", "[odyssey]\nmine = my_package.odyssey")
    monkeypatch.setenv("PYTHONPATH", str(project.path / "site"), prepend=":")
    project.run("mine", "own").assert_outcomes(failed=5)
    for result in project.results():  # the agent does nothing, so each gets as far as its assertion
        assert re.match("assert|AssertionError", result["checks"][0]["detail"])


def test_its_suites_and_memories(project):
    project.run("oracle", "examples/escalations", "--odyssey-sample=1").assert_outcomes(passed=1)
    for name, path in SUITES.items():
        project.write(path, BLOCKS[name])
    suites = ("mine", "task_suites/own", "examples/escalations")
    project.run("oracle", *suites, "--odyssey-sample=3", "--odyssey-memory=memory.py:Mine").assert_outcomes(passed=3)
    project.run("oracle", suites[1], "--odyssey-memory=examples/custom_memory.py:RareWords").assert_outcomes(passed=1)


@pytest.mark.parametrize(
    "agent",
    [
        "examples/plain_loop.py:run",
        "examples/with_langgraph.py:run",
        "examples/with_openai_agents.py:run",
        f"exec:{sys.executable} examples/mcp_client.py gpt-4o-mini",
    ],
    ids=["plain_loop", "with_langgraph", "with_openai_agents", "mcp_client"],
)
def test_its_example_agent(project, model, agent):
    project.write("test_total.py", TOTAL_ROW)
    model.script(TOTAL, "Added.")
    project.run(agent, "test_total.py").assert_outcomes(passed=1)
    (result,) = project.results()
    assert (result["detail"], project.details(result)["answer"]) == ("", "Added.")
