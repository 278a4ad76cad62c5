"""Tests the reading of CSV files as Excel saves them in different locales."""

from datetime import date

import pytest

from pytest_odyssey.office.checks import Rows

WANTED = [["Zoë Müller", 1234.5, 2000, date(2025, 3, 14)], ["Café\ncrème", -0.25, 7, date(2025, 3, 15)]]
CHECK = Rows("table", "data/a.csv", None, ["Name", "Amount", "Count", "Day"], WANTED)
AMERICAN = 'Name,Amount,Count,Day\r\nZoë Müller,"1,234.50","2,000",3/14/2025\r\n"Café\ncrème",-0.25,7,3/15/2025\r\n'
GERMAN = 'Name;Amount;Count;Day\r\nZoë Müller;1.234,50;2.000;14.03.2025\r\n"Café\ncrème";-0,25;7;15.03.2025\r\n'
FRENCH = 'Name;Amount;Count;Day\r\nZoë Müller;1\xa0234,5;2\xa0000;14/03/2025\r\n"Café\ncrème";-0,25;7;15/03/2025\r\n'
SWISS = "Name;Amount;Count;Day\r\nZoë Müller;1'234.50;2'000;14.03.2025\r\n\"Café\ncrème\";-0.25;7;15.03.2025\r\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("text", [AMERICAN, GERMAN, FRENCH, SWISS, f"sep=;\r\n{GERMAN}", GERMAN.replace(";", "\t")])
def test_a_table_check_reads_the_same_table(office, text, encoding):
    office.add_file("data/a.csv", text.encode(encoding))
    assert CHECK.evaluate(office).detail == ""
    office.add_file("data/a.csv", text.replace("25", "35", 1).replace("234", "235").encode(encoding))
    assert not CHECK.evaluate(office).passed


@pytest.mark.parametrize(("text", "encoding"), [("Имя;Сумма\r\nИван;5", "cp1251"), ("名前,金額\r\n田中,5", "cp932")])
def test_text_in_another_code_page_is_read(office, clerk, text, encoding):
    office.add_file("data/a.csv", text.encode(encoding))
    assert clerk.does("files_read", file_path="data/a.csv").splitlines()[1:] == text.splitlines()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_appended_text_does_not_mix_two_encodings(office, clerk, encoding):
    office.add_file("data/a.csv", GERMAN.encode(encoding))
    clerk.does("files_write", file_path="data/a.csv", contents="Hélène;1;1;", append=True)
    assert office.contents.bytes("data/a.csv") == f"{GERMAN}Hélène;1;1;".encode(encoding)


@pytest.mark.parametrize("amount", ["-1.2345E+03", "-1,2345E+03", "1234.5-", "-１２３４.５"])
def test_a_number_is_read_as_spreadsheets_and_ledgers_export_it(office, amount):
    office.add_text("data/a.CSV", f"Name;Amount\nBo;{amount}")
    assert Rows("table", "data/a.CSV", None, ["Name", "Amount"], [["Bo", -1234.5]]).evaluate(office).detail == ""
