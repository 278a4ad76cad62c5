"""The agents that belong to no environment, and the user's own."""

from pytest_odyssey.agents.hosted import Hosted
from pytest_odyssey.agents.in_worker import Privileged
from pytest_odyssey.core.agent import AgentDriver
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.hookspecs import hookimpl


@hookimpl(trylast=True)  # any name with a colon is taken for the user's, so other packages are asked first
def odyssey_agent(name: str, options: Options) -> AgentDriver | None:
    kind, colon, rest = name.partition(":")
    if kind == "oracle" or (kind == "cheat" and colon):
        return Privileged(name)
    if name == "noop":
        return Hosted("pytest_odyssey.agents.noop:noop", options)
    if name == "random":
        return Hosted("pytest_odyssey.agents.random_calls:random_calls", options)
    if not colon:
        return None
    if kind in ("openai", "anthropic"):
        arguments = {"model": rest, "odyssey_timeout": str(options.agent_timeout)}
        if kind == "anthropic":
            arguments["api"] = "messages"
        if {"screenshot", "marks"} & set((options.observe or "").split(",")):
            arguments["vision"] = "true"
        return Hosted("pytest_odyssey.agents.reference:ReferenceAgent", options, arguments)
    if kind == "exec":
        from pytest_odyssey.agents.exec_agent.driver import Executed

        return Executed(rest, options)
    if kind == "replay":
        from pytest_odyssey.agents.replay import Replay

        return Replay(rest, options)
    if options.exec_image:
        raise OdysseyError(f"--agent {name} would not run in {options.exec_image}: only an exec: agent can")
    return Hosted(name, options)


@hookimpl
def odyssey_agent_names() -> list[str]:
    return [
        "oracle",
        "oracle:NAME",
        "noop",
        "random",
        "cheat:NAME",
        "openai:MODEL",
        "anthropic:MODEL",
        "exec:COMMAND",
        "replay:RUN",
    ]
