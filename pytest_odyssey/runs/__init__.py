"""The run folder: writing, reading, merging and migrating it."""
