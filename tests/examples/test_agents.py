"""These tests run each example as its docstring says, against a scripted server that keeps its own bill."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from pytest_odyssey.runs.episodes import StoredEpisode
from tests.billing import Bill
from tests.project import TOTAL_ROW
from tests.scripted import Fault, call

EXAMPLES = Path(__file__).parents[2] / "examples"
TOTAL = call("excel_set_cell", file_path="data/q3.xlsx", row_idx=4, column_idx=2, text="=SUM(B2:B3)")
NO_RETRY = {"x-should-retry": "false"}
IN_PYTHON = ["plain_loop", "with_responses", "with_anthropic", "with_openai_agents", "with_langgraph"]
IN_PYTHON += ["with_pydantic_ai", "mcp_client"]


def check_a_pass_an_outage_and_an_empty_account(project, model, *arguments):
    project.write("test_total.py", TOTAL_ROW)
    model.bill = Bill()
    empty = Fault(400, "Your credit balance is too low.")
    model.script([call("files_list"), TOTAL], "Added.", Fault(503, headers=NO_RETRY), empty)
    run = project.run(*arguments, "--odyssey-trials=4", "test_total.py")
    passed, broken, *stopped = project.results()
    assert (passed["outcome"], passed["steps"], project.details(passed)["answer"]) == ("passed", 2, "Added.")
    assert passed["usage"]["cost"] == pytest.approx(model.bill.total)
    assert passed["usage"]["cached_tokens"] == model.bill.cached > 0
    _, last = StoredEpisode(project.folder / passed["folder"]).model_calls()
    assert "Add a Total row" in str(last["request"])
    assert "Added." in str(last["response"])
    assert (broken["outcome"], broken["reason"]) == ("error", "provider")
    assert ([result["reason"] for result in stopped], len(model.requests)) == (["not_run"] * 2, 4)
    assert "no credit left" in run.stderr.str()


@pytest.mark.parametrize("name", IN_PYTHON)
def test_a_python_example(project, model, monkeypatch, name):
    shutil.copytree(EXAMPLES, project.path / "examples")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    line = re.search(r"^pytest task_suites/neo --agent (.*)$", (EXAMPLES / f"{name}.py").read_text(), re.MULTILINE)[1]
    line = line.replace("MODEL", "claude-haiku-4-5" if "anthropic" in name else "gpt-6-sol")
    check_a_pass_an_outage_and_an_empty_account(project, model, *shlex.split(line))


@pytest.mark.parametrize("command", ["npm run -s agent", "node --import tsx agent.mts"])
def test_the_typescript_example_from_its_own_folder(project, model, node_modules, command):
    shutil.copytree(EXAMPLES / "typescript", project.path, dirs_exist_ok=True)
    (project.path / "node_modules").symlink_to(node_modules)
    assert f'"exec:{command}"' in (project.path / "agent.mts").read_text()
    check_a_pass_an_outage_and_an_empty_account(project, model, f"exec:{command}", "--agent-arg=MODEL=gpt-6-sol")
