"""Whatever a command leaves, the workspace holds only plain files that its readers can cope with."""

import base64
import io
import random
import stat
import tarfile
from email.message import EmailMessage

import pytest

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.isolation.sandbox import job, tree
from pytest_odyssey.office import file_screening
from pytest_odyssey.office.apps.files import files_write
from pytest_odyssey.office.checks import NoOfficeDamage
from pytest_odyssey.office.workspace import is_plain
from tests.sandbox import nasty


def writing(files):
    return "\n".join(f"base64 -d >{path} <<<{base64.b64encode(content).decode()}" for path, content in files.items())


def test_links_pipes_and_odd_names_never_reach_the_disk(shell, tmp_path):
    (tmp_path / "key").write_text("canary")
    observation = shell(
        rf"""ln -sf {tmp_path}/key data/note.txt; ln -s {tmp_path} data/out; mkfifo data/pipe; ln data/q3.xlsx data/twin
        touch $'data/a\nb' $'data/\377' 'data/a\b'; rmdir emails; touch emails
        mkdir data/shut; echo inside >data/shut/file; chmod 0 data/shut/file data/shut"""
    )
    assert not observation.ok
    assert observation.text.splitlines() == [
        "[Not kept, as only plain files and folders with ordinary names are: "
        r"'data/a\nb', 'data/a\\b', data/note.txt, data/out, data/pipe, 'data/\udcff', emails]",
        "[Changed: data/note.txt, data/shut/file, data/twin]",
    ]
    office = shell.office
    assert {stat.S_IFMT(path.lstat().st_mode) for path in office.root.rglob("*")} == {stat.S_IFREG, stat.S_IFDIR}
    assert office.contents.files["data/twin"] == office.start.files["data/q3.xlsx"]
    assert office.text("data/shut/file") == "inside\n"
    assert "There is no file" in shell.episode.call("files_read", file_path="data/note.txt").text
    assert shell.episode.call("files_write", file_path="data/out/key", contents="other").ok
    assert (tmp_path / "key").read_text() == "canary"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("truncate -s 21000000 data/big", "data/big would be larger than the limit of 20,000,000 bytes"),
        ("truncate -s 1T data/sparse", "A workspace holds at most"),
        ("truncate -s 9000000 data/one; for n in {1..9}; do ln data/one data/$n; done", "A workspace holds at most"),
        ("touch data/{1..5001}", "A workspace holds at most"),
        ("mkdir data/{1..5001}", "A workspace holds at most"),
    ],
)
def test_too_much_changes_nothing(light_shell, limit, command, cause):
    limit(folder_bytes=30_000_000, entries=6000)
    observation = light_shell(f"rm data/note.txt; {command}")
    assert not observation.ok
    assert f"None of the command's changes were kept. {cause}" in observation.text
    assert light_shell.office.changed() == []


def test_folders_are_cut_where_their_path_gets_too_long(light_shell):
    observation = light_shell("mkdir -p $(printf 'deep/%.0s' {1..700})")
    assert observation.text.count("deep/deep") < 20
    root = light_shell.office.root
    longest = max(len(str(path.relative_to(root))) for path in root.rglob("*"))
    assert 590 < longest <= 600


def test_corrupt_files_are_kept_and_then_refused_by_name(light_shell, tmp_path):
    (tmp_path / "key").write_text("canary")
    files = nasty.files(tmp_path / "key")
    del files["merged-quietly.xlsx"], files["forms.pdf"]
    files = {f"data/{name}": content for name, content in files.items()} | {"data/q3.xlsx": b"junk"}
    assert light_shell(writing(files)).ok
    for path in files:
        tool = "excel_read_file" if path.endswith(".xlsx") else "files_read"
        observation = light_shell.episode.call(tool, file_path=path)
        assert path in observation.text
        assert "canary" not in observation.text
        assert observation.ok == (path == "data/wide.docx")
    assert "data/q3.xlsx was altered" in NoOfficeDamage().evaluate(light_shell.office).detail


def mailed(content):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "ann@example.com", "bea@example.com", "Figures"
    mail.set_content("Here.")
    mail.add_attachment(content, "application", "octet-stream", filename="figures.xlsx")
    return bytes(mail)


@pytest.mark.parametrize(
    ("name", "path", "wrap", "lowered"),
    [
        ("forms.pdf", "data/renamed.txt", bytes, ("MEMORY_BYTES", 250_000_000)),
        ("merged-quietly.xlsx", "data/a.eml", mailed, ("SECONDS", 2)),
    ],
)
def test_a_file_that_would_hang_its_reader_is_not_kept(light_shell, tmp_path, monkeypatch, name, path, wrap, lowered):
    monkeypatch.setattr(file_screening, *lowered)
    observation = light_shell(writing({path: wrap(nasty.files(tmp_path)[name])}))
    assert f"None of the command's changes were kept. Opening {path} went past the limit" in observation.text
    assert light_shell.office.changed() == []


def test_a_typed_file_that_would_hang_its_reader_is_not_kept(light_shell, tmp_path, monkeypatch):
    monkeypatch.setattr(file_screening, "MEMORY_BYTES", 250_000_000)
    monkeypatch.setattr(
        nasty, "_stream", lambda keys, data: b"<<%b/Length %d>>\nstream\n%b\nendstream" % (keys, len(data), data)
    )
    typed = nasty.files(tmp_path)["forms.pdf"].decode("latin-1")
    with pytest.raises(ActionError, match="went past the limit"):
        files_write(light_shell.office, {"file_path": "data/typed.txt", "contents": typed})
    assert light_shell.office.changed() == []


def forged(*members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name in members:
            member = tarfile.TarInfo(name)
            member.size = 1
            archive.addfile(member, io.BytesIO(b"x"))
    return buffer.getvalue()


def test_a_forged_reply_writes_nothing_outside(light_shell, tmp_path, monkeypatch):
    def replying(*members):
        encoded = base64.b64encode(b"ready\n" + forged(*members) + b"\nstatus 0\n").decode()
        monkeypatch.setattr(job, "_SUPERVISOR", f"base64 -d <<<{encoded}")
        return light_shell("")

    assert "the same name" in replying("testbed/a", "testbed/a/b").text
    assert light_shell.office.changed() == []
    replying(f"testbed/{tmp_path}/out", f"testbed/../..{tmp_path}/out", f"{tmp_path}/out", "testbed/data/in")
    assert light_shell.office.contents.paths == ["data/in"]
    assert not (tmp_path / "out").exists()


def test_any_tree_comes_back_as_it_went_and_a_damaged_reply_raises_nothing():
    draw = random.Random(1)
    for _ in range(300):
        names = ("".join(draw.choices("ab é字-'", k=draw.randint(1, 80))) for _ in range(draw.randint(0, 4)))
        files = {f"data/{name}": draw.randbytes(draw.choice((0, 1, 512, 700))) for name in names}
        sent = tree.Tree(files, ["data"], set(list(files)[:1]))
        reply = bytearray(b"ready\n" + tree.pack(sent, "/testbed", b"", 0) + b"\nstatus 0\n")

        def received(reply=reply):
            buffer = io.BytesIO()
            buffer.write(reply)
            return job._read_reply(job.SandboxCommand([]), buffer, "", None)

        assert received().tree == sent
        assert all(map(is_plain, files))
        at = draw.randrange(6, 3000)
        reply[at : at + draw.randint(0, 600)] = draw.randbytes(draw.randint(0, 9))
        assert received().status == 0
