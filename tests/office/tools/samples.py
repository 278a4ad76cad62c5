"""Sources from which LibreOffice makes a workbook and a document that have one of everything."""

import io
from datetime import date

import openpyxl
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Font, PatternFill
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table

from pytest_odyssey.office.formats.package import packed, unpacked

_SPARKLINE = b"""<extLst><ext uri="{05C60535-1F16-4fd2-B633-F4F36F0B64E0}"
xmlns:x14="http://schemas.microsoft.com/office/spreadsheetml/2009/9/main">
<x14:sparklineGroups xmlns:xm="http://schemas.microsoft.com/office/excel/2006/main"><x14:sparklineGroup>
<x14:colorSeries rgb="FF376092"/><x14:sparklines><x14:sparkline><xm:f>Costs!B2:B4</xm:f><xm:sqref>F4</xm:sqref>
</x14:sparkline></x14:sparklines></x14:sparklineGroup></x14:sparklineGroups></ext></extLst></worksheet>"""
_SHAPE = b"""<twoCellAnchor xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main">
<from><col>1</col><colOff>0</colOff><row>9</row><rowOff>0</rowOff></from>
<to><col>4</col><colOff>0</colOff><row>12</row><rowOff>0</rowOff></to>
<sp><nvSpPr><cNvPr id="9" name="Box"/><cNvSpPr/></nvSpPr><spPr><a:prstGeom prst="rect"/></spPr>
<txBody><a:bodyPr/><a:p><a:r><a:t>Prices exclude tax</a:t></a:r></a:p></txBody></sp><clientData/>
</twoCellAnchor></wsDr>"""
_OPEN_DOCUMENT = " ".join(
    [
        *(
            f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
            for name in ("office", "text", "table", "style")
        ),
        'xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0"',
        'xmlns:svg="urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0"',
        'xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:dc="http://purl.org/dc/elements/1.1/" office:version="1.2"',
    ]
)


def workbook():
    book = openpyxl.Workbook()
    book.epoch = CALENDAR_MAC_1904
    sheet = book.active
    sheet.title = "Costs"
    sheet.append(["Item", "Cost", "Due", "Share"])
    for row, (item, cost) in enumerate([("Desk", 300), ("Lamp", 45), ("Rug", 120)], 2):
        sheet.append([item, cost, date(2025, 3, row), f"=B{row}/SUM(Spent)"])
        sheet.cell(row, 4).number_format = "0%"
    sheet["A6"], sheet["B6"], sheet["C6"] = "Total", "=SUBTOTAL(109,Items[Cost])", "=_xlfn.DAYS(DATE(2025,4,1),C2)"
    sheet["A3"].comment, sheet["A3"].font = Comment("Ask Bo", "Ann"), Font(bold=True, strike=True)
    sheet["A4"].hyperlink = "https://example.com/rug"
    sheet["A7"], sheet.row_dimensions[7].hidden = "Old note", True
    sheet.merge_cells("A8:C8")
    sheet.oddHeader.center.text = "Confidential"
    sheet.add_table(Table(displayName="Items", ref="A1:D4"))
    sheet.add_data_validation(DataValidation(type="list", formula1='"Desk,Lamp,Rug"', sqref="A3"))
    sheet.conditional_formatting.add("B2:B4", FormulaRule(["B2>100"], fill=PatternFill(bgColor="FFFF00")))
    chart = BarChart()
    chart.title = "Spending"
    chart.add_data(Reference(sheet, range_string="Costs!B2:B4"))
    sheet.add_chart(chart, "H2")
    book.defined_names["Spent"] = DefinedName("Spent", attr_text="Costs!$B$2:$B$4")
    book.create_sheet("Notes")["A1"] = "=Costs!A4"
    book.save(content := io.BytesIO())
    parts = unpacked(content.getvalue())
    parts["xl/worksheets/sheet1.xml"] = parts["xl/worksheets/sheet1.xml"].replace(b"</worksheet>", _SPARKLINE)
    parts["xl/drawings/drawing1.xml"] = parts["xl/drawings/drawing1.xml"].replace(b"</wsDr>", _SHAPE)
    return packed(parts)


def pivot_workbook():
    def row(team, cost):
        kind = 'office:value-type="string"' if cost == "Cost" else f'office:value-type="float" office:value="{cost}"'
        first = f'<table:table-cell office:value-type="string"><text:p>{team}</text:p></table:table-cell>'
        second = f"<table:table-cell {kind}><text:p>{cost}</text:p></table:table-cell>"
        return f"<table:table-row>{first}{second}</table:table-row>"

    rows = "".join(row(*cells) for cells in [("Team", "Cost"), ("Sales", 3), ("Legal", 4), ("Sales", 5)])
    totals = "".join(row(*cells) for cells in [("Team", "Cost"), ("Legal", 4), ("Sales", 8), ("Total", 12)])
    return f"""<?xml version="1.0"?>
<office:document {_OPEN_DOCUMENT} office:mimetype="application/vnd.oasis.opendocument.spreadsheet">
<office:body><office:spreadsheet><table:table table:name="Data">{rows}</table:table>
<table:table table:name="Pivot">{totals}</table:table>
<table:data-pilot-tables><table:data-pilot-table table:name="ByTeam" table:target-range-address="Pivot.A1:Pivot.B4"
table:show-filter-button="false"><table:source-cell-range table:cell-range-address="Data.A1:Data.B4"/>
<table:data-pilot-field table:source-field-name="Team" table:orientation="row"/>
<table:data-pilot-field table:source-field-name="Cost" table:orientation="data" table:function="sum"/>
</table:data-pilot-table></table:data-pilot-tables></office:spreadsheet></office:body></office:document>""".encode()


def document():
    return f"""<?xml version="1.0"?>
<office:document {_OPEN_DOCUMENT} office:mimetype="application/vnd.oasis.opendocument.text">
<office:automatic-styles><style:page-layout style:name="page"/><text:list-style style:name="clauses">
<text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="." text:start-value="3"/>
<text:list-level-style-number text:level="2" style:num-format="a" style:num-prefix="(" style:num-suffix=")"/>
</text:list-style></office:automatic-styles>
<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="page">
<style:header><text:p>Acme letterhead</text:p></style:header>
<style:footer><text:p>Registered in Leeds</text:p></style:footer>
</style:master-page></office:master-styles><office:body><office:text>
<text:p>The fee is due<text:note text:note-class="footnote"><text:note-body><text:p>Before tax</text:p></text:note-body>
</text:note> soon<office:annotation><dc:creator>Ann</dc:creator><text:p>Check this</text:p></office:annotation></text:p>
<text:list text:style-name="clauses"><text:list-item><text:p>Payment</text:p><text:list><text:list-item>
<text:p>By <text:a xlink:href="https://example.com/pay">card</text:a></text:p></text:list-item></text:list></text:list-item>
<text:list-item><text:p>Notice<text:note text:note-class="endnote"><text:note-body><text:p>In writing</text:p>
</text:note-body></text:note></text:p></text:list-item></text:list>
<text:p>Signed<draw:frame text:anchor-type="paragraph" svg:width="4cm" svg:height="2cm"><draw:text-box>
<text:p>Urgent matter</text:p></draw:text-box></draw:frame></text:p>
</office:text></office:body></office:document>""".encode()
