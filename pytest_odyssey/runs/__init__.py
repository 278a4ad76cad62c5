"""This package owns what a run stores: it writes, reads and merges run folders, and keeps accepted baselines.

`run_folder` writes a run and `run` reads one. `episodes` does both for the folder of a single episode.
"""
