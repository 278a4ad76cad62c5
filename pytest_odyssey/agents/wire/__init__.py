"""This package sends requests to a model, on behalf of the reference agent, the generators and the memories.

It speaks three APIs, called wire formats: `chat`, OpenAI's `responses` and Anthropic's `messages`.

A request is written as for chat completions, with `messages` and perhaps `tools` and `response_format`. Each format's
module turns that into its own body, and its server's response into a `ModelReply`. `client` sends it, and retries.
"""
