"""Using an office as an agent does: through an episode and its step server."""

from pytest_odyssey.core.episode import Briefing, Episode
from pytest_odyssey.core.secrets import Secrets
from pytest_odyssey.runner.step_server import StepServer

_STEPS = 100_000


def everything_under(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


class Clerk:
    def __init__(self, office):
        self.office = office
        self.server = StepServer(office, office.tools, _STEPS, Secrets("", {}))
        self.episode = Episode(Briefing("tools/test", 1, _STEPS, "", (), "", (), office.opening()), self.server)

    def tries(self, tool, /, **arguments):
        """The observation. No tool may break, and a refusal may change nothing."""
        return self._watched(lambda: self.episode.call(tool, **arguments))

    def acts(self, text):
        return self._watched(lambda: self.episode.act(text))

    def does(self, tool, /, **arguments):
        seen = self.tries(tool, **arguments)
        assert seen.ok, seen.text
        return seen.text

    def is_refused(self, tool, /, **arguments):
        seen = self.tries(tool, **arguments)
        assert not seen.ok, seen.text
        assert len(seen.text) < 1500
        return seen.text

    def _watched(self, step):
        before = everything_under(self.office.root)
        seen = step()
        assert self.server.fault is None, self.server.fault
        assert seen.ok or everything_under(self.office.root) == before, f"refused, yet changed files: {seen.text}"
        return seen
