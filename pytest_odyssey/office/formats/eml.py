"""This module defines a mail message, and writes one as an .eml file. `eml_reader` reads such files."""

import hashlib
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

_CONTENT_TYPES = {
    ".pdf": "application/pdf",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
}
_PLAIN_ADDRESS = re.compile(r"(?!.*=\?)[\w!#$%&'*+/=?^`{|}~.-]+@[\w.-]+", re.ASCII)
"""An address that needs no quoting, and has no =? that a reader would take for the start of encoded text."""
_NOT_IN_FILE_NAME = re.compile(r'[\\/:*?"<>|\x00-\x1f]')
"""The characters that some file system forbids in a name."""
_SLASH_OR_CONTROL = re.compile(r"[\x00-\x1f\x7f/\\]")
_MAX_STEM_BYTES = 120
_MAX_LINE_LENGTH = 998
"""The most that RFC 5322 allows."""


@dataclass(frozen=True)
class Message:
    """A message is one mail. People are given by their user names."""

    sender: str
    to: Sequence[str]
    subject: str
    body: str
    sent: datetime | None = None
    cc: Sequence[str] = ()
    attachments: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    in_reply_to: str = field(default="", repr=False)
    """The `message_id` of the mail that it answers."""
    message_id: str = field(default="", repr=False)
    path: str = ""
    """The file from which it was read."""
    addresses: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Addresses by name, for the people whose address is not the one that `address` would give them."""
    bcc: Sequence[str] = field(default=(), repr=False)
    reply_to: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Addresses by name, where a reply goes to others than the sender."""
    followup_to: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Addresses by name, where the mail says to whom a reply to all should go."""
    references: Sequence[str] = field(default=(), repr=False)
    """The `message_id` of each earlier mail in its thread."""
    utc_offset: timedelta | None = field(default=None, repr=False)
    """The time zone of `sent`, as its offset from UTC."""

    @property
    def id(self) -> str:
        """What the mail tools call it."""
        return PurePosixPath(self.path).stem

    @property
    def order(self) -> tuple[datetime, str]:
        """A key that sorts mails by when they were sent, across time zones."""
        if self.sent is None:
            return datetime.min, self.id
        return self.sent - (self.utc_offset or timedelta()), self.id

    @property
    def dated(self) -> str:
        """When it was sent, as the mail tools show it."""
        if self.sent is None:
            return ""
        zone = timezone(self.utc_offset) if self.utc_offset else None
        return self.sent.replace(tzinfo=zone).isoformat(" ", "minutes")

    def __str__(self) -> str:
        def named(people: Iterable[str], addresses: Mapping[str, str] = self.addresses) -> str:
            return ", ".join(f"{name} <{addresses[name]}>" if name in addresses else name for name in people)

        headers = {
            "From": named([self.sender]),
            "To": named(self.to),
            "Cc": named(self.cc),
            "Bcc": named(self.bcc),
            "Reply-To": named(self.reply_to, self.reply_to),
            "Mail-Followup-To": named(self.followup_to, self.followup_to),
            "Date": self.dated,
            "Subject": self.subject,
            "Attachments": ", ".join(self.attachments),
        }
        header_lines = [f"{name}: {value}" for name, value in headers.items() if value]
        return "\n".join([*header_lines, "", self.body])


def address(person: str) -> str:
    """Return the address that the office gives a person: zoe.oneil@example.com for Zoë O'Neil."""
    in_ascii = unicodedata.normalize("NFKD", person).encode("ascii", "ignore").decode()
    words = re.findall(r"[a-z0-9_-]+", in_ascii.lower().replace("'", ""))
    user = ".".join(words) or "user"
    return f"{user}@example.com"


def render(message: Message) -> bytes:
    """Return the message as an .eml file. The same message always gives the same bytes."""
    from email.message import EmailMessage
    from email.policy import default

    digest = hashlib.sha256(str(message).encode()).hexdigest()[:24]
    headers: dict[str, Any] = {
        "From": _header_addresses(message, [message.sender]),
        "To": _header_addresses(message, message.to),
        "Cc": _header_addresses(message, message.cc),
        "Date": message.sent,
        "Message-ID": f"<{digest}@example.com>",
        "In-Reply-To": message.in_reply_to,
    }
    mail = EmailMessage(default.clone(max_line_length=_MAX_LINE_LENGTH))
    for name, value in headers.items():
        if value:
            mail[name] = value
    if message.references:
        mail.set_raw("References", "\n ".join(message.references))
    _set_subject(mail, " ".join(message.subject.split()))
    mail.set_content(message.body)
    for name, content in message.attachments.items():
        _add_attachment(mail, name, content)
    if message.attachments:
        mail.set_boundary(digest)  # the library would choose a random one
    return mail.as_bytes()


def _header_addresses(message: Message, people: Iterable[str]) -> list[Any]:
    from email.headerregistry import Address

    addresses = []
    for person in people:
        own_address = message.addresses.get(person, "")
        chosen = own_address if _PLAIN_ADDRESS.fullmatch(own_address) else address(person)
        user, _, domain = chosen.partition("@")
        addresses.append(Address(str(person), user, domain))
    return addresses


def _set_subject(mail: Any, subject: str) -> None:
    from email.header import Header

    # In a header, =? starts encoded text (RFC 2047), which the library would decode even in what we give it.
    if "=?" in subject or not subject.isascii():
        mail.set_raw("Subject", Header(subject, "utf-8", header_name="Subject").encode())
    else:
        mail["Subject"] = subject


def _add_attachment(mail: Any, name: str, content: bytes) -> None:
    content_type = _CONTENT_TYPES.get(PurePosixPath(name).suffix.lower(), "application/octet-stream")
    maintype, _, subtype = content_type.partition("/")
    if name.isprintable() and "=?" not in name:
        mail.add_attachment(content, maintype=maintype, subtype=subtype, filename=name)
        return
    # The library would decode such a name, and a line break in it would start a header. So we encode it (RFC 2231).
    mail.add_attachment(content, maintype=maintype, subtype=subtype)
    attachment = list(mail.iter_parts())[-1]
    del attachment["Content-Disposition"]
    attachment.set_raw("Content-Disposition", f"attachment;\n filename*=utf-8''{quote(name, safe='')}")


def deliveries(message: Message, taken: Collection[str]) -> dict[str, bytes]:
    """Return a copy of the mail for the sender's mailbox and each recipient's, by its path.

    The files are named after the subject, with a number added if one of their paths is `taken`.
    """
    stem = _cleaned_name(message.subject, _NOT_IN_FILE_NAME)
    stem = stem.encode()[:_MAX_STEM_BYTES].decode(errors="ignore").strip() or "no subject"
    people = dict.fromkeys([message.sender, *message.to, *message.cc])
    taken_paths = {path.casefold() for path in taken}  # some file systems ignore case
    copy = 1
    while True:
        paths = [f"emails/{person}/{_numbered(stem, copy)}.eml" for person in people]
        if taken_paths.isdisjoint(path.casefold() for path in paths):
            return dict.fromkeys(paths, render(message))
        copy += 1


def attach(attachments: dict[str, bytes], name: str, content: bytes) -> None:
    """Add an attachment under a name that is one line, names no folder, and is not yet taken."""
    name = _cleaned_name(name, _SLASH_OR_CONTROL) or "attachment"
    path = PurePosixPath(name)
    copy = 1
    while name in attachments:
        copy += 1
        name = _numbered(path.stem, copy) + path.suffix
    attachments[name] = content


def _cleaned_name(name: str, forbidden: re.Pattern[str]) -> str:
    return " ".join(forbidden.sub(" ", name).split()).strip(". ")


def _numbered(stem: str, copy: int) -> str:
    return stem if copy == 1 else f"{stem} ({copy})"
