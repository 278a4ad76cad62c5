"""How much an office holds. Past these, a call is refused and changes nothing."""

MAX_FILE_BYTES = 20_000_000
MAX_UNZIPPED_BYTES = 30_000_000
"""The XML inside one workbook or document."""
MAX_PDF_DRAWING_BYTES = 15_000_000
MAX_CALENDAR_BYTES = 2_000_000
MAX_OCCURRENCES = 200_000
"""The dates of one calendar's series, from their first to the last that is asked for."""
MAX_WORKSPACE_BYTES = 200_000_000
MAX_FILES = 5000
MAX_ROWS = 100_000
MAX_COLUMNS = 1000
MAX_CELLS = 1_000_000
"""In one workbook, counting each sheet from A1 to its last row and column."""
MAX_PDF_PAGES = 200
MAX_RECIPIENTS = 50
PAGE_CHARACTERS = 8000
MAX_CALCULATION_STEPS = 50_000_000
"""For all the formulas of one workbook. A step is about the work of looking at one cell."""
MAX_ARRAY_VALUES = 3_000_000
