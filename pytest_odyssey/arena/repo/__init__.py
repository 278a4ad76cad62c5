"""In Repo System, the agent must find the versions of packages with which a simulated Python project runs."""
