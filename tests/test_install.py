"""The package as a user gets it: installed in an environment of its own, and used outside the checkout."""

import json
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.plugin.test_own_tools import AGENT, REFUND

ROOT = Path(__file__).parent.parent
TRAINING = """
import sys
import pytest_odyssey as odyssey

for task in odyssey.tasks("neo", split="train")[:1]:
    with odyssey.start(task.id, seed=11) as episode:
        seen = episode.call("files_list")
        result = episode.finish("the answer")
        print(result.passed, result.reward, "pytest" in sys.modules)
"""


def run(*command, cwd):
    return subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, check=False, timeout=900)


def wheel(folder):
    built = run(sys.executable, "-m", "build", "--outdir", folder, ROOT, cwd=folder)  # the wheel, by way of the sdist
    assert built.returncode == 0, built.stderr
    return next(folder.glob("*.whl"))


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_init_then_pytest_runs_in_an_empty_folder(source, tmp_path):
    home, repository = tmp_path / "env", tmp_path / "repository"
    repository.mkdir()
    venv.create(home)
    packages = next(home.glob("lib/*/site-packages"))
    python = home / "bin" / "python"
    installed = run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", source(tmp_path), cwd=home)
    assert installed.returncode == 0, installed.stderr
    assert {path.name.partition("-")[0] for path in packages.iterdir()} == {"pytest_odyssey"}
    # The dependencies are borrowed, to save minutes. The link to the checkout that lies among them is not followed.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    assert run(python, "-c", "import pytest_odyssey as p; print(p.__file__)", cwd=repository).stdout.startswith(
        str(home)
    )

    assert run(home / "bin" / "odyssey", "init", cwd=repository).returncode == 0
    for number, (agent, outcome) in enumerate([("agent:Agent", "failed"), ("oracle", "passed"), ("noop", "failed")]):
        options = ("--agent", agent, "-k", "travel-refund", f"--odyssey-report=run{number}")
        ran = run(python, "-m", "pytest", "task_suites/neo", *options, cwd=repository)
        assert f"5 {outcome}" in ran.stdout, ran.stdout + ran.stderr
        results = map(json.loads, (repository / f"run{number}" / "results.jsonl").read_text().splitlines())
        assert {result["reason"] for result in results} == {None if outcome == "passed" else "checks"}

    (repository / "test_refund.py").write_text(REFUND)
    (repository / "refunder.py").write_text(AGENT)
    ran = run(python, "-m", "pytest", "test_refund.py", "--agent=refunder:run", cwd=repository)
    assert "1 passed" in ran.stdout, ran.stdout + ran.stderr
    trained = run(python, "-c", TRAINING, cwd=repository)
    assert trained.stdout == "False 0.0 False\n", trained.stderr
