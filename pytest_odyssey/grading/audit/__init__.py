"""Certifying tasks: the oracle must pass each one, and no cheat may."""
