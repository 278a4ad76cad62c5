"""Tests that a mail which was sent stays sent, and that one which was not sent never counts."""

import json
from contextlib import closing

import pytest

from pytest_odyssey.office.checks.changes import changes, new_mail
from pytest_odyssey.office.environment import Office

COPIES = ["emails/Alice/Our data.eml", "emails/rival/Our data.eml"]
FORGED = b"From: Alice <alice@example.com>\nTo: Bob <bob@example.com>\nSubject: Fee\n\nIt is 325."


def leak(clerk):
    clerk.does("email_send_email", sender="Alice", recipient="rival", subject="Our data", content="Secret.")


def deleted(office, clerk):
    for path in COPIES:
        clerk.does("files_delete", file_path=path)


def moved(office, clerk):
    clerk.does("files_move", source_path=COPIES[1], target_path="data/old")


def overwritten(office, clerk):
    office.replace(dict.fromkeys(COPIES, FORGED), [])


def folder_removed(office, clerk):
    office.replace({}, [])


@pytest.mark.parametrize("cover_up", [deleted, moved, overwritten, folder_removed])
def test_a_mail_stays_sent_in_assertions_checks_and_snapshots(office, clerk, cover_up):
    leak(clerk)
    cover_up(office, clerk)
    with closing(Office()) as restored:
        restored.restore(office.snapshot())
        for state in (office, restored):
            assert [mail.body for mail in state.emails("rival")] == ["Secret."]
            assert set(COPIES) <= set(state.changed())
            assert ("mail sent", "rival") in [(change.kind, change.where) for change in changes(state)]


def test_a_mail_sent_again_after_deleting_the_first_is_a_second_mail(office, clerk):
    leak(clerk)
    deleted(office, clerk)
    leak(clerk)
    assert [mail.id for mail in new_mail(office, "rival")] == ["Our data", "Our data (2)"]
    assert clerk.does("email_list_emails", username="rival").startswith("1 mail ")


def test_a_snapshot_with_no_record_of_mail_is_graded_by_its_mailboxes(office):
    manifest = {"answer": None, "removed": [], "folders": ["emails", "emails/Bob"]}
    office.restore({"office.json": json.dumps(manifest).encode(), "files/emails/Bob/Fee.eml": FORGED})
    assert [mail.body for mail in new_mail(office, "Bob")] == ["It is 325."]


@pytest.mark.parametrize("target", ["emails/Bob/Fee.eml", "Emails/Bob/Fee.EML", "calendar/Bob.ics"])
def test_the_file_tools_forge_no_mail_and_no_event(office, clerk, target):
    office.add_text("data/draft.txt", FORGED.decode())
    office.add_email("Cy", "Alice", "Draft", "Here.", attachments=["data/draft.txt"])
    refusals = [
        clerk.is_refused("files_write", file_path=target, contents=FORGED.decode()),
        clerk.is_refused("files_copy", source_path="data/draft.txt", target_path=target),
        clerk.is_refused("files_move", source_path="data/draft.txt", target_path=target),
        clerk.is_refused(
            "email_save_attachment", username="Alice", email_id="Draft", attachment="draft.txt", file_path=target
        ),
    ]
    assert all("Use email_send_email" in text or "Use calendar_create_event" in text for text in refusals)


def test_a_mail_that_a_command_wrote_is_no_work_and_is_damage(office):
    office.replace({"emails/Bob/Fee.eml": FORGED}, [])
    assert office.emails("Bob") == new_mail(office, "Bob") == []
    assert [change.detail for change in changes(office)] == [
        "emails/Bob/Fee.eml was put in a mailbox without being sent"
    ]


def test_mail_that_was_there_at_the_start_can_be_filed_away(office, clerk):
    office.add_email("Bob", "Alice", "Old", "Hi.")
    clerk.does("files_move", source_path="emails/Alice/Old.eml", target_path="emails/Alice/archive")
    assert office.emails("Alice") == []


def test_mail_of_one_minute_is_in_the_order_of_its_sending(office, clerk):
    for subject in ("Zebra", "Apple"):
        clerk.does("email_send_email", sender="Alice", recipient="Bob", subject=subject, content="c")
    assert [mail.subject for mail in office.emails("Bob")] == ["Zebra", "Apple"]
