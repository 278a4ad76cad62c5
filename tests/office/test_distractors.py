"""The other jobs in a shipped task's history."""

from collections import Counter
from itertools import islice

import pytest

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.history import count_tokens, transcript
from pytest_odyssey.core.resources import material
from pytest_odyssey.office.distractors import Distractors, DrawnJob
from pytest_odyssey.office.scenarios.neo.calendar_packing import calendar_packing
from pytest_odyssey.office.scenarios.neo.travel_refund import travel_refund
from pytest_odyssey.office.tasks import scenarios, task_of

SUITES = {suite: tuple(scenarios(suite)) for suite in ("neo", "plus")}
NOTES = material("office/jobs.yaml")
BY_OPENING = {tuple(entry["opening"]): name for name, entry in NOTES.items()}


def with_rivals(suite, scenario, count, seed=0):
    instance = scenario.instance(1, seed)
    own = DrawnJob(scenario, instance.world, instance.job)
    return own, list(islice(Distractors(own, SUITES[suite], Draw(scenario.name, seed)).matters(), count))


def said(matter):
    return " ".join(statement.text for statement in matter.statements)


def test_every_scenario_has_its_notes():
    assert set(NOTES) == {scenario.name for group in SUITES.values() for scenario in group}
    assert len(BY_OPENING) == len(NOTES)


@pytest.mark.parametrize("suite", SUITES)
def test_a_rival_shares_a_name_with_the_job_only_where_it_cannot_bear_on_it(suite):
    seen = Counter()
    for scenario in SUITES[suite]:
        own, rivals = with_rivals(suite, scenario, 25)
        assert own.name in own.job.request or own.name in own.job.topic
        for rival in rivals:
            kind = BY_OPENING.get(tuple(rival.opening))
            seen["real" if kind else "side project"] += 1
            seen["twin"] += kind == scenario.name
            assert rival.topic != own.job.topic
            shared = {name for name in own.world.names if name in said(rival).replace("*", " ").split()}
            if rival.name == own.name:
                seen["neighbour"] += 1
                assert set(NOTES[kind]["fields"]).isdisjoint(NOTES[scenario.name]["fields"])
                assert shared <= {own.name}
            elif shared:
                seen["colleague"] += 1
                assert "colleagues" in NOTES[kind]
                assert "colleagues" in NOTES[scenario.name]
                assert any(shared <= set(person.split()) for person in own.world.cast[1:])
    assert seen["real"] > 3 * seen["side project"]
    assert min(seen["twin"], seen["neighbour"]) > len(SUITES[suite]) / 5
    assert seen["colleague"]


def test_no_rival_claims_the_day_that_the_job_rearranges():
    for seed in range(8):
        own, rivals = with_rivals("neo", calendar_packing, 150, seed)
        [day] = {check.start.date() for check in own.job.checks if hasattr(check, "start")}
        claims = [rival for rival in rivals if rival.topic.endswith(("writing day", "parents' evening"))]
        assert claims
        assert not any(f"<{day}>" in said(rival) for rival in claims)


def test_a_longer_history_keeps_the_job_and_adds_rivals():
    short, long = (task_of("neo", travel_refund, 1, 0, tokens).build() for tokens in (5000, 100_000))
    assert 100_000 <= count_tokens(transcript(long.history)) < 102_000
    assert (long.instruction, long.checks, long.world) == (short.instruction, short.checks, short.world)

    def told(spec):
        parts = [part for fact in spec.facts for part in (fact, *fact.needs)]
        return [(spec.history[part.session].date, spec.history[part.session].turns[part.turn]) for part in parts]

    assert told(short) == told(long)
    assert [transcript(long.history).count(fact.text) for fact in long.facts] == [1] * len(long.facts)
    city = travel_refund.instance(1, 0).job.topic.split()[1]
    for sign in (city, "Traveller: FULL NAME"):
        assert transcript(long.history).count(sign) > transcript(short.history).count(sign)
