"""These hooks turn the value of `--agent` into a driver, which is the object that runs the agent.

They cover the user's own agents, and the built-in agents that belong to no one suite. A `Hosted` agent runs in a
process of its own. A `Privileged` one comes with the task and knows it: an oracle must pass, and a cheat must fail.
"""

from pytest_odyssey.agents.hosted import Hosted
from pytest_odyssey.agents.in_worker import Privileged
from pytest_odyssey.core.agent import AgentDriver
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.hookspecs import hookimpl


@hookimpl(trylast=True)  # any name with a colon is taken for the user's, so other packages are asked first
def odyssey_agent(name: str, options: Options) -> AgentDriver | None:
    if name == "oracle" or name.startswith(("oracle:", "cheat:")):
        return Privileged(name)
    if name == "noop":
        return Hosted("pytest_odyssey.agents.noop:noop", options)
    if name == "random":
        return Hosted("pytest_odyssey.agents.random_calls:random_calls", options)
    if ":" not in name:
        return None

    kind, _, value = name.partition(":")
    if kind in ("openai", "anthropic"):
        return _reference_agent(kind, value, options)
    if kind == "exec":
        from pytest_odyssey.agents.exec_agent.driver import ExecDriver

        return ExecDriver(value, options)
    if kind == "replay":
        from pytest_odyssey.agents.replay import Replay

        return Replay(value, options)
    if options.exec_image:
        raise OdysseyError(f"--agent {name} would not run in {options.exec_image}: only an exec: agent can")
    return Hosted(name, options)


def _reference_agent(provider: str, model: str, options: Options) -> Hosted:
    """Return the driver of the built-in agent that lets a model call the tools in a plain loop."""
    arguments = {"model": model, "odyssey_timeout": str(options.agent_timeout)}
    if provider == "anthropic":
        arguments["api"] = "messages"
    observed = (options.observe or "").split(",")
    if "screenshot" in observed or "marks" in observed:  # both add an image to the observations
        arguments["vision"] = "true"
    return Hosted("pytest_odyssey.agents.reference:ReferenceAgent", options, arguments)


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
