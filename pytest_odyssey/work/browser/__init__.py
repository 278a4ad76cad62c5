"""This package drives a real Chromium. Each episode has a context of its own in a browser that outlives it."""
