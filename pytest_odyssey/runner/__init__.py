"""The life of an episode, told once for every caller. `life.py` is the place to start reading."""
