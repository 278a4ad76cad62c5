"""`odyssey init` leaves a project as installable as it was."""

import subprocess
import sys

import pytest

PYPROJECT = '[project]\nname = "mine"\nversion = "1"\n'
SETUP_CFG = "[metadata]\nname = mine\nversion = 1\n\n[options]\n# Ours.\nzip_safe = false\n"
# The first thing that pip asks of the backend, and where it fails. It lists what would be installed.
ASK_THE_BACKEND = "from setuptools import build_meta; build_meta.get_requires_for_build_editable()"


def packaged(project):
    done = subprocess.run([sys.executable, "-c", ASK_THE_BACKEND], cwd=project.path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    sources = (project.path / "mine.egg-info/SOURCES.txt").read_text().split()
    (project.path / "mine.egg-info/SOURCES.txt").unlink()
    return sorted(name for name in sources if name.endswith(".py"))


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": PYPROJECT, "mine/__init__.py": "", "mine/deep/tool.py": "", "docs/conf.py": ""},
        {"pyproject.toml": PYPROJECT, "mine.py": "", "noxfile.py": ""},
        {"pyproject.toml": PYPROJECT},
        {"setup.cfg": SETUP_CFG, "setup.py": "import setuptools; setuptools.setup()", "mine/__init__.py": ""},
    ],
)
def test_a_flat_setuptools_project_packages_what_it_did_before(project, odyssey, files):
    for name, text in files.items():
        project.write(name, text)
    before = packaged(project)
    assert "setup.cfg" in odyssey("init")[1]
    assert packaged(project) == before
    assert "setup.cfg" not in odyssey("init")[1]
    for name, text in files.items():
        assert set(text.splitlines()) <= set((project.path / name).read_text().splitlines())


@pytest.mark.parametrize(
    "files",
    [
        {"mine/__init__.py": ""},
        {"pyproject.toml": PYPROJECT, "src/mine/__init__.py": ""},
        {"pyproject.toml": PYPROJECT + '[tool.setuptools]\npackages = ["mine"]'},
        {"pyproject.toml": PYPROJECT + '[build-system]\nbuild-backend = "hatchling.build"'},
        {"setup.py": "setup(packages=find_packages())"},
    ],
)
def test_any_other_project_gets_no_setup_cfg(project, odyssey, files):
    for name, text in files.items():
        project.write(name, text)
    assert odyssey("init")[0] == 0
    assert not (project.path / "setup.cfg").exists()
