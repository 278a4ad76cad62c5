"""One module for each scenario: its world, its facts, and its checks."""
