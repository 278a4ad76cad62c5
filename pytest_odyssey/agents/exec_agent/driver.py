"""`--agent exec:COMMAND` makes any program the agent, and this is the half of it that runs in the pytest worker.

The other half, `run_command.py`, runs in a separate process for the agent, which `Hosted` starts.
"""

import contextlib
import json
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from pytest_odyssey.agents.exec_agent.caller_check import CallerCheck
from pytest_odyssey.agents.exec_agent.command_line import split_command, with_absolute_paths
from pytest_odyssey.agents.exec_agent.usage_file import count_usage
from pytest_odyssey.agents.hosted import Hosted
from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.episode import Briefing, Link
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import digest
from pytest_odyssey.core.task import Spec

USAGE_FILE = "usage.json"
_FOLDER_NAME_LENGTH = 16


class ExecDriver:
    """This driver has an agent's process run the command once for each episode.

    It makes and removes each episode's folder itself, so that a timeout neither leaves files nor loses the usage.
    """

    def __init__(self, command: str, options: Options) -> None:
        self._image = options.exec_image
        self._argv = split_command(command)
        if not self._image:  # in a container, paths mean what the image makes of them
            self._argv = with_absolute_paths(self._argv)
        self._scratch = tempfile.TemporaryDirectory(prefix="odyssey-exec-", ignore_cleanup_errors=True)
        url_is_public = any("{mcp_url}" in word for word in self._argv)
        self._caller_check = CallerCheck() if url_is_public else None
        arguments = {
            "odyssey_argv": json.dumps(self._argv),
            "odyssey_folder": self._scratch.name,
            "odyssey_image": self._image or "",
            "odyssey_check_port": str(self._caller_check.port) if self._caller_check else "",
        }
        self._hosted = Hosted("pytest_odyssey.agents.exec_agent.run_command:run_command", options, arguments)

    def start(self) -> None:
        if self._image:
            from pytest_odyssey.agents.exec_agent.container import check_image

            container_user = check_image(self._image, self._argv)
            if self._caller_check:
                self._caller_check.container_user = container_user
        self._hosted.start()

    def play(self, spec: Spec, briefing: Briefing, link: Link) -> Ending:
        folder = files_folder(Path(self._scratch.name), briefing.task_id, briefing.trial)
        folder.mkdir()
        try:
            ending = self._hosted.play(spec, briefing, link)
            if self._image:  # on any system, a container keeps the answers out of the program's reach
                ending = replace(ending, confined=True)
            return count_usage(folder / USAGE_FILE, link, ending)
        finally:
            self._remove(folder)

    def close(self) -> None:
        self._hosted.close()
        if self._caller_check:
            self._caller_check.close()
        self._scratch.cleanup()

    def _remove(self, folder: Path) -> None:
        # Move it first, to free its name even if some file cannot be removed. A test may call the agent again in the
        # same episode, which makes a folder of the same name.
        trash = tempfile.mkdtemp(dir=self._scratch.name)
        with contextlib.suppress(FileNotFoundError):
            folder.rename(Path(trash, "episode"))
        shutil.rmtree(trash, ignore_errors=True)


def files_folder(scratch: Path, task_id: str, trial: int) -> Path:
    """Return the folder for an episode's files. Both halves work it out, so that any process can serve any episode."""
    return scratch / digest([task_id, trial])[:_FOLDER_NAME_LENGTH]
