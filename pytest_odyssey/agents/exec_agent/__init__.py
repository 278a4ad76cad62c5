"""`--agent exec:COMMAND` runs any program as the agent, and serves it the episode's tools over MCP.

`driver` is the half in the pytest worker, and `run_command` is the half in the agent's process.
"""
