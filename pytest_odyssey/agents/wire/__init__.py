"""This package asks a model, in any of three wire formats, for the reference agent, the generators and the memories.

A request is written as for chat completions, with `messages` and perhaps `tools` and `response_format`. Each format's
module turns that into its own body, and its server's response into a `ModelReply`. `client` sends it, and retries.
"""
