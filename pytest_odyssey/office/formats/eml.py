"""Mail, one message to a file: what a message is, and writing it."""

import hashlib
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

_TYPES = {
    ".pdf": "application/pdf",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
}
_PLAIN_ADDRESS = re.compile(r"(?!.*=\?)[\w!#$%&'*+/=?^`{|}~.-]+@[\w.-]+", re.ASCII)


@dataclass(frozen=True)
class Message:
    """People are given by their user names."""

    sender: str
    to: Sequence[str]
    subject: str
    body: str
    sent: datetime | None = None
    cc: Sequence[str] = ()
    attachments: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    in_reply_to: str = field(default="", repr=False)
    message_id: str = field(default="", repr=False)
    path: str = ""
    addresses: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Of the people whose address is not the one that the office would give them."""
    bcc: Sequence[str] = field(default=(), repr=False)
    reply_to: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Addresses by name, where a reply goes to others than the sender."""
    followup_to: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Likewise, for a reply to all."""
    references: Sequence[str] = field(default=(), repr=False)
    utc_offset: timedelta | None = field(default=None, repr=False)
    """Of the sender's clock, by which `sent` is given."""

    @property
    def id(self) -> str:
        """What the mail tools call it."""
        return PurePosixPath(self.path).stem

    @property
    def order(self) -> tuple[datetime, str]:
        if self.sent is None:
            return datetime.min, self.id
        return self.sent - (self.utc_offset or timedelta()), self.id

    @property
    def dated(self) -> str:
        """When it was sent, as the mail tools show it."""
        if self.sent is None:
            return ""
        return self.sent.replace(tzinfo=timezone(self.utc_offset) if self.utc_offset else None).isoformat(
            " ", "minutes"
        )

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
        return "\n".join([*(f"{name}: {value}" for name, value in headers.items() if value), "", self.body])


def address(person: str) -> str:
    letters = unicodedata.normalize("NFKD", person).encode("ascii", "ignore").decode().lower()
    return f"{'.'.join(re.findall(r'[a-z0-9_-]+', letters.replace(chr(39), ''))) or 'user'}@example.com"


def render(message: Message) -> bytes:
    from email.header import Header
    from email.headerregistry import Address
    from email.message import EmailMessage
    from email.policy import default

    def addresses(people: Iterable[str]) -> list[Address]:
        known = {name: at for name, at in message.addresses.items() if _PLAIN_ADDRESS.fullmatch(at)}
        return [Address(str(person), *known.get(person, address(person)).split("@")) for person in people]

    mark = hashlib.sha256(str(message).encode()).hexdigest()[:24]
    headers: dict[str, Any] = {
        "From": addresses([message.sender]),
        "To": addresses(message.to),
        "Cc": addresses(message.cc),
        "Date": message.sent,
        "Message-ID": f"<{mark}@example.com>",
        "In-Reply-To": message.in_reply_to,
    }
    mail = EmailMessage(default.clone(max_line_length=998))
    for name, value in headers.items():
        if value:
            mail[name] = value
    if message.references:
        mail.set_raw("References", "\n ".join(message.references))
    subject = " ".join(message.subject.split())
    if "=?" in subject or not subject.isascii():  # given as text, whatever looks encoded would be decoded
        mail.set_raw("Subject", Header(subject, "utf-8", header_name="Subject").encode())
    else:
        mail["Subject"] = subject
    mail.set_content(message.body)
    for name, content in message.attachments.items():
        kind, _, subtype = _TYPES.get(PurePosixPath(name).suffix.lower(), "application/octet-stream").partition("/")
        is_plain = name.isprintable() and "=?" not in name
        mail.add_attachment(content, maintype=kind, subtype=subtype, filename=name if is_plain else None)
        if not is_plain:  # the library would decode it, and a line break in it would start a header
            part: Any = list(mail.iter_parts())[-1]
            del part["Content-Disposition"]
            part.set_raw("Content-Disposition", f"attachment;\n filename*=utf-8''{quote(name, safe='')}")
    if message.attachments:
        mail.set_boundary(mark)
    return mail.as_bytes()


def deliveries(message: Message, taken: Collection[str]) -> dict[str, bytes]:
    """A copy for the mailbox of the sender and of each recipient, named after the subject and replacing nothing."""
    stem = " ".join(re.sub(r'[\\/:*?"<>|\x00-\x1f]', " ", message.subject).split()).strip(". ")
    stem = stem.encode()[:120].decode(errors="ignore").strip() or "no subject"
    people = dict.fromkeys([message.sender, *message.to, *message.cc])
    used = {path.casefold() for path in taken}
    copy = 1
    while True:
        paths = [f"emails/{person}/{stem}{f' ({copy})' if copy > 1 else ''}.eml" for person in people]
        if used.isdisjoint(path.casefold() for path in paths):
            return dict.fromkeys(paths, render(message))
        copy += 1


def attach(attachments: dict[str, bytes], name: str, content: bytes) -> None:
    """Add it under a name that is one line, names no folder, and is not yet taken."""
    name = " ".join(re.sub(r"[\x00-\x1f\x7f/\\]", " ", name).split()).strip(". ") or "attachment"
    stem, suffix = PurePosixPath(name).stem, PurePosixPath(name).suffix
    copy = 1
    while name in attachments:
        copy += 1
        name = f"{stem} ({copy}){suffix}"
    attachments[name] = content
