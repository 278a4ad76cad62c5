"""This package edits a Word document in its own XML, so that whatever an edit is not about stays as it was.

The XML is WordprocessingML, of the Office Open XML standard (ECMA-376). These are its most common tags:

    p       a paragraph                     tbl, tr, tc     a table, its rows and their cells
    r       a run of text in one format     t               the text of a run
    pPr     a paragraph's properties        rPr, trPr, tcPr those of a run, a row and a cell
    sdt     a content control               sectPr          the page layout of a section
"""
