"""In Energy Dispatch, the agent must meet demand cleanly and on a budget, while wind and sun follow hidden cycles."""
