"""Reading a mail as mail programs do, whichever of them wrote it."""

import base64
import codecs
import mimetypes
import re
from collections.abc import Iterator, Sequence
from email import message_from_bytes
from email.policy import EmailPolicy
from functools import lru_cache
from typing import Any

import webencodings

from pytest_odyssey.office.formats import html, plain_text
from pytest_odyssey.office.formats.eml import Message, address, attach
from pytest_odyssey.office.formats.reading import Unreadable, reading

_MAX_HEADER_BYTES = 50_000
_PEOPLE_HEADERS = ("from", "to", "cc", "bcc", "reply-to", "mail-followup-to")
_MESSAGE_ID = re.compile(r"<[!-;?-~]{1,200}>")
_NOT_A_FIRST_NAME = re.compile(r"(?i)(inc|ltd|llc|llp|plc|gmbh|co|corp|jr|sr|ph\.?d|md|esq|cpa|mba|i{2,3})\.?")


class _AsMailProgramsRead(EmailPolicy):
    """Mends what is common in real headers, and that the standard library takes by the letter."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, value = super().header_source_parse(sourcelines)
        if not value.isascii():
            value = _decoded(value.encode("utf-8", "surrogateescape"), None)
        value = re.sub(r"=\?([\w:.-]+)(?=\?[BbQq]\?)", lambda word: f"=?{_codec(word[1]) or 'utf-8'}", value)
        if name.lower() in _PEOPLE_HEADERS and ":" not in value:  # Outlook parts people with semicolons
            value = re.sub(r'("[^"]*")|;', lambda found: found[1] or ",", value)
        if name.lower() == "from":  # it is one person, even if "Chen, Bo" has lost its quotes
            value = re.sub(r'^([^"<>@,=]+,[^"<>@,=]+?)\s*(?=<[^<>]*>\s*$)', r'"\1" ', value)
        return name, value


_POLICY = _AsMailProgramsRead(refold_source="none")


@lru_cache(maxsize=512)
def parse(path: str, content: bytes) -> Message:
    with reading(path, "a mail"):
        mail: Any = message_from_bytes(content.removeprefix(codecs.BOM_UTF8).lstrip(), policy=_POLICY)
        if not any(name in mail for name in ("From", "To", "Subject")):
            raise Unreadable("it has no From, To or Subject line")
        if sum(len(value) for part in mail.walk() for _, value in part.raw_items()) > _MAX_HEADER_BYTES:
            raise Unreadable(f"its headers are longer than the limit of {_MAX_HEADER_BYTES:,} bytes")

        people = {header: _people(mail, header) for header in _PEOPLE_HEADERS}
        everyone = people["bcc"] | people["cc"] | people["to"] | people["from"]
        texts: list[Any] = []
        attachments: dict[str, bytes] = {}
        for part in _parts(mail):
            if _is_body(part):
                texts.append(part)
            else:
                attach(attachments, *_attachment(part))
        sent = getattr(mail["Date"], "datetime", None)
        return Message(
            sender=", ".join(people["from"]),
            to=tuple(people["to"]),
            subject=" ".join(str(mail["Subject"] or "").splitlines()),
            body=_body(texts),
            sent=sent and sent.replace(tzinfo=None),
            cc=tuple(people["cc"]),
            attachments=attachments,
            in_reply_to=str(mail["In-Reply-To"] or ""),
            message_id="".join(_MESSAGE_ID.findall(str(mail["Message-ID"]))[:1]),
            path=path,
            addresses={name: at for name, at in everyone.items() if "@" in at and at.lower() != address(name)},
            bcc=tuple(people["bcc"]),
            reply_to=people["reply-to"],
            followup_to=people["mail-followup-to"],
            references=tuple(_MESSAGE_ID.findall(str(mail["References"]))),
            utc_offset=sent and sent.utcoffset(),
        )


def _people(mail: Any, header: str) -> dict[str, str]:
    """Addresses by name. Of two namesakes, the second is known by the address."""
    people: dict[str, str] = {}
    for line in mail.get_all(header, ()):
        if not hasattr(line, "addresses"):  # the library does not know that this header holds people
            line = _POLICY.header_factory("to", str(line))
        for person in line.addresses:
            name = _name(person.display_name) or person.username
            if people.get(name, person.addr_spec) != person.addr_spec:
                name = person.addr_spec
            if name:
                people[name] = person.addr_spec
    return people


def _name(given: str) -> str:
    """A comma would make it two people, so "Chen, Bo" becomes "Bo Chen"."""
    # Outlook puts apostrophes around a name that it has not looked up. One at a single end belongs to the name.
    if given.startswith("'") and given.endswith("'"):
        given = given.strip("'")
    if "," in given:
        given = re.sub(r"\s*\([^()]*\)\s*$", "", given)  # such as a department, which would end up in the middle
    parts = [" ".join(part.split()) for part in given.split(",") if part.strip()]
    if len(parts) == 2 and not _NOT_A_FIRST_NAME.fullmatch(parts[1]):
        parts.reverse()
    return " ".join(parts)


def _parts(mail: Any) -> Iterator[Any]:
    """Its leaves. An attached mail is one, so that its text is not taken for the sender's."""
    if mail.get_content_maintype() == "multipart" and mail.is_multipart():
        for part in mail.get_payload():
            yield from _parts(part)
    else:
        yield mail


def _is_body(part: Any) -> bool:
    # A "multipart" here has lost its boundary, and its text is all that there is.
    is_text = part.get_content_type() in ("text/plain", "text/html") or part.get_content_maintype() == "multipart"
    return is_text and not part.get_filename() and not part.is_attachment()


def _attachment(part: Any) -> tuple[str, bytes]:
    name = part.get_filename()
    if not part.is_multipart():
        suffix = ".ics" if part.get_content_subtype() == "calendar" else _suffix(part.get_content_type())
        return name or f"attachment{suffix}", part.get_payload(decode=True)
    content = b"".join(map(_as_bytes, part.get_payload()))
    if str(part["Content-Transfer-Encoding"]).lower() == "base64":  # which the standard forbids, and programs do
        content = base64.b64decode(content + b"==")
    if part.get_content_type() not in ("message/rfc822", "message/global"):
        return name or "attachment.txt", content  # such as a report of why a mail bounced
    name = name or str(part.get_payload(0)["Subject"] or "attached mail")
    return name if name.lower().endswith(".eml") else f"{name}.eml", content


def _as_bytes(mail: Any) -> bytes:
    for part in mail.walk():  # the library writes only ASCII, and the escapes that stand for other bytes
        part._headers = [(name, value.encode().decode("ascii", "surrogateescape")) for name, value in part._headers]
    return bytes(mail.as_bytes())


def _suffix(content_type: str) -> str:
    """From Python's own table, not the machine's."""
    return mimetypes.MimeTypes().guess_extension(content_type) or ""


def _body(parts: Sequence[Any]) -> str:
    """The plain text, and the HTML where it says more: a table or a link is often there alone."""
    texts = [_text(part) for part in parts if part.get_content_subtype() != "html"]
    known = set(re.findall(r"\w+", " ".join(texts)))
    for part in parts:
        if part.get_content_subtype() == "html":
            page = html.text_of(_text(part))
            if not known.issuperset(re.findall(r"\w+", page)):
                texts.append(page)
    return "\n".join(texts).rstrip()


def _text(part: Any) -> str:
    text = _decoded(part.get_payload(decode=True), part.get_content_charset()).replace("\r\n", "\n")
    if str(part.get_param("format")).lower() == "flowed":  # a line that ends in a space goes on in the next
        space = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        text = re.sub(r"(?m)(?<!^--) \n(?=[^>\n]) ?", space, text)
    return text


def _decoded(content: bytes, label: str | None) -> str:
    if codec := _codec(label):
        return content.decode(codec, "replace")
    return plain_text.decoded(content) or content.decode(errors="replace")


def _codec(label: str | None) -> str | None:
    """Programs label Windows-1252 as Latin-1, GBK as GB2312 and so on, and browsers' table of labels allows for it.

    A label of ASCII says nothing of the other bytes: a mail that was typed by hand claims or implies it.
    """
    if not label or label.lower() in ("us-ascii", "ascii"):
        return None
    known = webencodings.lookup(label)
    if known and known.name not in ("replacement", "x-user-defined"):
        return str(known.codec_info.name)
    return {"utf-7": "utf-7", "iso-2022-kr": "iso-2022-kr", "cp932": "cp932", "cp850": "cp850"}.get(label.lower())
