"""This package holds what all environments share in judging an episode: checks, the reading of text, and the audit."""
