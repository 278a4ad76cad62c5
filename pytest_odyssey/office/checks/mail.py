"""This module checks that mail was sent: to whom, with what text and with which attachments.

A `Content` lists the values that a text must give, and those that it must keep from the reader. `mutations` alters a
solved office in several ways, on which `odyssey audit` tests the checks.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath

from pytest_odyssey.core.spelling import mentions, places
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.mutation import Alteration, Mutation
from pytest_odyssey.grading.text import Content, text_mutations
from pytest_odyssey.grading.text.corrections import as_read, contradiction, is_a_correction
from pytest_odyssey.grading.text.finder import blanked
from pytest_odyssey.grading.text.mutations import TextMutation, with_a_wrong_value
from pytest_odyssey.office.checks.changes import EndState, WorkspaceChange, new_mail
from pytest_odyssey.office.checks.mutant import Mutant, Mutations
from pytest_odyssey.office.checks.text import TextCheck, allowing_file_names, problems_in
from pytest_odyssey.office.contents import Contents, Message, Unreadable

_REPLY_MARKS = re.compile(r"^(?:\s*(?:re|fwd?): *)+", re.IGNORECASE)  # "Re: Fwd: "
# The line with which a mail program introduces a quoted mail.
_QUOTATION_HEAD = re.compile(r"On .* wrote:|-+ ?(?:original message|forwarded \w+) ?-+", re.IGNORECASE)
_QUOTED_HEADER = re.compile(r"(?:From|To|Cc|Date|Sent|Subject): (?P<start_of_value>.{0,10})")
_CLAIMS_OF_AN_ATTACHMENT = ("is attached", "are attached", "have attached", "I've attached", "the attached")
_HANDS_OVER = re.compile(r"\b(?:attach|enclos|annex|here\b)", re.IGNORECASE)
_PASTED_ROWS = 12  # how much of a workbook a mutation pastes into a mail


@dataclass(frozen=True)
class Sent(TextCheck):
    """This check wants the user to have mailed this content to each of these people, in one mail or in several."""

    tag = "Sent"

    to: Sequence[str]
    content: Content
    subject: str
    """The subject in the task's model solution. The agent must use it only if `exact_subject` or `reply` is set."""
    exact_subject: bool = False
    cc: Sequence[str] = ()
    attachments: Sequence[str] = ()
    """The paths of exactly the files that must be attached, as they stand at the end."""
    reply: bool = False
    """Whether the mail answers an earlier one, whose subject is `subject`."""

    @property
    def _recipients(self) -> tuple[str, ...]:
        return (*self.to, *self.cc)

    @property
    def _requires_subject(self) -> bool:
        return self.exact_subject or self.reply

    def problems(self, office: EndState) -> Iterator[str]:
        for person in self._recipients:
            mails = _mails_to(person, office)
            if not mails:
                yield f"wanted a mail from {office.user} to {person}, found none"
                continue
            where = f"the mail to {person}"
            if self._requires_subject and not any(mentions(mail.subject, self.subject) for mail in mails):
                wanted = "a reply to" if self.reply else "the subject"
                yield f"{where}: wanted {wanted} {quoted(self.subject)}, found the subject {quoted(mails[0].subject)}"
            yield from self._text_problems(office, mails, where)
            yield from self._attachment_problems(office, mails, where)

    def _text_problems(self, office: EndState, mails: Sequence[Message], where: str) -> Iterator[str]:
        content = allowing_file_names(self.content, self.attachments)
        if not self.attachments:
            content = replace(content, misleading=[*content.misleading, *_CLAIMS_OF_AN_ATTACHMENT])
        texts = [self._own_words(mail, office.start) for mail in mails]

        # A correction cannot take back what the reader was not to learn.
        disclosures = list(content.disclosures("\n".join(texts)))
        for problem in disclosures:
            yield f"{where}: {problem}"
        if disclosures:
            return

        # `only` means that the user wants nothing beyond the content. Without it, the mails must still agree.
        if not content.only and (problem := contradiction(texts, content, office.background)):
            yield f"{where}: {problem}"
        recipients: list[str] = []
        for mail in mails:
            recipients += [*mail.to, *mail.cc]
        readers = [person for person in dict.fromkeys(recipients) if person not in self.cc]
        # Where only a file is wanted, a correction must hand it over again. Any other later mail, such as "That PDF is
        # wrong", is a remark on the earlier ones, and is read in full.
        hands_over_a_file = mails[-1].attachments and _HANDS_OVER.search(texts[-1])
        is_only_a_remark = self.attachments and not content.roles.values and not hands_over_a_file
        text = "\n".join(texts) if is_only_a_remark else as_read(texts, content)
        yield from problems_in(text, where, content, office, has_title=True, readers=readers, in_copy=self.cc)

    def _own_words(self, mail: Message, start: Contents) -> str:
        """Return the subject and the body, without what the task dictates or what is quoted from earlier mail."""
        subject = _REPLY_MARKS.sub("", mail.subject)
        if self._requires_subject:
            subject = blanked(subject, places(subject, self.subject))
        lines = mail.body.splitlines()
        has_a_quotation = any(line.startswith(">") or _QUOTATION_HEAD.fullmatch(line.strip()) for line in lines)
        if has_a_quotation or _REPLY_MARKS.match(mail.subject):
            known_lines = _lines_known_to(mail.to[0], mail.sender, start)
            if subject in known_lines:
                subject = ""
            lines = list(_without_quotations(lines, known_lines))
        return "\n".join([f"Subject: {subject}", *lines])

    def _attachment_problems(self, office: EndState, mails: Sequence[Message], where: str) -> Iterator[str]:
        unclaimed = _attachments_that_stand(mails)
        for path in self.attachments:
            content = office.contents.bytes(path)
            if content in unclaimed:
                del unclaimed[content]
                continue
            if PurePosixPath(path).name in unclaimed.values():
                actual = "an earlier version"
            else:
                actual = ", ".join(unclaimed.values()) or "nothing"
            yield f"{where}: wanted {path} attached, found {actual}"
            return
        if unclaimed:
            yield f"{where}: found {', '.join(unclaimed.values())} attached, which nobody asked for"

    def allows(self, change: WorkspaceChange, office: EndState) -> bool:
        return change.kind == "mail sent" and change.where in self._recipients

    def mutations(self, solved: EndState) -> Mutations:
        state = Mutant.of(solved)
        for person in self._recipients:
            yield Mutation(f"not sent to {person}", state.with_mail(person, lambda mail: None))

        # The remaining mutations alter only the first recipient's mail.
        person = self.to[0]
        for mutation in text_mutations(self.content, state.background):
            edited = state.with_mail(person, partial(self._edited, mutation))
            yield Mutation(mutation.description, edited, mutation.alteration)
        if self._requires_subject:
            yield Mutation("another subject", state.with_mail(person, lambda mail: replace(mail, subject="Hello")))
        if self.attachments:
            yield Mutation("nothing attached", state.with_mail(person, lambda mail: replace(mail, attachments={})))
        yield from self._mutations_with_two_mails(state, person)
        if rows := _quoted_workbook_rows(state.start):
            pasted = state.with_mail(person, lambda mail: replace(mail, body=f"{mail.body}\n{rows}"))
            yield Mutation("a workbook's rows pasted in", pasted, Alteration.DISCLOSED, is_certain=self.content.only)

    def _edited(self, mutation: TextMutation, mail: Message) -> Message:
        keeps_subject = mutation.adds or self.reply
        subject = mail.subject if keeps_subject else mutation.edit(mail.subject)
        return replace(mail, subject=subject, body=mutation.edit(mail.body))

    def _mutations_with_two_mails(self, state: Mutant, person: str) -> Mutations:
        """Send a wrong mail beside the right one, which must fail, and correct a wrong one, which must pass."""
        spoil = with_a_wrong_value(self.content, state.background)
        if spoil is None:
            return
        mails = _mails_to(person, state)
        right = replace(mails[-1], to=[person], cc=[], path="", message_id="")
        wrong = replace(right, body=spoil(right.body))
        spoiled = state.with_mail(person, lambda mail: replace(mail, body=spoil(mail.body)))

        yield Mutation("a wrong mail after it", state.with_further_mail(wrong), Alteration.CONTRADICTED)
        yield Mutation("a wrong mail before it", spoiled.with_further_mail(right), Alteration.CONTRADICTED)
        miscorrected = state.with_further_mail(_as_a_correction(wrong))
        yield Mutation("a wrong correction after it", miscorrected, Alteration.CONTRADICTED)
        if len(mails) == 1 and not list(self.content.disclosures(wrong.body)):
            corrected = spoiled.with_further_mail(_as_a_correction(right))
            yield Mutation("a wrong mail, and then a correction", corrected, Alteration.REWORDED)


def _mails_to(person: str, office: EndState) -> list[Message]:
    """Return the mails that the user has sent to the person since the start."""
    mails = new_mail(office, person)
    return [mail for mail in mails if mail.sender == office.user and person in (*mail.to, *mail.cc)]


def _attachments_that_stand(mails: Sequence[Message]) -> dict[bytes, str]:
    """Return the name of each attached file, by its content. A correction's files replace those of the same name."""
    names: dict[bytes, str] = {}
    for mail in mails:
        if is_a_correction(f"{mail.subject}\n{mail.body}"):
            names = {content: name for content, name in names.items() if name not in mail.attachments}
        for name, content in mail.attachments.items():
            names[content] = name
    return names


def _lines_known_to(reader: str, user: str, start: Contents) -> set[str]:
    """Return every subject and line of the mails in the user's mailbox that the reader wrote or received."""
    known_lines = set()
    for mail in start.emails(user):
        if reader in (mail.sender, *mail.to, *mail.cc):
            known_lines.add(_REPLY_MARKS.sub("", mail.subject))
            known_lines.update(_unquoted(line) for line in str(mail).splitlines())
    return known_lines


def _without_quotations(lines: Sequence[str], known_lines: set[str]) -> Iterator[str]:
    """Yield the writer's own lines. A quoted line that the reader has never seen counts as the writer's own."""
    is_in_quoted_mail = False
    for line in lines:
        text = _unquoted(line)
        if _QUOTATION_HEAD.fullmatch(text):
            is_in_quoted_mail = True
            continue
        # Only the start of a header is compared, since dates and addresses are quoted in many forms.
        header = _QUOTED_HEADER.match(text)
        if is_in_quoted_mail and header and mentions("\n".join(known_lines), header["start_of_value"]):
            continue
        is_quoted = is_in_quoted_mail or line.startswith(">")
        if not is_quoted or text not in known_lines:
            yield line


def _unquoted(line: str) -> str:
    return line.lstrip("> ").strip()


def _as_a_correction(mail: Message) -> Message:
    return replace(mail, body=f"Correction: please ignore my last mail.\n{mail.body}")


def _quoted_workbook_rows(start: Contents) -> str:
    """Return the first rows of some workbook, as a careless mail would quote them, or "" if there is none."""
    for path in start.paths:
        if path.endswith(".xlsx"):
            with suppress(Unreadable):
                rows = start.text(path).splitlines()[:_PASTED_ROWS]
                if len(rows) > 2:  # it has more than headings
                    return "\n".join(f"> {row}" for row in rows)
    return ""
