"""Learning a project from its errors: each one blames some installed versions, and the most blamed is replaced."""

import re
from collections import defaultdict

from pytest_odyssey.arena.repo.versions import Version, read_version
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.episode import Episode

_PINNED = re.compile(r"([\w.-]+)==(\d+\.\d+)")
_SURE, _SUSPECT = 1.0, 0.3
_DEEPEST = 8


class _Learner:
    def __init__(self, episode: Episode, draw: Draw) -> None:
        self._episode, self._draw = episode, draw
        self._installed: dict[str, Version] = {}
        self._versions: dict[str, list[Version]] = {}
        self._blame: dict[tuple[str, Version], float] = defaultdict(float)
        self._unlisted = False
        """An install may have moved other packages in silence."""
        self._just_installed = ""
        self._reports_moves: set[str] = set()
        self._brought: dict[str, list[str]] = defaultdict(list)
        """For each package, those that first came along with it."""
        self._latest: list[str] = []
        """The packages, those changed last at the end."""
        self._cleared: dict[str, set[str]] = {}
        """For an error about a shared version, the packages that were seen to differ without causing it."""
        self._consistent: list[tuple[str, dict[str, Version]]] = []
        """Scripts that failed for another cause than a shared version, each with what was installed then."""

    def learn(self) -> None:
        pythons = self._listed(self._run("pip install python==0.0"))
        self._run(f"pip install python=={max(pythons)}")
        error = ""
        while True:
            previous = error
            script, _, error = self._run("python run.py").partition("\n")
            if absent := re.search(r"No module named '([\w-]+)'", error):
                self._replace(absent[1])
                continue
            # Looking costs a step. It is saved where the error is the same, or is about the version just installed.
            if error != previous and ("RuntimeError" in error or self._named(error) != self._just_installed):
                self._look()
            if "RuntimeError" in error and (anchor := self._named(error)):
                self._reconcile(anchor, script, error)
            else:
                self._consistent.append((script, dict(self._installed)))
                provider = self._named(error)
                self._suspect(provider or self._recent(list(self._installed)), _SURE if provider else _SUSPECT)

    def _run(self, command: str) -> str:
        """Raises EpisodeOver once the project has run, or the budget is spent."""
        return self._episode.call("run", command=command).text

    def _look(self) -> None:
        if self._unlisted:
            self._note(self._run("pip list").partition("\n")[2])
            self._unlisted = False

    def _note(self, text: str) -> None:
        for name, written in _PINNED.findall(text):
            if self._installed.get(name) != (version := read_version(written)):
                self._installed[name] = version
                self._latest.append(name)

    def _named(self, error: str) -> str | None:
        return next((word for word in re.findall(r"[\w-]+", error) if word in self._installed), None)

    def _recent(self, names: list[str]) -> str:
        """One of them, and most likely the one that changed last."""
        ranked = [name for name in dict.fromkeys(reversed(self._latest)) if name in names]
        return next((name for name in ranked if self._draw.chance(0.4)), self._draw.choice(ranked))

    def _suspect(self, name: str, weight: float) -> None:
        self._blame[name, self._installed[name]] += weight
        self._replace(name)

    def _reconcile(self, anchor: str, script: str, error: str) -> None:
        """Some package must share the anchor's version. Bring one into line, or else doubt the anchor."""
        parts = 1 if "major" in error or "ABI" in error else 2
        shared = self._installed[anchor][:parts]
        cleared = self._cleared.setdefault(error, set())
        differing = _differing(self._installed, anchor, parts)
        for failed, installed in self._consistent:
            if failed == script and anchor in installed:
                differing -= _differing(installed, anchor, parts)
        if self._align([name for name in self._brought[anchor] if name in differing], self._installed[anchor]):
            return
        for name in dict.fromkeys(reversed(self._latest)):
            if name not in differing or name in cleared:
                continue
            cleared.add(name)
            fitting = [each for each in self._available(name) if each[:parts] == shared]
            if fitting := [each for each in fitting if self._blame[name, each] < _SURE]:
                self._blame[name, self._installed[name]] += _SUSPECT
                self._replace(name, fitting)
                return
        cleared.clear()
        self._suspect(anchor, _SURE)

    def _align(self, names: list[str], version: Version) -> bool:
        """Give the anchor's version to the packages that came along with it. True if any of them took it."""
        for name in names:
            if version in self._available(name) and self._blame[name, version] < _SURE:
                self._replace(name, [version])
        return any(self._installed[name] == version for name in names)

    def _replace(self, name: str, among: list[Version] | None = None, depth: int = 0) -> None:
        """Install the least blamed of its other versions, and first whatever that needs."""
        options = [each for each in among or self._available(name) if each != self._installed.get(name)]
        while options and depth < _DEEPEST:
            version = min(self._draw.shuffled(options), key=lambda each: self._blame[name, each])
            told = self._run(f"pip install {name}=={version}")
            if missing := re.search(r"installed first: (.*)\.", told):
                for other in missing[1].split(", "):
                    if other not in self._installed:
                        self._replace(other, None, depth + 1)
                told = self._run(f"pip install {name}=={version}")
            if not told.startswith("ERROR"):
                changed = [other for other, _ in _PINNED.findall(told) if other != name]
                self._brought[name] += [other for other in changed if other not in self._installed]
                self._note(told)
                self._just_installed = name
                if "Also changed" in told:
                    self._reports_moves.add(name)
                self._unlisted |= name not in self._reports_moves
                return
            self._blame[name, version] += _SURE
            options.remove(version)

    def _available(self, name: str) -> list[Version]:
        if name not in self._versions:
            self._versions[name] = self._listed(self._run(f"pip install {name}<0"))
        return self._versions[name]

    @staticmethod
    def _listed(refusal: str) -> list[Version]:
        return [read_version(each) for each in refusal.partition("Versions: ")[2].split(", ") if each]


def _differing(installed: dict[str, Version], anchor: str, parts: int) -> set[str]:
    """The packages whose version differs from the anchor's in its first so many parts."""
    return {name for name, version in installed.items() if version[:parts] != installed[anchor][:parts]}


def learn(episode: Episode, draw: Draw) -> None:
    _Learner(episode, draw).learn()
