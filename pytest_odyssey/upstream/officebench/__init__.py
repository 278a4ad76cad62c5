"""This package reads and grades OfficeBench, and OdysseyBench, which adds chat histories to it.

Their checks are graded as their own code grades them, so that scores can be compared with published ones. "The
original" means that code. Its lenient rules are used nowhere else in this project.
"""
