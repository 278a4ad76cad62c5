"""This package holds what every environment, agent and report shares. It imports no sibling package, and no pytest."""
