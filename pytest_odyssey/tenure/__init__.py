"""Jobs that are held for weeks, under rules that nobody wrote down. docs/tenure.md describes them."""
