"""This package keeps the answers out of reach of the agent's process.

`answers` works out what to hide, as a `ConfinementPlan`. `confinement` carries the plan out, by `linux` or `macos`.
`sandbox` is a separate matter: it keeps an agent's shell commands away from the user's machine.
"""
