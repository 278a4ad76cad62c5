"""Keeping the answers out of reach of the agent's process."""
