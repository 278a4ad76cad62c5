"""This package edits a workbook in its own XML, so that whatever an edit is not about stays as it was.

The XML is SpreadsheetML, of the Office Open XML standard (ECMA-376).
"""
