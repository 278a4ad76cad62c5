"""What a calendar shows: its events in the office's time zone, with each series spread over its dates."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from typing import Any

from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.office.formats import ics
from pytest_odyssey.office.formats.ics import CalendarEvent
from pytest_odyssey.office.formats.ics_incremental import load_read_only
from pytest_odyssey.office.formats.reading import Unreadable, reading
from pytest_odyssey.office.limits import MAX_OCCURRENCES

YEAR = timedelta(days=366)
_MARGIN = timedelta(days=2)
"""More than any two time zones differ by."""
_PERIODS = {
    "HOURLY": ("hour", 1 / 24),
    "DAILY": ("day", 1),
    "WEEKLY": ("week", 7),
    "MONTHLY": ("month", 30),
    "YEARLY": ("year", 365),
}
"""Each frequency's name, and its length in days."""


@dataclass(frozen=True)
class Series:
    """A repeating event, and the components that change or cancel single dates of it."""

    master: Any
    overrides: list[Any]

    @property
    def rules(self) -> list[Any]:
        return _all(self.master, "rrule")

    @property
    def is_endless(self) -> bool:
        return any("UNTIL" not in rule and "COUNT" not in rule for rule in self.rules)


@dataclass(frozen=True)
class Showing:
    """An event as it is listed, and where it comes from."""

    event: CalendarEvent
    component: Any
    """For a date of a series, a copy whose RECURRENCE-ID names that date."""
    series: Series | None = None


class Agenda:
    """A parsed calendar. With no `zone`, the office's clock is taken for UTC."""

    def __init__(self, path: str, content: bytes, zone: tzinfo | None, *, read_only: bool = False) -> None:
        self.path = path
        self.zone = zone or UTC
        self.calendar = load_read_only(path, content) if read_only else ics.load(path, content)
        self.series: list[Series] = []
        self.singles: list[Showing] = []
        with reading(path, "a calendar"):
            self._sort_out(self.calendar.walk("VEVENT"))

    def between(self, first: datetime | None, last: datetime) -> list[Showing]:
        """Whatever touches that span, earliest first."""
        found = [*self.singles, *self._spread([(series, last) for series in self.series], first)]
        within = [one for one in found if one.event.start <= last and (not first or _lasts_until(one.event, first))]
        return sorted(within, key=lambda showing: showing.event.start)

    def everything(self, horizon: datetime) -> list[CalendarEvent]:
        """A series with no end stops at the horizon, and any other at most ten years later."""
        spans = [(series, horizon if series.is_endless else horizon + 10 * YEAR) for series in self.series]
        found = [*self.singles, *self._spread(spans, None)]
        return sorted((showing.event for showing in found), key=lambda event: event.start)

    def horizon(self, now: datetime) -> datetime:
        """A year after today, or after the last date on which a series starts or has an exception."""
        moments = [now]
        with reading(self.path, "a calendar"):
            for series in self.series:
                moments += [self.local(series.master.decoded("dtstart")), *self._skipped(series)]
                moments += [self.local(override.decoded("recurrence-id")) for override in series.overrides]
            return max(moments) + YEAR

    def outline(self) -> list[Showing]:
        """Each series once, at its first date, and apart from it the dates that were changed."""
        found = list(self.singles)
        with reading(self.path, "a calendar"):
            for series in self.series:
                skipped = [moment.date().isoformat() for moment in sorted(self._skipped(series))]
                repeats = _in_words(series) + (f", except {', '.join(skipped)}" if skipped else "")
                found.append(Showing(self._event(series.master, repeats), series.master, series))
                for override in series.overrides:
                    if not _is_cancelled(override):
                        found.append(Showing(self._event(override, "changed from its series"), override, series))
        return sorted(found, key=lambda showing: showing.event.start)

    def local(self, moment: date) -> datetime:
        """By the office's clock."""
        if not isinstance(moment, datetime):
            return datetime.combine(moment, time())
        return moment.astimezone(self.zone).replace(tzinfo=None) if moment.tzinfo else moment

    def _sort_out(self, components: list[Any]) -> None:
        by_uid: dict[str, Series] = {}
        for component in components:
            if "recurrence-id" not in component and ("rrule" in component or "rdate" in component):
                self.series.append(Series(component, []))
                by_uid[str(component.get("uid"))] = self.series[-1]
        masters = {id(series.master) for series in self.series}
        for component in components:
            if "recurrence-id" in component and str(component.get("uid")) in by_uid:
                by_uid[str(component.get("uid"))].overrides.append(component)
            elif id(component) not in masters and not _is_cancelled(component):
                self.singles.append(Showing(self._event(component), component))
        self.series = [series for series in self.series if not _is_cancelled(series.master)]
        for series in self.series:
            _check_rules(series)

    def _spread(self, spans: list[tuple[Series, datetime]], first: datetime | None) -> list[Showing]:
        with reading(self.path, "a calendar"):
            if sum(self._estimated_dates(series, last) for series, last in spans) > MAX_OCCURRENCES:
                raise Unreadable(f"its series would have more than the limit of {MAX_OCCURRENCES:,} dates by then")
            return [showing for series, last in spans for showing in self._dates_of(series, first, last)]

    def _dates_of(self, series: Series, first: datetime | None, last: datetime) -> Iterator[Showing]:
        import icalendar
        import recurring_ical_events

        alone = icalendar.Calendar()
        alone.subcomponents = [_ending_with_its_last_day(series), *series.overrides]
        first = first or min(self.local(component.decoded("dtstart")) for component in alone.subcomponents)
        if first - _MARGIN > last:
            return
        repeats = _in_words(series)
        for component in recurring_ical_events.of(alone).between(first - _MARGIN, last + _MARGIN):
            if "TZID" in series.master["dtstart"].params:  # the library drops the name of a zone that it does not know
                component["dtstart"].params.setdefault("TZID", series.master["dtstart"].params["TZID"])
            if not _is_cancelled(component) and (event := self._event(component, repeats)).start <= last:
                yield Showing(event, component, series)

    def _estimated_dates(self, series: Series, last: datetime) -> float:
        """A rule is followed from its first date, so this is what it costs to reach `last`."""
        start, total = self.local(series.master.decoded("dtstart")), 0.0
        for rule in series.rules:
            end = min([last, *map(self.local, rule.get("UNTIL", ()))])
            days = _PERIODS[rule["FREQ"][0]][1] * rule.get("INTERVAL", [1])[0]
            in_each = math.prod(len(values) for name, values in rule.items() if name.startswith("BY"))
            total += min([max((end - start).days, 0) / days * in_each, *rule.get("COUNT", ())])
        return total

    def _skipped(self, series: Series) -> list[datetime]:
        """The dates of the series that were removed, cancelled or changed."""
        removed = [moment.dt for listed in _all(series.master, "exdate") for moment in listed.dts]
        return list(map(self.local, {*removed, *(override.decoded("recurrence-id") for override in series.overrides)}))

    def _event(self, component: Any, repeats: str = "") -> CalendarEvent:
        begins = component.decoded("dtstart")
        is_all_day = not isinstance(begins, datetime)
        if "dtend" in component:
            ends = component.decoded("dtend")
        else:
            ends = begins + component.decoded("duration", timedelta(days=is_all_day))
        is_busy = str(component.get("transp")).upper() != "TRANSPARENT"
        remarks = {
            "all day": is_all_day,
            "tentative": str(component.get("status")).upper() == "TENTATIVE",
            "shown as free": not is_busy,
        }
        details = [remark for remark, holds in remarks.items() if holds] + _people(component)
        details += [f"{name}: {value}" for name in ("url", "comment") for value in _all(component, name)]
        summary, description, place = (str(component.get(name, "")) for name in ("summary", "description", "location"))
        start, end = self.local(begins), self.local(ends)
        timing = [repeats] if repeats else []
        if not is_all_day and begins.tzinfo and begins.replace(tzinfo=None) != start:
            timing.append(f"starts at {begins:%H:%M} {zone_name(begins.tzinfo)}")
        elif not is_all_day and not begins.tzinfo and "TZID" in component["dtstart"].params:
            timing.append(f"as written in the unknown time zone {component['dtstart'].params['TZID']}")
        return CalendarEvent(summary, start, end, description, place, is_busy, tuple(details), tuple(timing))


@lru_cache(maxsize=128)
def of(path: str, content: bytes, zone: tzinfo | None) -> Agenda:
    """For reading only, since it is shared."""
    return Agenda(path, content, zone, read_only=True)


@lru_cache(maxsize=128)
def events(path: str, content: bytes, zone: tzinfo | None, horizon: datetime) -> tuple[CalendarEvent, ...]:
    return tuple(of(path, content, zone).everything(horizon))


@lru_cache(maxsize=128)
def home_zone(path: str, content: bytes) -> tzinfo | None:
    """The zone that the calendar declares, or else the one that most of its events name."""
    if b"TZID" not in content and b"X-WR-TIMEZONE" not in content:
        return None
    from icalendar.timezone import tzp

    calendar = ics.load(path, content)
    with reading(path, "a calendar"):
        starts = [component["dtstart"] for component in calendar.walk("VEVENT")]
        named = Counter(str(start.params["TZID"]) for start in starts if "TZID" in start.params)
        names = [*map(str, _all(calendar, "x-wr-timezone")), *(name for name, _ in named.most_common())]
        return next(filter(None, map(tzp.timezone, names)), None)


def zone_name(zone: tzinfo) -> str:
    from icalendar.timezone import tzid_from_tzinfo

    return tzid_from_tzinfo(zone) or str(zone)


def _check_rules(series: Series) -> None:
    """These would be followed wrongly, or for ever."""
    title = shorten(str(series.master.get("summary")), 80)
    if not all(isinstance(rule, dict) and "FREQ" in rule for rule in series.rules):
        raise Unreadable(f"{title!r} has an RRULE that cannot be read")
    are_usual = all(rule["FREQ"][0] in _PERIODS and rule.get("INTERVAL", [1])[0] >= 1 for rule in series.rules)
    if not are_usual or "exrule" in series.master:
        raise Unreadable(f"{title!r} repeats more often than hourly, or has an EXRULE, and we follow neither")


def _ending_with_its_last_day(series: Series) -> Any:
    """Calendar programs take an UNTIL with no time for the whole of that day, and the library for its midnight."""
    master, start = series.master.copy(), series.master.decoded("dtstart")
    master.pop("rrule", None)
    for rule in series.rules:
        until = rule.get("UNTIL", [None])[0]
        if type(until) is date and isinstance(start, datetime):
            end = datetime.combine(min(until, date(9999, 1, 1)), time(23, 59, 59), start.tzinfo)
            rule = type(rule)({**rule, "UNTIL": [end.astimezone(UTC) if end.tzinfo else end]})
        master.add("rrule", rule)
    return master


def _lasts_until(event: CalendarEvent, moment: datetime) -> bool:
    return moment < event.end or moment <= event.start


def _is_cancelled(component: Any) -> bool:
    return str(component.get("status")).upper() == "CANCELLED"


def _all(component: Any, name: str) -> list[Any]:
    """The values of a property, which may be there any number of times."""
    values = component.get(name, [])
    return values if isinstance(values, list) else [values]


def _people(component: Any) -> list[str]:
    def named(person: Any) -> str:
        name = person.params.get("CN") or str(person).partition(":")[2] or str(person)
        reply = str(person.params.get("PARTSTAT", "")).lower()
        return f"{name} ({reply})" if reply in ("declined", "tentative") else str(name)

    roles = {"organiser": _all(component, "organizer"), "invited": _all(component, "attendee")}
    return [f"{role}: {', '.join(map(named, people))}" for role, people in roles.items() if people]


def _in_words(series: Series) -> str:
    """Such as "repeats every 2 weeks on MO,TH until 2025-06-30"."""
    phrases = []
    for rule in series.rules:
        unit, interval = _PERIODS[rule["FREQ"][0]][0], rule.get("INTERVAL", [1])[0]
        phrase = f"every {unit}" if interval == 1 else f"every {interval} {unit}s"
        for name, values in rule.items():
            listed = ",".join(map(str, values))
            if name == "UNTIL":
                phrase += f" until {listed[:10]}"
            elif name == "COUNT":
                phrase += f" ({listed} times)"
            elif name.startswith("BY"):
                phrase += f" on {listed}" if name == "BYDAY" else f" {name}={listed}"
        phrases.append(phrase)
    if "rdate" in series.master:
        phrases.append("on dates of its own")
    return f"repeats {' and '.join(phrases)}"
