"""These tests check what a command cannot reach or use up. Each aims only at files and servers that it has made."""

import os
import socket
import uuid
from pathlib import Path

import pytest

import pytest_odyssey
from pytest_odyssey.isolation.sandbox import job, system_view
from tests.sandbox.waiting import running, until


def test_there_is_no_network(shell):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        socket.create_connection(("127.0.0.1", port)).close()
        server.accept()[0].close()
        observation = shell(f"tail -n +3 /proc/net/dev | cut -d: -f1; echo hi >/dev/tcp/127.0.0.1/{port}")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert observation.text.split()[:2] == ["lo", "bash:"]


def test_it_is_not_root_and_has_none_of_our_files_or_variables(shell, tmp_path, monkeypatch):
    monkeypatch.setenv("CANARY_KEY", "canary")
    (tmp_path / "key").write_text("canary")
    ours = [tmp_path / "key", shell.office.root, Path(pytest_odyssey.__file__), Path(pytest.__file__), Path(__file__)]
    observation = shell(
        f"""id -u; grep -E 'CapEff|NoNewPrivs' /proc/self/status
        for path in {" ".join(map(str, ours))}; do test -e $path && echo sees $path; done
        cat /proc/[0-9]*/environ 2>/dev/null | grep -aci canary
        for folder in / /usr/bin /etc /dev /tmp; do test -w $folder && echo writes $folder; done"""
    )
    assert observation.text.split() == ["65534", "CapEff:", "0" * 16, "NoNewPrivs:", "1", "0", "writes", "/tmp"]


def test_what_is_ours_is_covered_where_it_lies_among_the_systems_files(bwrap, tmp_path, monkeypatch):
    from pytest_odyssey.isolation.sandbox.bubblewrap import Bubblewrap

    (tmp_path / "share/project").mkdir(parents=True)
    (tmp_path / "share/project/agent.py").touch()
    (tmp_path / "share/manual").touch()
    (tmp_path / "share").chmod(0o755)
    monkeypatch.setattr(system_view, "_SUPPORT_PATHS", (*system_view._SUPPORT_PATHS, str(tmp_path / "share")))
    monkeypatch.chdir(tmp_path / "share/project")
    result = job.run(Bubblewrap(), job.SandboxCommand(["find", str(tmp_path), "-type", "f", "-printf", "%f"]))
    assert result.output == b"manual"


def test_a_slow_command_is_stopped_and_what_it_did_is_kept(shell, limit):
    limit(seconds=2)
    observation = shell("trap '' TERM INT; echo begun | tee data/log; sleep 600")
    assert (observation.ok, observation.text) == (False, "begun\n[Stopped at the limit of 2 s]\n[Changed: data/log]")


def test_endless_output_is_stopped(shell, limit):
    limit(output_bytes=200_000)
    observation = shell("while :; do seq 1000; done")
    assert observation.text.endswith("[Stopped at the limit of 200,000 bytes of output]")
    assert len(observation.text) < 8200


def test_memory_is_limited(shell, limit):
    limit(memory_bytes=150_000_000)
    observation = shell("""python -Sc 'b"x" * 20_000_000; print("some"); b"x" * 300_000_000; print("all")' """)
    assert (observation.ok, observation.text.split()[0]) == (False, "some")
    assert "MemoryError" in observation.text or "the limit of 150 MB of memory" in observation.text


def test_the_memory_of_all_processes_counts_together(shell, limit):
    limit(memory_bytes=150_000_000, seconds=40)
    hold = """python -Sc 'import time; held = b"x" * 60_000_000; time.sleep(100)' &"""
    observation = shell(f"{hold * 4} wait -n")
    assert "the limit of 150 MB of memory" in observation.text


def test_processes_are_limited_and_none_outlives_its_command(shell, limit):
    limit(processes=20)
    mark = uuid.uuid4().hex
    script = f"""
import subprocess
for count in range(60):
    try:
        subprocess.Popen(["{mark}", "600"], executable="sleep", start_new_session=True)
    except BlockingIOError:
        break
open("data/count", "w").write(str(count))"""
    assert shell(f"python -Sc '{script}'").ok
    assert 10 < int(shell.office.text("data/count")) < 20
    assert running(mark) == []


def test_the_disk_is_limited(shell, limit):
    limit(folder_bytes=4_000_000)
    observation = shell("for to in /tmp/big data/big; do head -c 9000000 /dev/zero >$to; rm $to; done")
    assert observation.text.count("No space left on device") == 2


def test_a_command_that_ends_its_own_processes_still_gets_an_answer(shell):
    observation = shell("sleep 600 & echo kept >data/log; kill -9 $! $$")
    assert observation.data == {"exit_status": 137, "changed": ["data/log"]}


def test_a_sandbox_that_stops_answering_is_given_up(shell, limit, monkeypatch):
    limit(seconds=1)
    monkeypatch.setattr(job, "_GRACE_SECONDS", 4)
    mark = uuid.uuid4().hex
    monkeypatch.setattr(job, "_SUPERVISOR", f"echo ready; exec -a {mark} sleep 600")
    observation = shell("echo lost >data/log")
    assert observation.text.splitlines() == [
        "[Stopped at the limit of 1 s]",
        "[None of the command's changes were kept. The sandbox ended before they could be read.]",
    ]
    until(lambda: not running(mark))


@pytest.mark.skipif(os.geteuid() != 0, reason="every other test then runs as an ordinary user")
def test_root_starts_bubblewrap_as_another_user(bwrap, tmp_path, monkeypatch):
    from pytest_odyssey.isolation.sandbox.bubblewrap import Bubblewrap

    (tmp_path / "roots").write_text("canary")
    (tmp_path / "roots").chmod(0o600)
    monkeypatch.setattr(system_view, "_SUPPORT_PATHS", (*system_view._SUPPORT_PATHS, str(tmp_path / "roots")))
    result = job.run(Bubblewrap(), job.SandboxCommand(["cat", str(tmp_path / "roots")]))
    assert "Permission denied" in result.errors
