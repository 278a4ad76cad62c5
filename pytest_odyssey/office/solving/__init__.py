"""The agents that know a job: its oracles and its cheats."""
