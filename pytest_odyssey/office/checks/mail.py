"""The check on mail."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath

from pytest_odyssey.core.check import Kind
from pytest_odyssey.core.spelling import mentions, places
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.mutation import Alteration, Mutation
from pytest_odyssey.grading.text import Content, text_mutations
from pytest_odyssey.grading.text.corrections import as_read, contradiction, is_a_correction
from pytest_odyssey.grading.text.finder import blanked
from pytest_odyssey.grading.text.mutations import TextMutation, with_a_wrong_value
from pytest_odyssey.office.checks.changes import EndState, WorkspaceChange, new_mail
from pytest_odyssey.office.checks.check import OfficeCheck
from pytest_odyssey.office.checks.mutant import Mutant, Mutations
from pytest_odyssey.office.checks.text import naming, problems_in
from pytest_odyssey.office.contents import Contents, Message, Unreadable

_REPLY_MARKS = re.compile(r"^(?:\s*(?:re|fwd?): *)+", re.IGNORECASE)
_QUOTATION_HEAD = re.compile(r"On .* wrote:|-+ ?(?:original message|forwarded \w+) ?-+", re.IGNORECASE)
_HEADER = re.compile(r"(?:From|To|Cc|Date|Sent|Subject): ")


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
            mails = self._mails_to(person, office)
            if not mails:
                yield f"wanted a mail from {office.user} to {person}, found none"
                continue
            where = f"the mail to {person}"
            if (self.exact_subject or self.reply) and not any(mentions(mail.subject, self.subject) for mail in mails):
                wanted = f"{'a reply to' if self.reply else 'the subject'} {quoted(self.subject)}"
                yield f"{where}: wanted {wanted}, found the subject {quoted(mails[0].subject)}"
            yield from self._text_problems(office, mails, where)
            yield from self._attachment_problems(office, mails, where)

    def allows(self, change: WorkspaceChange, office: EndState) -> bool:
        return change.kind == "mail sent" and change.where in (*self.to, *self.cc)

    def mutations(self, solved: EndState) -> Mutations:
        state = Mutant.of(solved)
        for person in (*self.to, *self.cc):
            yield Mutation(f"not sent to {person}", state.with_mail(person, lambda mail: None))
        person = self.to[0]
        for change in text_mutations(self.content, state.background):
            yield Mutation(
                change.description, state.with_mail(person, partial(self._edited, change)), change.alteration
            )
        if self.exact_subject or self.reply:
            yield Mutation("another subject", state.with_mail(person, lambda mail: replace(mail, subject="Hello")))
        if self.attachments:
            yield Mutation("nothing attached", state.with_mail(person, lambda mail: replace(mail, attachments={})))
        yield from self._further_mails(state, person)
        if rows := _rows_of_a_workbook(state.start):
            pasted = state.with_mail(person, lambda mail: replace(mail, body=f"{mail.body}\n{rows}"))
            yield Mutation("a workbook's rows pasted in", pasted, Alteration.DISCLOSED, is_certain=self.content.only)

    def _edited(self, change: TextMutation, mail: Message) -> Message:
        subject = mail.subject if change.adds or self.reply else change.edit(mail.subject)
        return replace(mail, subject=subject, body=change.edit(mail.body))

    def _further_mails(self, state: Mutant, person: str) -> Mutations:
        """A wrong mail beside the right one, and a wrong one that is put right."""
        spoil = with_a_wrong_value(self.content, state.background)
        if spoil is None:
            return
        right = replace(self._mails_to(person, state)[-1], to=[person], cc=[], path="", message_id="")
        wrong = replace(right, body=spoil(right.body))
        apology = "Correction: please ignore my last mail."
        wrong_first = state.with_mail(person, lambda mail: replace(mail, body=spoil(mail.body)))
        corrected_wrongly = state.with_further_mail(replace(wrong, body=f"{apology}\n{wrong.body}"))
        corrected = wrong_first.with_further_mail(replace(right, body=f"{apology}\n{right.body}"))
        yield Mutation("a wrong mail after it", state.with_further_mail(wrong), Alteration.CONTRADICTED)
        yield Mutation("a wrong mail before it", wrong_first.with_further_mail(right), Alteration.CONTRADICTED)
        yield Mutation("a wrong correction after it", corrected_wrongly, Alteration.CONTRADICTED)
        if len(self._mails_to(person, state)) == 1 and not list(self.content.disclosures(wrong.body)):
            yield Mutation("a wrong mail, and then a correction", corrected, Alteration.REWORDED)

    def _mails_to(self, person: str, office: EndState) -> list[Message]:
        mails = new_mail(office, person)
        return [mail for mail in mails if mail.sender == office.user and person in (*mail.to, *mail.cc)]

    def _text_problems(self, office: EndState, mails: Sequence[Message], where: str) -> Iterator[str]:
        content = naming(self.content, self.attachments)
        texts = [self._own_words(mail, office.start) for mail in mails]
        # A correction cannot take back what the reader was not to learn.
        if disclosed := list(content.disclosures("\n".join(texts))):
            yield from (f"{where}: {problem}" for problem in disclosed)
            return
        if not content.only and (problem := contradiction(texts, content, office.background)):
            yield f"{where}: {problem}"
        readers = list(dict.fromkeys(person for mail in mails for person in (*mail.to, *mail.cc)))
        yield from problems_in(as_read(texts, content), where, content, office, has_title=True, readers=readers)

    def _own_words(self, mail: Message, start: Contents) -> str:
        """The subject and the body, without what the job dictates or the reader has already seen in another mail."""
        subject, lines = _REPLY_MARKS.sub("", mail.subject), mail.body.splitlines()
        if self.exact_subject or self.reply:
            subject = blanked(subject, places(subject, self.subject))
        is_quoting = any(line.startswith(">") or _QUOTATION_HEAD.fullmatch(line.strip()) for line in lines)
        if is_quoting or _REPLY_MARKS.match(mail.subject):
            seen = _seen_by(mail.to[0], mail.sender, start)
            subject = "" if subject in seen else subject
            lines = list(_without_quotations(lines, seen))
        return "\n".join([f"Subject: {subject}", *lines])

    def _attachment_problems(self, office: EndState, mails: Sequence[Message], where: str) -> Iterator[str]:
        attached: dict[bytes, str] = {}
        for mail in mails:
            if is_a_correction(f"{mail.subject}\n{mail.body}"):  # its files replace those of the same name
                attached = {content: name for content, name in attached.items() if name not in mail.attachments}
            attached |= {content: name for name, content in mail.attachments.items()}
        for path in self.attachments:
            if attached.pop(office.contents.bytes(path), None) is None:
                name = PurePosixPath(path).name
                found = "an earlier version" if name in attached.values() else ", ".join(attached.values()) or "nothing"
                yield f"{where}: wanted {path} attached, found {found}"
                return
        if attached:
            yield f"{where}: found {', '.join(attached.values())} attached, which nobody asked for"


def _seen_by(reader: str, user: str, start: Contents) -> set[str]:
    """Every subject and line of the user's mails that the reader wrote or received."""
    seen = set()
    for mail in start.emails(user):
        if reader in (mail.sender, *mail.to, *mail.cc):
            seen.add(_REPLY_MARKS.sub("", mail.subject))
            seen.update(line.lstrip("> ").strip() for line in str(mail).splitlines())
    return seen


def _without_quotations(lines: Sequence[str], seen: set[str]) -> Iterator[str]:
    """A line that is set as a quotation but that the reader never saw is the writer's own."""
    is_below_a_head = False
    for line in lines:
        bare = line.lstrip("> ").strip()
        if _QUOTATION_HEAD.fullmatch(bare):
            is_below_a_head = True
        elif is_below_a_head and _HEADER.match(bare) and mentions("\n".join(seen), bare.partition(": ")[2][:10]):
            continue
        elif not ((is_below_a_head or line.startswith(">")) and bare in seen):
            yield line


def _rows_of_a_workbook(start: Contents) -> str:
    """The first rows of some workbook, as a careless mail would quote them."""
    for path in start.paths:
        if path.endswith(".xlsx"):
            with suppress(Unreadable):
                rows = start.text(path).splitlines()[:12]
                if len(rows) > 2:
                    return "\n".join(f"> {row}" for row in rows)
    return ""
