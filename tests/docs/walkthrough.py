"""Follows a page of the manual as its reader would, one fenced block after another.

| Block | What is done with it |
|---|---|
| `python`, `yaml` | It is saved under the name in its first line, which is a comment such as `# agent.py` |
| `sh` | Each command is run. It must exit with 0, or as a comment such as `# exit status 1` says |
| `text` | The command before it must have printed these lines, in this order. `...` stands for anything |

`pip install` is not run, since tests/test_install.py covers it.
"""

import re
import subprocess

from markdown_it import MarkdownIt

FILE_NAME = re.compile(r"# (\S+\.(?:py|yaml))\n")
EXIT_STATUS = re.compile(r"# exit status (\d+)")
RULE = re.compile(r"_{4,}")  # pytest draws these as wide as the terminal


def follow(markdown, folder):
    """Carry out every block of a page in `folder`, and fail at the first that does not go as the page says."""
    output = ""
    for block in MarkdownIt().parse(markdown):
        if block.type != "fence":
            continue
        if block.info in ("python", "yaml"):
            save(block.content, folder)
        elif block.info == "sh":
            for command in block.content.replace("\\\n", "").splitlines():
                if not command.startswith("pip install "):
                    output = run(command, folder)
        else:
            assert block.info == "text", f"a block of type {block.info!r} would go untested"
            assert_printed(block.content, output)


def save(source, folder):
    name = FILE_NAME.match(source)
    assert name, f"this block does not start with its file's name:\n{source}"
    path = folder / name[1]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(source, encoding="utf-8")


def run(command, folder):
    """Run a command, check its exit status, and return all that it printed."""
    stated = EXIT_STATUS.search(command)
    wanted = int(stated[1]) if stated else 0
    process = subprocess.run(
        command, shell=True, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=600
    )
    assert process.returncode == wanted, f"`{command}` exited with {process.returncode}:\n{process.stdout}"
    return process.stdout


def assert_printed(shown, output):
    remaining = iter(output.splitlines())  # each search goes on from the line after the last match
    for shown_line in shown.splitlines():
        if shown_line.strip() in ("", "..."):
            continue
        pattern = pattern_of(shown_line)
        is_printed = any(pattern.fullmatch(without_padding(line)) for line in remaining)
        assert is_printed, f"the page shows {shown_line!r}, but the output was:\n{output}"


def pattern_of(shown_line):
    # Only three dots standing alone are a gap. Four or more would be pytest's marks for tests that passed.
    parts = re.split(r"(?<!\.)\.{3}(?!\.)", without_padding(shown_line))
    return re.compile(".*".join(re.escape(part) for part in parts))


def without_padding(line):
    """Return a line without what depends on the terminal's width."""
    return " ".join(RULE.sub("_", line).split())
