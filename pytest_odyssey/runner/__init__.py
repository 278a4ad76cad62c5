"""This package plays one episode from start to verdict, for every caller. `lifecycle.py` is the place to start."""
