import json
import random
import re
from datetime import date, datetime, time
from pathlib import Path

import jsonschema
import pytest
import yaml

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.history import count_tokens, transcript
from pytest_odyssey.core.options import Options
from pytest_odyssey.grading.audit.trial import audit_task
from pytest_odyssey.taskfiles.model import schema
from pytest_odyssey.taskfiles.tasks import read_task
from tests.office.episodes import played

DOCS = Path(__file__).parent.parent.parent / "docs"
REFUND = re.search(r"```yaml\n(.*?)```", (DOCS / "own-tasks.md").read_text(), re.DOTALL)[1]
EVERYTHING = Path(__file__).with_name("everything.yaml").read_text()
ASK = "request: Do it.\nchecks: [{type: answer, says: 4}]\n"


@pytest.fixture
def read(tmp_path):
    def task(text, **options):
        path = tmp_path / "task.yaml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_task("mine", path, Options(**options))

    return task


@pytest.mark.parametrize("text", [REFUND, EVERYTHING], ids=["the first task of the docs", "every field"])
def test_it_passes_the_audit_and_fits_the_published_schema(read, text):
    task = read(text)
    finding = audit_task(task, task.build(), Options())
    assert finding.flaws == []
    assert (finding.verdicts["oracle"], finding.verdicts["cheat:dump"]) == ("passed", "failed")
    jsonschema.validate(json.loads(json.dumps(yaml.safe_load(text), default=str)), schema())


def test_the_published_schema_is_todays():
    assert json.loads((DOCS / "task.schema.json").read_text()) == schema()


def test_a_file_dropped_in_a_folder_is_a_test_with_every_option(project, odyssey):
    project.write("task_suites/mine/refund.yaml", REFUND)
    project.write("task_suites/mine/_notes.yaml", "not: a task")
    project.write("config/settings.yaml", "not: a task")
    options = ("--odyssey-trials=2", "--odyssey-memory=facts", "--odyssey-fail-under=1", "-n2")
    project.run("oracle", *options).assert_outcomes(passed=2)
    assert [(x["task"], x["trial"], x["tags"]) for x in project.results()] == [
        ("mine/refund", trial, {"apps": 2, "family": "refund"}) for trial in (1, 2)
    ]
    assert "mine/refund" in (project.folder / "index.html").read_text()
    assert odyssey("regrade", project.folder, "--report", "again")[0] == 0
    assert odyssey("audit", "mine")[0] == 0
    failed = project.run("noop", "task_suites/mine/refund.yaml")
    failed.stdout.fnmatch_lines(["*data/claims.xlsx Sheet1!C2: wanted 100, found nothing*"])


def test_a_file_dropped_beside_a_shipped_suite_joins_it_once(project, odyssey):
    project.add_suite("neo")
    project.write("task_suites/neo/my-refund.yml", REFUND)
    project.run("oracle", "task_suites/neo", "-k", "my-refund or travel-refund-1").assert_outcomes(passed=2)
    assert odyssey("audit", "neo", "-k", "my-refund")[0] == 0


def test_a_mistake_stops_the_run_with_its_line_and_no_traceback(project):
    project.write("task_suites/mine/refund.yaml", REFUND.replace(", values: {C2: 100}", ""))
    ran = project.run("oracle")
    ran.stdout.fnmatch_lines(["*refund.yaml:21: checks[[]0].values: this field is missing"])
    assert (ran.ret, "Traceback" in ran.stdout.str(), ".py:" in ran.stdout.str()) == (2, False, False)


@pytest.mark.parametrize(
    ("typed", "stored", "wanted"),
    [
        ("no", "no", "no"),
        ("on", "on", "on"),
        ("007", "007", "007"),
        ("0x1F", "0x1F", "0x1F"),
        ("1e3", "1e3", "1e3"),
        ("12.50", 12.5, 12.5),
        ("12:30", "12:30", time(12, 30)),
        ("2025-03-14", date(2025, 3, 14), date(2025, 3, 14)),
        ("2025-03-14 09:30", datetime(2025, 3, 14, 9, 30), datetime(2025, 3, 14, 9, 30)),
        ("12345678901234567890", "12345678901234567890", "12345678901234567890"),
        ('"\'300"', "300", "300"),
        ("~", None, None),
    ],
)
def test_yaml_retypes_nothing(read, typed, stored, wanted):
    files = f"workspace: {{files: {{data/a.xlsx: {{rows: [[{typed}]]}}}}}}\n"
    task = read(f"{files}request: Copy it.\nchecks: [{{type: cells, path: data/a.xlsx, values: {{B1: {typed}}}}}]")
    spec = task.build()
    assert spec.world.files["data/a.xlsx"].sheets[0].rows == [[stored]]
    assert spec.checks[0].values == {"B1": wanted}
    assert played(task, "oracle")[0].passed


@pytest.mark.parametrize("saved", ["utf-8-sig", "utf-16", "crlf"])
def test_a_file_as_windows_saves_it_is_the_same_task(read, saved):
    text = EVERYTHING.replace("\n", "\r\n").encode() if saved == "crlf" else EVERYTHING.encode(saved)
    assert read(text).build().digest == read(EVERYTHING).build().digest


BOMB = "a: &a [x, x, x, x, x, x, x, x]\n" + "".join(
    f"{name}: &{name} [{', '.join([f'*{before}'] * 8)}]\n"
    for before, name in zip("abcdefghi", "bcdefghij", strict=True)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("just words", ":1: wanted fields"),
        ("request: Do it.", ":1: checks: this field is missing"),
        (ASK + "reqest: again", ":3: reqest: there is no such field"),
        (ASK + "request: again", ":3: request must be plain text, and come only once"),
        (ASK + "format: 2\nnovelty: yes", ":3: format: this release reads format 1"),
        (ASK + "now: 10/03/2025", ":3: now: wanted YYYY-MM-DD"),
        (ASK + "now: 2025-02-30", ":3: now: day"),
        (ASK + "now: 2025-03-10T09:00:00+02:00", "no time zone"),
        (ASK + "user: ../root", ":3: user: '../root' is not a person"),
        (ASK + "facts:\n  - Note: this", ":4: facts[0]: wanted text; quote it"),
        (ASK + "facts:\n  - *Dana* went", ":4: "),
        (ASK + "facts: [It is *5*.]\nhistory: [{date: 2025-03-03, turns: [{speaker: A, text: Hi}]}]", "holds 5"),
        (ASK + "workspace:\n\tfiles: {}", ":4: this is not YAML"),
        (ASK + "task: !!python/object/apply:print [hello]", ":3: YAML tags are not allowed"),
        (ASK + "---\n" + ASK, ":4: a file holds one task"),
        (ASK + "workspace: {files: {../a.txt: {text: x}}}", "outside the workspace"),
        (ASK + "workspace: {files: {data/a.txt: {source: ../secret}}}", "outside the task file's folder"),
        (ASK + "workspace: {files: {data/a.txt: {source: link}}}", "outside the task file's folder"),
        (ASK + "workspace: {files: {data/a.txt: {source: nothing.txt}}}", "is no file"),
        (ASK + "workspace: {files: {data/a.xlsx: {text: x}}}", "takes rows or sheets"),
        (ASK + "workspace: {files: {data/a: {text: x}, data/a/b: {text: x}}}", "is also a file"),
        (ASK + "workspace: {folder: .}", "workspace.folder: wanted a folder below"),
        (ASK + "workspace: {reads: data/a.txt}", "has no data/a.txt"),
        (ASK + "solution: {calls: [{tool: magic}]}", "solution.calls[0].tool: there is no tool magic"),
        ("request: x\nchecks:\n  - type: answer", ":3: checks[0]: `lines`, `rows` or `says` needs at least one"),
        ("request: x\nchecks:\n  - type: guess", ":3: checks[0]: Input tag 'guess'"),
        ("request: x\nchecks:\n  - {type: edited, path: data/a.docx}", ":3: checks[0]: There is no file data/a.docx"),
        ("request: x\nchecks:\n  - {type: unbooked, people: Bo, event: Lunch}", ":3: checks[0]: 0 events"),
        ("request: café".encode("cp1252"), "save it as UTF-8"),
        (BOMB, "more than the limit"),
        ("[" * 1000, "deeper than the limit"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_mistake_names_its_file_line_and_field(read, tmp_path, text, message):
    (tmp_path.parent / "secret").write_text("not for tasks")
    (tmp_path / "link").symlink_to(tmp_path.parent / "secret")
    with pytest.raises(OdysseyError, match=rf"task\.yaml.*{re.escape(message)}"):
        read(text)


def test_any_damage_to_a_file_gives_a_task_or_a_message(read):
    draw, refused = random.Random(1), 0
    for _ in range(150):
        lines = EVERYTHING.split("\n")
        at = draw.randrange(len(lines))
        words = re.split(r"(\W)", lines[at])
        words[draw.randrange(len(words))] = draw.choice(["", "[", "{}", "-1", "9" * 30, "null", "é", "/", "[]", "A0"])
        lines[at] = "".join(words)
        try:
            read("\n".join(lines))
        except OdysseyError:
            refused += 1
    assert 30 < refused < 150


def test_a_folder_is_copied_without_its_litter(read, tmp_path):
    for name in ("notes.txt", "2024/old.txt", ".DS_Store", "~$notes.docx"):
        (tmp_path / "files" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "files" / name).write_text("x")
    assert list(read(ASK + "workspace: {folder: files}").build().world.files) == ["data/2024/old.txt", "data/notes.txt"]


@pytest.mark.parametrize("text", [REFUND, EVERYTHING], ids=["written", "given"])
def test_a_stretched_history_keeps_its_facts_marked(read, text):
    spec = read(text, history_tokens=20_000).build()
    assert count_tokens(transcript(spec.history)) >= 20_000
    for fact in spec.facts:
        assert all(value in spec.history[fact.session].turns[fact.turn].text for value in fact.values)
