"""The `work` fixture and the shipped suite, as a user runs them."""

from contextlib import closing

import pytest

from pytest_odyssey.work.stage import Work
from tests.scripted import call

OWN_TEST = """
def test_escalate(work, agent):
    work.add("user", user_id="nell", first_name="Nell", last_name="Tarrow")
    work.add("incident", number="INC7000001", caller="Nell Tarrow", short_description="The lift is stuck")
    work.start_at("/list/incident?where=short_description:contains:lift")
    agent.solve(work, "Raise the urgency of the incident about the lift to high.")
    assert work.record("incident", number="INC7000001")["urgency"] == "1 - High"
    assert work.changed() == ["Incident INC7000001"]
    assert [row["priority"] for row in work.listed("incident")] == ["3 - Moderate"]
    assert work.messages == ["Raised."]
"""
OWN_AGENT = r"""
import re

def agent(episode):
    def bid(line):
        return re.search(r"\[(\d+)\] " + line, episode.observation.text)[1]

    episode.call("click", bid=bid("link 'INC7000001'"))
    episode.act(f'''select_option("{bid("combobox 'Urgency'")}", "1 - High")''')
    episode.call("click", bid=bid("button 'Update'"))
    return "Raised."
"""


def test_a_hand_written_test_is_a_task(project, chromium_is_installed):
    project.write("test_mine.py", OWN_TEST)
    project.write("mine.py", OWN_AGENT)
    project.run("mine:agent", "--odyssey-observe=screenshot").assert_outcomes(passed=1)
    (result,) = project.results()
    last = project.trace(result)[-1]
    assert last["view"][-1]["rows"] == [["Urgency", "3 - Low", "1 - High"]]
    assert (project.folder / result["folder"] / last["observation"]["image"]).read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda work: work.add("ticket"), "there is no table 'ticket'; there are: incident"),
        (lambda work: work.add("incident", colour="red"), "no field 'colour'"),
        (lambda work: work.add("incident", state="Done"), "It can be: New"),
        (lambda work: work.add("incident", caller="Nobody"), 'No record is called "Nobody"'),
        (lambda work: work.add("incident", caller=1), "needs short_description"),
        (lambda work: work.records("user", surname="x"), "no field 'surname'"),
        (lambda work: work.start_at("list/user"), "takes a path"),
    ],
)
def test_a_mistake_in_the_set_up_is_named(mistake, message):
    with closing(Work()) as work, pytest.raises(ValueError, match=message):
        mistake(work)


def test_the_suite_runs_on_two_workers(project, chromium_is_installed):
    project.add_suite("work_l1")
    project.run("oracle", "-n2", "-k", "impersonate or report-value or apple-watch").assert_outcomes(passed=3)


def test_the_reference_agent_gets_a_tree_cut_to_fit_and_the_marks(project, model, chromium_is_installed):
    project.add_suite("work_l1")
    model.script(call("noop"), "Done.")
    arguments = ["--agent-arg=vision=true", "--agent-arg=max_prompt_tokens=4500", "--odyssey-observe=marks"]
    project.run("openai:m", "-k", "sort-incident", *arguments).assert_outcomes(failed=1, deselected=32)
    messages = model.requests[-1]["messages"]
    (tree,) = [message["content"] for message in messages if message["role"] == "tool"]
    assert "button 'Filter and sort'" in tree
    assert len(tree) < len(project.trace(project.results()[0])[0]["observation"]["text"])
    assert messages[-1]["content"][-1]["image_url"]["url"].startswith("data:image/png")
