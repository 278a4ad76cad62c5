"""This test installs the example of an environment from another package, and runs it as its users would."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.scripted import by_turn, call

EXAMPLE = Path(__file__).parents[2] / "examples/library"


def test_it_is_installed_and_has_its_own_suite_option_and_advice(project, tmp_path, monkeypatch, model):
    source = shutil.copytree(EXAMPLE, tmp_path / "source")
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", tmp_path / "site", source]
    subprocess.run(install, check=True)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    project.write("test_library.py", (EXAMPLE / "test_library.py").read_text())

    run = project.run("oracle", "--odyssey-option=library_size=30", "--odyssey-concurrency=2")
    run.assert_outcomes(passed=5, skipped=1)
    assert [(result["conditions"], result["max_steps"]) for result in project.results()] == [
        ({"library_size": "30"}, 35)
    ] * 4
    regraded = project.pytester.run(sys.executable, "-m", "pytest_odyssey.cli", "regrade", project.folder)
    regraded.stdout.fnmatch_lines(["Graded 4 episodes again; 0 verdicts changed."])
    project.run("oracle", "--odyssey-option=size=30").stderr.fnmatch_lines(
        ["*no installed package has the option size*", "*library_size: how*"]
    )

    model.script(
        by_turn(call("renew", book="B-1"), call("files_write", file_path="data/renewed.txt", contents="B-1"), "Done.")
    )
    project.run("openai:m", "-k", "noted").assert_outcomes(passed=1)
    assert "negative number of days is overdue" in model.requests[0]["messages"][0]["content"]
