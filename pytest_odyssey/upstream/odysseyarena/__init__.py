"""This package reads the original OdysseyArena tasks from their own files."""
