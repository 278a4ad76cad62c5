"""A Word document, changed in its own XML, so that whatever an edit is not about stays as it was."""
