"""These tests check what a confined agent can still do, and the corner cases of what is hidden from it."""

import json
import subprocess
import sys
import venv
from contextlib import closing
from pathlib import Path

import pytest

from pytest_odyssey.agents.hosted import Hosted
from pytest_odyssey.core.options import Options
from pytest_odyssey.isolation import macos
from pytest_odyssey.isolation.confinement import ConfinementPlan
from pytest_odyssey.isolation.shipped_tasks import needs_the_tasks
from tests.agents.playing import play
from tests.agents.test_process import is_running
from tests.cluster.machines import wait_for

TEST = "def test_it(office, agent):\n    assert agent.solve(office, 'Say it.') == 'the answer'\n"


def answer_of(project, expression, target="mine:run", options=None):
    """Return the value of a Python expression, as a confined agent evaluates it."""
    code = f"import json, os, pathlib, subprocess, sys\ndef run(episode):\n    return json.dumps({expression})\n"
    project.write(target.partition(":")[0].removesuffix(".py") + ".py", code)
    with closing(Hosted(target, options or Options(agent=target))) as driver:
        played = play(driver)
    assert played.result.confined, played.result
    assert played.ending.answer, played.result.detail
    return json.loads(played.ending.answer)


def test_it_keeps_a_virtual_environment_in_the_project_with_an_editable_install_and_its_tests(project):
    venv.create(project.path / ".venv", symlinks=True)
    [site] = project.path.glob(".venv/lib/*/site-packages")
    (site / "mine.pth").write_text(str(project.path / "src"))
    project.write("src/brain/__init__.py", "THOUGHT = 'kept'")
    project.write("src/brain/test_tasks.py", TEST)
    project.write("src/brain/test_unit.py", "# no task")
    thinks = "subprocess.getoutput('.venv/bin/python -c \"import brain; print(brain.THOUGHT)\"')"
    thought, unit, tasks = answer_of(
        project, f"[{thinks}, open('src/brain/test_unit.py').read(), open('src/brain/test_tasks.py').read()]"
    )
    assert (thought, unit, "hides this file" in tasks) == ("kept", "# no task", True)


@pytest.mark.parametrize("folder", [".", "task_suites/mine"])
def test_an_agent_that_lives_in_a_suites_folder_loses_only_the_tasks(project, folder):
    for name in ("suite.yaml", "note.yaml", "prompt.txt"):
        project.write(f"{folder}/{name}", "source: files")
    expression = f"[open('{folder}/' + name).read() == 'source: files' for name in ('note.yaml', 'prompt.txt')]"
    assert answer_of(project, expression, f"{folder}/mine.py:run") == [False, True]


def test_a_reports_folder_of_the_users_own_stays_but_for_the_runs_in_it(project):
    for name in ("q3.txt", "old/plan.jsonl", "old/results.jsonl"):
        project.write(f"reports/{name}", "text")
    expression = (
        "[open('reports/q3.txt').read(), os.listdir('reports/old'), pathlib.Path('reports/new').write_text('x')]"
    )
    assert answer_of(project, expression) == ["text", [], 1]


def test_git_works_in_full_where_a_repository_has_no_answers(project):
    project.add_suite("neo")
    git = "git init -q && git add . && git -c user.name=A -c user.email=a@example.com commit -qm Start"
    subprocess.run(git, shell=True, check=True)
    assert answer_of(project, "subprocess.getoutput('git log --format=%s')") == "Start"


def test_a_benchmarks_data_the_seed_in_the_ini_file_and_the_disks_are_hidden(project):
    project.write("copy/tasks/1.json", "{}")
    project.write("pytest.ini", "[pytest]\nodyssey_seed = 12345\nlimit = 12345\n")
    disks = "any(path.is_block_device() for path in pathlib.Path('/dev').iterdir()) and os.geteuid() == 0"
    visible = answer_of(
        project, f"[os.listdir('copy'), open('pytest.ini').read(), {disks}]", options=Options(data="copy", seed=12345)
    )
    assert visible == [[], "[pytest]\nodyssey_seed = 0\nlimit = 12345\n", False]


def test_the_clone_that_this_package_was_installed_from_is_hidden_too(project, tmp_path, monkeypatch):
    clone, record = tmp_path / "my clone", tmp_path / "site/pytest_odyssey-1.dist-info"
    hidden = ("pytest_odyssey/office", "fixtures/office", "task_suites", ".git/objects")
    for name in (*hidden, "docs"):
        (clone / name / "part").mkdir(parents=True)
    record.mkdir(parents=True)
    (record / "direct_url.json").write_text(json.dumps({"url": clone.as_uri()}))
    monkeypatch.syspath_prepend(record.parent)
    expression = f"[name for name in {(*hidden, 'docs')} if os.listdir('{clone}/' + name)]"
    assert answer_of(project, expression) == ["docs"]


def test_it_can_start_a_sandbox_of_its_own_as_coding_agents_do(project, require):
    command = f"{require('bwrap')} --unshare-user --unshare-pid --ro-bind / / --proc /proc --dev /dev echo inside"
    assert answer_of(project, f"subprocess.getoutput('{command}')") == "inside"


def test_a_task_that_no_search_finds_is_hidden_from_forked_agents_too(project):
    project.write("pytest.ini", "[pytest]\npython_files = check_*.py")
    project.write("check_it.py", TEST)
    project.write("mine.py", "def run(episode):\n    return open('check_it.py').read().split(\"'\")[-2]")
    project.run("mine:run", "-n2").assert_outcomes(failed=1)
    assert [(result["confined"], result["reason"]) for result in project.results()] == [(True, "exception")]


def test_a_run_folder_that_holds_the_project_is_refused(project):
    project.write("test_it.py", TEST)
    assert "name a new folder" in project.pytest("--agent=noop", "--odyssey-report=.").stderr.str()


def test_pdb_is_recorded_as_not_confined_and_the_leaderboard_says_so(project, odyssey):
    project.write("test_it.py", TEST)
    project.write("mine.py", "def run(episode):\n    return 'the answer'")
    project.run("mine:run", "--pdb").stdout.fnmatch_lines(["*not confined in 1 episode*", "*without --pdb*"])
    assert project.results()[0]["confined"] is False
    project.run("mine:run")
    odyssey("report", "run1", "run2", "--output", "board.html")
    assert Path("board.html").read_text().count("was not confined in 1 episode") == 1


def test_our_learner_keeps_the_arenas_code_and_a_users_module_of_a_like_name_does_not():
    targets = ("pytest_odyssey.arena.learner:learner", "pytest_odyssey.agents.noop:noop", "pytest_odyssey_x.arena:run")
    assert list(map(needs_the_tasks, targets)) == [True, False, False]


def test_on_macos_a_path_is_a_parameter_and_never_a_rule(monkeypatch):
    """Only the command is tested: there is no sandbox-exec here."""
    plan = ConfinementPlan(hidden=['/a "b") (allow default'], censored={"/p/.env": ""}, seed_is_secret=True)
    assert macos.launcher(plan) is None or sys.platform == "darwin"
    monkeypatch.setattr(macos, "PROGRAM", "true")
    *words, rules = macos.launcher(plan)
    assert words == ["true", "-D", 'PATH0=/a "b") (allow default', "-D", "PATH1=/p/.env", "-p"]
    assert (rules.count("(deny file-read-data"), "/a" in rules) == (2, False)


def test_where_orphans_are_not_adopted_as_on_macos_no_program_outlives_the_timeout(project, monkeypatch):
    """The supervisor must do without Linux's subreaper. One program keeps its session, and one its variables."""
    popen = subprocess.Popen

    def start_without_adopting(command, **keywords):
        python, _safe_path_flag, _module_flag, module, *arguments = command
        code = f"import {module} as supervisor; supervisor._ADOPTS_ORPHANS = False; supervisor.main()"
        return popen([python, "-c", code, *arguments], **keywords)

    monkeypatch.setattr(subprocess, "Popen", start_without_adopting)
    monkeypatch.setenv("ODYSSEY_CONFINE", "0")
    project.write(
        "mine.py",
        """
        import subprocess, time

        def run(episode):
            for how in ({"process_group": 0, "env": {}}, {"start_new_session": True}):
                episode.log(str(subprocess.Popen(["/bin/sleep", "60"], **how).pid))
            time.sleep(60)
        """,
    )
    with closing(Hosted("mine:run", Options(agent_timeout=2))) as driver:
        played = play(driver)
    first, second = map(int, played.logs.split())
    assert played.verdict == ("failed", "timeout")
    wait_for(lambda: not (is_running(first) or is_running(second)), 10)
