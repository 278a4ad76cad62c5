"""The tutorial and the guides work as they are written."""

import os
import sys
from pathlib import Path

import pytest

from tests.docs.walkthrough import follow
from tests.project import OTHER_PLUGINS
from tests.scripted import by_turn, call

DOCS = Path(__file__).parents[2] / "docs"
NEEDS_A_MODEL = DOCS / "guides/bring-an-agent.md"
NEED_NO_MODEL = [DOCS / "tutorial.md", *sorted(set(DOCS.glob("guides/*.md")) - {NEEDS_A_MODEL})]


@pytest.fixture(autouse=True)
def _as_in_an_activated_environment(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTEST_ADDOPTS", " ".join(f"-pno:{name}" for name in OTHER_PLUGINS))
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ODYSSEY_SEED"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize("page", NEED_NO_MODEL, ids=lambda page: page.stem)
def test_a_page_can_be_followed_with_no_key(page, tmp_path):
    follow(page.read_text(encoding="utf-8"), tmp_path)


def test_the_agent_of_the_guide_reaches_a_model_and_hands_it_the_observations(model, tmp_path):
    model.script(by_turn(call("files_list"), "Done."))
    follow(NEEDS_A_MODEL.read_text(encoding="utf-8"), tmp_path)

    last_messages = [request["messages"][-1] for request in model.requests]
    assert [message["role"] for message in last_messages] == ["user", "tool"] * 3
    assert "data/" in last_messages[-1]["content"]


@pytest.mark.parametrize(
    ("markdown", "complaint"),
    [
        ("```sh\nfalse\ntrue\n```", "exited with 1"),
        ("```sh\ntrue  # exit status 1\n```", "exited with 0"),
        ("```sh\necho 5 of 7\n```\n```text\n6 of ...\n```", "the page shows '6 of ...'"),
        ("```sh\nseq 2\n```\n```text\n2\n1\n```", "the page shows '1'"),
        ("```python\nprint()\n```", "does not start with its file's name"),
        ("```bash\nfalse\n```", "would go untested"),
    ],
    ids=["failed command", "unexpected success", "other output", "other order", "nameless file", "unknown block"],
)
def test_a_page_that_is_wrong_is_caught(markdown, complaint, tmp_path):
    with pytest.raises(AssertionError, match=complaint):
        follow(markdown, tmp_path)
