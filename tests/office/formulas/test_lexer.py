"""The one lexer of formulas, and why openpyxl's cannot take its place."""

import pytest
from openpyxl.formula.tokenizer import Tokenizer, TokenizerError

from pytest_odyssey.office.calculation import lexer
from pytest_odyssey.office.formats.workbook import formulas
from tests.office.formulas import generator


def our_tokens(formula):
    return [token.text for token in lexer.tokenize(formula.removeprefix("=")) if token.kind != "end"]


def openpyxl_tokens(formula):
    return [token.value for token in Tokenizer(formula).items]


@pytest.mark.parametrize(
    ("formula", "tokens"),
    [
        ("=SUM(A1#)", ["SUM(", "A1", "#", ")"]),
        ("=#CALC!", ["#CALC!"]),
        ("=Sales[Cost '[net]+1", ["Sales[Cost '[net]", "+", "1"]),
    ],
)
def test_it_reads_formulas_that_openpyxl_refuses(formula, tokens):
    assert our_tokens(formula) == tokens
    with pytest.raises(TokenizerError):
        Tokenizer(formula)


@pytest.mark.parametrize(
    ("formula", "tokens"),
    [
        ("=12.5E+3", ["12.5E+3"]),
        ("=Jan!A1:Jan!B2", ["Jan!A1", ":", "Jan!B2"]),
        ("=A1:INDEX(B:B,2)", ["A1", ":", "INDEX(", "B:B", ",", "2", ")"]),
    ],
)
def test_it_splits_formulas_where_openpyxl_does_not(formula, tokens):
    assert our_tokens(formula) == tokens
    assert openpyxl_tokens(formula) != tokens


def test_a_rewritten_formula_keeps_the_white_space_that_openpyxl_loses():
    formula = "=IF(A1,\n    B1,\n    C1)"
    assert formulas.copied(formula, down=1, across=0) == "=IF(A2,\n    B2,\n    C2)"
    assert Tokenizer(formula).render() != formula


def test_parsing_and_rewriting_see_the_same_references():
    for formula in generator.formulas(0):
        for kind in lexer.REFERENCE_KINDS:
            parsed = [token.text for token in lexer.tokenize(formula) if token.kind == kind]
            assert [token.text for token in lexer.references(formula, kind)] == parsed


def test_the_letters_of_an_error_are_not_taken_for_variables_of_let():
    stored = formulas.as_stored("=LET(n,#N/A,IFNA(n,#DIV/0!))", table="", is_defined=lambda name: False)
    assert stored == "=_xlfn.LET(_xlpm.n,#N/A,_xlfn.IFNA(_xlpm.n,#DIV/0!))"


@pytest.mark.parametrize(
    ("formula", "reads_cells"),
    [
        ("=$B$4*2", True),
        ("=SUM(Jan!B:B)", True),
        ('=INDIRECT("B"&4)', True),
        ("=LOG10(100)", False),
        ('=42+N("B4")', False),
    ],
)
def test_only_a_reference_counts_as_reading_cells(formula, reads_cells):
    assert formulas.reads_cells(formula) is reads_cells
