"""Checks on calendars."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from pytest_odyssey.core.check import Kind
from pytest_odyssey.core.spelling import mentions
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.mutation import Mutation
from pytest_odyssey.office.checks.changes import Change, EndState, described, events_of, new_events
from pytest_odyssey.office.checks.check import OfficeCheck
from pytest_odyssey.office.checks.content import Content
from pytest_odyssey.office.checks.mutant import Mutant, Mutations
from pytest_odyssey.office.materials import Event


@dataclass(frozen=True)
class Booked(OfficeCheck):
    """Each of these people has the event in their calendar, once. The user may have it too."""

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
    replaces: Event | None = None
    """The event that was moved or changed into this one."""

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
            yield from self._event_problems(office, fitting[0], events_of(office.contents, person), where)
        if len(starts) > 1:
            yield f"wanted {quoted(self.title)} at one time in every calendar, found {len(starts)} different times"

    def allows(self, change: Change, office: EndState) -> bool:
        if change.kind == "event removed":
            return change.where in self.people and change.event == self.replaces
        is_invited = change.where in (*self.people, office.user)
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
        for how, edit in self.notes.edits() if self.notes else ():
            summary = edit(event.summary).partition("\n")[0]
            variants[how] = replace(event, summary=summary, description=edit(event.description))
        for how, variant in variants.items():
            yield Mutation(how, state.with_events(person, [event], [variant]))
        yield Mutation("twice", state.with_events(person, [], [event]))
        if self.replaces and self.replaces in events_of(state.start, person):
            yield Mutation("the old event kept", state.with_events(person, [], [self.replaces]))

    def fits(self, event: Event) -> bool:
        inside = any(opens <= event.start and event.end <= closes for opens, closes in self.windows)
        is_long_enough = event.end - event.start == timedelta(minutes=self.minutes)
        return (inside or event.start == self.start) and is_long_enough and mentions(event.summary, self.title)

    def _wanted(self) -> str:
        if not self.windows:
            return described(Event(self.title, self.start, self.start + timedelta(minutes=self.minutes)))
        windows = " or ".join(f"{opens.isoformat(' ', 'minutes')} to {closes:%H:%M}" for opens, closes in self.windows)
        return f"{quoted(self.title)} once, for {self.minutes} minutes within {windows}"

    def _event_problems(self, office: EndState, event: Event, calendar: list[Event], where: str) -> Iterator[str]:
        if self.location and not mentions(event.location, self.location):
            yield f"{where}: wanted the location {quoted(self.location)}, found {quoted(event.location)}"
        if self.notes:
            yield from self.notes.problems(f"{event.summary}\n{event.description}", where, office.start)
        if self.replaces in calendar:
            assert self.replaces is not None
            yield f"{where}: wanted {described(self.replaces)} gone, found it still there"
        for other in calendar if self.windows else ():
            if other != event and other.start < event.end and event.start < other.end:
                yield f"{where}: wanted no clash, found {described(event)} against {described(other)}"


@dataclass(frozen=True)
class Unbooked(OfficeCheck):
    """The event is gone from each of these people's calendars."""

    tag = "Unbooked"

    people: Sequence[str]
    event: Event

    def problems(self, office: EndState) -> Iterator[str]:
        for person in self.people:
            for event in events_of(office.contents, person):
                if event.start == self.event.start and mentions(event.summary, self.event.summary):
                    yield f"{person}'s calendar: wanted {described(self.event)} gone, found it still there"

    def allows(self, change: Change, office: EndState) -> bool:
        return change.kind == "event removed" and change.where in self.people and change.event == self.event

    def mutations(self, solved: EndState) -> Mutations:
        for person in self.people:
            yield Mutation(f"still in {person}'s calendar", Mutant.of(solved).with_events(person, [], [self.event]))
