"""This package writes our tasks in the formats of other harnesses, and serves them there."""
