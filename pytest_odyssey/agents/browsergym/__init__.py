"""This package runs an agent that was written for BrowserGym. It imports nothing of BrowserGym itself."""
