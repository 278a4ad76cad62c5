"""The check on mail."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from pytest_odyssey.core.check import Kind
from pytest_odyssey.core.spelling import mentions
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.mutation import Mutation
from pytest_odyssey.office.checks.changes import Change, EndState, new_mail
from pytest_odyssey.office.checks.check import OfficeCheck
from pytest_odyssey.office.checks.content import Content
from pytest_odyssey.office.checks.mutant import Mutant, Mutations
from pytest_odyssey.office.contents import Message

_QUOTED_LINE = re.compile(r"^(>.*|On .* wrote:)$", re.MULTILINE)


@dataclass(frozen=True)
class Sent(OfficeCheck):
    """The user has mailed this to each of these people, in one mail or in several."""

    tag = "Sent"

    to: Sequence[str]
    content: Content
    subject: str
    """The oracle's. It is wanted only if `exact_subject` is set; a reply's is that of the mail it answers."""
    exact_subject: bool = False
    cc: Sequence[str] = ()
    attachments: Sequence[str] = ()
    """Paths. Exactly these are attached, as they stand at the end."""
    reply: bool = False

    @property
    def kind(self) -> Kind:
        return "fuzzy"

    def problems(self, office: EndState) -> Iterator[str]:
        for person in (*self.to, *self.cc):
            where = f"the mail to {person}"
            mails = [mail for mail in new_mail(office, person) if person in (*mail.to, *mail.cc)]
            if not (mails := [mail for mail in mails if mail.sender == office.user]):
                yield f"wanted a mail from {office.user} to {person}, found none"
                continue
            if (self.exact_subject or self.reply) and not any(mentions(mail.subject, self.subject) for mail in mails):
                wanted = f"{'a reply to' if self.reply else 'the subject'} {quoted(self.subject)}"
                yield f"{where}: wanted {wanted}, found the subject {quoted(mails[0].subject)}"
            # A subject that the job dictates, and lines quoted from another mail, are not the agent's own words.
            texts = [f"{self._own_subject(mail)}\n{_QUOTED_LINE.sub('', mail.body)}".strip() for mail in mails]
            yield from self.content.problems("\n".join(texts), where, office.start)
            yield from self._attachment_problems(office, mails, where)

    def allows(self, change: Change, office: EndState) -> bool:
        return change.kind == "mail sent" and change.where in (*self.to, *self.cc)

    def mutations(self, solved: EndState) -> Mutations:
        state = Mutant.of(solved)
        for person in (*self.to, *self.cc):
            yield Mutation(f"not sent to {person}", state.with_mail(person, lambda mail: None))
        person = self.to[0]

        def edited(edit: Callable[[str], str]) -> Mutant:
            def change(mail: Message) -> Message:
                subject = mail.subject if self.reply else edit(mail.subject).partition("\n")[0]
                return replace(mail, subject=subject, body=edit(mail.body))

            return state.with_mail(person, change)

        for how, edit in self.content.edits():
            yield Mutation(how, edited(edit))
        if self.exact_subject or self.reply:
            yield Mutation("another subject", state.with_mail(person, lambda mail: replace(mail, subject="Hello")))
        if self.attachments:
            yield Mutation("nothing attached", state.with_mail(person, lambda mail: replace(mail, attachments={})))

    def _own_subject(self, mail: Message) -> str:
        return mail.subject.replace(self.subject, "") if self.reply else mail.subject

    def _attachment_problems(self, office: EndState, mails: Sequence[Message], where: str) -> Iterator[str]:
        attached = {content: name for mail in mails for name, content in mail.attachments.items()}
        for path in self.attachments:
            if attached.pop(office.contents.bytes(path), None) is None:
                name = PurePosixPath(path).name
                found = "an earlier version" if name in attached.values() else ", ".join(attached.values()) or "nothing"
                yield f"{where}: wanted {path} attached, found {found}"
                return
        if attached:
            yield f"{where}: found {', '.join(attached.values())} attached, which nobody asked for"
