"""This package loads an agent, runs it in a process of its own, and holds the built-in agents and the adapters."""
