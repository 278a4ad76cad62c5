"""Provides `Clerk`, with which a test calls the tools of an office through a real episode, as an agent does."""

from pytest_odyssey.core.episode import Briefing, Episode
from pytest_odyssey.core.secrets import Secrets
from pytest_odyssey.runner.step_server import StepServer

_STEPS = 100_000


def everything_under(folder):
    """Return the content of every file under a folder, and None for each subfolder."""
    return {path: path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}


class Clerk:
    """A clerk stands in for an agent. Every call asserts that the tool did not crash or refuse after a change."""

    def __init__(self, office):
        self.office = office
        self.server = StepServer(office, office.tools, _STEPS, Secrets("", {}))
        self.episode = Episode(Briefing("tools/test", 1, _STEPS, "", (), "", (), office.opening()), self.server)

    def tries(self, tool, /, **arguments):
        """Call a tool and return its observation, whether it succeeds or is refused."""
        return self._watched(lambda: self.episode.call(tool, **arguments))

    def acts(self, text):
        """Do as `tries` does, for an action in OfficeBench's form."""
        return self._watched(lambda: self.episode.act(text))

    def does(self, tool, /, **arguments):
        """Call a tool that must succeed, and return its text."""
        observation = self.tries(tool, **arguments)
        assert observation.ok, observation.text
        return observation.text

    def is_refused(self, tool, /, **arguments):
        """Call a tool that must refuse with a short message, and return that message."""
        observation = self.tries(tool, **arguments)
        assert not observation.ok, observation.text
        assert len(observation.text) < 1500
        return observation.text

    def _watched(self, step):
        before = everything_under(self.office.root)
        observation = step()
        assert self.server.fault is None, self.server.fault
        assert observation.ok or everything_under(self.office.root) == before, (
            f"refused, yet changed files: {observation.text}"
        )
        return observation
