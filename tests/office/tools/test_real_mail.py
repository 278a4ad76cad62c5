"""Tests the email tools on mail as other programs write it."""

import base64
import email
import email.policy
from email.message import EmailMessage

import pytest

from pytest_odyssey.office.formats import eml_reader

PATH = "emails/Alice/a.eml"
WHICH = {"username": "Alice", "email_id": "a"}
BO = "From: Bo Chen <bo@example.com>\nTo: Alice <alice@example.com>\nSubject: Hi\n"


@pytest.fixture
def received(office, clerk):
    def receive(content):
        office.add_file(PATH, content.encode() if isinstance(content, str) else bytes(content))
        return clerk.does("email_read_email", **WHICH)

    return receive


def with_attachments(*attachments):
    mail = email.message_from_string(f"{BO}\n", policy=email.policy.default)
    mail.set_content("See these.")
    for content, details in attachments:
        mail.add_attachment(content, **details)
    return mail


@pytest.mark.parametrize(
    ("sender", "person"),
    [
        ("Zoë Müller <zoe@corp.example>".encode(), "Zoë Müller"),
        ("Hélène Côté <hc@corp.example>".encode("cp1252"), "Hélène Côté"),
        (b'"Chen, Bo" <bchen@corp.example>', "Bo Chen"),
        (b'"Chen, Bo (Finance)" <bchen@corp.example>', "Bo Chen"),
        (b"'Bo Chen' <bchen@corp.example>", "Bo Chen"),
        (b"Chen, Bo <bchen@corp.example>", "Bo Chen"),
        (b"=?utf-8?q?M=C3=BCller=2C_Zo=C3=AB?= <zm@corp.example>", "Zoë Müller"),
        (b'"Acme, Ltd" <sales@acme.example>', "Acme Ltd"),
        (b'"Acme | Billing" <billing@acme.example>', "billing"),
        (b"=?ks_c_5601-1987?b?sejDtrz2?= <kim@corp.example>", "김철수"),
    ],
)
def test_a_reply_reaches_the_sender_at_their_own_address(office, clerk, received, sender, person):
    received(b"From: " + sender + b"\nTo: alice@example.com\nSubject: Hi\n\nHello")
    clerk.does("email_reply_email", **WHICH, content="Yes")
    clerk.does("email_forward_email", **WHICH, recipient="Cy")
    [reply] = office.emails(person)
    assert reply.addresses == {person: sender.rpartition(b"<")[2][:-1].decode()}


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("iso-8859-1", "cp1252", "Costs € 50 – “net”"),
        ("windows-874", "cp874", "สวัสดี"),
        ("gb2312", "gbk", "朱镕基"),
        ("shift_jis", "cp932", "①髙橋"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("iso-2022-jp", "iso-2022-jp", "見積書"),
        ("us-ascii", "utf-8", "Zoë"),
        ("unknown-8bit", "cp1252", "Café crème à midi"),
    ],
)
def test_a_charset_is_read_as_mail_programs_mean_it(received, label, codec, text):
    assert received(f"{BO}Content-Type: text/plain; charset={label}\n\n{text}".encode(codec)).endswith(text)


@pytest.mark.parametrize(
    ("headers", "reply_all", "to", "cc"),
    [
        ("Reply-To: Billing <pay@acme.example>", False, ("Billing",), ()),
        ("Reply-To: Billing <pay@acme.example>\nCc: cy@example.com; di@example.com", True, ("Billing",), ("cy", "di")),
        ("Mail-Followup-To: team@list.example, alice@example.com\nCc: cy@example.com", True, ("team",), ()),
        ("Mail-Followup-To: team@list.example", False, ("Bo Chen",), ()),
        ('Cc: Team: "Roy, Ann" <ann@corp.example>;\nBcc: eve@example.com', True, ("Bo Chen",), ("Ann Roy",)),
    ],
)
def test_a_reply_goes_where_the_headers_say(office, clerk, received, headers, reply_all, to, cc):
    assert headers.partition(":")[0] in received(f"{BO}Message-ID: <2@a>\nReferences: <1@a>\n{headers}\n\nHello")
    clerk.does("email_reply_email", **WHICH, content="Yes", reply_all=reply_all)
    [reply] = office.emails(to[0])
    assert (reply.to, reply.cc, reply.references) == (to, cc, ("<1@a>", "<2@a>"))


def test_outlooks_html_keeps_its_table_its_links_and_nothing_hidden(received):
    page = """<html><head><meta charset=Windows-1252><!--[if gte mso 9]><xml>96</xml><![endif]--><style>p{}</style>
    </head><body><div style="display:none">preview</div><p class=MsoNormal>Zoë,&nbsp;see <b>be</b>low<o:p></o:p></p>
    <table><tr><td><table><tr><td><p>Item<o:p></o:p></p></td><td><p>Note</p></td><td><p>Cost</p></td></tr>
    <tr><td><p>Desk</p></td><td><p>&nbsp;</p></td><td><p><s>350</s> 300</p></td></tr>
    <tr><td colspan=2>Total</td><td>300</td></tr></table></td></tr></table>
    <ol start=3><li><p><a href="https://example.com/pay?a=1&amp;b=2">Pay</a> today<li>x < y</ol>"""
    assert received(f"{BO}Content-Type: text/html; charset=utf-8\n\n{page}").partition("\n\n")[2].splitlines() == [
        "Zoë, see below",
        "Item | Note | Cost",
        "Desk | | [struck out: 350] 300",
        "Total | | 300",
        "3. Pay <https://example.com/pay?a=1&b=2> today",
        "4. x < y",
    ]


def test_html_nested_deeper_than_its_parser_goes_loses_no_text(received):
    assert received(f"{BO}Content-Type: text/html\n\n{'<div>' * 3000}Pay 300").endswith("Pay 300")


def test_flowed_text_is_joined(received):
    assert received(f"{BO}Content-Type: text/plain; format=flowed\n\nIt is \ndue.\n-- \nBo").endswith(
        "is due.\n-- \nBo"
    )


def test_an_attached_mail_is_shown_apart_and_can_be_saved_and_forwarded(office, clerk, received):
    inner = "From: Zoë <zoe@corp.example>\nSubject: Quote\n\nIt costs €300."
    parts = f"--b\n\nSee this.\n--b\nContent-Type: message/rfc822\n\n{inner}\n--b--\n"
    text = received(f"{BO}Content-Type: multipart/mixed; boundary=b\n\n{parts}")
    assert "Attached mail Quote.eml ----------\nFrom: Zoë <zoe@corp.example>" in text
    assert office.emails("Alice")[0].body == "See this."
    clerk.does("email_forward_email", **WHICH, recipient="Cy")
    clerk.does("email_save_attachment", username="Cy", email_id="Fwd Hi", attachment="Quote.eml", file_path="data")
    assert office.text("data/Quote.eml").endswith("It costs €300.")


def test_an_attached_mail_in_base64_is_read(received):
    inner = base64.encodebytes(b"From: cy@example.com\nSubject: Quote\n\n" + b"It is due. " * 9).decode()
    part = f"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n{inner}"
    assert "Subject: Quote\n\nIt is" in received(f"{BO}Content-Type: multipart/mixed; boundary=b\n\n--b\n{part}--b--\n")


def test_attachments_of_one_name_or_of_none_are_all_there(office, clerk, received):
    scan = {"maintype": "application", "subtype": "pdf", "filename": "scan.pdf"}
    received(with_attachments((b"1", scan), (b"2", scan), ("BEGIN:VCALENDAR", {"subtype": "calendar"})))
    clerk.does("email_forward_email", **WHICH, recipient="Cy")
    wanted = {"scan.pdf": b"1", "scan (2).pdf": b"2", "attachment.ics": b"BEGIN:VCALENDAR\n"}
    assert office.emails("Cy")[0].attachments == wanted


def test_two_files_of_one_name_can_be_sent_together(office, clerk):
    office.add_text("a/n.txt", "1")
    office.add_text("b/n.txt", "2")
    mail = {"sender": "Alice", "recipient": "Cy", "subject": "s", "content": "c"}
    clerk.does("email_send_email", **mail, attachments=["a/n.txt", "b/n.txt"])
    assert office.emails("Cy")[0].attachments == {"n.txt": b"1", "n (2).txt": b"2"}


@pytest.mark.parametrize("name", ["=?utf-8?q?a=0AX-Evil:_1=0A?=.txt", "a\u2028X-Evil: 1.txt", 'a"; b="c.txt'])
def test_an_attachments_name_writes_no_header(office, clerk, name):
    office.add_text(f"data/{name}", "1")
    clerk.does("email_send_email", sender="Alice", recipient="Cy", subject="s", content="c", attachments=f"data/{name}")
    sent = email.message_from_bytes(office.contents.bytes("emails/Cy/s.eml"), policy=email.policy.default)
    assert not any("X-Evil" in part for part in sent.walk())
    assert office.emails("Cy")[0].attachments == {" ".join(name.split()): b"1"}


def test_a_received_name_with_a_line_break_or_a_folder_is_one_plain_name(office, received):
    disposition = "Content-Disposition: attachment; filename*=utf-8''..%2Fa%0ABcc%3A%20eve.txt"
    received(f"{BO}Content-Type: multipart/mixed; boundary=b\n\n--b\n{disposition}\n\n1\n--b--\n")
    assert list(office.emails("Alice")[0].attachments) == ["a Bcc: eve.txt"]


def test_mail_is_ordered_by_when_it_was_sent_whatever_the_senders_clock(office, clerk):
    for name, sent in {"late": "09:00 -0800", "early": "12:00 +0100"}.items():
        office.add_text(f"emails/Alice/{name}.eml", f"{BO}Date: Mon, 3 Mar 2025 {sent}\n\nHello")
    assert [mail.id for mail in office.emails("Alice")] == ["early", "late"]
    assert "2025-03-03 09:00-08:00" in clerk.does("email_list_emails", username="Alice")


def test_a_mailbox_larger_than_the_shared_cache_is_parsed_once(office, clerk):
    mail = EmailMessage()
    mail["Subject"] = "Hi"
    count = eml_reader.parse.cache_info().maxsize + 1
    office.write({f"emails/Alice/{number}.eml": bytes(mail) for number in range(count)})
    clerk.does("email_list_emails", username="Alice")
    parsed = eml_reader.parse.cache_info().misses
    clerk.does("email_send_email", sender="Bob", recipient="Alice", subject="New", content="c")
    assert clerk.does("email_list_emails", username="Alice").startswith(f"{count + 1} mails")
    assert eml_reader.parse.cache_info().misses <= parsed + 2
