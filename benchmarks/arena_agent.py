"""The agent of `arena.py`. It has a file of its own, since the arena's code is hidden from its process."""

from pytest_odyssey.core.episode import Episode


def action(tool: str, step: int) -> str:
    """Valid, and never the end of the episode."""
    if tool == "toggle":
        return str(step % 7)
    if tool == "trade":
        return f'{{"sell": {{"S{(step + 4) % 5}": 10}}, "buy": {{"S{step % 5}": 10}}}}'
    if tool == "dispatch":
        return f'{{"thermal": 600, "wind": {200 + step % 9}, "solar": 100, "battery": {step % 3 - 1}}}'
    installs = ["pip install python==3.11", *(f"pip install pkg{number}>=0" for number in range(7))]
    return [*installs, "python run.py", "python run.py"][step % 10]


def endless(episode: Episode) -> None:
    while not episode.observation.done:
        episode.act(action(episode.tools[0].name, episode.steps))
