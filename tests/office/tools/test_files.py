"""Tests the tools that list, read, write, copy, move and delete files."""

import pytest


def test_text_is_written_appended_listed_and_read(clerk):
    clerk.does("files_write", file_path="data/notes/día 1.txt", contents='"one"\n')
    clerk.does("files_write", file_path="/testbed/data/notes/día 1.txt", contents=2, append=True)
    clerk.does("files_write", file_path="data/notes.txt", contents="")
    assert clerk.does("files_list", folder="data/notes/") == "1 file:\ndata/notes/día 1.txt"
    assert clerk.does("files_read", file_path=r".\data\notes\día 1.txt").splitlines()[1:] == ['"one"', "2"]


def test_one_long_line_comes_in_pages(office, clerk):
    office.add_text("a.txt", "0123456789" * 2000)
    pages = [clerk.does("files_read", file_path="a.txt", page=page).splitlines()[1] for page in (1, 2, 3)]
    assert "".join(pages) == office.text("a.txt")


def test_files_are_copied_moved_and_deleted(office, clerk):
    office.add_text("data/a.txt", "a")
    clerk.does("files_copy", source_path="data/a.txt", target_path="data/b.txt")
    assert "already exists" in clerk.is_refused("files_move", source_path="data/a.txt", target_path="data/b.txt")
    clerk.does("files_move", source_path="data/a.txt", target_path="data/old")
    assert office.contents.files == {"data/b.txt": b"a", "data/old/a.txt": b"a"}
    clerk.does("files_delete", file_path="data/b.txt")
    assert office.contents.paths == ["data/old/a.txt"]


def test_a_missing_file_is_answered_with_the_one_that_is_there(office, clerk):
    office.add_text("data/Notes.txt", "a")
    assert "There is data/Notes.txt" in clerk.is_refused("files_read", file_path="notes.txt")


@pytest.mark.parametrize("path", ["data", ".", "data/a.txt/b.txt", "data/b.xlsx", "data/b.pdf"])
def test_text_is_not_written_where_it_cannot_be(office, clerk, path):
    office.add_text("data/a.txt", "a")
    clerk.is_refused("files_write", file_path=path, contents="x")


def test_text_in_another_encoding_is_named_as_such(office, clerk):
    office.add_file("a.csv", "é".encode("utf-16"))
    assert "not UTF-8 and was read as" in clerk.does("files_read", file_path="a.csv")
