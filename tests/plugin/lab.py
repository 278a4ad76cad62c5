"""A project of quick tasks, whose agent does with each as the test has scripted."""

import json
from importlib import import_module

from pytest_odyssey import catalog
from pytest_odyssey.core.options import Options
from tests.project import OTHER_PLUGINS, Project

# pytester forgets the modules that a run in this process imports. That is slow, and NumPy's cannot be imported twice.
_OURS = (
    "office.environment reporting.html "
    "plugin.runtest plugin.summary plugin.gate plugin.resume plugin.cost_cap plugin.progress"
)
catalog.tasks(catalog.find_suite("neo"), Options())
for _name in ("scipy.stats", "scipy.fft", "openpyxl", "docx", *(f"pytest_odyssey.{each}" for each in _OURS.split())):
    import_module(_name)

TASKS = """
import os
import pytest

def scripted(number):
    return open("script").read()[number]

@pytest.fixture
def room(number):
    if scripted(number) == "B":
        raise OSError("no room")
    yield
    if scripted(number) == "T":
        raise OSError("cannot tidy up")

@pytest.mark.parametrize(
    "number", [pytest.param(n, marks=pytest.mark.odyssey(apps=1 + n % 2)) for n in range(len(open("script").read()))]
)
def test_task(office, agent, room, number):
    answer = agent.solve(office, f"Task {number}")
    if scripted(number) == "K":
        os.kill(os.getpid(), 9)
    assert answer == "right"
"""

AGENT = """
import os
import time

class InfrastructureError(Exception):
    pass

def run(episode, tokens="0", cost=None, api_key=None):
    number = int(episode.instruction.split()[-1])
    with open("played", "a") as file:
        print(number, file=file)
    end = open("script").read()[number]
    episode.add_usage(int(tokens), 0, cost and float(cost))
    episode.call("files_list")
    while end == "H" and not os.path.exists("released"):
        time.sleep(0.02)
    if end == "E":
        raise InfrastructureError("the provider is down")
    print("\\x1b[2Jthinking")
    return "wrong" if end == "F" else "right"
"""

OFF = [f"-pno:{name}" for name in OTHER_PLUGINS]


class InProcess(Project):
    """pytest is started in this process, which saves a second a run."""

    def pytest(self, *arguments):
        return self.pytester.runpytest_inprocess(*OFF, *arguments)


class Lab(InProcess):
    def __init__(self, pytester):
        super().__init__(pytester)
        self.write("desk/test_tasks.py", TASKS)
        self.write("scripted.py", AGENT)

    def script(self, ends):
        """A letter for each task: Pass, Fail, Error, Hang; or the test is Broken, Killed, or fails in Teardown."""
        self.write("script", ends)
        (self.path / "played").unlink(missing_ok=True)
        return self

    def play(self, *arguments):
        return self.run("scripted:run", *arguments)

    def resume(self, *arguments):
        return self.pytest("--agent=scripted:run", f"--odyssey-report={self.folder}", "--odyssey-resume", *arguments)

    @property
    def played(self):
        path = self.path / "played"
        return sorted(map(int, path.read_text().split())) if path.exists() else []

    @property
    def head(self):
        return json.loads((self.folder / "run.json").read_text())

    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}
