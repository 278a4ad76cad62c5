"""These tests meet the sandbox as a user does, from pytest and `odyssey`: working, missing, broken and killed."""

import io
import json
import re
import subprocess
import sys
import uuid

import psutil
import pytest

from pytest_odyssey import catalog
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.isolation.sandbox import containers
from pytest_odyssey.isolation.sandbox.choice import chosen
from tests.office.episodes import played
from tests.sandbox import podman
from tests.sandbox.waiting import ours, running, until

TEST = """
def test_count(office, agent):
    office.add_text("data/names.txt", "Ann\\nBea\\n")
    agent.solve(office, "Count the names.")
    assert office.text("data/count.txt") == "2\\n"
"""
AGENT = 'def run(episode):\n    episode.call("shell_command", command="wc -l <data/names.txt >data/count.txt")\n'
LINGERING = """
import sys
from pytest_odyssey.isolation.sandbox.choice import chosen
from pytest_odyssey.isolation.sandbox.job import SandboxCommand, Limits, run
script = 'trap "" HUP TERM; setsid bash -c "exec -a $0 sleep 600" & exec -a $0 sleep 600'
run(chosen(sys.argv[1], None), SandboxCommand(["bash", "-c", script, sys.argv[2]], limits=Limits(seconds=600)))
"""


@pytest.fixture
def counting(project):
    project.write("test_count.py", TEST)
    project.write("agent.py", AGENT)
    return project


def test_a_run_records_its_sandbox(counting, kind):
    counting.run("agent:run", f"--odyssey-sandbox={kind}").assert_outcomes(passed=1)
    (result,) = counting.results()
    assert result["conditions"] == {"sandbox": kind}
    assert counting.trace(result)[0]["observation"]["text"] == "[Changed: data/count.txt]"


def test_a_missing_engine_is_one_message(counting):
    counting.write("test_again.py", TEST)
    run = counting.run("agent:run", "--odyssey-sandbox=docker")
    output = "\n".join(run.outlines + run.errlines)
    assert run.ret != 0
    assert len(re.findall(r"no Docker engine answers at unix://\S+ \(No such file or directory\): start", output)) == 1
    assert "Traceback" not in output


def test_play_has_the_shell_and_doctor_says_what_is_missing(odyssey, bwrap):
    task = catalog.tasks(catalog.find_suite("neo"), Options())[0].id
    name = re.match(r"Episode (\w+):", odyssey("play", task, "--sandbox", bwrap)[1])[1]
    try:
        assert "/testbed" in odyssey("play", name, "shell_command", "command=pwd")[1]
    finally:
        odyssey("play", name, "finish")
    chosen.cache_clear()
    status, printed, _ = odyssey("doctor", "neo", "--sandbox", "docker", "--json")
    assert status == 1
    assert "the docker sandbox" in [need["what"] for need in json.loads(printed)[0]["missing"]]


def test_the_original_benchmarks_tasks_have_the_shell(bwrap, shared):
    task = catalog.tasks(catalog.find_suite("officebench"), Options(data=str(shared / "data/officebench")))[0]
    action = '{"app": "shell", "action": "command", "command": "ls -d /testbed/data"}'
    _, (step,) = played(task, lambda episode: episode.act(action) and None, sandbox=bwrap)
    assert step.observation.text == "/testbed/data"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"sandbox": "podman"}, "--sandbox podman: wanted none, bwrap or docker"),
        ({"sandbox": "bwrap", "sandbox_image": "mine"}, "--sandbox_image is for the docker sandbox"),
    ],
)
def test_options_that_cannot_be_met(given, message):
    with pytest.raises(OdysseyError, match=message):
        Options.read(given, "--{}".format)


def test_bubblewrap_missing_or_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(OdysseyError, match="not on the PATH: apt install bubblewrap"):
        chosen.__wrapped__("bwrap", None)
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    with pytest.raises(OdysseyError, match=r"does not start: bwrap: setting up uid map.*user namespaces"):
        chosen.__wrapped__("bwrap", None)


def test_the_image_is_built_on_first_use_and_again_when_its_recipe_changes(engine, tmp_path, monkeypatch):
    (tmp_path / "sandbox").mkdir()
    monkeypatch.setattr(containers, "shipped", lambda _: tmp_path)
    (tmp_path / "sandbox/Dockerfile").write_text(f"FROM {podman.BASE}\nLABEL made={uuid.uuid4()}\n")
    image = containers.Containers(None).image
    try:
        assert "made" in engine.images.get(image).labels
        (tmp_path / "sandbox/Dockerfile").write_text(f"FROM {podman.BASE}\nRUN false\n")
        with pytest.raises(OdysseyError, match=r"(?s)could not be built: .*false.*docker build --tag"):
            containers.Containers(None)
    finally:
        engine.images.remove(image)


def test_an_image_of_the_users_own(engine):
    assert chosen.__wrapped__("docker", podman.BASE).image == podman.BASE
    with pytest.raises(
        OdysseyError, match=r"has no image Not An Image, and cannot pull it: .*invalid reference format"
    ):
        chosen.__wrapped__("docker", "Not An Image")
    recipe = io.BytesIO(f"FROM scratch\nLABEL made={uuid.uuid4()}\n".encode())
    empty = engine.images.build(fileobj=recipe, rm=True, forcerm=True)[0].id
    try:
        with pytest.raises(OdysseyError, match=r"does not start: .*An image needs bash"):
            chosen.__wrapped__("docker", empty)
        until(lambda: not ours(engine, empty))
    finally:
        engine.images.remove(empty, force=True)


def test_nothing_outlives_a_run_that_is_killed(kind, request):
    mark = uuid.uuid4().hex
    engine = request.getfixturevalue("engine") if kind == "docker" else None
    with subprocess.Popen([sys.executable, "-c", LINGERING, kind, mark]) as harness:
        try:
            until(lambda: len(running(mark)) == 2)
            sandbox = psutil.Process(harness.pid).children(recursive=True)
            assert not engine or len(ours(engine, mark)) == 1
        finally:
            harness.kill()
    until(lambda: not running(mark))
    until(lambda: not any(process.is_running() and process.status() != "zombie" for process in sandbox))
    until(lambda: not engine or not ours(engine, mark))


def test_a_container_that_never_started_is_removed_by_a_later_run(engine, monkeypatch):
    monkeypatch.setattr(containers, "LABEL", label := uuid.uuid4().hex)  # other tests' containers stay out of it
    left = engine.api.create_container(podman.BASE, ["true"], labels={label: ""})["Id"]
    strangers = engine.api.create_container(podman.BASE, ["true"])["Id"]

    def after_a_run():
        containers.Containers(podman.BASE)
        return {container["Id"] for container in engine.api.containers(all=True)} & {left, strangers}

    try:
        assert after_a_run() == {left, strangers}
        monkeypatch.setattr(containers, "_ABANDONED_SECONDS", 0)
        assert after_a_run() == {strangers}
    finally:
        engine.api.remove_container(strangers)
