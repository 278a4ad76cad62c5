"""This module makes a seeded workbook of ordinary data, and formulas over it from the templates in kinds.txt."""

import io
import random
import re
from datetime import date, time, timedelta
from pathlib import Path

import openpyxl
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table, TableColumn

_LINES = Path(__file__).with_name("kinds.txt").read_text("utf-8").splitlines()
KINDS = [line for line in _LINES if line.startswith("=")]
"""A template for each kind of formula, with blanks such as «amount» for a cell and «amounts» for its column."""
FIRST_ROW, COLUMN = 20, 12
"""Where the formulas go, clear of every row and column that they read."""

_ITEMS = "Desk,desk lamp,Lamp,Travel: taxi,Travel: train,Meals,Paper A4,Toner,Rug 2*3,Zip ties,Mugs,Chair mat"
_TEAMS = ["Sales", "Legal", "Support"]
_MIXED = [None, "n/a", 7, "12", 0, 3.5, None, "late", 40, 2, "x", 15]
_PARTS = ["desk", "Travel", "a", "lamp", "M"]
_COLUMNS = {"item": "A", "team": "B", "amount": "C", "count": "D", "date": "E", "code": "G", "time": "H", "flag": "J"}


def workbook(seed):
    draw = random.Random(seed)
    book = openpyxl.Workbook()
    data = book.active
    data.title = "Data"
    data.append(["Item", "Team", "Amount", "Count", "Date", "Mixed", "Code", "Time", "Ratio", "Paid"])
    for index, item in enumerate(draw.sample(_ITEMS.split(","), 12)):
        team = _TEAMS[index] if index < len(_TEAMS) else draw.choice([*_TEAMS, "sales"])
        day = date(2025, 1, 1) + timedelta(draw.randrange(150))
        clock = time(draw.randrange(6, 20), draw.randrange(0, 60, 5))
        code = f"{draw.choice(['AB', 'CD'])}-{draw.randrange(400):04}"
        ratio = "=1/0" if index % 5 == 1 else draw.randrange(1, 90)
        amount = draw.randrange(-9000, 40000) / 100
        count = draw.randrange(1, 10)
        data.append([item, team, amount, count, day, _MIXED[index], code, clock, ratio, draw.random() < 0.6])
    data.row_dimensions[5].hidden = True
    columns = [TableColumn(id=cell.column, name=cell.value) for cell in data[1][:5]]
    data.add_table(Table(displayName="Sales", ref="A1:E13", tableColumns=columns))

    rates = book.create_sheet("Rate card")
    rates.append(["From", "Rate", None, "Flow", "On"])
    for index, (start, flow) in enumerate([(0, -1000), (3, 300), (6, 450), (100, 500)]):
        rates.append([start, 0.05 * (index + 1), None, flow, date(2022 + index, 1 + index, 15)])
    for month in ("Jan", "Feb", "Mar"):
        sheet = book.create_sheet(month)
        sheet.append(["Kind", "Cost", None, "Team", "Feb"])
        sheet.append(["Rent", draw.randrange(900), None, "Legal"])
        sheet.append(["Power", draw.randrange(90)])
    _add_filtered_sheet(book)

    for name, meaning in {"Levy": "0.2", "Amounts": "Data!$C$2:$C$13", "Doubled": "SUM(Amounts)*2"}.items():
        book.defined_names[name] = DefinedName(name, attr_text=meaning)
    data.defined_names["Local"] = DefinedName("Local", attr_text="Data!$D$2")
    rates.defined_names["Local"] = DefinedName("Local", attr_text="Data!$C$2")
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _add_filtered_sheet(book):
    sheet = book.create_sheet("Filtered")
    for row in [["Team", "Cost"], ["Sales", 1], ["Legal", 2], ["Sales", 4], ["Legal", 8], ["Sales", 16]]:
        sheet.append(row)
    sheet["B8"], sheet["B9"] = "=SUBTOTAL(9,B2:B6)", 32
    sheet.auto_filter.ref = "A1:B6"
    sheet.auto_filter.add_filter_column(0, ["Sales"])
    sheet.row_dimensions[3].hidden = sheet.row_dimensions[5].hidden = True


def formulas(seed):
    """Return one formula of each kind, with its blanks filled."""
    draw = random.Random(seed)
    return [re.sub("«(.+?)»", lambda blank: _filled(blank[1], draw), kind) for kind in KINDS]


def _filled(blank, draw):
    row = draw.randint(2, 13)
    if blank in _COLUMNS:
        return f"{_COLUMNS[blank]}{row}"
    if blank.removesuffix("s") in _COLUMNS:
        return "{0}2:{0}13".format(_COLUMNS[blank.removesuffix("s")])
    choices = {
        "numbers": ["C2:C13", "$D$2:$D$13"],
        "mixed": ["F2:F13"],
        "errors": ["I2:I13"],
        "any": [f"F{row}"],
        "blank": ["F2", "F8"],
        "digits": ["F5"],
        "error": ["I2", "I3"],
        "small": ["1", "2", "3", "4"],
        "half": ["2.675", "1.005", "0.285", "10.255", "8.345"],
        "word": _TEAMS,
        "TEAM": [team.upper() for team in _TEAMS],
        "part": _PARTS,
        "PART": [part.upper() for part in _PARTS],
    }
    return draw.choice(choices[blank])
