"""A hand-written test brings its own tools, several environments, someone to ask, and further turns."""

import sys

from tests.scripted import call

REFUND = """
import sqlite3

def test_refund(office, work, agent):
    orders = sqlite3.connect(":memory:")  # it may be used on this thread alone

    def refund(order: str, amount: float) -> str:
        '''Refund an order.'''
        return str(orders.execute("select ?", [amount]).fetchone()[0])

    agent.solve([office, work], "Refund Dana's order.", tools=[refund], user=lambda question: "Dana Roy")
    agent.solve([office, work], "Now note it in the ledger.")
    assert [call.tool for call in agent.calls].count("refund") == 1
    assert [step.observation.text for step in agent.steps[:2]] == ["Dana Roy", "12.5"]
    assert office.changed() == ["data/ledger.txt"]
    assert (work.changed(), work.now, "Alice" in work.people) == ([], str(office.now), True)
"""

AGENT = """
def run(episode):
    assert {"refund", "ask_user", "click", "files_write"} <= {tool.name for tool in episode.tools}
    if not episode.history:
        episode.call("refund", order=episode.call("ask_user", question="Which Dana?").text, amount="12.5")
        return "Refunded."
    said = [turn.text for turn in episode.history[0].turns]
    assert said == ["Refund Dana's order.", "Which Dana?", "Dana Roy", "Refunded."]
    episode.call("files_write", file_path="data/ledger.txt", contents="Dana Roy")
"""

PROGRAM = """
import asyncio, os, sys
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client

async def main():
    async with streamable_http_client(os.environ["ODYSSEY_MCP_URL"]) as streams, ClientSession(*streams[:2]) as session:
        await session.initialize()
        if "Now note it" in sys.stdin.read():
            await session.call_tool("files_write", {"file_path": "data/ledger.txt", "contents": "Dana Roy"})
        else:
            await session.call_tool("ask_user", {"question": "Which Dana?"})
            await session.call_tool("refund", {"order": "Dana Roy", "amount": 12.5})

asyncio.run(main())
"""


def test_a_python_agent_does_the_refund_and_its_run_can_be_replayed(project):
    project.write("test_refund.py", REFUND)
    project.write("mine.py", AGENT)
    project.run("mine:run").assert_outcomes(passed=1)
    (result,) = project.results()
    assert (result["steps"], result["reward"], result["detail"], result["confined"]) == (3, 1, "", True)
    assert [turn["after_step"] for turn in project.details(result)["turns"]] == [0, 2]
    project.run(f"replay:{project.folder}").assert_outcomes(passed=1)


def test_a_program_does_the_refund(project):
    project.write("test_refund.py", REFUND)
    project.write("program.py", PROGRAM)
    project.run(f"exec:{sys.executable} program.py").assert_outcomes(passed=1)


def test_the_reference_agent_does_the_refund(project, model):
    project.write("test_refund.py", REFUND)
    asking, refunding = call("ask_user", question="Which Dana?"), call("refund", order="Dana Roy", amount=12.5)
    model.script(
        asking, refunding, "Refunded.", call("files_write", file_path="data/ledger.txt", contents="x"), "Done."
    )
    project.run("openai:m").assert_outcomes(passed=1)
    assert "User: Dana Roy\nAssistant: Refunded." in model.requests[-1]["messages"][1]["content"]


MISTAKES = """
def no_types(order): ...
def files_list(): ...
def open_map(fields: dict[str, str]): ...
def broken() -> str:
    raise KeyError("the CRM is down")

def test_no_types(office, agent): agent.solve(office, "Go.", tools=[no_types])
def test_nameless(office, agent): agent.solve(office, "Go.", tools=[lambda: 1])
def test_clash(office, agent): agent.solve(office, "Go.", tools=[files_list])
def test_open_map(office, agent): agent.solve(office, "Go.", tools=[open_map])
def test_twins(office, agent): agent.solve([office, office], "Go.")
def test_no_environment(agent): agent.solve("office", "Go.")
def test_moved(office, arena, agent):
    agent.solve(office, "Go.")
    agent.solve(arena, "Go on.")
def test_broken(office, agent):
    agent.solve(office, "Go.", tools=[broken])
    assert False
def test_good(office, agent): agent.solve(office, "Go.")
"""


def test_each_mistake_is_an_error_of_its_own_test_that_names_the_cause(project):
    project.write("test_own.py", MISTAKES)
    project.write("mine.py", "def run(episode):\n    episode.call('broken')")
    project.run("mine:run").assert_outcomes(passed=1, errors=8)
    details = {result["task"].rpartition("::test_")[2]: result["detail"] for result in project.results()}
    for name, cause in {
        "no_types": "the tool no_types has no type annotation for order",
        "nameless": "<lambda> cannot be a tool",
        "clash": "two tools are called files_list",
        "open_map": "cannot take an open map",
        "twins": "office and office-2 cannot be joined: both have a tool called",
        "no_environment": "str is no environment: it has no `tools`",
        "moved": "takes the same environments",
        "broken": "the CRM is down",
    }.items():
        assert cause in details[name]


def test_what_the_world_adds_in_mid_episode_is_no_change_and_hides_none(project):
    test = """
        def test_world(office, agent):
            office.add_text("data/a.txt", "a")
            agent.solve(office, "Go.")
            office.add_email("Dana", "Alice", "News", "Hello.")
            office.add_event("Alice", "Lunch", "2025-03-11 12:00", "2025-03-11 13:00")
            assert office.changed() == ["data/a.txt"]
            office.add_text("data/a.txt", "a again")
            assert office.changed() == ["data/a.txt"]
            assert [mail.subject for mail in office.emails("Alice")] == ["News"]
    """
    project.write("test_own.py", test)
    project.write("mine.py", "def run(episode):\n    episode.call('files_write', file_path='data/a.txt', contents='x')")
    project.run("mine:run").assert_outcomes(passed=1)
