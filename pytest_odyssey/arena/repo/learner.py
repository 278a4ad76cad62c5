"""Plays Repo from observations alone, by blaming installed versions for the errors that it meets.

It runs the project again and again, and answers each error in one of three ways:

- If a package is missing, it installs that package.
- If the error says that some packages must share the version of another, their anchor, it looks for the one that does
  not. The error names only the anchor.
- Otherwise it blames the version of the package that the error names, or of one that changed lately, and replaces it.

Blame adds up over the episode, and a replacement is always the least blamed version. The learner reads the terminal's
text as any agent must, and learns which versions exist by asking for an impossible one.
"""

import re
from collections import defaultdict
from typing import NamedTuple

from pytest_odyssey.arena.repo.versions import Version, read_version
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.episode import Episode

_NAME_AND_VERSION = re.compile(r"([\w.-]+)==(\d+\.\d+)")  # pkg3==1.2
_MISSING_PACKAGE = re.compile(r"No module named '([\w-]+)'")  # 'pkg3', but not a package's module such as 'pkg3.io'
_MISSING_DEPENDENCIES = re.compile(r"installed first: (.*)\.")  # ... needs these installed first: pkg1, pkg4.

_FULL_BLAME = 1.0
"""For a version that an error points to."""
_SLIGHT_BLAME = 0.3
"""For a version that is only suspected."""
_CHANCE_TO_SUSPECT_LATEST = 0.4
_MAX_DEPENDENCY_DEPTH = 8


def learn(episode: Episode, draw: Draw) -> None:
    """Play until the project runs or the steps are spent. The next call then raises EpisodeOver, which ends this."""
    _RepoLearner(episode, draw).play()


class _ConsistentRun(NamedTuple):
    """A run that failed, but not over a shared version. Those are checked first, so they were right for its script."""

    first_line: str
    """The line of the output that names the script."""
    installed: dict[str, Version]


class _RepoLearner:
    def __init__(self, episode: Episode, draw: Draw) -> None:
        self._episode = episode
        self._draw = draw
        self._available: dict[str, list[Version]] = {}
        self._blame: dict[tuple[str, Version], float] = defaultdict(float)

        # What it believes to be installed.
        self._installed: dict[str, Version] = {}
        self._may_be_stale = False
        """Whether an install may have silently changed other packages since the last `pip list`."""
        self._reports_its_moves: set[str] = set()
        """The packages whose installs are known to say what else they change."""
        self._changes: list[str] = []
        """A package's name for each time that its version changed, oldest first."""
        self._just_installed = ""

        # Clues about the packages that must share a version.
        self._brought_along: dict[str, list[str]] = defaultdict(list)
        """For each package, the others that first appeared when it was installed."""
        self._tried_for_error: dict[str, set[str]] = defaultdict(set)
        """For each error about a shared version, the packages that have already been suspected of causing it."""
        self._consistent_runs: list[_ConsistentRun] = []

    def play(self) -> None:
        pythons = _versions_in(self._run("pip install python==0.0"))
        self._run(f"pip install python=={max(pythons)}")
        error = ""
        while True:
            previous_error = error
            first_line, _, error = self._run("python run.py").partition("\n")
            if missing := _MISSING_PACKAGE.search(error):
                self._replace(missing[1])
                continue

            # `pip list` costs a step. It is skipped if the error is the same, or is about what was just installed.
            is_runtime_error = "RuntimeError" in error  # if it names a package, it is about a shared version
            if error != previous_error and (is_runtime_error or self._package_in(error) != self._just_installed):
                self._refresh_installed()

            named = self._package_in(error)
            if named and is_runtime_error:
                self._restore_shared_version(named, first_line, error)
                continue
            self._consistent_runs.append(_ConsistentRun(first_line, dict(self._installed)))
            if named:
                self._blame_and_replace(named, _FULL_BLAME)
            else:
                self._blame_and_replace(self._pick_recently_changed(), _SLIGHT_BLAME)

    def _run(self, command: str) -> str:
        return self._episode.call("run", command=command).text

    # Keeping track of the packages.

    def _refresh_installed(self) -> None:
        if self._may_be_stale:
            _python_line, _, package_lines = self._run("pip list").partition("\n")
            self._note_versions(package_lines)
            self._may_be_stale = False

    def _note_versions(self, output: str) -> None:
        """Take every NAME==VERSION in the output for what is now installed."""
        for name, written in _NAME_AND_VERSION.findall(output):
            version = read_version(written)
            if self._installed.get(name) != version:
                self._installed[name] = version
                self._changes.append(name)

    def _versions_of(self, name: str) -> list[Version]:
        """Return a package's versions. The first time, that costs a step."""
        if name not in self._available:
            self._available[name] = _versions_in(self._run(f"pip install {name}<0"))
        return self._available[name]

    def _package_in(self, error: str) -> str | None:
        """Return the first installed package that the error names."""
        for word in re.finditer(r"[\w-]+", error):
            if word.group() in self._installed:
                return word.group()
        return None

    def _latest_changed_first(self) -> list[str]:
        return list(dict.fromkeys(reversed(self._changes)))

    def _pick_recently_changed(self) -> str:
        """Pick an installed package at random. The more recently one changed, the likelier it is."""
        names = self._latest_changed_first()
        fallback = self._draw.choice(names)
        for name in names:
            if self._draw.chance(_CHANCE_TO_SUSPECT_LATEST):
                return name
        return fallback

    # Answering an error about a shared version.

    def _restore_shared_version(self, anchor: str, first_line: str, error: str) -> None:
        """Give the anchor's version to a package that may have to share it. If no suspect is left, blame the anchor."""
        major_only = "major" in error or "ABI" in error
        anchor_version = self._installed[anchor]

        # A package is in the clear if it differed from the anchor before, in a run of this script without the error.
        suspects = _differing_from(anchor, self._installed, major_only)
        for run in self._consistent_runs:
            if run.first_line == first_line and anchor in run.installed:
                suspects -= _differing_from(anchor, run.installed, major_only)

        # The likeliest suspects are those that the anchor itself brought along.
        companions = [name for name in self._brought_along[anchor] if name in suspects]
        for name in companions:
            if anchor_version in self._versions_of(name) and self._blame[name, anchor_version] < _FULL_BLAME:
                self._replace(name, among=[anchor_version])
        if any(self._installed[name] == anchor_version for name in companions):
            return

        # Then come the others, one for each time that the error shows.
        tried = self._tried_for_error[error]
        for name in self._latest_changed_first():
            if name not in suspects or name in tried:
                continue
            tried.add(name)
            agreeing = [version for version in self._versions_of(name) if _agree(version, anchor_version, major_only)]
            unblamed = [version for version in agreeing if self._blame[name, version] < _FULL_BLAME]
            if unblamed:
                self._blame[name, self._installed[name]] += _SLIGHT_BLAME
                self._replace(name, among=unblamed)
                return

        tried.clear()
        self._blame_and_replace(anchor, _FULL_BLAME)

    # Installing.

    def _blame_and_replace(self, name: str, blame: float) -> None:
        self._blame[name, self._installed[name]] += blame
        self._replace(name)

    def _replace(self, name: str, among: list[Version] | None = None, depth: int = 0) -> None:
        """Install the least blamed of a package's other versions. If that is refused, blame it and try the next."""
        candidates = among or self._versions_of(name)
        options = [version for version in candidates if version != self._installed.get(name)]
        while options and depth < _MAX_DEPENDENCY_DEPTH:
            # Shuffling breaks the ties at random.
            version = min(self._draw.shuffled(options), key=lambda option: self._blame[name, option])
            if self._install(name, version, depth):
                return
            self._blame[name, version] += _FULL_BLAME
            options.remove(version)

    def _install(self, name: str, version: Version, depth: int) -> bool:
        """Install a version, and first any dependencies that it demands. Return whether that succeeded."""
        command = f"pip install {name}=={version}"
        output = self._run(command)
        if missing := _MISSING_DEPENDENCIES.search(output):
            for dependency in missing[1].split(", "):
                if dependency not in self._installed:
                    self._replace(dependency, depth=depth + 1)
            output = self._run(command)
        if output.startswith("ERROR"):
            return False

        for other, _ in _NAME_AND_VERSION.findall(output):
            if other != name and other not in self._installed:
                self._brought_along[name].append(other)
        self._note_versions(output)
        self._just_installed = name
        if "Also changed" in output:
            self._reports_its_moves.add(name)
        if name not in self._reports_its_moves:
            self._may_be_stale = True
        return True


def _versions_in(refusal: str) -> list[Version]:
    """Read the list at the end of a refusal such as "ERROR: no version of pkg3 matches <0.0. Versions: 1.0, 1.1"."""
    _, _, listed = refusal.partition("Versions: ")
    return [read_version(written) for written in listed.split(", ") if written]


def _agree(version: Version, other: Version, major_only: bool) -> bool:
    return version.major == other.major if major_only else version == other


def _differing_from(anchor: str, installed: dict[str, Version], major_only: bool) -> set[str]:
    """Return the packages whose version does not agree with the anchor's."""
    return {name for name, version in installed.items() if not _agree(version, installed[anchor], major_only)}
