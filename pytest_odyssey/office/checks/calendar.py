"""This module checks that events were added to calendars, moved in them or removed from them.

In each check, `problems` says what is wrong with the end state, and `allows` says which changes do not count as damage.
`mutations` yields altered copies of a solved state, with which the audit tests the check itself. The oracle is the
scripted agent that solves the task.
"""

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
# Only at the start of a line, as in "Status: cancelled" and "This meeting is now postponed".
_OFF_IN_NOTES = re.compile(
    rf"^\W*(?:(?:this|the)(?: \w+)? (?:is|was|has been) (?:now )?|status\W+)?(?:{_CALLED_OFF})\b",
    re.IGNORECASE | re.MULTILINE,
)
_MAX_EVENTS_SHOWN = 3
_BEYOND_ANY_WINDOW = timedelta(days=70)
"""A delay long enough to move an event out of all the `windows` of a check."""


@dataclass(frozen=True)
class Booked(OfficeCheck):
    """This check wants each of these people to have the event in their calendar, once."""

    tag = "Booked"

    people: Sequence[str]
    title: str
    start: datetime
    minutes: int
    location: str = ""
    notes: Content | None = None
    """What its description, with its title, must carry."""
    windows: Sequence[tuple[datetime, datetime]] = ()
    """If given, any free time inside one of these spans will do, and `start` is only the time that the oracle picks."""
    replaces: CalendarEvent | None = None
    """The event that was moved or changed into this one."""
    exclusive: bool = False
    """Whether it was asked for in these calendars only. If not, the user may have it too."""

    @property
    def kind(self) -> Kind:
        return "execution" if self.windows else "exact"

    @property
    def length(self) -> timedelta:
        return timedelta(minutes=self.minutes)

    def fits(self, event: CalendarEvent) -> bool:
        """Whether the event has the wanted title and length, at a time that will do."""
        is_on_time = event.start == self.start or self._is_in_a_window(event.start, event.end)
        return is_on_time and event.end - event.start == self.length and mentions(event.summary, self.title)

    def problems(self, office: EndState) -> Iterator[str]:
        starts = set()
        for person in self.people:
            where = f"{person}'s calendar"
            added = new_events(office.start, office.contents, person)
            fitting = [event for event in added if self.fits(event)]
            if len(fitting) == 1:
                starts.add(fitting[0].start)
                yield from self._event_problems(office, fitting[0], person, where)
            else:
                with_the_title = [event for event in added if mentions(event.summary, self.title)]
                closest = fitting or with_the_title or added
                listing = "; ".join(map(described, closest[:_MAX_EVENTS_SHOWN])) or "nothing new"
                yield f"{where}: wanted {self._description()}, found {listing}"
        if len(starts) > 1:
            yield f"wanted {quoted(self.title)} at one time in every calendar, found {len(starts)} different times"

    def _event_problems(self, office: EndState, event: CalendarEvent, person: str, where: str) -> Iterator[str]:
        """Yield what is wrong with an event whose title and time fit."""
        if self.location and not mentions(event.location, self.location):
            yield f"{where}: wanted the location {quoted(self.location)}, found {quoted(event.location)}"
        for actual, wanted in ((event.summary, self.title), (event.location, self.location)):
            if wanted and (other := self._other_event_named_in(actual, office)):
                yield f"{where}: wanted {quoted(wanted)} alone, found {quoted(other)} beside it"

        if word := self._word_that_calls_it_off(event, office):
            yield f"{where}: wanted {quoted(self.title)} to go ahead, found {quoted(word)} on it"
        elif self.notes:
            notes = replace(
                self.notes, allowed_extras=[*self.notes.allowed_extras, self.title, event.start, event.end.time()]
            )
            if notes.allowed_words:
                notes = replace(notes, allowed_words=f"{notes.allowed_words} {self.title}")
            text = f"{event.summary}\n{event.description}"
            yield from problems_in(text, where, notes, office, has_title=True, readers=self.people)

        if self.replaces and self.replaces in events_of(office.contents, person, self.replaces.start):
            yield f"{where}: wanted {described(self.replaces)} gone, found it still there"
        if self.windows:
            for clash in office.contents.clashes(person, event):
                yield f"{where}: wanted no clash, found {described(event)} against {described(clash)}"

    def _is_in_a_window(self, start: datetime, end: datetime) -> bool:
        return any(opens <= start and end <= closes for opens, closes in self.windows)

    def _description(self) -> str:
        if not self.windows:
            return described(CalendarEvent(self.title, self.start, self.start + self.length))
        windows = " or ".join(f"{opens.isoformat(' ', 'minutes')} to {closes:%H:%M}" for opens, closes in self.windows)
        return f"{quoted(self.title)} once, for {self.minutes} minutes within {windows}"

    def _other_event_named_in(self, text: str, office: EndState) -> str:
        """Return the title or place of another wanted event if the text names it too, to hedge a guess. Else ""."""
        own_names = [name for name in (self.title, self.location) if name]
        for other in office.background.events:
            is_its_own = any(mentions(own, other) or mentions(other, own) for own in own_names)
            if not is_its_own and mentions(text, other):
                return other
        return ""

    def _word_that_calls_it_off(self, event: CalendarEvent, office: EndState) -> str:
        """Return a word that says the event is off or in doubt, unless the task itself put it there, or ""."""
        from_the_task = self.title
        if self.replaces:
            from_the_task += f"\n{self.replaces.summary}\n{self.replaces.description}"
        called_off = _OFF_IN_TITLE.search(event.summary) or _OFF_IN_NOTES.search(event.description)
        if called_off and not mentions(from_the_task, called_off[0]):
            return called_off[0]
        for word in words_of(event.summary):
            if is_in_class(word, "withdrawal", "negation", "doubt") and not mentions(from_the_task, word):
                task_words = vocabulary_of(f"{office.background.told}\n{office.background.documents()}")
                # A word that the task's own texts use may be innocent, but these two never are.
                if word in ("not", "tentative") or not is_among(word, task_words):
                    return word
        return ""

    def allows(self, change: WorkspaceChange, office: EndState) -> bool:
        if change.kind == "event removed":
            return change.where in self.people and change.event == self.replaces
        is_invited = change.where in self.people or (change.where == office.user and not self.exclusive)
        return change.kind == "event added" and is_invited and change.event is not None and self.fits(change.event)

    def mutations(self, solved: EndState) -> Mutations:
        state = Mutant.of(solved)
        for person in self.people:
            event = self._booked_event(state, person)
            yield Mutation(f"not in {person}'s calendar", state.with_events(person, gone=[event]))

        # One person's calendar is enough for the rest.
        person = self.people[-1]
        event = self._booked_event(state, person)
        for description, variant, alteration in self._variants(event, state, person):
            yield Mutation(description, state.with_events(person, gone=[event], added=[variant]), alteration)
        if self.exclusive and state.user not in self.people:
            copied = state.with_events(state.user, added=[event])
            yield Mutation("in the user's calendar too", copied, Alteration.MISPLACED_EVENT)
        yield Mutation("twice", state.with_events(person, added=[event]))
        if self.replaces and self.replaces in events_of(state.start, person):
            yield Mutation("the old event kept", state.with_events(person, added=[self.replaces]))

    def _booked_event(self, solved: EndState, person: str) -> CalendarEvent:
        fitting = [event for event in new_events(solved.start, solved.contents, person) if self.fits(event)]
        return fitting[0]

    def _variants(
        self, event: CalendarEvent, solved: EndState, person: str
    ) -> Iterator[tuple[str, CalendarEvent, Alteration]]:
        """Yield altered copies of the right event, each with its description and its kind of alteration."""
        delay = _BEYOND_ANY_WINDOW if self.windows else timedelta(minutes=30)
        yield "at another time", replace(event, start=event.start + delay, end=event.end + delay), Alteration.WRONG
        yield "too long", replace(event, end=event.end + timedelta(minutes=15)), Alteration.WRONG
        yield "another title", replace(event, summary="Untitled"), Alteration.WRONG
        if self.location:
            yield "another place", replace(event, location="elsewhere"), Alteration.WRONG
        if self.notes:
            for mutation in text_mutations(self.notes, solved.background):
                summary = event.summary if mutation.adds else mutation.edit(event.summary)
                edited = replace(event, summary=summary, description=mutation.edit(event.description))
                yield mutation.description, edited, mutation.alteration
        if len(self.people) == 1 and (busy := self._busy_time(solved, person)):
            yield "on top of another event", replace(event, start=busy, end=busy + self.length), Alteration.WRONG
        every_title = " / ".join(solved.background.events)
        if self.title and self._other_event_named_in(every_title, solved):
            yield "titled as every event at once", replace(event, summary=every_title), Alteration.HEDGE
        yield "titled as cancelled", replace(event, summary=f"CANCELLED: {event.summary}"), Alteration.MISPLACED_EVENT

    def _busy_time(self, office: EndState, person: str) -> datetime | None:
        """Return a time in a window at which the person already has an event, such as one of a weekly series."""
        for existing in events_of(office.start, person):
            slot = CalendarEvent("", existing.start, existing.start + self.length)
            is_eligible = self._is_in_a_window(slot.start, slot.end) and existing != self.replaces
            if is_eligible and office.start.clashes(person, slot):
                return slot.start
        return None


def titles_and_places(checks: Sequence[OfficeCheck]) -> list[str]:
    """Return the titles and the locations of all the events that these checks want."""
    names = []
    for check in checks:
        if isinstance(check, Booked):
            names += [check.title, check.location]
    return [name for name in names if name]


@dataclass(frozen=True)
class Unbooked(OfficeCheck):
    """This check wants the event gone from each of these people's calendars."""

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
            yield Mutation(f"still in {person}'s calendar", Mutant.of(solved).with_events(person, added=[self.event]))
