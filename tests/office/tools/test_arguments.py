"""Tests that the tools accept arguments in the forms in which real clients send them."""

import random
import string

import pytest

from pytest_odyssey.core.secrets import Secrets

MAIL = {"sender": "Alice", "recipient": "Bo Chen", "subject": "Plan", "content": "Here."}


def test_a_list_or_null_sent_as_json_text_is_read_as_meant(office, clerk):
    office.add_sheet("data/a.xlsx", [["Item"]])
    clerk.does("excel_append_rows", file_path="data/a.xlsx", rows=' [["Desk", null, 3]]', sheet="null")
    lists = {"recipient": '["Bo Chen", "Cy"]', "cc": "null", "attachments": '["data/a.xlsx"]'}
    clerk.does("email_send_email", **MAIL | lists)
    [mail] = office.emails("Cy")
    assert (mail.to, mail.cc, list(mail.attachments)) == (("Bo Chen", "Cy"), (), ["a.xlsx"])
    assert office.sheet("data/a.xlsx").rows[1] == ["Desk", None, 3]


@pytest.mark.parametrize("text", ["null", '["a"]', "[draft]"])
def test_such_text_stays_text_where_text_is_wanted(office, clerk, text):
    clerk.does("email_send_email", **MAIL | {"subject": text, "content": text})
    assert [(mail.subject, mail.body) for mail in office.emails("Bo Chen")] == [(text, text)]


@pytest.mark.parametrize("rows", ["[[NaN]]", '[["\\ud800"]]', "[" * 5000, "[[1]"])
def test_json_text_that_no_call_could_carry_is_refused(office, clerk, rows):
    office.add_sheet("data/a.xlsx", [["Item"]])
    clerk.is_refused("excel_append_rows", file_path="data/a.xlsx", rows=rows)


@pytest.mark.parametrize(
    "name", ["sk-sales-2025-quarter1.txt", "sk-Predaj_2025Q1_Košice/a.txt", "sk-salesreport2025final.txt"]
)
def test_a_name_that_only_looks_like_a_key_is_not_rewritten(office, clerk, name):
    clerk.does("files_write", file_path=f"data/{name}", contents="a")
    assert office.changed() == [f"data/{name}"]


def test_keys_of_the_usual_shapes_are_still_hidden():
    draw, secrets = random.Random("keys"), Secrets()
    plain = string.ascii_letters + string.digits
    shapes = [("sk-", plain, 48), ("sk-", "0123456789abcdef", 32), ("sk-ant-api03-", plain + "-_", 95)]
    for prefix, letters, length in shapes * 500:
        key = prefix + "".join(draw.choices(letters, k=length))
        assert secrets.hide(f"data/{key}.txt") == "data/[hidden].txt"
