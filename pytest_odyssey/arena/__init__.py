"""The arena has four worlds whose rules an agent must discover as it plays: lights, trading, energy and repo.

Each world is a package with the same parts:

- `instance` reads the file format of OdysseyArena, the benchmark that the comments here call "the original".
- `environment` is what an agent sees and does.
- `generator` draws our own instances.
- `oracle`, `cheats` and `policies` hold the agents that may read the instance. An oracle uses the hidden rules and
  must pass. A cheat learns nothing and must fail.
- `learner` is the baseline agent, which plays from observations alone.

`families` ties each world's parts together, and is the place to start reading.
"""
