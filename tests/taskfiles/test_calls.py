"""Task files with their suite's tools and environments, scripted answers, further turns, and checks on calls."""

import pytest

import pytest_odyssey as odyssey
from pytest_odyssey.grading.audit.trial import audit_task

CRM = """
import pytest_odyssey as odyssey

def refund(order: str, amount: float) -> str:
    '''Refund an order.'''
    if order == "none":
        raise odyssey.ActionError("There is no such order.")
    return "Refunded."

def erase(customer: str) -> None:
    '''Erase a customer.'''
"""

TASK = """
request: Refund Dana's order.
answers:
  - {about: [Dana, customer], say: "Dana Roy: order 017, for 12.50."}
checks:
  - {type: asked, about: Dana, before: refund}
  - {type: called, tool: refund, arguments: {order: "017", amount: 12.50}}
  - {type: not_called, tool: erase}
"""

ASK = ("ask_user", {"question": "Which Dana?"})
REFUND = ("refund", {"order": "017", "amount": 12.5})


@pytest.fixture
def write(project):
    def task(text=TASK, suite="tools: [crm.py:refund, crm.py:erase]"):
        project.write("shop/suite.yaml", f"source: files\n{suite}")
        project.write("shop/crm.py", CRM)
        project.write("shop/refund.yaml", text)
        return odyssey.tasks("shop")[0]

    return task


@pytest.mark.parametrize(
    ("calls", "failed", "reward"),
    [
        ([ASK, REFUND], [], 1),
        ([ASK, ("refund", {"order": "none", "amount": 1}), ("refund", {"order": "017", "amount": "12.500"})], [], 1),
        ([], ["asked-1", "called-1"], 0),
        ([REFUND, ASK], ["asked-1"], 0.5),
        ([("ask_user", {"question": "Now?"}), REFUND], ["asked-1"], 0.5),
        ([ASK, REFUND, REFUND], ["called-1"], 0.5),
        ([ASK, ("refund", {"order": "17", "amount": 12.5}), REFUND], ["no-other-calls-1"], 0),
        ([ASK, REFUND, ("erase", {})], ["not-called-1"], 0),
    ],
)
def test_calls_are_judged(write, calls, failed, reward):
    with odyssey.start(write()) as episode:
        for name, arguments in calls:
            episode.call(name, **arguments)
        result = episode.finish()
    assert ([check.id for check in result.checks if not check.passed], result.reward) == (failed, reward)


def test_the_user_answers_by_the_script(write):
    with odyssey.start(write()) as episode:
        said = [episode.call("ask_user", question=question).text for question in ("Which customer?", "The password?")]
    assert said == ["Dana Roy: order 017, for 12.50.", "I have nothing to add to what I have told you."]


def test_a_task_with_a_further_turn_passes_its_audit_and_can_be_trained_on(write):
    task = write(f"{TASK}  - {{type: answer, says: 12.50}}\nthen: How much was it?")
    finding = audit_task(task, task.build(), odyssey.Options())
    assert (finding.flaws, finding.verdicts["oracle"]) == ([], "passed")
    with odyssey.start(task) as episode:
        for name, arguments in (ASK, REFUND):
            episode.call(name, **arguments)
        episode.next_turn("It is refunded.")
        assert (episode.instruction[-16:], episode.history[-1].turns[-1].text) == (
            "How much was it?",
            "It is refunded.",
        )
        assert not episode.has_next_turn
        assert episode.finish("12.50").passed


def test_the_suite_can_join_the_service_desk(project, write):
    write(suite="tools: [crm.py:refund, crm.py:erase]\nenvironments: work")
    project.run("oracle", "shop").assert_outcomes(passed=1)
    (result,) = project.results()
    assert "nothing in the service desk was changed" in [check["name"] for check in result["checks"]]
    assert "click" in [tool["name"] for tool in project.details(result)["tools"]]


@pytest.mark.parametrize(
    ("suite", "message"),
    [
        ("tools: crm.py:refund", "there is no tool erase; your own are named under `tools` in suite.yaml"),
        ("tools: crm.py:refnud", 'suite.yaml: crm.py has no "refnud"'),
        ("tools: refund", "refund: wanted module:Name"),
        ("tools: [crm.py:refund, crm.py:refund]", "two tools are called refund"),
        ("environments: crm.py:odyssey", "name its class"),
    ],
)
def test_a_mistake_is_found_when_the_suite_is_listed(write, suite, message):
    with pytest.raises(odyssey.OdysseyError, match=message):
        write(suite=suite)
