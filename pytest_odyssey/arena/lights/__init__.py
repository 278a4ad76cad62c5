"""In Turn On Lights, the agent must light a row of bulbs, each of which flips only while a hidden condition holds."""
