"""LibreOffice, as a writer of real files and an independent reader of ours."""

import re
import subprocess

import pytest

from pytest_odyssey.office.formats.package import packed, unpacked


@pytest.fixture(scope="session")
def convert(require, tmp_path_factory):
    """Converts files, given as bytes by name, in one start of the program. Gives the results in the same order."""
    program, profile = require("soffice", "libreoffice"), tmp_path_factory.getbasetemp() / "libreoffice"

    def converted(files, kind):
        folder = tmp_path_factory.mktemp("converted")
        for name, content in files.items():
            (folder / name).write_bytes(content)
        options = [f"-env:UserInstallation={profile.as_uri()}", "--headless", "--convert-to", kind, "--outdir", "out"]
        subprocess.run([program, *options, *files], cwd=folder, check=True, capture_output=True, timeout=300)
        return [(folder / "out" / name).with_suffix(f".{kind.partition(':')[0]}").read_bytes() for name in files]

    return converted


def without_stored_results(content):
    """Or LibreOffice might show ours instead of calculating its own."""
    parts = unpacked(content).items()
    return packed({name: re.sub(rb"</f><v>[^<]*</v>", b"</f>", part) for name, part in parts})
