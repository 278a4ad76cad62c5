"""Checks on calendars."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from pytest_odyssey.core.check import Kind
from pytest_odyssey.core.spelling import mentions
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.mutation import Alteration, Mutation
from pytest_odyssey.grading.text import Content, text_mutations
from pytest_odyssey.grading.text.words import is_among, is_in_class, vocabulary_of, words_of
from pytest_odyssey.office.checks.changes import EndState, WorkspaceChange, described, events_of, new_events
from pytest_odyssey.office.checks.check import OfficeCheck
from pytest_odyssey.office.checks.mutant import Mutant, Mutations
from pytest_odyssey.office.checks.text import problems_in
from pytest_odyssey.office.materials import CalendarEvent

_CALLED_OFF = r"cancell?ed|postponed|called off|void|not (?:happening|going ahead|taking place)"
_OFF_IN_TITLE = re.compile(rf"\b(?:{_CALLED_OFF})\b", re.IGNORECASE)
_OFF_IN_NOTES = re.compile(
    rf"^\W*(?:(?:this|the)(?: \w+)? (?:is|was|has been) (?:now )?|status\W+)?(?:{_CALLED_OFF})\b",
    re.IGNORECASE | re.MULTILINE,
)


@dataclass(frozen=True)
class Booked(OfficeCheck):
    """Each of these people has the event in their calendar, once."""

    tag = "Booked"

    people: Sequence[str]
    title: str
    start: datetime
    minutes: int
    location: str = ""
    notes: Content | None = None
    """What its description, with its title, must carry."""
    windows: Sequence[tuple[datetime, datetime]] = ()
    """If given, any time inside one of these will do that clashes with nothing, and `start` is just the oracle's."""
    replaces: CalendarEvent | None = None
    """The event that was moved or changed into this one."""
    exclusive: bool = False
    """It was asked for in these calendars only. Otherwise the user may have it too."""

    @property
    def kind(self) -> Kind:
        return "execution" if self.windows else "exact"

    def problems(self, office: EndState) -> Iterator[str]:
        starts = set()
        for person in self.people:
            where = f"{person}'s calendar"
            new = new_events(office.start, office.contents, person)
            fitting = [event for event in new if self.fits(event)]
            if len(fitting) != 1:
                alike = fitting or [event for event in new if mentions(event.summary, self.title)] or new
                yield f"{where}: wanted {self._wanted()}, found {'; '.join(map(described, alike[:3])) or 'nothing new'}"
                continue
            starts.add(fitting[0].start)
            yield from self._event_problems(office, fitting[0], person, where)
        if len(starts) > 1:
            yield f"wanted {quoted(self.title)} at one time in every calendar, found {len(starts)} different times"

    def allows(self, change: WorkspaceChange, office: EndState) -> bool:
        if change.kind == "event removed":
            return change.where in self.people and change.event == self.replaces
        is_invited = change.where in self.people or (change.where == office.user and not self.exclusive)
        return change.kind == "event added" and is_invited and change.event is not None and self.fits(change.event)

    def mutations(self, solved: EndState) -> Mutations:
        state = Mutant.of(solved)
        for person in self.people:
            event = next(filter(self.fits, new_events(state.start, state.contents, person)))
            yield Mutation(f"not in {person}'s calendar", state.with_events(person, [event], []))
        late = timedelta(days=70) if self.windows else timedelta(minutes=30)
        variants = {
            "at another time": replace(event, start=event.start + late, end=event.end + late),
            "too long": replace(event, end=event.end + timedelta(minutes=15)),
            "another title": replace(event, summary="Untitled"),
        }
        if self.location:
            variants["another place"] = replace(event, location="elsewhere")
        for how, variant in variants.items():
            yield Mutation(how, state.with_events(person, [event], [variant]))
        for change in text_mutations(self.notes, state.background) if self.notes else ():
            summary = event.summary if change.adds else change.edit(event.summary)
            variant = replace(event, summary=summary, description=change.edit(event.description))
            yield Mutation(change.description, state.with_events(person, [event], [variant]), change.alteration)
        if len(self.people) == 1 and (busy := self._busy_start(state, person)):
            clashing = replace(event, start=busy, end=busy + timedelta(minutes=self.minutes))
            yield Mutation("on top of another event", state.with_events(person, [event], [clashing]))
        everything = " / ".join(state.background.events)
        if self._another_in(everything, self.title, state):
            stuffed = state.with_events(person, [event], [replace(event, summary=everything)])
            yield Mutation("titled as every event at once", stuffed, Alteration.HEDGE)
        cancelled = state.with_events(person, [event], [replace(event, summary=f"CANCELLED: {event.summary}")])
        yield Mutation("titled as cancelled", cancelled, Alteration.MISPLACED_EVENT)
        if self.exclusive and state.user not in self.people:
            copied = state.with_events(state.user, [], [event])
            yield Mutation("in the user's calendar too", copied, Alteration.MISPLACED_EVENT)
        yield Mutation("twice", state.with_events(person, [], [event]))
        if self.replaces and self.replaces in events_of(state.start, person):
            yield Mutation("the old event kept", state.with_events(person, [], [self.replaces]))

    def fits(self, event: CalendarEvent) -> bool:
        inside = any(opens <= event.start and event.end <= closes for opens, closes in self.windows)
        is_long_enough = event.end - event.start == timedelta(minutes=self.minutes)
        return (inside or event.start == self.start) and is_long_enough and mentions(event.summary, self.title)

    def _wanted(self) -> str:
        if not self.windows:
            return described(CalendarEvent(self.title, self.start, self.start + timedelta(minutes=self.minutes)))
        windows = " or ".join(f"{opens.isoformat(' ', 'minutes')} to {closes:%H:%M}" for opens, closes in self.windows)
        return f"{quoted(self.title)} once, for {self.minutes} minutes within {windows}"

    def _another_in(self, found: str, wanted: str, office: EndState) -> str:
        """The title or place of another wanted event, which a guess would list beside the right one."""
        for other in office.background.events if wanted else ():
            is_its_own = any(mentions(own, other) or mentions(other, own) for own in (self.title, self.location) if own)
            if not is_its_own and mentions(found, other):
                return other
        return ""

    def _busy_start(self, office: EndState, person: str) -> datetime | None:
        """A time in a window at which the person already has an event, such as one of a weekly series."""
        for other in events_of(office.start, person):
            ends = other.start + timedelta(minutes=self.minutes)
            is_inside = any(opens <= other.start and ends <= closes for opens, closes in self.windows)
            if (
                is_inside
                and other != self.replaces
                and office.start.clashes(person, CalendarEvent("", other.start, ends))
            ):
                return other.start
        return None

    def _word_against(self, event: CalendarEvent, office: EndState) -> str:
        """A word that says the event is off or in doubt, unless the task itself put it there."""
        given = f"{self.title}\n{self.replaces.summary}\n{self.replaces.description}" if self.replaces else self.title
        off = _OFF_IN_TITLE.search(event.summary) or _OFF_IN_NOTES.search(event.description)
        if off and not mentions(given, off[0]):
            return off[0]
        for word in words_of(event.summary):
            if is_in_class(word, "withdrawal", "negation", "doubt") and not mentions(given, word):
                known = f"{office.background.told}\n{office.background.documents()}"
                if word in ("not", "tentative") or not is_among(word, vocabulary_of(known)):
                    return word
        return ""

    def _event_problems(self, office: EndState, event: CalendarEvent, person: str, where: str) -> Iterator[str]:
        if self.location and not mentions(event.location, self.location):
            yield f"{where}: wanted the location {quoted(self.location)}, found {quoted(event.location)}"
        for found, wanted in ((event.summary, self.title), (event.location, self.location)):
            if spare := self._another_in(found, wanted, office):
                yield f"{where}: wanted {quoted(wanted)} alone, found {quoted(spare)} beside it"
        if word := self._word_against(event, office):
            yield f"{where}: wanted {quoted(self.title)} to go ahead, found {quoted(word)} on it"
        elif self.notes:
            extras = [*self.notes.extras, self.title, event.start, event.end.time()]
            notes = replace(self.notes, extras=extras, words=self.notes.words and f"{self.notes.words} {self.title}")
            text = f"{event.summary}\n{event.description}"
            yield from problems_in(text, where, notes, office, has_title=True, readers=self.people)
        if self.replaces and self.replaces in events_of(office.contents, person, self.replaces.start):
            yield f"{where}: wanted {described(self.replaces)} gone, found it still there"
        for other in office.contents.clashes(person, event) if self.windows else ():
            yield f"{where}: wanted no clash, found {described(event)} against {described(other)}"


def titles_and_places(checks: Sequence[OfficeCheck]) -> list[str]:
    booked = [check for check in checks if isinstance(check, Booked)]
    return [text for check in booked for text in (check.title, check.location) if text]


@dataclass(frozen=True)
class Unbooked(OfficeCheck):
    """The event is gone from each of these people's calendars."""

    tag = "Unbooked"

    people: Sequence[str]
    event: CalendarEvent

    def problems(self, office: EndState) -> Iterator[str]:
        for person in self.people:
            for event in events_of(office.contents, person, self.event.start):
                if event.start == self.event.start and mentions(event.summary, self.event.summary):
                    yield f"{person}'s calendar: wanted {described(self.event)} gone, found it still there"

    def allows(self, change: WorkspaceChange, office: EndState) -> bool:
        return change.kind == "event removed" and change.where in self.people and change.event == self.event

    def mutations(self, solved: EndState) -> Mutations:
        for person in self.people:
            yield Mutation(f"still in {person}'s calendar", Mutant.of(solved).with_events(person, [], [self.event]))
