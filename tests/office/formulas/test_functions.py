"""What LibreOffice 7.4 cannot vouch for: newer functions, its differences from Excel, refusals and limits."""

import random

import pytest

from pytest_odyssey.office.calculation import values
from pytest_odyssey.office.calculation.evaluation import SPECIAL_FORMS
from pytest_odyssey.office.calculation.function import FUNCTIONS
from pytest_odyssey.office.formats.workbook import formulas
from pytest_odyssey.office.materials import Sheet, Workbook
from tests.office.formulas import generator
from tests.office.formulas.comparison import NOW, typed

ROWS = [["Desk", "Sales", 300, True], ["Lamp", "Legal", 45], ["Rug", "Sales", 120, "12"], ["Bin", "Legal", 5, 12]]
CONTENT = Workbook([Sheet("Data", ROWS)]).render(NOW)
NEWER = {
    '=XLOOKUP("rug",A1:A4,C1:C4)': 120,
    '=XLOOKUP("Pen",A:A,C:C,"none")': "none",
    '=XLOOKUP("Pen",A1:A4,C1:C4)': "#N/A",
    '=XLOOKUP("Sales",B1:B4,A1:A4,,0,-1)': "Rug",
    "=XLOOKUP(100,C1:C4,A1:A4,,-1)&XLOOKUP(100,C1:C4,A1:A4,,1)": "LampRug",
    '=XLOOKUP("L*",A1:A4,C1:C4,0)+XLOOKUP("L*",A1:A4,C1:C4,0,2)': 45,
    '=XLOOKUP(1,(B1:B4="Legal")*(C1:C4<10),A1:A4)': "Bin",
    '=SUM(XLOOKUP({"Desk","Bin"},A1:A4,C1:C4))': 305,
    '=CONCAT(XLOOKUP("Lamp",A1:A4,B1:C4))': "Legal45",
    '=XMATCH("Bin",A1:A4)': 4,
    '=SUM(FILTER(C1:C4,B1:B4="Sales"))': 420,
    '=TEXTJOIN(",",,FILTER(A:A,C:C>100))': "Desk,Rug",
    '=FILTER(A1:A4,C1:C4>900,"none")': "none",
    "=FILTER(A1:A4,C1:C4>900)": "#CALC!",
    "=COUNTA(UNIQUE(B1:B4))+ROWS(UNIQUE(B:B))": 5,
    "=CONCAT(UNIQUE({1;2;1;3},,TRUE))": "23",
    "=INDEX(SORT(A1:C4,3,-1),2,1)&CONCAT(SORT(A1:A4))": "RugBinDeskLampRug",
    "=CONCAT(SORTBY(A1:A4,B1:B4,1,C1:C4,1))": "BinLampRugDesk",
    "=SUM(SEQUENCE(2,3,10,5))": 135,
    "=SUM(TAKE(C1:C4,-2))&SUM(DROP(C1:C4,1))": "125170",
    "=CONCAT(VSTACK(A1:B1,A2:B2),HSTACK(A1:A2,C1:C2))": "DeskSalesLampLegalDesk300Lamp45",
    "=CONCAT(CHOOSECOLS(A1:C2,-1,1))": "300Desk45Lamp",
    "=LET(net,SUM(C1:C4),rate,0.1,net*(1+rate))": 517,
    '=TEXTBEFORE("a-b-c","-",2)&TEXTAFTER("a-b-c","-",-1)&TEXTAFTER("a","-",,,,"?")': "a-bc?",
    '=INDEX(TEXTSPLIT("a,b;c,d",",",";"),2,1)': "c",
    '=TODAY()&TEXT(NOW()," hh:mm")': "45726 09:00",
}
AS_EXCEL_DOES = {
    "=SUM(D1:D4)": 12,  # LibreOffice takes a truth in a range for 1
    '=TRUE&""': "TRUE",
    '=COUNTIF(C1:D4,"*")': 1,  # it matches numbers too
    "=COUNTIF(D1:D4,12)": 2,
    '=VLOOKUP("45",C1:C4,1,FALSE)': "#N/A",
    "=MODE({5,2,5,2})": 5,  # it takes the least of a tie, and Excel the first
    "=PERCENTRANK({1,2,3,4},3)": 0.666,
    '=SUMPRODUCT(SUMIF(INDIRECT("Data!C"&{1,3}),">0"))': 420,
    '=SUMPRODUCT(--(COUNTIF(OFFSET(C1,ROW(C1:C4)-1,0,1,2),">4")>1))': 1,
    "=SUM(OFFSET(C4,0,0,-2))": 125,
    '=DATEVALUE("14 March 2025")+MONTH(1&"Feb")': 45732,
    "=MONTH(F1)&YEAR(F1)": "11900",
    "=DATE(1900,3,1)+DATE(1900,1,1)": 62,
}
WHOLE_COLUMNS = {
    '=COUNTIF(B:B,"<>Sales")': values.LAST_ROW - 2,
    "=COUNTBLANK(A:A)": values.LAST_ROW - 4,
    '=SUMPRODUCT(--(A:A=""))': values.LAST_ROW - 4,
    '=SUM(IF(B:B="Sales",C:C,1))': values.LAST_ROW - 2 + 420,
    '=MATCH(TRUE,A:A="",0)': 5,
}


def outcome(formula):
    _, [result] = typed(CONTENT, [formula])
    return result


@pytest.mark.parametrize(("formula", "value"), (NEWER | AS_EXCEL_DOES | WHOLE_COLUMNS).items())
def test_a_formula_has_the_value_that_excels_manual_gives(formula, value):
    assert outcome(formula) == pytest.approx(value)


def test_every_function_is_tested():
    tested = set().union(*map(formulas.functions, [*generator.KINDS, *NEWER]))
    only_in_files = {"SINGLE", "ANCHORARRAY", "NEGATE"}
    assert {name for name in [*FUNCTIONS, *SPECIAL_FORMS] if name[0].isalpha()} - tested == only_in_files


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("=IFERROR(RAND(),0)", "the function RAND is not one"),
        ("=IF(TRUE,1,WEBSERVICE(A1))", "the function WEBSERVICE"),
        ("=[1]Rates!A1", "another workbook"),
        ("=SUM(L:L)", "circular"),
        ("=VLOOKUP(50,C1:C4,1)", "not sorted"),
        ('=TEXT(0.5,"# ?/?")', "fraction"),
        ("=SUM(OFFSET(C1,{0,1},0))", "several ranges"),
        ("=COUNTIF(C1:C4*2,10)", "takes only cells"),
        ("=ROUND(1)", "ROUND does not take 1"),
        ("=SUM(SEQUENCE(90000,90000))", "too much memory"),
        ("=FACT(1E9)", "only of numbers up to"),
        ("=" + "(" * 500 + "1" + ")" * 500, "nested too deeply"),
    ],
)
def test_what_cannot_be_calculated_is_refused_with_the_reason(formula, reason):
    assert reason in str(outcome(formula))


def test_a_long_formula_and_a_pattern_of_many_stars_calculate():
    assert outcome("=" + "+".join(["C4"] * 2500)) == 12_500
    assert outcome(f'=ISNUMBER(MATCH("{"*a" * 30}b",REPT({{"a"}},200),0))') is False


def test_no_arguments_break_a_function():
    draw = random.Random("arguments")
    odd = [
        "",
        '""',
        '"a"',
        '"*"',
        "0",
        "-1",
        "2",
        "0.5",
        "1E15",
        "1E300",
        "TRUE",
        "#N/A",
        "F1",
        "A1:C4",
        "C1:C4",
        "{1,2}",
    ]
    names = sorted(name for name in [*FUNCTIONS, *SPECIAL_FORMS] if name[0].isalpha())
    calls = []
    for name in names:
        for _ in range(15):
            arguments = draw.choices(odd, k=draw.randint(0, 5))
            calls.append(f"={name}({','.join(arguments)})")
    _, outcomes = typed(CONTENT, calls)
    assert {type(result).__name__ for result in outcomes} == {"float", "str", "bool", "ActionError"}


def test_no_text_breaks_the_parser():
    draw = random.Random("syntax")
    pieces = [*"+-*%^&=<(){},;:!#@'\"[]$. ", "A1", "B:B", "SUM(", "IF(", "Data", "1", "LET(", "x", "#REF!", "é"]
    texts = ["=" + "".join(draw.choices(pieces, k=draw.randint(1, 7))) for _ in range(3000)]
    _, outcomes = typed(CONTENT, texts)
    assert sum(not isinstance(result, Exception) for result in outcomes) > 100


def test_the_limit_counts_steps_and_spares_what_was_just_typed(office, clerk, monkeypatch):
    office.add_sheet("a.xlsx", [[row, f"=SUM($A$1:A{row})"] for row in range(1, 301)])
    monkeypatch.setattr(values, "MAX_CALCULATION_STEPS", 10_000)
    reply = clerk.does("excel_set_cell", file_path="a.xlsx", row_idx=300, column_idx=3, text="=A300*2")
    assert "keep their stored values" in reply
    assert reply.endswith("C300 = 600")
    assert office.sheet("a.xlsx")["B300"] == 45_150


@pytest.mark.parametrize(
    "formula",
    [
        "=VLOOKUP(A{0},A:B,2,FALSE)",
        "=MATCH(A{0},$A$1:$A$9999)",
        "=SUMIFS(B:B,A:A,A{0})",
        "=B{0}/SUM(B:B)+RANK(B{0},B:B)",
        "=XLOOKUP(A{0},A:A,B:B)",
    ],
)
def test_a_column_of_formulas_over_whole_columns_takes_steps_in_proportion(office, monkeypatch, formula):
    monkeypatch.setattr(values, "MAX_CALCULATION_STEPS", 200 * 1000)
    office.add_sheet("a.xlsx", [[row, row, formula.format(row)] for row in range(1, 1001)])
    assert office.sheet("a.xlsx").not_calculated == {}


def test_a_chain_deeper_than_pythons_stack_calculates_from_either_end(office):
    office.add_sheet("a.xlsx", [*([f"=A{row + 1}+1"] for row in range(1, 2000)), [1]])
    assert office.sheet("a.xlsx")["A1"] == 2000
