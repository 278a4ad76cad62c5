"""This package holds the service desk's records and the rules for them. It knows nothing of pages or browsers."""
