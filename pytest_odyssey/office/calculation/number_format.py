"""This module writes a value in a number format, such as #,##0.00 or d mmm yyyy, for TEXT and for what a cell shows.

A format has up to four sections, separated by semicolons: for positive numbers, negative numbers, zero, and text.
"""

import re
from decimal import ROUND_HALF_UP, Context, Decimal

from pytest_odyssey.core.spelling.scanning import MONTHS, WEEKDAYS
from pytest_odyssey.office.calculation import conversion
from pytest_odyssey.office.calculation.conversion import SECONDS_PER_DAY
from pytest_odyssey.office.calculation.values import CONTEXT, Unsupported, require

Section = list[str]
"""The tokens of one section of a format."""

_TOKEN = re.compile(
    r"""
      "[^"]*"                       # literal text
    | [\\_*].                       # a character that is escaped, that gives a space its width, or that fills the cell
    | \[[^\]]*\]                    # a colour, a condition, a currency or an elapsed time
    | general | am/pm | a/p | e[-+]
    | y+ | m+ | d+ | h+ | s+
    | .
    """,
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_DATE_CODE = re.compile(r"y+|m+|d+|h+|s+|am/pm|a/p|\[(?:h+|m+|s+)\]")
"""A token that stands for part of a date or a time, such as yyyy, or [h] for elapsed hours."""
_CONDITION = re.compile(r"\[(?P<operator><=|>=|<>|<|>|=)(?P<limit>-?[\d.]+)\]")
"""A token such as [>=100], which says which numbers its section is for."""
_FOREIGN_LOCALE = re.compile(r"\[\$-(?!(?:x-sys|f[48]00|en\b|\w*09\])).*")
"""A locale such as [$-407], other than the system's (x-sys, F400, F800) and English (en, or a code ending in 09)."""

_PADDING = {"0": "0", "#": "", "?": " "}
"""The placeholders for a digit, and what each shows where the number has none."""
_TEXT_SECTION_INDEX = 3
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}
_EXACT = Context(prec=700, rounding=ROUND_HALF_UP)
"""This has enough digits for any float, so that only the format rounds."""


def formatted(value: float | str, number_format: str) -> str:
    """Write the value in the format. Raises Unsupported for a fraction, or for dates in another language."""
    sections = _split_sections(number_format)
    text_section = _text_section(sections)
    if isinstance(value, str):
        return "".join(value if token == "@" else _literal(token) for token in text_section or ["@"])

    number_sections = [section for section in sections if section is not text_section]
    section, needs_sign = _section_for(value, number_sections)
    if any(_DATE_CODE.fullmatch(token.lower()) for token in section):
        require(value >= 0)
        return _write_date(value, section)
    written = _write_number(abs(value), section)
    if needs_sign and value < 0 and re.search("[1-9]", written):  # what rounds to zero has no sign
        return f"-{written}"
    return written


# Sections.


def _split_sections(number_format: str) -> list[Section]:
    sections: list[Section] = [[]]
    for token in _TOKEN.findall(number_format):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _text_section(sections: list[Section]) -> Section | None:
    """Return the section for text: the one with an @, which stands for the text, or else the fourth."""
    for section in sections:
        if "@" in section:
            return section
    return sections[_TEXT_SECTION_INDEX] if len(sections) > _TEXT_SECTION_INDEX else None


def _section_for(value: float, sections: list[Section]) -> tuple[Section, bool]:
    """Return the section for a number, and whether a negative number still needs its minus sign there."""
    conditions = [_condition_of(section) for section in sections]
    if any(conditions):
        if value < 0:
            raise Unsupported("we do not write a negative number in a format with conditions")
        for section, condition in zip(sections, conditions, strict=True):
            if condition is None or _meets(value, condition):
                return section, False
        return ["General"], True
    if not sections:
        return ["General"], True
    if value < 0 and len(sections) > 1:
        return sections[1], False
    if value == 0 and len(sections) > 2:
        return sections[2], True
    return sections[0], True


def _condition_of(section: Section) -> re.Match[str] | None:
    for token in section:
        if condition := _CONDITION.fullmatch(token):
            return condition
    return None


def _meets(value: float, condition: re.Match[str]) -> bool:
    limit = float(condition["limit"])
    if value < limit:
        return condition["operator"] in ("<", "<=", "<>")
    if value > limit:
        return condition["operator"] in (">", ">=", "<>")
    return condition["operator"] in ("=", "<=", ">=")


def _literal(token: str) -> str:
    """Return what a token shows when it stands for no part of the value."""
    if len(token) == 1:
        return token
    if token.startswith("[$"):  # such as [$€-407]: a currency, and then a locale
        currency, _, _locale = token.removeprefix("[$").removesuffix("]").partition("-")
        return currency
    if token.startswith('"'):
        return token.strip('"')
    if token.startswith("\\"):
        return token.removeprefix("\\")
    if token.startswith("_"):
        return " "
    if token.startswith(("*", "[")):
        return ""
    return token


# Numbers.


def _write_number(value: float, tokens: Section) -> str:
    if "general" in map(str.lower, tokens):
        significant_digits = 10 if value < 1e10 else 11  # General shows 11 characters, of which the point is one
        general = conversion.text(float(f"{value:.{significant_digits}g}"))
        return "".join(general if token.lower() == "general" else _literal(token) for token in tokens)

    placeholders = _placeholders(tokens)
    if not placeholders:
        return "".join(map(_literal, tokens))
    if "/" in tokens[placeholders[0] :] and "?" in tokens:
        raise Unsupported("we do not write a number as a fraction")
    amount = Decimal(f"{value:.15g}").scaleb(2 * tokens.count("%"))  # each per cent sign multiplies by 100
    for index, token in enumerate(tokens):
        if token.lower() in ("e+", "e-"):
            return _write_scientific(amount, tokens[:index], token, tokens[index + 1 :])
    return _write_digits(amount, tokens)


def _write_scientific(amount: Decimal, mantissa: Section, marker: str, power: Section) -> str:
    """Write a number as in 0.00E+00, where `marker` is the E+."""
    if len(_placeholders(mantissa[: _point_index(mantissa)])) != 1:
        raise Unsupported("we write an exponent only after one whole digit")
    rounded = Context(prec=len(_placeholders(mantissa)), rounding=ROUND_HALF_UP).plus(amount)
    exponent = rounded.adjusted() if rounded else 0
    if exponent < 0:
        sign = "-"
    elif marker.endswith("+"):
        sign = "+"
    else:
        sign = ""
    written_mantissa = _write_digits(rounded.scaleb(-exponent), mantissa)
    written_power = _write_digits(Decimal(abs(exponent)), power)
    return f"{written_mantissa}{marker.rstrip('+-')}{sign}{written_power}"


def _placeholders(tokens: Section) -> list[int]:
    """Return the indexes of the tokens that stand for a digit."""
    return [index for index, token in enumerate(tokens) if token in _PADDING]


def _point_index(tokens: Section) -> int:
    return tokens.index(".") if "." in tokens else len(tokens)


def _write_digits(amount: Decimal, tokens: Section) -> str:
    """Write an amount into the placeholders of a section such as #,##0.00. `pieces` holds what each token shows."""
    pieces = list(map(_literal, tokens))
    point = _point_index(tokens)
    placeholders = _placeholders(tokens)
    whole_places = [index for index in placeholders if index < point]
    decimal_places = [index for index in placeholders if index > point]

    # A comma between digits groups them in threes. One after the last whole digit divides by a thousand.
    is_grouped = False
    for index in range(1, len(tokens)):
        if tokens[index] == "," and (tokens[index - 1] in _PADDING or pieces[index - 1] == ""):
            pieces[index] = ""
            if whole_places and index < whole_places[-1]:
                is_grouped = True
            else:
                amount = amount.scaleb(-3)

    rounded = _EXACT.quantize(amount, Decimal(1).scaleb(-len(decimal_places)))
    whole, _, decimals = format(rounded, "f").partition(".")
    whole = whole.lstrip("0")
    decimals = decimals.rstrip("0")
    for position, index in enumerate(decimal_places):
        pieces[index] = decimals[position] if position < len(decimals) else _PADDING[tokens[index]]

    if whole_places:
        placeholders_of_whole = [tokens[index] for index in whole_places]
        whole_pieces = _fill_whole_places(whole, placeholders_of_whole, is_grouped=is_grouped)
        for index, piece in zip(whole_places, whole_pieces, strict=True):
            pieces[index] = piece
    elif point < len(tokens):  # a format such as .00 still shows the whole digits
        pieces[point] = f"{whole}."
    return "".join(pieces)


def _fill_whole_places(whole: str, placeholders: list[str], *, is_grouped: bool) -> list[str]:
    """Return what each placeholder before the point shows. The first takes all the digits that the others leave."""
    unfilled = max(len(placeholders) - len(whole), 0)
    digits = [_PADDING[placeholder] for placeholder in placeholders[:unfilled]] + list(whole)
    if is_grouped:
        for index in range(len(digits) - 4, -1, -3):  # the thousands, the millions and so on
            if digits[index].isdigit():
                digits[index] += ","
    taken_by_first = len(digits) - len(placeholders) + 1
    return ["".join(digits[:taken_by_first]), *digits[taken_by_first:]]


# Dates and times.


def _write_date(value: float, tokens: Section) -> str:
    lowered = [token.lower() for token in tokens]
    if "0" in tokens or any(map(_FOREIGN_LOCALE.fullmatch, lowered)):
        raise Unsupported("its format has digits among the letters of a date, or is for another language")
    total_seconds = round(value * SECONDS_PER_DAY)
    words, numbers = _date_parts(total_seconds, is_twelve_hour="am/pm" in lowered or "a/p" in lowered)

    code_indexes = [index for index, token in enumerate(lowered) if _DATE_CODE.fullmatch(token)]
    units = [lowered[index].lstrip("[")[0] for index in code_indexes]
    pieces = list(map(_literal, tokens))
    for position, index in enumerate(code_indexes):
        code = lowered[index]
        unit = units[position]
        if code in words:
            pieces[index] = words[code]
        elif code.startswith("["):  # an elapsed time, which goes on past 24 hours or 60 minutes
            pieces[index] = str(total_seconds // _SECONDS_IN[unit]).zfill(len(code.strip("[]")))
        elif len(code) > 2:
            raise Unsupported(f"we do not know the date format {code}")
        else:
            number = numbers["minute"] if _is_minute(units, position) else numbers[unit]
            pieces[index] = str(number).zfill(len(code))
    return "".join(pieces)


def _is_minute(units: list[str], position: int) -> bool:
    """Say whether a code is an m that means the minute, as it does after hours or before seconds, and not the month."""
    follows_hours = position > 0 and units[position - 1] == "h"
    precedes_seconds = position + 1 < len(units) and units[position + 1] == "s"
    return units[position] == "m" and (follows_hours or precedes_seconds)


def _date_parts(total_seconds: int, *, is_twelve_hour: bool) -> tuple[dict[str, str], dict[str, int]]:
    """Return the text that each code such as mmm shows, and the number that each unit such as d has."""
    days, seconds = divmod(total_seconds, SECONDS_PER_DAY)
    date = conversion.day(float(days))
    year, month, day = date.year, date.month, date.day
    if days == 0 and CONTEXT.get().days_skipped == 0:  # Excel calls day zero 0 January 1900
        year, month, day = 1900, 1, 0
    hour = seconds // 3600
    month_name = MONTHS[month - 1].title()
    weekday = WEEKDAYS[conversion.weekday(days)].title()
    words = {
        "y": f"{year % 100:02}",
        "yy": f"{year % 100:02}",
        "yyy": str(year),
        "yyyy": str(year),
        "mmm": month_name[:3],
        "mmmm": month_name,
        "mmmmm": month_name[0],
        "ddd": weekday[:3],
        "dddd": weekday,
        "am/pm": "AM" if hour < 12 else "PM",
        "a/p": "A" if hour < 12 else "P",
    }
    if is_twelve_hour:
        hour = hour % 12 or 12
    return words, {"m": month, "d": day, "h": hour, "minute": seconds // 60 % 60, "s": seconds % 60}
