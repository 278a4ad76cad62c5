import pytest

from pytest_odyssey.core.options import Options
from pytest_odyssey.plugin.cost_cap import CostCap

COSTS_ONE = "--agent-arg=cost=1"


def test_the_cap_stops_the_run_and_counts_what_was_spent_before_a_resume(lab):
    run = lab.script("PPPPP").play(COSTS_ONE, "--odyssey-max-cost=2")
    assert (run.ret, lab.played) == (pytest.ExitCode.INTERRUPTED, [0, 1])
    run.stdout.fnmatch_lines(["*2 of 5 passed, 3 errors", "*add: --odyssey-resume *", "*the run has cost 2.00*"])
    assert lab.resume(COSTS_ONE, "--odyssey-max-cost=3", "--odyssey-fail-under=0").ret == 3
    assert lab.played == [0, 1, 2]
    assert lab.resume(COSTS_ONE, "--odyssey-max-cost=5").ret == 0
    assert (lab.played, lab.head["summary"]["desk"]["effort"]["cost"]) == ([0, 1, 2, 3, 4], 5)


def test_workers_overshoot_by_no_more_than_the_episodes_they_have_begun(lab):
    assert lab.script("P" * 40).play(COSTS_ONE, "--odyssey-max-cost=3", "-n2").ret == pytest.ExitCode.INTERRUPTED
    assert 3 <= len(lab.played) == lab.head["summary"]["desk"]["passed"] <= 4


def test_an_unknown_cost_stops_the_run_until_there_is_a_price(lab):
    run = lab.script("PPP").play("--agent-arg=tokens=500000", "--odyssey-max-cost=9")
    assert lab.played == [0]
    run.stdout.fnmatch_lines(["*the cost is unknown*--odyssey-price*"])
    assert lab.resume("--agent-arg=tokens=500000", "--odyssey-max-cost=9", "--odyssey-price=3,10").ret == 0
    assert [result["usage"]["cost"] for result in lab.results()] == [1.5] * 3


def test_an_agent_that_reports_nothing_has_an_unknown_cost_but_an_outage_has_none(lab):
    run = lab.script("EPP").play("--odyssey-max-cost=9")
    assert lab.played == [0, 1]
    run.stdout.fnmatch_lines(["*reports no usage*add_model_call*"])


@pytest.mark.parametrize(("memory", "objection"), [(0.5, "has cost 1.00"), (None, "--odyssey-memory-price")])
def test_what_a_memory_store_pays_counts(memory, objection):
    charge = {"usage": {"cost": 0.5}, "memory": memory, "judged": True}
    assert objection in CostCap(Options(max_cost=1), ()).settle([charge])
