import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.tool import tool
from pytest_odyssey.office.apps.arguments import FilePath, FilePaths, Number, Words
from pytest_odyssey.office.apps.results import counted, paged
from pytest_odyssey.office.contents import Message, Unreadable, read_mail
from pytest_odyssey.office.formats import eml
from pytest_odyssey.office.limits import MAX_FILE_BYTES, MAX_RECIPIENTS
from pytest_odyssey.office.name_resolution import resolve, resolve_all
from pytest_odyssey.office.tool_context import ToolContext
from pytest_odyssey.office.workspace import relative

People = str | list[str]
_MAX_SUBJECT_CHARACTERS = 500


@tool
def email_list_emails(desk: ToolContext, username: str, page: Number = 1) -> str:
    """List the mail that a person has sent and received, oldest first."""
    return _listing(desk, username, [], page)


@tool
def email_search_emails(desk: ToolContext, username: str, query: Words, page: Number = 1) -> str:
    """List the mail in a person's mailbox that holds every word of the query, in its headers or its body."""
    return _listing(desk, username, set(query.casefold().split()), page)


@tool
def email_read_email(desk: ToolContext, username: str, email_id: Words, page: Number = 1) -> str:
    """Read one mail in full."""
    message = _found(desk, username, email_id)
    texts = [str(message)]
    for name, content in message.attachments.items():
        if name.lower().endswith(".eml"):
            with suppress(Unreadable):  # it is still listed, and can be saved
                texts.append(f"---------- Attached mail {name} ----------\n{read_mail(name, content)}")
    return paged(f"Id: {message.id}", "\n\n".join(texts).split("\n"), page)


@tool
def email_send_email(
    desk: ToolContext,
    sender: str,
    recipient: People,
    subject: Words,
    content: Words,
    cc: People | None = None,
    attachments: FilePaths | None = None,
) -> str:
    """Send a mail to one person or several, each given by name or address. Attachments are files of the workspace."""
    known = desk.people
    to, copied = resolve_all(recipient, known), resolve_all(cc or [], known)
    return _send(desk, Message(resolve(sender, known), to, subject, content, cc=copied), attachments or [])


@tool
def email_reply_email(
    desk: ToolContext,
    username: str,
    email_id: Words,
    content: Words,
    reply_all: bool = False,
    attachments: FilePaths | None = None,
    cc: People | None = None,
) -> str:
    """Reply to a mail in that person's mailbox, as that person. It goes to the mail's Reply-To, if it has one."""
    known, original = desk.people, _found(desk, username, email_id)
    person = resolve(username, known)

    def others(people: Mapping[str, str]) -> dict[str, str]:
        return {name: address for name, address in _recognised(people, known).items() if name != person}

    def named(*names: str) -> dict[str, str]:
        return {name: original.addresses.get(name, eml.address(name)) for name in names if name}

    # A reply to a mail of one's own follows it up, with those to whom it went.
    to = others(original.reply_to) or others(named(*original.sender.split(", ")))
    to = to or _recognised(named(*original.to), known)
    copied = others(named(*original.to, *original.cc)) if reply_all else {}
    if reply_all and others(original.followup_to):
        to, copied = others(original.followup_to), {}
    if max(len(to), len(copied)) > MAX_RECIPIENTS:
        raise ActionError(f"A mail may go to at most {MAX_RECIPIENTS} people.")
    subject = original.subject if re.match(r"re:", original.subject, re.IGNORECASE) else f"Re: {original.subject}"
    reply = Message(
        person,
        list(to),
        subject,
        content,
        cc=[name for name in dict.fromkeys([*copied, *resolve_all(cc or [], known)]) if name != person],
        in_reply_to=original.message_id,
        references=[*original.references[-20:], original.message_id] if original.message_id else [],
        addresses={name: at for name, at in (copied | to).items() if at.lower() != eml.address(name)},
    )
    return _send(desk, reply, attachments or [])


@tool
def email_forward_email(
    desk: ToolContext, username: str, email_id: Words, recipient: People, content: Words = ""
) -> str:
    """Forward a mail in that person's mailbox, with its attachments, under an optional note."""
    known, original = desk.people, _found(desk, username, email_id)
    body = f"{content}\n\n---------- Forwarded mail ----------\n{replace(original, bcc=())}".lstrip()
    message = Message(resolve(username, known), resolve_all(recipient, known), f"Fwd: {original.subject}", body)
    return _send(desk, replace(message, attachments=original.attachments), [])


@tool
def email_save_attachment(
    desk: ToolContext, username: str, email_id: Words, attachment: str, file_path: FilePath
) -> str:
    """Save a mail's attachment, given by its name, as a new file or into a folder."""
    attached = _found(desk, username, email_id).attachments
    if attachment not in attached:
        raise ActionError(f"That mail has no such attachment. It has: {', '.join(attached) or 'none'}.")
    if desk.workspace.is_folder(file_path):
        file_path = relative(f"{file_path}/{posixpath.basename(relative(attachment))}")
    if desk.contents.files.get(file_path, attached[attachment]) != attached[attachment]:
        raise ActionError(f"{file_path} already exists. Delete it first, or choose another name.")
    desk.write_files({file_path: attached[attachment]})
    return f"Saved {file_path}."


def _recognised(people: Mapping[str, str], known: Sequence[str]) -> dict[str, str]:
    """Addresses by user name, for those that a mail gives by the name on it."""
    found = {}
    for name, address in people.items():
        try:
            person = resolve(name, known)
        except ActionError:  # such as "Acme | Billing", or a first name that two people share
            person = resolve(address, known)
        if person not in known:
            person = next((other for other in known if eml.address(other) == address.lower()), person)
        found[person] = address
    return found


def _send(desk: ToolContext, message: Message, paths: Sequence[str]) -> str:
    if not message.to:
        raise ActionError("A mail needs a recipient.")
    if len(message.subject) > _MAX_SUBJECT_CHARACTERS or re.search(r"[\x00-\x08\x0e-\x1f\x7f]", message.subject):
        raise ActionError(f"A subject has at most {_MAX_SUBJECT_CHARACTERS} characters, and no control characters.")
    contents, known = desk.contents, desk.people
    attached = dict(message.attachments)
    for path in dict.fromkeys(paths):
        eml.attach(attached, posixpath.basename(path), contents.bytes(path))
    if sum(map(len, attached.values())) > MAX_FILE_BYTES:
        raise ActionError(f"The attachments are larger than the limit of {MAX_FILE_BYTES:,} bytes.")
    copied = [person for person in message.cc if person not in message.to]
    message = replace(message, sent=desk.now, cc=copied, attachments=attached)
    desk.send(message)
    strangers = ", ".join(person for person in (*message.to, *copied) if person not in known)
    return f"Sent to {', '.join([*message.to, *copied])}." + (f" New to this office: {strangers}." if strangers else "")


def _listing(desk: ToolContext, username: str, words: Collection[str], page: int) -> str:
    person, contents = resolve(username, desk.people), desk.contents
    desk.looked_in_mailbox(person)
    messages, unreadable = [], []
    for path in contents.mail_paths(person):
        try:
            messages.append(contents.message(path))
        except Unreadable as cause:
            unreadable.append(str(cause))
    if words:
        messages = [message for message in messages if all(map(str(message).casefold().__contains__, words))]
    lines = [_line(message) for message in contents.oldest_first(messages)]
    heading = f"{counted(len(lines), 'mail')} in the mailbox of {person}{' with those words' if words else ''}:"
    return paged(heading, lines + unreadable, page)


def _line(message: Message) -> str:
    parts = [f"id: {message.id}", f"from {message.sender} to {shorten(', '.join(message.to), 80)}"]
    parts += [message.dated] if message.sent else []
    parts += [f"subject: {message.subject}"] if message.subject != message.id else []
    parts += [f"attached: {', '.join(message.attachments)}"] if message.attachments else []
    return " | ".join([*parts, shorten(" ".join(message.body[:200].split()), 40)])


def _found(desk: ToolContext, username: str, email_id: str) -> Message:
    person, contents = resolve(username, desk.people), desk.contents
    desk.looked_in_mailbox(person)
    paths, wanted = contents.mail_paths(person), f"emails/{person}/{email_id.strip()}"
    for spelt in (str, str.casefold):
        for name in (f"{wanted}.eml", wanted):
            if found := [path for path in paths if spelt(path) == spelt(name)]:
                return contents.message(found[0])
    raise ActionError(
        f"The mailbox of {person} has no mail {shorten(email_id, 80)!r}. email_list_emails gives the ids."
    )
