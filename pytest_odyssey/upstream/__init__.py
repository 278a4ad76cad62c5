"""This package reads and grades the tasks of the original benchmarks, from a copy that the user supplies."""
