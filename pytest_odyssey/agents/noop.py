"""`--agent noop` takes no step, which shows that no task passes by itself."""

from pytest_odyssey.core.episode import Episode


def noop(episode: Episode) -> None:
    """Do nothing. A task that this passes is broken."""
