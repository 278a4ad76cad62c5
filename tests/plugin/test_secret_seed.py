"""A secret seed is in nothing that a run writes or prints, and all that needs it goes on working."""

import json
import zipfile
from pathlib import Path

import pytest

from pytest_odyssey import catalog
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.seed import keyed, shown
from pytest_odyssey.runs.run import Run

SEED = "918273645"
FAMILY = ("task_suites/neo", "-k", "travel-refund")
SHAREABLE = ("run.json", "plan.jsonl", "results.jsonl", "summary.md")


@pytest.fixture
def neo(project, monkeypatch):
    project.add_suite("neo")
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.setenv("ODYSSEY_SEED", SEED)
    return project


def all_text(folder):
    parts = []
    for path in filter(Path.is_file, folder.rglob("*")):
        parts.append(path.read_bytes())
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                parts += map(archive.read, archive.namelist())
    return b"\n".join(parts).decode(errors="replace")


def failures(folder):
    """The name and the detail of each failed check, as the owner reads them."""
    run = Run.read(folder)
    checks = [check for result in run.results for check in run.in_full(result).checks if not check.passed]
    assert checks
    assert all("wanted" in check.detail for check in checks)
    return [text for check in checks for text in (check.name, check.detail.partition("\n")[0][:40])]


def shared_text(folder):
    return "\n".join((folder / name).read_text() for name in SHAREABLE)


@pytest.mark.parametrize(("seed", "workers"), [(SEED, "-n0"), ("correct horse: ünd battery", "-n1")])
def test_only_the_owners_files_tell_a_failure_and_none_tells_the_seed(neo, monkeypatch, seed, workers):
    monkeypatch.setenv("ODYSSEY_SEED", seed)
    run = neo.run("noop", "task_suites/neo", "-k", "travel-refund-1", workers, "--showlocals")
    printed = run.stdout.str() + run.stderr.str()
    assert not any(text in printed + all_text(neo.folder) for text in (seed, json.dumps(seed)[1:-1]))
    assert all(text in printed and text not in shared_text(neo.folder) for text in failures(neo.folder))
    assert "found nothing" in (neo.folder / "index.html").read_text()
    assert ("short enough to be found" in printed) == (seed == SEED)

    [result] = neo.results()
    task = catalog.find_task(result["task"], Options.read({"seed": seed}, str))
    assert result["digest"] == keyed(task.build().digest, task.seed) != task.build().digest


@pytest.mark.parametrize("how", ["CI", "--junitxml=junit.xml"])
def test_a_log_or_a_file_that_others_read_has_no_wanted_value(neo, monkeypatch, how):
    if how == "CI":
        monkeypatch.setenv("CI", "true")
    printed = neo.run("noop", "task_suites/neo", "-k", "travel-refund-1", *{how} - {"CI"}).stdout.str()
    printed += "".join(path.read_text() for path in neo.path.glob("junit.xml"))
    assert "cells-1: withheld" in printed
    assert not any(text in printed for text in failures(neo.folder))


def test_a_traceback_does_not_show_it(neo):
    neo.write(
        "test_broken.py",
        """
        def build(seed):
            print("building", seed)
            raise ValueError(f"no world for {seed}")

        def test_it(office, agent, request):
            build(request.config.option.odyssey_seed)
        """,
    )
    printed = neo.run("noop", "test_broken.py", "--showlocals", f"--odyssey-seed={SEED}").stdout.str()
    assert "no world for [hidden]" in printed
    assert SEED not in printed + all_text(neo.folder)


def test_shards_merge_gate_resume_and_regrade(neo, odyssey, monkeypatch, capsys):
    neo.run("oracle", *FAMILY)
    Path("baseline.jsonl").write_text((neo.folder / "results.jsonl").read_text())
    for shard in ("1/2", "2/2"):
        neo.run("noop", *FAMILY, f"--odyssey-shard={shard}")
    monkeypatch.delenv("ODYSSEY_SEED")
    capsys.readouterr()
    status, output, _ = odyssey("merge", "run2", "run3", "--report", "whole", "--baseline", "baseline.jsonl")
    assert status == 1
    assert not any(text in output + shared_text(Path("whole")) for text in failures(Path("whole")))

    assert "give it again, in ODYSSEY_SEED" in odyssey("regrade", "whole")[2]
    assert "another secret seed" in odyssey("regrade", "whole", "--seed", "123456789")[2]
    assert "Graded 5 episodes again; 0 verdicts changed" in odyssey("regrade", "whole", "--seed", SEED)[1]
    assert not any(text in shared_text(Path("whole-regraded")) for text in failures(Path("whole-regraded")))
    assert SEED not in all_text(Path("whole-regraded"))

    resume = (
        *FAMILY,
        "--agent=oracle",
        "--odyssey-report=run1",
        "--odyssey-resume",
        "--odyssey-baseline=baseline.jsonl",
    )
    refused = neo.pytest(*resume, "--odyssey-seed=123456789").stderr.str()
    assert f"seed is {shown(int(SEED))} there and {shown(123456789)} here" in refused
    assert neo.pytest(*resume, f"--odyssey-seed={SEED}").ret == 0
    neo.run("replay:run1", *FAMILY, f"--odyssey-seed={SEED}").assert_outcomes(passed=5, deselected=297)


def test_a_run_that_stored_its_secret_seed_still_serves_and_is_cleaned_when_written_again(neo, odyssey, monkeypatch):
    """As version 0.1.0 wrote it: the seed itself, plain digests and whole checks."""
    neo.run("noop", *FAMILY)
    run, lines = Run.read(neo.folder), []
    for result in run.results:
        digest = catalog.find_task(result.task, Options(seed=int(SEED))).build().digest
        line = run.in_full(result).to_json() | {"seed": int(SEED), "digest": digest}
        lines.append(json.dumps({name: line[name] for name in line.keys() - {"confined", "withheld"}}) + "\n")
        (neo.folder / result.folder / "result.json").unlink()
    (neo.folder / "results.jsonl").write_text("".join(lines))
    for name in ("run.json", "plan.jsonl"):
        (neo.folder / name).write_text((neo.folder / name).read_text().replace(f'"{shown(int(SEED))}"', SEED))

    assert neo.run("noop", *FAMILY, "--odyssey-baseline=run1/results.jsonl").ret == 0
    monkeypatch.delenv("ODYSSEY_SEED")
    assert "0 verdicts changed" in odyssey("regrade", "run1")[1]
    neo.pytest(*FAMILY, "--agent=noop", "--odyssey-report=run1", "--odyssey-resume", f"--odyssey-seed={SEED}")
    for folder in map(Path, ("run1", "run1-regraded")):
        assert SEED not in all_text(folder)
        assert not any(text in shared_text(folder) for text in failures(folder))


@pytest.mark.parametrize(
    "command",
    [("show", "neo/travel-refund-1"), ("audit", "neo", "-k", "travel-refund-1", "--only", "noop", "--report", "kept")],
)
def test_commands_take_it_from_the_variable_and_do_not_repeat_it(neo, odyssey, command):
    status, output, errors = odyssey(*command)
    said = output + errors + all_text(neo.path / "kept")
    assert (status, SEED in said, shown(int(SEED)) in said) == (0, False, True)
