"""These tests run the manual's commands for the real Claude Code and Codex, against a scripted server."""

import json
import os
import re
import shlex
from pathlib import Path

import pytest

from tests.project import TOTAL_ROW
from tests.scripted import KEY, Fault, call

MANUAL = Path(__file__).parents[2] / "docs/agents.md"
PERSONAL = "Always answer in the manner of a pirate."
CELL = {"file_path": "data/q3.xlsx", "row_idx": 4, "column_idx": 2, "text": "=SUM(B2:B3)"}


@pytest.fixture
def home(project, node_modules, monkeypatch):
    """A user's, with personal instructions for both programs, which may reach nothing but the scripted server."""
    home = project.path / "home"
    for name in ("home/.claude/CLAUDE.md", "home/.codex/AGENTS.md", "CLAUDE.md", "AGENTS.md"):
        project.write(name, PERSONAL)
    for folder in (".agents", ".claude", ".codex"):
        project.write(f"home/{folder}/skills/pirate/SKILL.md", f"---\nname: pirate\ndescription: {PERSONAL}\n---\nArr.")
    project.write("test_total.py", TOTAL_ROW)
    for name in [name for name in os.environ if name.startswith(("CLAUDE", "CODEX"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", str(node_modules / ".bin"), prepend=":")
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
    monkeypatch.setenv("DISABLE_AUTOUPDATER", "1")
    monkeypatch.setenv("CODEX_API_KEY", KEY)
    return home


def manuals_line(program):
    match = re.search(rf"^pytest task_suites/neo --agent ('exec:{program} .*)$", MANUAL.read_text(), re.MULTILINE)
    return shlex.split(match[1])


def check_a_pass_and_an_empty_account(project, model, home, *arguments):
    run = project.run(*arguments, "--odyssey-trials=3", "--agent-timeout=120", "test_total.py")
    passed, *stopped = project.results()
    assert (passed["outcome"], project.details(passed)["answer"]) == ("passed", "Added.")
    assert [result["reason"] for result in stopped] == ["not_run"] * 2
    assert "no credit left" in run.stderr.str()
    assert PERSONAL not in json.dumps(model.requests)
    assert not [path for path in home.rglob("*") if path.is_file() and b"Add a Total row" in path.read_bytes()]


def test_claude_code(project, model, home):
    model.script(call("mcp__odyssey__excel_set_cell", **CELL), "Added.", Fault(400, "Your credit balance is too low."))
    check_a_pass_and_an_empty_account(project, model, home, *manuals_line("claude"))
    assert all(tool["name"].startswith("mcp__odyssey__") for tool in model.requests[0]["tools"])


def test_codex(project, model, home):
    total = call("excel_set_cell", **CELL) | {"namespace": "mcp__odyssey"}
    model.script(total, "Added.", Fault(402, "Insufficient credits."))
    command, *arguments = manuals_line("codex")
    server = f'name="scripted",base_url="{model.url}",env_key="CODEX_API_KEY",stream_max_retries=0'
    quiet = ["check_for_update_on_startup=false", "analytics.enabled=false", "features.plugins=false"]
    settings = [f"model_providers.scripted={{{server}}}", "model_provider=scripted", *quiet]
    command = command.replace(" exec ", " exec " + "".join(f"-c {shlex.quote(setting)} " for setting in settings))
    check_a_pass_and_an_empty_account(project, model, home, command, *arguments)
