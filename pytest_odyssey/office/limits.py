"""Sets the size limits of an agent's office. A tool call that would exceed one is refused, and changes nothing."""

# The workspace.
MAX_WORKSPACE_BYTES = 200_000_000
MAX_FILE_BYTES = 20_000_000
MAX_FILES = 5000
"""The most files in a workspace, and also the most folders."""

# Workbooks and documents.
MAX_UNZIPPED_BYTES = 30_000_000
"""The size of all the XML inside one workbook or document."""
MAX_ROWS = 100_000
MAX_COLUMNS = 1000
MAX_CELLS = 1_000_000
"""The cells in one workbook, counting each sheet from A1 to its last row and column."""
MAX_CALCULATION_STEPS = 50_000_000
"""The work of calculating all the formulas of one workbook. A step is about the work of looking at one cell."""
MAX_ARRAY_VALUES = 3_000_000
"""The values in one array within a formula."""

# PDFs.
MAX_PDF_PAGES = 200
MAX_PDF_DRAWING_BYTES = 15_000_000
"""The size of a PDF's page contents, once they are decompressed."""

# Mail and calendars.
MAX_RECIPIENTS = 50
"""The people in each of a mail's To and Cc."""
MAX_CALENDAR_BYTES = 2_000_000
MAX_OCCURRENCES = 200_000
"""The dates of one calendar's repeating events, from their first to the last that is asked for."""

PAGE_CHARACTERS = 8000
"""A tool's result that is longer than this comes in pages."""
