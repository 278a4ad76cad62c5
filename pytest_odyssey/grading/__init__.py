"""What the environments share in judging an end state: checks, damage, the reading of text, and the audit."""
