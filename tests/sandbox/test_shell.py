"""These tests use the shell as an agent would."""

from textwrap import dedent


def test_python_and_the_office_libraries_edit_the_workspace(shell):
    observation = shell(
        dedent("""
        python - <<'END'
        import docx, icalendar, openpyxl, pypdf
        from reportlab.pdfgen.canvas import Canvas

        book = openpyxl.load_workbook("/testbed/data/q3.xlsx")
        book.active.append(["Total", "=SUM(B2:B3)"])
        book.save("data/q3.xlsx")
        memo = docx.Document()
        memo.add_paragraph("Zoë's memo")
        memo.save("data/memo.docx")
        page = Canvas("data/sign.pdf")
        page.drawString(50, 700, "Closed")
        page.save()
        print(pypdf.PdfReader("data/sign.pdf").pages[0].extract_text().strip())
        END
        """)
    )
    assert (observation.ok, observation.text) == (
        True,
        "Closed\n[Changed: data/memo.docx, data/q3.xlsx, data/sign.pdf]",
    )
    assert shell.office.sheet("data/q3.xlsx")["B4"] == 345
    assert shell.office.document("data/memo.docx") == ["Zoë's memo"]
    assert "Closed" in shell.episode.call("pdf_read_file", pdf_file_path="data/sign.pdf").text
    assert "Sheet1!B4" in str(shell.steps[0].view)


def test_a_command_sees_what_the_other_tools_wrote_and_keeps_its_folder(shell):
    shell.episode.call("files_write", file_path="data/Zoë's list.txt", contents="one")
    first = shell.episode.act(
        '{"app": "shell", "action": "command", "command": "cd /testbed/data; echo \'cat Zo*\' >s; chmod +x s; X=1"}'
    )
    assert first.text == "[Changed: data/s]\n[Now in /testbed/data]"
    second = shell('./s; echo " two$X" >&2; cat; echo three; exit 3')
    assert (second.ok, second.text) == (False, "one two\nthree\n[Exit status 3]")
    assert second.data == {"exit_status": 3, "changed": []}


def test_files_and_folders_are_removed_made_and_swapped(light_shell):
    observation = light_shell("cd data; rm note.txt; mkdir note.txt empty; mv q3.xlsx note.txt; false")
    assert observation.data["changed"] == ["data/note.txt", "data/note.txt/q3.xlsx", "data/q3.xlsx"]
    assert light_shell.office.changed() == observation.data["changed"]
    assert light_shell("cd empty; rmdir ../empty").text == "[Now in /testbed/data/empty]"
    assert light_shell("ls data").text == "note.txt\n[Now in /testbed]"


def test_a_command_is_text_of_any_length_and_its_output_any_bytes(light_shell):
    text = "é'\"$`\\" * 40_000
    assert light_shell(f"cat >data/long.txt <<'END'\n{text}\nEND").ok
    assert light_shell.office.text("data/long.txt") == text + "\n"
    assert light_shell(r"printf 'a\0\377b'").text == "a\ufffd\ufffdb"
    assert light_shell("").text == "It ran, and printed nothing."
    assert "NUL" in light_shell("echo \0").text


def test_long_output_keeps_its_start_and_its_end(light_shell):
    observation = light_shell("seq 200000")
    lines = observation.text.splitlines()
    assert (observation.ok, lines[0], lines[-1]) == (True, "1", "200000")
    assert "The middle is left out" in observation.text
    assert len(observation.text) < 8200
