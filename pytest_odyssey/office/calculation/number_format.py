"""Writing a value in a number format, for TEXT and for what a cell shows."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal

from pytest_odyssey.core.spelling.scanning import MONTHS, WEEKDAYS
from pytest_odyssey.office.calculation import conversion
from pytest_odyssey.office.calculation.values import RUN, Unsupported, require

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[-+]|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL)
_TIME_PART = re.compile(r"y+|m+|d+|h+|s+|am/pm|a/p|\[(?:h+|m+|s+)\]")
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?[\d.]+)\]")
_DIGITS = ("0", "#", "?")
_EXACT = Context(prec=700, rounding=ROUND_HALF_UP)


def formatted(value: float | str, number_format: str) -> str:
    """Raises Unsupported for a fraction, or for dates in another language."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format):
        sections.append([]) if token == ";" else sections[-1].append(token)
    text_section = next((section for section in sections if "@" in section), sections[3] if sections[3:] else None)
    if isinstance(value, str):
        return "".join(value if token == "@" else _literal(token) for token in text_section or ["@"])
    section, has_sign = _section_for(value, [section for section in sections if section is not text_section])
    if any(_TIME_PART.fullmatch(token.lower()) for token in section):
        require(value >= 0)
        return _as_moment(value, section)
    written = _as_number(abs(value), section)
    return f"-{written}" if has_sign and value < 0 and re.search("[1-9]", written) else written


def _section_for(value: float, sections: list[list[str]]) -> tuple[list[str], bool]:
    """With whether a minus sign must be added to it."""
    conditions = [next(filter(None, map(_CONDITION.fullmatch, section)), None) for section in sections]
    if any(conditions):
        if value < 0:
            raise Unsupported("we do not write a negative number in a format with conditions")
        for section, condition in zip(sections, conditions, strict=True):
            sign = "=" if not condition or value == float(condition[2]) else "<" if value < float(condition[2]) else ">"
            if not condition or sign in condition[1]:
                return section, False
    if any(conditions) or not sections:
        return ["General"], True
    if value < 0 and len(sections) > 1:
        return sections[1], False
    return sections[2 if value == 0 and len(sections) > 2 else 0], True


def _literal(token: str) -> str:
    if len(token) == 1:
        return token
    if token.startswith("[$"):  # a currency, and after a dash the locale
        return token[2:-1].partition("-")[0]
    return {'"': token[1:-1], "\\": token[1:], "_": " ", "*": "", "[": ""}.get(token[0], token)


def _as_number(value: float, tokens: list[str]) -> str:
    if "general" in map(str.lower, tokens):
        general = conversion.text(float(f"{value:.{10 if value < 1e10 else 11}g}"))
        return "".join(general if token.lower() == "general" else _literal(token) for token in tokens)
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return "".join(map(_literal, tokens))
    if "/" in tokens[places[0] :] and "?" in tokens:
        raise Unsupported("we do not write a number as a fraction")
    amount = Decimal(f"{value:.15g}").scaleb(2 * tokens.count("%"))
    marker = next((at for at, token in enumerate(tokens) if token.lower() in ("e+", "e-")), None)
    if marker is None:
        return _with_digits(amount, tokens)
    mantissa = tokens[:marker]
    before_point = sum(token in _DIGITS for token in mantissa[: _point(mantissa)])
    if before_point != 1:
        raise Unsupported("we write an exponent only after one whole digit")
    rounded = Context(prec=sum(token in _DIGITS for token in mantissa), rounding=ROUND_HALF_UP).plus(amount)
    exponent = rounded.adjusted() if rounded else 0
    sign = "-" if exponent < 0 else tokens[marker][1].strip("-")
    power = _with_digits(Decimal(abs(exponent)), tokens[marker + 1 :])
    return f"{_with_digits(rounded.scaleb(-exponent), mantissa)}{tokens[marker][0]}{sign}{power}"


def _point(tokens: list[str]) -> int:
    return tokens.index(".") if "." in tokens else len(tokens)


def _with_digits(amount: Decimal, tokens: list[str]) -> str:
    pieces, point = list(map(_literal, tokens)), _point(tokens)
    whole_places = [at for at, token in enumerate(tokens[:point]) if token in _DIGITS]
    decimal_places = [at for at, token in enumerate(tokens) if token in _DIGITS and at > point]
    is_grouped = False
    for at, token in enumerate(tokens):
        if token == "," and at and (tokens[at - 1] in _DIGITS or pieces[at - 1] == ""):
            pieces[at] = ""
            if whole_places and at < whole_places[-1]:
                is_grouped = True
            else:  # a comma after the digits counts in thousands
                amount = amount.scaleb(-3)
    rounded = _EXACT.quantize(amount, Decimal(1).scaleb(-len(decimal_places)))
    whole, _, decimals = format(rounded, "f").partition(".")
    whole, decimals = whole.lstrip("0"), decimals.rstrip("0")
    padding = {"0": "0", "#": "", "?": " "}
    for index, at in enumerate(decimal_places):
        pieces[at] = decimals[index] if index < len(decimals) else padding[tokens[at]]

    # From the right, a digit to each place. The leftmost place takes all that remain.
    digits = list(reversed(whole)) + [padding[tokens[at]] for at in reversed(whole_places)][len(whole) :]
    for index, digit in enumerate(digits):
        if is_grouped and index and index % 3 == 0 and digit.isdigit():
            digits[index] += ","
    for index, at in enumerate(reversed(whole_places)):
        pieces[at] = "".join(reversed(digits[index:])) if at == whole_places[0] else digits[index]
    if not whole_places and point < len(tokens):
        pieces[point] = f"{whole}."
    return "".join(pieces)


def _as_moment(value: float, tokens: list[str]) -> str:
    lowered = [token.lower() for token in tokens]
    if "0" in tokens or any(re.fullmatch(r"\[\$-(?!(?:x-sys|f[48]00|en\b|\w*09\])).*", token) for token in lowered):
        raise Unsupported("its format has digits among the letters of a date, or is for another language")
    days, seconds = divmod(round(value * 86_400), 86_400)
    date, hour = conversion.day(float(days)), seconds // 3600
    year, month, day = (1900, 1, 0) if days == RUN.get().days_skipped == 0 else (date.year, date.month, date.day)
    total = days * 86_400 + seconds
    numbers = {
        "d": day,
        "m": month,
        "h": (hour - 1) % 12 + 1 if {"am/pm", "a/p"} & set(lowered) else hour,
        "minute": seconds // 60 % 60,
        "s": seconds % 60,
    }
    month_name, weekday = MONTHS[month - 1].title(), WEEKDAYS[(days + RUN.get().days_skipped - 2) % 7].title()
    words = {"mmm": month_name[:3], "mmmm": month_name, "mmmmm": month_name[0], "ddd": weekday[:3], "dddd": weekday}
    words |= {"am/pm": "AM" if hour < 12 else "PM", "a/p": "A" if hour < 12 else "P"}
    words |= dict.fromkeys(("y", "yy"), f"{year % 100:02}") | dict.fromkeys(("yyy", "yyyy"), str(year))
    parts = [at for at, token in enumerate(lowered) if _TIME_PART.fullmatch(token)]
    units = ["", *(lowered[at].strip("[]")[0] for at in parts), ""]
    pieces = list(map(_literal, tokens))
    for index, at in enumerate(parts, 1):
        token, unit = lowered[at], units[index]
        if token in words:
            pieces[at] = words[token]
        elif token.startswith("["):
            pieces[at] = str(total // {"h": 3600, "m": 60, "s": 1}[unit]).zfill(len(token) - 2)
        elif len(token) > 2:
            raise Unsupported(f"we do not know the date format {token}")
        else:  # m is the minute after hours or before seconds, and elsewhere the month
            is_minute = unit == "m" and (units[index - 1] == "h" or units[index + 1] == "s")
            pieces[at] = str(numbers["minute" if is_minute else unit]).zfill(len(token))
    return "".join(pieces)
