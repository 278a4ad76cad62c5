"""This package reads and writes each kind of office file, as bytes. Heavy libraries are imported where first used."""
