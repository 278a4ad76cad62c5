"""Tests each diagnosis with an agent that is scripted to make that mistake."""

import pytest

from benchmarks.diagnoses import outcomes
from pytest_odyssey import catalog
from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.options import Options
from pytest_odyssey.office.authoring import Content, Job, Sent, scenario
from pytest_odyssey.office.tasks import task_of
from pytest_odyssey.runner.lifecycle import open_episode
from tests.office.episodes import played

BOOK, RATES = "data/fees.xlsx", "data/rates.docx"


@scenario(apps=("excel", "word", "email"), cases=("only",))
def fee(world):
    fees = world.table(BOOK, "Fees", ["Client", "Fee"], [["Acme", None], ["Other", 70]])
    world.document(RATES, ["The base fee is $300."])
    # With two values in the change, the dialogue writer always has both statements said.
    extra = world.revised(10, 25, first="Add *$10* to the fee.", then="Make the extra *$25*, not *$10*.")
    world.say("The fee goes in the *workbook*.")
    world.say("Tell *Bea* the fee.")
    mail = Sent("Bea is told", ["Bea"], Content(says=[300 + extra], only=False), "Fee")
    return Job("Do the Acme fee.", "the fee", [fees.gets("the fee is entered", "Fee", {0: 300 + extra}), mail])


TASK = task_of("test", fee, 1, 0, 1)
USER = fee.instance(1, 0).world.user
READ_BOOK = ("excel_read_file", {"file_path": BOOK})
READ_RATES = ("word_read_file", {"file_path": f"/testbed/{RATES}"})
WRONG_CELL, WRONG_MAIL = ("wrong value", 2, "xlsx"), ("wrong value", 3, "mail")
STOPPED = ("stopped early", None, None)


def enter(amount, row=2):
    return "excel_set_cell", {"file_path": BOOK, "row_idx": row, "column_idx": 2, "text": amount}


def tell(amount):
    return "email_send_email", {"sender": USER, "recipient": "Bea", "subject": "Fee", "content": f"It is {amount}."}


def diagnosed(*calls, **options):
    """Make these calls in TASK. Return the outcome, and the label, step and subject of each diagnosis."""

    def agent(episode):
        for tool, arguments in calls:
            episode.call(tool, **arguments)

    result, _ = played(TASK, agent, **options)
    return result.outcome, [(cause.label, cause.step, cause.subject) for cause in result.diagnoses]


@pytest.mark.parametrize(
    ("calls", "wanted"),
    [
        ([READ_BOOK, enter(25), tell(25)], [WRONG_CELL, ("needed file never read", 2, "docx"), WRONG_MAIL]),
        ([READ_BOOK, enter(25), tell(25), READ_RATES], [WRONG_CELL, ("wrote before reading", 2, "docx"), WRONG_MAIL]),
        ([READ_BOOK, READ_RATES, enter(325)], [("required action missing", None, "mail")]),
        ([READ_BOOK, READ_RATES, enter(310), tell(310)], [("superseded fact used", 3, "xlsx")]),
        ([READ_BOOK, READ_RATES, enter(325), enter(0, row=3), tell(325)], [("damage outside the task", 4, "xlsx")]),
        ([READ_BOOK, READ_RATES, ("excel_magic", {})], [("invented action", 3, None), STOPPED]),
        ([READ_RATES, READ_BOOK, READ_BOOK, READ_BOOK], [("loop", 4, None), STOPPED]),
        ([], [STOPPED]),
        ([READ_BOOK, enter(325), ("system_got_stuck", {})], [("gave up", 3, None)]),
        ([READ_RATES, READ_BOOK, enter(1), enter(325), tell(1), READ_BOOK], [("wrong value", 5, "mail")]),
        (
            [READ_BOOK, ("excel_read_file", {"file_path": RATES}), enter(325), tell(25)],
            [("wrong tool", 2, "docx"), ("wrong value", 4, "mail"), ("needed file never read", 4, "docx")],
        ),
    ],
    ids=lambda value: value[0][0] if value and len(value[0]) == 3 else "",
)
def test_a_mistake_gets_its_label_and_its_step(calls, wanted):
    assert diagnosed(*calls) == ("failed", wanted)


def test_running_out_of_steps():
    assert diagnosed(READ_BOOK, READ_RATES, enter(325), max_steps=3) == ("failed", [("out of steps", None, None)])


@pytest.mark.parametrize("reason", ["exception", "timeout", "crash"])
def test_an_agent_that_was_stopped_did_not_stop_early(reason):
    with open_episode(TASK, Options()) as attempt:
        attempt.end(Ending(reason=reason))
        assert attempt.grade().diagnoses == ()


@pytest.mark.parametrize("name", ["neo/catering-order-1", "neo/agenda-fit-1"])
def test_a_planted_slip_is_named_and_no_step_that_was_right(name):
    for outcome in outcomes(catalog.find_task(name, Options()), "oracle"):
        assert outcome.named <= outcome.wrong, outcome
        assert min(outcome.named, default=None) == min(outcome.wrong, default=None), outcome


def test_a_wrong_tool_that_was_then_put_right_is_not_the_cause():
    calls = [READ_BOOK, ("excel_read_file", {"file_path": RATES}), READ_RATES, enter(999), tell(325)]
    assert diagnosed(*calls) == ("failed", [("wrong value", 4, "xlsx")])


def test_an_episode_that_passes_gets_no_label():
    assert diagnosed(("excel_magic", {}), enter(325), tell(325)) == ("passed", [])
