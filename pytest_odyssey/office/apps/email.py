"""The email tools list, search, read, send, answer and forward mail, and save its attachments."""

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
"""A list of names or addresses, or one text with commas between them."""

_MAX_SUBJECT_CHARACTERS = 500
_MAX_REFERENCES = 20
"""A reply's References header keeps this many of the earlier mails in its thread."""
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")  # tabs and line breaks are not included


@tool
def email_list_emails(context: ToolContext, username: str, page: Number = 1) -> str:
    """List the mail that a person has sent and received, oldest first."""
    return _list_mailbox(context, username, words=(), page=page)


@tool
def email_search_emails(context: ToolContext, username: str, query: Words, page: Number = 1) -> str:
    """List the mail in a person's mailbox that holds every word of the query, in its headers or its body."""
    return _list_mailbox(context, username, words=set(query.casefold().split()), page=page)


@tool
def email_read_email(context: ToolContext, username: str, email_id: Words, page: Number = 1) -> str:
    """Read one mail in full."""
    message = _find_mail(context, username, email_id)
    texts = [str(message)]
    for name, content in message.attachments.items():
        if name.lower().endswith(".eml"):
            with suppress(Unreadable):  # a corrupt attachment is still listed, and can be saved
                texts.append(f"---------- Attached mail {name} ----------\n{read_mail(name, content)}")
    return paged(f"Id: {message.id}", "\n\n".join(texts).split("\n"), page)


@tool
def email_send_email(
    context: ToolContext,
    sender: str,
    recipient: People,
    subject: Words,
    content: Words,
    cc: People | None = None,
    attachments: FilePaths | None = None,
) -> str:
    """Send a mail to one person or several, each given by name or address. Attachments are files of the workspace."""
    known = context.people
    to = resolve_all(recipient, known)
    copied = resolve_all(cc or [], known)
    message = Message(resolve(sender, known), to, subject, content, cc=copied)
    return _send(context, message, attachments or [])


@tool
def email_reply_email(
    context: ToolContext,
    username: str,
    email_id: Words,
    content: Words,
    reply_all: bool = False,
    attachments: FilePaths | None = None,
    cc: People | None = None,
) -> str:
    """Reply to a mail in that person's mailbox, as that person. It goes to the mail's Reply-To, if it has one."""
    known = context.people
    original = _find_mail(context, username, email_id)
    author = resolve(username, known)
    to, copied = _reply_recipients(original, author, known, reply_all=reply_all)
    if max(len(to), len(copied)) > MAX_RECIPIENTS:
        raise ActionError(f"A mail may go to at most {MAX_RECIPIENTS} people.")
    all_copied = dict.fromkeys([*copied, *resolve_all(cc or [], known)])

    # An address is kept only if it is not the one that the office would give that person anyway.
    addresses = {name: address for name, address in (copied | to).items() if address.lower() != eml.address(name)}
    references = []
    if original.message_id:
        references = [*original.references[-_MAX_REFERENCES:], original.message_id]
    is_already_a_reply = original.subject.lower().startswith("re:")
    reply = Message(
        author,
        list(to),
        original.subject if is_already_a_reply else f"Re: {original.subject}",
        content,
        cc=[name for name in all_copied if name != author],
        in_reply_to=original.message_id,
        references=references,
        addresses=addresses,
    )
    return _send(context, reply, attachments or [])


@tool
def email_forward_email(
    context: ToolContext, username: str, email_id: Words, recipient: People, content: Words = ""
) -> str:
    """Forward a mail in that person's mailbox, with its attachments, under an optional note."""
    known = context.people
    original = _find_mail(context, username, email_id)
    without_bcc = replace(original, bcc=())
    body = f"{content}\n\n---------- Forwarded mail ----------\n{without_bcc}".lstrip()
    author = resolve(username, known)
    to = resolve_all(recipient, known)
    message = Message(author, to, f"Fwd: {original.subject}", body, attachments=original.attachments)
    return _send(context, message, attachment_paths=[])


@tool
def email_save_attachment(
    context: ToolContext, username: str, email_id: Words, attachment: str, file_path: FilePath
) -> str:
    """Save a mail's attachment, given by its name, as a new file or into a folder."""
    attachments = _find_mail(context, username, email_id).attachments
    if attachment not in attachments:
        raise ActionError(f"That mail has no such attachment. It has: {', '.join(attachments) or 'none'}.")
    content = attachments[attachment]
    if context.workspace.is_folder(file_path):
        file_name = posixpath.basename(relative(attachment))
        file_path = relative(f"{file_path}/{file_name}")
    # Saving the same attachment to the same place twice does no harm.
    existing = context.contents.files.get(file_path)
    if existing is not None and existing != content:
        raise ActionError(f"{file_path} already exists. Delete it first, or choose another name.")
    context.write_plain_files({file_path: content})
    return f"Saved {file_path}."


def _reply_recipients(
    original: Message, author: str, known: Sequence[str], *, reply_all: bool
) -> tuple[dict[str, str], dict[str, str]]:
    """Return the To and the Cc of a reply by `author`, each as addresses by user name."""

    def with_addresses(names: Sequence[str]) -> dict[str, str]:
        return {name: original.addresses.get(name, eml.address(name)) for name in names if name}

    def without_author(people: Mapping[str, str]) -> dict[str, str]:
        return {name: address for name, address in _by_user_name(people, known).items() if name != author}

    to = without_author(original.reply_to)
    if not to:
        to = without_author(with_addresses(original.sender.split(", ")))
    if not to:
        # The author is replying to a mail of their own, so the reply goes where that one went.
        to = _by_user_name(with_addresses(original.to), known)
    if not reply_all:
        return to, {}
    everyone_else = without_author(with_addresses([*original.to, *original.cc]))
    followup_to = without_author(original.followup_to)  # Mail-Followup-To says where replies to all should go
    if followup_to:
        return followup_to, {}
    return to, everyone_else


def _by_user_name(people: Mapping[str, str], known: Sequence[str]) -> dict[str, str]:
    """Take addresses by the display names in a mail's header, and return them by the office's user names."""
    return {_user_name(display_name, address, known): address for display_name, address in people.items()}


def _user_name(display_name: str, address: str, known: Sequence[str]) -> str:
    try:
        person = resolve(display_name, known)
    except ActionError:  # as for "Acme | Billing", or a first name that two people share
        person = resolve(address, known)
    if person in known:
        return person
    # An unfamiliar display name may still go with the address of someone who is known.
    for known_person in known:
        if eml.address(known_person) == address.lower():
            return known_person
    return person


def _send(context: ToolContext, message: Message, attachment_paths: Sequence[str]) -> str:
    """Check a mail, attach these files of the workspace to it, and send it. Return the message for the agent."""
    if not message.to:
        raise ActionError("A mail needs a recipient.")
    if len(message.subject) > _MAX_SUBJECT_CHARACTERS or _CONTROL_CHARACTER.search(message.subject):
        raise ActionError(f"A subject has at most {_MAX_SUBJECT_CHARACTERS} characters, and no control characters.")
    contents = context.contents
    attachments = dict(message.attachments)
    for path in dict.fromkeys(attachment_paths):
        eml.attach(attachments, posixpath.basename(path), contents.bytes(path))
    if sum(len(content) for content in attachments.values()) > MAX_FILE_BYTES:
        raise ActionError(f"The attachments are larger than the limit of {MAX_FILE_BYTES:,} bytes.")

    copied = [person for person in message.cc if person not in message.to]
    recipients = [*message.to, *copied]
    known = context.people  # read before sending, which gives every recipient a mailbox
    strangers = [person for person in recipients if person not in known]
    context.send(replace(message, sent=context.now, cc=copied, attachments=attachments))

    confirmation = f"Sent to {', '.join(recipients)}."
    if strangers:
        confirmation += f" New to this office: {', '.join(strangers)}."
    return confirmation


def _list_mailbox(context: ToolContext, username: str, words: Collection[str], page: int) -> str:
    """List the mails that hold all the `words`, which are in lower case. Files that cannot be read are named last."""
    contents = context.contents
    person = resolve(username, context.people)
    context.looked_in_mailbox(person)
    messages = []
    errors = []
    for path in contents.mail_paths(person):
        try:
            messages.append(contents.message(path))
        except Unreadable as error:
            errors.append(str(error))
    if words:
        messages = [message for message in messages if _holds_all(message, words)]

    heading = f"{counted(len(messages), 'mail')} in the mailbox of {person}"
    if words:
        heading += " with those words"
    lines = [_summary_line(message) for message in contents.oldest_first(messages)]
    return paged(f"{heading}:", lines + errors, page)


def _holds_all(message: Message, words: Collection[str]) -> bool:
    text = str(message).casefold()
    return all(word in text for word in words)


def _summary_line(message: Message) -> str:
    parts = [f"id: {message.id}", f"from {message.sender} to {shorten(', '.join(message.to), 80)}"]
    if message.sent:
        parts.append(message.dated)
    if message.subject != message.id:
        parts.append(f"subject: {message.subject}")
    if message.attachments:
        parts.append(f"attached: {', '.join(message.attachments)}")
    first_words = " ".join(message.body[:200].split())
    parts.append(shorten(first_words, 40))
    return " | ".join(parts)


def _find_mail(context: ToolContext, username: str, email_id: str) -> Message:
    """Return the mail with this id, which is the name of its file with or without .eml. Case decides only a tie."""
    contents = context.contents
    person = resolve(username, context.people)
    context.looked_in_mailbox(person)
    paths = contents.mail_paths(person)
    given_path = f"emails/{person}/{email_id.strip()}"
    candidates = (f"{given_path}.eml", given_path)

    for candidate in candidates:
        if candidate in paths:
            return contents.message(candidate)
    for candidate in candidates:
        for path in paths:
            if path.casefold() == candidate.casefold():
                return contents.message(path)
    raise ActionError(
        f"The mailbox of {person} has no mail {shorten(email_id, 80)!r}. email_list_emails gives the ids."
    )
