"""This module reads an .eml file as mail programs do, forgiving the ways in which they break the standards."""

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
"""An id such as <a1@example.com>: printable ASCII in angle brackets, without <, = or >."""
_NOT_A_FIRST_NAME = re.compile(r"(?i)(inc|ltd|llc|llp|plc|gmbh|co|corp|jr|sr|ph\.?d|md|esq|cpa|mba|i{2,3})\.?")
"""What may follow a comma in a name that is not written last name first, as in "Acme, Inc."."""
_TRAILING_PARENTHESES = re.compile(r"\s*\([^()]*\)\s*$")
_ENCODED_WORD_START = re.compile(r"=\?(?P<charset>[\w:.-]+)(?=\?[BbQq]\?)")
"""The start of encoded text in a header, such as =?latin1?Q?Andr=E9?= (RFC 2047)."""
_SEMICOLON = re.compile(r'(?P<quoted>"[^"]*")|;')
"""A semicolon. Quoted text is matched too, so that a semicolon inside it is not."""
_UNQUOTED_NAME_WITH_COMMA = re.compile(r'^([^"<>@,=]+,[^"<>@,=]+?)\s*(?=<[^<>]*>\s*$)')
"""The name in: Chen, Bo <bo@example.com>."""
_SOFT_LINE_BREAK = re.compile(r"(?m)(?<!^--) \n(?=[^>\n]) ?")
"""In flowed text (RFC 3676), a line that ends in a space goes on, unless it is "-- " or a quotation follows."""
_CODECS_UNKNOWN_TO_BROWSERS = ("utf-7", "iso-2022-kr", "cp932", "cp850")


class _LenientPolicy(EmailPolicy):
    """This policy mends the faults that are common in real headers, before the standard library parses them."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, value = super().header_source_parse(sourcelines)
        if not value.isascii():  # raw bytes, in an encoding that the header does not name
            value = _decoded(value.encode("utf-8", "surrogateescape"), label=None)
        value = _ENCODED_WORD_START.sub(lambda start: f"=?{_codec(start['charset']) or 'utf-8'}", value)
        # Outlook separates people with semicolons. After a colon, though, a semicolon ends a named group.
        if name.lower() in _PEOPLE_HEADERS and ":" not in value:
            value = _SEMICOLON.sub(lambda match: match["quoted"] or ",", value)
        if name.lower() == "from":  # it is one person, even if "Chen, Bo" has lost its quotes
            value = _UNQUOTED_NAME_WITH_COMMA.sub(r'"\1" ', value)
        return name, value


_POLICY = _LenientPolicy(refold_source="none")


@lru_cache(maxsize=512)
def parse(path: str, content: bytes) -> Message:
    """Read a mail. Raises Unreadable if the file is not one."""
    with reading(path, "a mail"):
        mail: Any = message_from_bytes(content.removeprefix(codecs.BOM_UTF8).lstrip(), policy=_POLICY)
        _check_headers(mail)
        people = {header: _people(mail, header) for header in _PEOPLE_HEADERS}
        everyone = people["bcc"] | people["cc"] | people["to"] | people["from"]

        body_parts: list[Any] = []
        attachments: dict[str, bytes] = {}
        for part in _leaf_parts(mail):
            if _is_body(part):
                body_parts.append(part)
            else:
                attach(attachments, *_attachment(part))

        sent = getattr(mail["Date"], "datetime", None)
        message_id = _MESSAGE_ID.search(str(mail["Message-ID"]))
        return Message(
            sender=", ".join(people["from"]),
            to=tuple(people["to"]),
            subject=" ".join(str(mail["Subject"] or "").splitlines()),
            body=_body(body_parts),
            sent=sent.replace(tzinfo=None) if sent else None,
            cc=tuple(people["cc"]),
            attachments=attachments,
            in_reply_to=str(mail["In-Reply-To"] or ""),
            message_id=message_id[0] if message_id else "",
            path=path,
            addresses={name: own for name, own in everyone.items() if "@" in own and own.lower() != address(name)},
            bcc=tuple(people["bcc"]),
            reply_to=people["reply-to"],
            followup_to=people["mail-followup-to"],
            references=tuple(_MESSAGE_ID.findall(str(mail["References"]))),
            utc_offset=sent.utcoffset() if sent else None,
        )


def _check_headers(mail: Any) -> None:
    if not any(name in mail for name in ("From", "To", "Subject")):
        raise Unreadable("it has no From, To or Subject line")
    size = 0
    for part in mail.walk():
        size += sum(len(value) for _, value in part.raw_items())
    if size > _MAX_HEADER_BYTES:
        raise Unreadable(f"its headers are longer than the limit of {_MAX_HEADER_BYTES:,} bytes")


def _people(mail: Any, header: str) -> dict[str, str]:
    """Return the addresses in a header, by name. If two people share a name, the second goes by their address."""
    people: dict[str, str] = {}
    for line in mail.get_all(header, ()):
        if not hasattr(line, "addresses"):  # the library does not know that this header holds people
            line = _POLICY.header_factory("to", str(line))
        for person in line.addresses:
            name = _name(person.display_name) or person.username
            if name in people and people[name] != person.addr_spec:
                name = person.addr_spec
            if name:
                people[name] = person.addr_spec
    return people


def _name(written: str) -> str:
    """Return a name without commas, which the tools would take for two people: "Chen, Bo" becomes "Bo Chen"."""
    # Outlook puts apostrophes around a name that it has not looked up. One at a single end belongs to the name.
    if written.startswith("'") and written.endswith("'"):
        written = written.strip("'")
    if "," in written:
        written = _TRAILING_PARENTHESES.sub("", written)  # such as a department, which would end up in the middle
    parts = [" ".join(part.split()) for part in written.split(",") if part.strip()]
    if len(parts) == 2 and not _NOT_A_FIRST_NAME.fullmatch(parts[1]):
        parts.reverse()
    return " ".join(parts)


def _leaf_parts(mail: Any) -> Iterator[Any]:
    """Yield the parts that hold content. An attached mail is one, so that its text is not taken for the sender's."""
    if mail.get_content_maintype() == "multipart" and mail.is_multipart():
        for part in mail.get_payload():
            yield from _leaf_parts(part)
    else:
        yield mail


def _is_body(part: Any) -> bool:
    # A "multipart" here has lost its boundary, and its text is all that there is.
    is_text = part.get_content_type() in ("text/plain", "text/html") or part.get_content_maintype() == "multipart"
    return is_text and not part.get_filename() and not part.is_attachment()


def _attachment(part: Any) -> tuple[str, bytes]:
    """Return an attachment's name and content."""
    name = part.get_filename()
    if not part.is_multipart():
        return name or f"attachment{_suffix(part)}", part.get_payload(decode=True)

    # The library has parsed it as a message, so it must be written out again.
    content = b"".join(map(_as_bytes, part.get_payload()))
    if str(part["Content-Transfer-Encoding"]).lower() == "base64":  # the standard forbids this, and programs do it
        content = base64.b64decode(content + b"==")  # spare padding does no harm, and missing padding does
    if part.get_content_type() not in ("message/rfc822", "message/global"):
        return name or "attachment.txt", content  # such as a report of why a mail bounced
    name = name or str(part.get_payload(0)["Subject"] or "attached mail")
    if not name.lower().endswith(".eml"):
        name += ".eml"
    return name, content


def _as_bytes(mail: Any) -> bytes:
    """Write an attached mail out again.

    Our policy has decoded its headers, but the library writes only ASCII and the surrogates that stand for other
    bytes. Its public `replace_header` would parse and refold each header, so this uses the private list of them.
    """
    for part in mail.walk():
        part._headers = [(name, value.encode().decode("ascii", "surrogateescape")) for name, value in part.raw_items()]
    return bytes(mail.as_bytes())


def _suffix(part: Any) -> str:
    """Return the suffix for a part's content type, from Python's own table so that it is the same on any machine."""
    if part.get_content_subtype() == "calendar":
        return ".ics"
    return mimetypes.MimeTypes().guess_extension(part.get_content_type()) or ""


def _body(parts: Sequence[Any]) -> str:
    """Return the plain text, and also the HTML's if that says more: a table or a link is often there alone."""
    texts = [_text(part) for part in parts if part.get_content_subtype() != "html"]
    known_words = set(re.findall(r"\w+", " ".join(texts)))
    for part in parts:
        if part.get_content_subtype() == "html":
            page = html.text_of(_text(part))
            if not known_words.issuperset(re.findall(r"\w+", page)):
                texts.append(page)
    return "\n".join(texts).rstrip()


def _text(part: Any) -> str:
    text = _decoded(part.get_payload(decode=True), part.get_content_charset()).replace("\r\n", "\n")
    if str(part.get_param("format")).lower() == "flowed":
        deletes_space = str(part.get_param("delsp")).lower() == "yes"  # for languages with no space between words
        text = _SOFT_LINE_BREAK.sub("" if deletes_space else " ", text)
    return text


def _decoded(content: bytes, label: str | None) -> str:
    """Decode text by its charset label, or by a guess if the label says nothing."""
    if codec := _codec(label):
        return content.decode(codec, "replace")
    return plain_text.decoded(content) or content.decode(errors="replace")


def _codec(label: str | None) -> str | None:
    """Return the Python codec for a charset label, or None if the label cannot be trusted.

    Programs label Windows-1252 as Latin-1, GBK as GB2312 and so on, and browsers' table of labels allows for that.
    """
    if not label or label.lower() in ("us-ascii", "ascii"):  # mail that is typed by hand claims this falsely
        return None
    encoding = webencodings.lookup(label)
    if encoding and encoding.name not in ("replacement", "x-user-defined"):  # with these a browser declines to decode
        return str(encoding.codec_info.name)
    return label.lower() if label.lower() in _CODECS_UNKNOWN_TO_BROWSERS else None
