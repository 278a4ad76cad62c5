"""Side by side, cost, resuming, and the command's own mistakes."""

import json
import signal
import subprocess
import sys
import threading
from collections import Counter

import pytest

from pytest_odyssey.homer.journal import JOURNAL, open_journal
from tests.homer.scripted_roles import REFUND, role_of, write_task_file
from tests.scripted import KEY, Fault, Reply

REPLIES = 14
"""For one sound task of plus."""


def paid_twice(model):
    return [request for request, times in Counter(map(json.dumps, model.requests)).items() if times > 1]


def test_tasks_wait_for_the_model_side_by_side(generate, roles, refund):
    write_task_file(refund.with_name("other.yaml"))
    both, sound = threading.Barrier(2, timeout=120), roles.verifier
    roles.verifier = lambda material: (both.wait(), sound(material))[1]
    assert generate("plus", refund.parent, "-n", "2").files == ["other", "refund"]


def test_progress_and_cost_are_shown(generate, roles, refund):
    run = generate("plus", refund, "--price", "2,10", "--solver", "s", "--solver-price", "20,100")
    cost = 7 * (100 * 2 + 10 * 10) / 1e6 + 7 * (100 * 20 + 10 * 100) / 1e6
    usage = {"replies": REPLIES, "input_tokens": 1400, "output_tokens": 140, "cost": pytest.approx(cost)}
    usage |= {"cached_tokens": 0, "cache_write_tokens": 0, "reasoning_tokens": 0}
    assert run.summary["usage"] == usage
    assert "[1/1] refund: written; so far 14 replies, 1,400 tokens in and 140 out, cost 0.0231" in run.errors


@pytest.mark.parametrize(("kind", "replies"), [("plus", REPLIES), ("neo", REPLIES + 5)])
def test_a_run_stopped_again_and_again_pays_for_each_reply_once(generate, roles, refund, folder, model, kind, replies):
    source, price = refund if kind == "plus" else folder, ("--price", "10000,0")
    for cap in (2, 6, 11):
        run = generate(kind, source, *price, "--max-cost", cap, "--resume")
        assert (run.status, run.files, len(model.requests)) == (3, [], cap)
        assert run.summary["stopped"] == f"--max-cost {cap} was reached"
        with (run.out / JOURNAL).open("ab") as file:
            file.write(b'{"key": "torn')
    run = generate(kind, source, *price, "--resume")
    assert (run.status, len(run.files), len(model.requests), paid_twice(model)) == (0, 1, replies, [])
    assert run.summary["usage"]["cost"] == replies


def test_a_cost_cap_stops_a_run_whose_cost_is_unknown(generate, roles, refund, model):
    run = generate("plus", refund, "--max-cost", "5")
    assert (run.status, len(model.requests), run.summary["usage"]["cost"]) == (3, 1, None)
    assert "give --price" in run.summary["stopped"]


def test_ctrl_c_keeps_the_reply_that_is_on_its_way(generate, roles, refund, model, tmp_path):
    asked, interrupted, sound = threading.Event(), threading.Event(), roles.writer
    roles.writer = lambda material: (asked.set(), interrupted.wait(120), sound(material))[2]
    command = [sys.executable, "-m", "pytest_odyssey.cli", "generate", "plus", "--from", refund, "--model", "m"]
    with subprocess.Popen(
        [*command, "--out", tmp_path / "task_suites/made"],
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        assert asked.wait(300)
        process.send_signal(signal.SIGINT)
        assert "already paid for" in process.stderr.readline()
        interrupted.set()
        assert (process.stderr.read(), process.wait()) == ("", 130)
    assert len(model.requests) == 4
    assert generate("plus", refund, "--resume").files == ["refund"]
    assert (len(model.requests), paid_twice(model)) == (REPLIES, [])


def test_an_outage_leaves_a_task_unfinished_and_not_rejected(generate, roles, refund, model):
    for name in "abcd":
        write_task_file(refund.with_name(f"{name}.yaml"))
    model.script(Fault(503, "Overloaded."))
    run = generate("plus", refund.parent, "-n", "1", "--agent-arg", "patience=0")
    assert (run.status, run.summary["rejected"], len(run.summary["unfinished"])) == (3, [], 5)
    assert "Overloaded" in run.summary["unfinished"][0]["reason"]
    assert len(model.requests) == 3
    model.script(Fault(429), roles.reply)
    assert generate("plus", refund.parent, "--resume", "-k", "refund").files == ["refund"]


def test_a_refused_key_stops_the_run_and_is_written_nowhere(generate, roles, refund, model):
    model.key = "another"
    run = generate("plus", refund)
    assert run.status == 2
    assert "refused the key" in run.errors
    model.key = KEY
    model.script(
        lambda request: Reply(refusal=f"Not with {KEY}") if role_of(request) == "writer" else roles.reply(request)
    )
    assert generate("plus", refund, "--resume").rejection() == ("model", "the writer refused: Not with [hidden]")
    assert KEY not in run.errors + "".join(path.read_text() for path in run.out.rglob("*") if path.is_file())


def test_resuming_keeps_the_users_edits_and_retries_what_has_changed(generate, roles, refund, model):
    write_task_file(refund.with_name("gone.yaml"))
    unsolvable = write_task_file(refund.with_name("hard.yaml"), checks=[REFUND.checks[0] | {"rows": [["x", "1", "2"]]}])
    out = generate("plus", refund.parent).out
    (out / "gone.yaml").unlink()
    edited = (out / "refund.yaml").read_text().replace(REFUND.request, "Settle it.")
    (out / "refund.yaml").write_text(edited)
    [claims] = out.rglob("claims.csv")
    claims.write_text("edited")
    model.requests.clear()
    run = generate("plus", refund.parent, "--resume")
    assert (run.files, len(run.summary["rejected"]), model.requests) == (["refund"], 1, [])
    write_task_file(unsolvable)
    run = generate("plus", refund.parent, "--resume")
    assert (run.summary["written"], run.summary["rejected"]) == (["hard", "refund"], [])
    assert (out / "refund.yaml").read_text() == edited
    assert "Dana Roy" in (out / run.task("hard")["workspace"]["folder"] / "data/claims.csv").read_text()
    assert "Settle it." in (out / "review.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("plus --from nowhere", "--from nowhere: No such file"),
        ("plus --from work", "wanted YAML tasks"),
        ("plus --from tasks -k nothing", "selects nothing"),
        ("plus --from tasks --out work", "work is not empty"),
        ("plus --from tasks --out work/claims.csv", "cannot write to"),
        ("plus --from tasks --out tasks/more", "which is never changed"),
        ("plus --from tasks --count 3", "are for neo"),
        ("plus --from tasks --model m --agent-arg heat=1", "there is no --agent-arg heat"),
        ("neo --from work", "neo needs --model"),
        ("neo --from . --model m", "which is never changed"),
        ("neo --from work/claims.csv --model m", "wanted a folder"),
        ("neo --from empty --model m", "holds no file"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(
    odyssey, model, refund, folder, tmp_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    before = sorted(tmp_path.rglob("*"))
    status, _, errors = odyssey("generate", *arguments.split())
    assert (status, sorted(tmp_path.rglob("*")), model.requests) == (2, before, [])
    assert message in errors


def test_an_earlier_run_is_never_overwritten(generate, model, refund, folder):
    out = generate("plus", refund, model=None).out
    assert "pass --resume" in generate("plus", refund).errors
    assert "was begun by `generate plus`" in generate("neo", folder, "--resume").errors
    with open_journal(out, "plus", resume=True):
        assert "still going" in generate("plus", refund, "--resume").errors
    (out / JOURNAL).write_text("nonsense\n")
    assert "is damaged" in generate("plus", refund, "--resume").errors
