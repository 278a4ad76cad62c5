"""An agent that works through the shell is told only what is true of it."""

import pytest

from tests.office.episodes import played
from tests.office.test_diagnosis import BOOK, RATES, TASK, USER, diagnosed, tell


def sh(command):
    return "shell_command", {"command": command}


def enter(amount):
    script = f"""
import re, zipfile
with zipfile.ZipFile("{BOOK}") as book:
    parts = {{name: book.read(name).decode() for name in book.namelist()}}
sheet = "xl/worksheets/sheet1.xml"
parts[sheet] = re.sub(r'(<c r="A2".*?</c>).*?(</row>)', r'\\1<c r="B2"><v>{amount}</v></c>\\2', parts[sheet])
with zipfile.ZipFile("{BOOK}", "w") as book:
    for name, part in parts.items():
        book.writestr(name, part)
"""
    return f"python -S <<'END'\n{script}\nEND\n"


def mail(amount):
    text = f"From: {USER} <user@example.com>\nTo: Bea <bea@example.com>\nSubject: Fee\n\nIt is {amount}."
    return f"mkdir -p emails/Bea; echo '{text}' >emails/Bea/Fee.eml\n"


@pytest.mark.parametrize(
    ("calls", "wanted"),
    [
        ([sh("cat data/* >/dev/null"), sh(enter(1) + mail(1) + "false")], [("damage outside the task", 2, "eml")]),
        ([sh("touch data/a{1..30}\n" + enter(310)), tell(310)], [("superseded fact used", 1, "xlsx")]),
        ([("excel_read_file", {"file_path": RATES}), sh(enter(325))], [("required action missing", None, "mail")]),
        ([sh(enter(325) + f"rm {RATES}"), tell(325)], [("damage outside the task", 1, "docx")]),
        ([sh("no-such-program")], [("stopped early", None, None)]),
    ],
)
def test_diagnoses_follow_what_commands_changed(bwrap, calls, wanted):
    assert diagnosed(*calls, sandbox=bwrap) == ("failed", wanted)


def test_a_task_can_be_done_through_the_shell_and_its_digest_is_the_same(bwrap):
    def agent(episode):
        episode.call("shell_command", command=enter(325))
        episode.call(tell(325)[0], **tell(325)[1])

    with_shell, without = played(TASK, agent, sandbox=bwrap)[0], played(TASK, agent)[0]
    assert (with_shell.outcome, with_shell.conditions) == ("passed", {"sandbox": "bwrap"})
    assert (without.outcome, without.conditions) == ("failed", {})
    assert without.diagnoses[0].detail == "there is no shell_command"
    assert with_shell.digest == without.digest
