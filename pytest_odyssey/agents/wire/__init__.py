"""Asking a model, in any of three wire formats. The reference agent, the generators and the stores all go through here.

A request is written as for chat completions, with `messages` and perhaps `tools` and `response_format`. Each format's
module turns that into its own body, and its server's response into a `Reply`.
"""
