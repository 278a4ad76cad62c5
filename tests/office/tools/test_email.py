"""Tests the email tools on mail that the office itself wrote."""

import email.message
import email.policy

import pytest


def opened(office, path):
    return email.message_from_bytes((office.root / path).read_bytes(), policy=email.policy.default)


@pytest.fixture
def send(clerk):
    usual = {"sender": "Alice", "recipient": "Bob", "subject": "Plan", "content": "See you."}
    return lambda **arguments: clerk.does("email_send_email", **usual | arguments)


def test_a_mail_reaches_every_mailbox_with_its_attachments(office, send):
    office.add_sheet("data/q3.xlsx", [[1]])
    send(recipient=["Bob", "tom@corp.example"], cc="Ann; Bob", attachments="/testbed/data/q3.xlsx")
    assert office.changed() == [f"emails/{person}/Plan.eml" for person in ("Alice", "Ann", "Bob", "tom")]
    mail = opened(office, "emails/Ann/Plan.eml")
    assert (mail["To"], mail["Cc"]) == ("Bob <bob@example.com>, tom <tom@example.com>", "Ann <ann@example.com>")
    [attached] = mail.iter_attachments()
    assert (attached.get_filename(), attached.get_content()) == ("q3.xlsx", office.contents.bytes("data/q3.xlsx"))


@pytest.mark.parametrize(
    "given", ["José Díaz", "jose.diaz@example.com", "JOSÉ", "José Díaz <jd@corp.example>", '"Díaz, J" <jose@a.example>']
)
def test_a_person_is_found_by_any_usual_spelling(office, send, given):
    office.add_email("José Díaz", "Alice", "Hello", "Hi.")
    assert send(recipient=given) == "Sent to José Díaz."


def test_a_first_name_that_two_share_is_refused(office, clerk):
    office.add_email("Ann Lee", "Ann Roy", "Hello", "Hi.")
    assert "Ann Lee or Ann Roy" in clerk.is_refused("email_list_emails", username="Ann")


def test_a_second_mail_of_one_subject_replaces_nothing(office, send, clerk):
    send(content="first")
    send(content="second")
    assert [(mail.id, mail.body) for mail in office.emails("Bob")] == [("Plan", "first"), ("Plan (2)", "second")]
    assert clerk.does("email_read_email", username="bob", email_id="plan (2).eml").endswith("\n\nsecond")


@pytest.mark.parametrize("subject", ["Hi\r\nBcc: eve@example.com", "=?utf-8?q?a=0ABcc:_eve?=", "Grüße " * 60 + "!"])
def test_a_subject_stays_a_subject(office, send, subject):
    send(subject=subject)
    [mail] = office.emails("Bob")
    assert mail.subject == " ".join(subject.split())
    assert "Bcc" not in opened(office, mail.path)


def test_mail_is_listed_and_searched_by_its_whole_text(office, clerk):
    office.add_email("Bob", "Alice", "Rent", "x " * 200 + "due on Friday")
    office.add_email("Tom", "Alice", "Lunch", "On Friday?")
    assert clerk.does("email_list_emails", username="Alice").startswith("2 mails")
    found = clerk.does("email_search_emails", username="Alice", query="FRIDAY bob").splitlines()
    assert [line.partition(" | ")[0] for line in found[1:]] == ["id: Rent"]
    assert clerk.does("email_list_emails", username="Nobody").startswith("0 mails")
    assert office.changed() == []


@pytest.mark.parametrize(("reply_all", "copied"), [(False, ()), (True, ("Tom",))])
def test_a_reply_goes_to_the_sender_and_joins_the_thread(office, clerk, reply_all, copied):
    office.add_email("Bob", ["Alice", "Tom"], "Plan", "Well?")
    clerk.does("email_reply_email", username="Alice", email_id="Plan", content="Yes.", reply_all=reply_all)
    asked, reply = office.emails("Bob")
    assert (reply.sender, reply.to, reply.cc, reply.subject) == ("Alice", ("Bob",), copied, "Re: Plan")
    assert reply.in_reply_to == asked.message_id != ""


def test_an_attachment_is_forwarded_and_saved(office, clerk):
    office.add_text("old/a b.csv", "1,2\r\n")
    office.add_email("Bob", "Alice", "Data", "Here.", attachments=["old/a b.csv"])
    clerk.does("email_forward_email", username="Alice", email_id="Data", recipient="Tom", content="FYI")
    [mail] = office.emails("Tom")
    assert (mail.subject, mail.body[:3], mail.body[-5:]) == ("Fwd: Data", "FYI", "Here.")
    clerk.does("email_save_attachment", username="Tom", email_id=mail.id, attachment="a b.csv", file_path="data")
    assert office.text("data/a b.csv") == "1,2\r\n"
    assert "It has: a b.csv" in clerk.is_refused(
        "email_save_attachment", username="Tom", email_id=mail.id, attachment="b.csv", file_path="data/b.csv"
    )


def test_a_mail_from_another_program_is_read_and_answered(office, clerk):
    headers = 'From: "Roy, Ann" <ann@corp.example>\r\nTo: alice@example.com\r\nSubject: =?iso-8859-1?q?Caf=E9?=\r\n'
    content = f"{headers}Content-Type: text/plain; charset=iso-8859-1\r\n\r\nÀ midi\r\n".encode("latin-1")
    office.add_file("emails/Alice/1.eml", content)
    office.add_file("emails/Alice/2.eml", b"\x00junk")
    listing = clerk.does("email_list_emails", username="Alice")
    assert "subject: Café | À midi" in listing
    assert "emails/Alice/2.eml: it has no From" in listing
    clerk.does("email_reply_email", username="Alice", email_id=1, content="Oui")
    assert office.changed() == ["emails/Alice/Re Café.eml", "emails/Ann Roy/Re Café.eml"]


@pytest.mark.parametrize(
    ("page", "shown"),
    [
        ("<style>p {color: red}</style><p>See <b>below</b></p>", "See below"),
        ("<table><tr><th>R&amp;D</th>\n<th>Cost</th></tr><tr><td>Desk</td><td>300</td></tr>", "R&D | Cost\nDesk | 300"),
    ],
)
def test_html_is_shown_where_it_says_more_and_so_is_an_outside_address(office, clerk, page, shown):
    mail = email.message.EmailMessage()
    mail["From"], mail["To"] = "shop@corp.example", "alice@example.com"
    mail.set_content("See below")
    mail.add_alternative(page, subtype="html")
    office.add_file("emails/Alice/a.eml", mail.as_bytes())
    text = clerk.does("email_read_email", username="Alice", email_id="a")
    assert text.startswith("Id: a\nFrom: shop <shop@corp.example>\nTo: alice\n\nSee below")
    assert (text.endswith(shown), text.count("See below")) == (True, 1)


def test_a_mail_typed_by_hand_is_read_as_utf_8(office):
    office.add_text("emails/Alice/a.eml", "\ufeffFrom: bob@example.com\nSubject: Hi\n\nZoë pays €5")
    assert [(mail.sender, mail.body) for mail in office.emails("Alice")] == [("bob", "Zoë pays €5")]
