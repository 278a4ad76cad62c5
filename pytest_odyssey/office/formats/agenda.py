"""This module works out what a calendar shows: its events in the office's time zone, with each series on all its dates.

In iCalendar (RFC 5545) a series is one master event, which repeats by a rule (RRULE) or on listed dates (RDATE), except
on others (EXDATE). A date that was changed is an override: a further event with the same UID, whose RECURRENCE-ID names
that date. A component is one such event as the icalendar library parses it.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from typing import Any, NamedTuple

from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.office.formats import ics
from pytest_odyssey.office.formats.ics import CalendarEvent, all_values
from pytest_odyssey.office.formats.ics_incremental import load_read_only
from pytest_odyssey.office.formats.reading import Unreadable, reading
from pytest_odyssey.office.limits import MAX_OCCURRENCES

YEAR = timedelta(days=366)
_ZONE_MARGIN = timedelta(days=2)
"""This is more than any two time zones differ by."""


class _Frequency(NamedTuple):
    """A frequency is the period by which a rule repeats."""

    unit: str
    days: float


_FREQUENCIES = {
    "HOURLY": _Frequency("hour", 1 / 24),
    "DAILY": _Frequency("day", 1),
    "WEEKLY": _Frequency("week", 7),
    "MONTHLY": _Frequency("month", 30),
    "YEARLY": _Frequency("year", 365),
}


@dataclass(frozen=True)
class Series:
    """A series is a repeating event, with the components that change or cancel single dates of it."""

    master: Any
    overrides: list[Any]

    @property
    def rules(self) -> list[Any]:
        return all_values(self.master, "rrule")

    @property
    def is_endless(self) -> bool:
        return any("UNTIL" not in rule and "COUNT" not in rule for rule in self.rules)


@dataclass(frozen=True)
class Occurrence:
    """An occurrence is an event on one date, as it is listed, with the component that it comes from."""

    event: CalendarEvent
    component: Any
    """For a date of a series, a copy whose RECURRENCE-ID names that date."""
    series: Series | None = None


class Agenda:
    """An agenda is a parsed calendar, seen from the office's time zone. With no `zone`, the office is in UTC."""

    def __init__(self, path: str, content: bytes, zone: tzinfo | None, *, read_only: bool = False) -> None:
        self.path = path
        self.zone = zone or UTC
        self.calendar = load_read_only(path, content) if read_only else ics.load(path, content)
        self.series: list[Series] = []
        self.singles: list[Occurrence] = []
        """The events that do not repeat."""
        with reading(path, "a calendar"):
            self._group_into_series(self.calendar.walk("VEVENT"))

    def between(self, first: datetime | None, last: datetime) -> list[Occurrence]:
        """Return whatever touches that span, earliest first. With no `first`, the span has no beginning."""
        candidates = self.singles + self._expand([(series, last) for series in self.series], first)
        return _by_start(occurrence for occurrence in candidates if _touches(occurrence.event, first, last))

    def everything(self, horizon: datetime) -> list[CalendarEvent]:
        """Return every event. A series with no end stops at the horizon, and any other at most ten years later."""
        ends = [(series, horizon if series.is_endless else horizon + 10 * YEAR) for series in self.series]
        occurrences = self.singles + self._expand(ends, first=None)
        return [occurrence.event for occurrence in _by_start(occurrences)]

    def horizon(self, now: datetime) -> datetime:
        """Return how far to follow endless series: a year past `now`, or past their last start or exception."""
        moments = [now]
        with reading(self.path, "a calendar"):
            for series in self.series:
                moments.append(self.local(series.master.decoded("dtstart")))
                moments += self._exceptions(series)
            return max(moments) + YEAR

    def outline(self) -> list[Occurrence]:
        """Return the single events, each series once at its first date, and the dates of series that were changed."""
        occurrences = list(self.singles)
        with reading(self.path, "a calendar"):
            for series in self.series:
                repeats = _describe_repeats(series)
                if exceptions := sorted(self._exceptions(series)):
                    repeats += ", except " + ", ".join(moment.date().isoformat() for moment in exceptions)
                occurrences.append(Occurrence(self._event(series.master, repeats), series.master, series))
                for override in series.overrides:
                    if not _is_cancelled(override):
                        event = self._event(override, "changed from its series")
                        occurrences.append(Occurrence(event, override, series))
        return _by_start(occurrences)

    def local(self, moment: date) -> datetime:
        """Return a time by the office's clock. A plain date stands for its midnight."""
        if not isinstance(moment, datetime):
            return datetime.combine(moment, time())
        if moment.tzinfo is None:  # a "floating" time, which is the same on every clock
            return moment
        return moment.astimezone(self.zone).replace(tzinfo=None)

    def _group_into_series(self, components: list[Any]) -> None:
        """Fill `series` and `singles`, leaving out what is cancelled."""
        all_series = [Series(component, overrides=[]) for component in components if _is_master(component)]
        series_by_uid = {str(series.master.get("uid")): series for series in all_series}
        for component in components:
            if "recurrence-id" in component and str(component.get("uid")) in series_by_uid:
                series_by_uid[str(component.get("uid"))].overrides.append(component)
            elif not _is_master(component) and not _is_cancelled(component):
                self.singles.append(Occurrence(self._event(component), component))
        self.series = [series for series in all_series if not _is_cancelled(series.master)]
        for series in self.series:
            _check_rules(series)

    def _expand(self, ends: list[tuple[Series, datetime]], first: datetime | None) -> list[Occurrence]:
        """Return the dates of each series, from `first` up to the time that is paired with it."""
        with reading(self.path, "a calendar"):
            if sum(self._estimated_dates(series, last) for series, last in ends) > MAX_OCCURRENCES:
                raise Unreadable(f"its series would have more than the limit of {MAX_OCCURRENCES:,} dates by then")
            occurrences: list[Occurrence] = []
            for series, last in ends:
                occurrences += self._dates_of(series, first, last)
            return occurrences

    def _dates_of(self, series: Series, first: datetime | None, last: datetime) -> Iterator[Occurrence]:
        """Yield the dates of one series. Some may lie a little before `first`."""
        import icalendar
        import recurring_ical_events

        calendar = icalendar.Calendar()
        calendar.subcomponents = [_master_with_inclusive_end(series), *series.overrides]
        if first is None:
            first = min(self.local(component.decoded("dtstart")) for component in calendar.subcomponents)
        if first - _ZONE_MARGIN > last:
            return

        repeats = _describe_repeats(series)
        zone_id = series.master["dtstart"].params.get("TZID")
        for component in recurring_ical_events.of(calendar).between(first - _ZONE_MARGIN, last + _ZONE_MARGIN):
            if zone_id is not None:  # the library drops the name of a zone that it does not know
                component["dtstart"].params.setdefault("TZID", zone_id)
            if _is_cancelled(component):
                continue
            event = self._event(component, repeats)
            if event.start <= last:
                yield Occurrence(event, component, series)

    def _estimated_dates(self, series: Series, last: datetime) -> float:
        """Estimate how many dates a series has from its start up to `last`. Expanding it walks through them all."""
        start = self.local(series.master.decoded("dtstart"))
        total = 0.0
        for rule in series.rules:
            end = min([last, *map(self.local, rule.get("UNTIL", ()))])
            period_in_days = _FREQUENCIES[_frequency(rule)].days * _interval(rule)
            periods = max((end - start).days, 0) / period_in_days
            # BYDAY=MO,TH gives two dates in each period, and BYHOUR=9,14 doubles that again.
            dates_per_period = math.prod(len(values) for name, values in rule.items() if name.startswith("BY"))
            total += min([periods * dates_per_period, *rule.get("COUNT", ())])
        return total

    def _exceptions(self, series: Series) -> list[datetime]:
        """Return the dates of the series that were removed, cancelled or changed."""
        moments = {override.decoded("recurrence-id") for override in series.overrides}
        for removed in all_values(series.master, "exdate"):
            moments.update(moment.dt for moment in removed.dts)
        return [self.local(moment) for moment in moments]

    def _event(self, component: Any, repeats: str = "") -> CalendarEvent:
        start = component.decoded("dtstart")
        is_all_day = not isinstance(start, datetime)
        if "dtend" in component:
            end = component.decoded("dtend")
        else:  # with no duration either, the standard gives a date one day, and a time no length
            end = start + component.decoded("duration", timedelta(days=1 if is_all_day else 0))
        is_busy = str(component.get("transp")).upper() != "TRANSPARENT"

        timing = [repeats] if repeats else []
        if not is_all_day and (zone_note := self._zone_note(component, start)):
            timing.append(zone_note)
        return CalendarEvent(
            summary=str(component.get("summary", "")),
            start=self.local(start),
            end=self.local(end),
            description=str(component.get("description", "")),
            location=str(component.get("location", "")),
            is_busy=is_busy,
            details=tuple(_details(component, is_all_day=is_all_day, is_busy=is_busy)),
            timing=tuple(timing),
        )

    def _zone_note(self, component: Any, start: datetime) -> str:
        """Say when an event starts in its own time zone, if the office's clock differs, or that the zone is unknown."""
        if start.tzinfo is None:
            zone_id = component["dtstart"].params.get("TZID")
            return "" if zone_id is None else f"as written in the unknown time zone {zone_id}"
        if start.replace(tzinfo=None) == self.local(start):
            return ""
        return f"starts at {start:%H:%M} {zone_name(start.tzinfo)}"


@lru_cache(maxsize=128)
def of(path: str, content: bytes, zone: tzinfo | None) -> Agenda:
    """Return a calendar's agenda. It is shared between callers, who must not change it."""
    return Agenda(path, content, zone, read_only=True)


@lru_cache(maxsize=128)
def events(path: str, content: bytes, zone: tzinfo | None, horizon: datetime) -> tuple[CalendarEvent, ...]:
    """Return `Agenda.everything` for a calendar file."""
    return tuple(of(path, content, zone).everything(horizon))


@lru_cache(maxsize=128)
def home_zone(path: str, content: bytes) -> tzinfo | None:
    """Return the time zone that the calendar declares, or else the one that most of its events name."""
    if b"TZID" not in content and b"X-WR-TIMEZONE" not in content:
        return None
    from icalendar.timezone import tzp

    calendar = ics.load(path, content)
    with reading(path, "a calendar"):
        declared = [str(name) for name in all_values(calendar, "x-wr-timezone")]
        starts = [component["dtstart"] for component in calendar.walk("VEVENT")]
        uses = Counter(str(start.params["TZID"]) for start in starts if "TZID" in start.params)
        for name in declared + [name for name, _ in uses.most_common()]:
            zone: tzinfo | None = tzp.timezone(name)
            if zone is not None:
                return zone
    return None


def zone_name(zone: tzinfo) -> str:
    from icalendar.timezone import tzid_from_tzinfo

    return tzid_from_tzinfo(zone) or str(zone)


# icalendar gives a rule as a dictionary in which every value is a list, even that of a part which has only one.


def _frequency(rule: Any) -> Any:
    return rule["FREQ"][0]


def _interval(rule: Any) -> Any:
    return rule["INTERVAL"][0] if "INTERVAL" in rule else 1


def _check_rules(series: Series) -> None:
    """Raise Unreadable for a series that would be followed wrongly, or for ever."""
    title = shorten(str(series.master.get("summary")), 80)
    if not all(isinstance(rule, dict) and "FREQ" in rule for rule in series.rules):
        raise Unreadable(f"{title!r} has an RRULE that cannot be read")
    are_usual = all(_frequency(rule) in _FREQUENCIES and _interval(rule) >= 1 for rule in series.rules)
    if not are_usual or "exrule" in series.master:
        raise Unreadable(f"{title!r} repeats more often than hourly, or has an EXRULE, and we follow neither")


def _master_with_inclusive_end(series: Series) -> Any:
    """Return a copy of the master in which an UNTIL that is a plain date lasts to the end of that day.

    That is how calendar programs take it. The library would stop at the day's start, and lose the last date.
    """
    start = series.master.decoded("dtstart")
    master = series.master.copy()
    master.pop("rrule", None)
    for rule in series.rules:
        until = rule["UNTIL"][0] if "UNTIL" in rule else None
        if type(until) is date and isinstance(start, datetime):
            last_day = min(until, date(9999, 1, 1))  # the very last day would overflow in another time zone
            end = datetime.combine(last_day, time(23, 59, 59), start.tzinfo)
            if end.tzinfo:  # the standard then wants UNTIL in UTC
                end = end.astimezone(UTC)
            rule = type(rule)({**rule, "UNTIL": [end]})
        master.add("rrule", rule)
    return master


def _by_start(occurrences: Iterable[Occurrence]) -> list[Occurrence]:
    return sorted(occurrences, key=lambda occurrence: occurrence.event.start)


def _touches(event: CalendarEvent, first: datetime | None, last: datetime) -> bool:
    """Say whether an event touches a span. One that ends just as the span begins does not, unless it has no length."""
    if event.start > last:
        return False
    return first is None or first < event.end or first <= event.start


def _is_master(component: Any) -> bool:
    return ("rrule" in component or "rdate" in component) and "recurrence-id" not in component


def _is_cancelled(component: Any) -> bool:
    return str(component.get("status")).upper() == "CANCELLED"


def _details(component: Any, *, is_all_day: bool, is_busy: bool) -> Iterator[str]:
    """Yield what a calendar program shows of an event besides its time, title, place and description."""
    if is_all_day:
        yield "all day"
    if str(component.get("status")).upper() == "TENTATIVE":
        yield "tentative"
    if not is_busy:
        yield "shown as free"
    for name, role in (("organizer", "organiser"), ("attendee", "invited")):
        if people := all_values(component, name):
            yield f"{role}: {', '.join(map(_describe_person, people))}"
    for name in ("url", "comment"):
        for value in all_values(component, name):
            yield f"{name}: {value}"


def _describe_person(person: Any) -> str:
    """Return a person's name or address, with their reply if it is not a yes."""
    _scheme, _, address = str(person).partition(":")  # mailto:bo@example.com
    name = str(person.params.get("CN") or address or person)
    reply = str(person.params.get("PARTSTAT", "")).lower()
    return f"{name} ({reply})" if reply in ("declined", "tentative") else name


def _describe_repeats(series: Series) -> str:
    """Return words such as "repeats every 2 weeks on MO,TH until 2025-06-30"."""
    phrases = [_describe_rule(rule) for rule in series.rules]
    if "rdate" in series.master:
        phrases.append("on dates of its own")
    return f"repeats {' and '.join(phrases)}"


def _describe_rule(rule: Any) -> str:
    unit = _FREQUENCIES[_frequency(rule)].unit
    interval = _interval(rule)
    phrase = f"every {unit}" if interval == 1 else f"every {interval} {unit}s"
    for name, values in rule.items():
        written = ",".join(map(str, values))
        if name == "UNTIL":
            phrase += f" until {written[: len('yyyy-mm-dd')]}"
        elif name == "COUNT":
            phrase += f" ({written} times)"
        elif name == "BYDAY":
            phrase += f" on {written}"
        elif name.startswith("BY"):
            phrase += f" {name}={written}"
    return phrase
