"""These tests check which files of a project count as an agent's code."""

import subprocess

import pytest

from pytest_odyssey.agents.source import AgentSource

FILES = {
    "agent.py": "import json, yaml, tools as t\ndef run(e):\n    from brain.plan import go\n    open('settings.toml')",
    "tools.py": "LOG = 'calls.txt'\nPROMPTS = 'prompts'",
    "brain/__init__.py": "",
    "brain/plan.py": "from . import style",
    "brain/style.md": "",
    "prompts/system.txt": "",
    "settings.toml": "",
    "bots/solo.py": "import neighbour",
    "bots/neighbour.py": "",
    "src/agent.mts": "",
    "README.md": "",
    "tests/test_unit.py": "import agent",
}
BRAIN = ["brain/__init__.py", "brain/plan.py", "brain/style.md"]
WHOLE = ["agent.py", *BRAIN, "prompts/system.txt", "settings.toml", "tools.py"]


@pytest.mark.parametrize(
    ("target", "files"),
    [
        ("agent:run", WHOLE),
        ("exec:python agent.py {mcp_url}", WHOLE),
        ("exec:python -m brain.plan", BRAIN),
        ("bots/solo.py:Agent", ["bots/neighbour.py", "bots/solo.py"]),
        ("exec:npm run -s agent", ["src/agent.mts"]),
        ("exec:python 'unclosed", []),
        ("openai:gpt", []),
        ("oracle", []),
    ],
)
def test_it_is_what_the_agent_imports_and_names_and_not_what_it_writes(project, require, target, files):
    for name, text in FILES.items():
        project.write(name, text)
    git = [require("git"), "-c", "user.name=Ann", "-c", "user.email=ann@example.com"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    project.write("calls.txt", "")
    project.write("brain/cache.json", "")
    source = AgentSource()
    source.add(target)
    assert (sorted(source.files), len(source.commit)) == (files, 40)
