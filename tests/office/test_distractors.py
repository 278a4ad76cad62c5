"""Tests the other jobs that a shipped task's history talks about."""

from collections import Counter
from itertools import islice

import pytest

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.history import count_tokens, transcript
from pytest_odyssey.office.distractors import Distractors, DrawnJob
from pytest_odyssey.office.scenarios.neo.calendar_packing import calendar_packing
from pytest_odyssey.office.scenarios.neo.travel_refund import travel_refund
from pytest_odyssey.office.tasks import scenarios, task_of
from pytest_odyssey.people.dialogue import roles

SUITES = {suite: scenarios(suite) for suite in ("neo", "plus")}
ALL_SCENARIOS = [*SUITES["neo"], *SUITES["plus"]]
BY_OPENING = {scenario.opening: scenario for scenario in ALL_SCENARIOS}


def with_distractors(suite, scenario, count, seed=0):
    instance = scenario.instance(1, seed)
    own = DrawnJob(scenario, instance.world, instance.job)
    return own, list(islice(Distractors(own, SUITES[suite], Draw(scenario.name, seed)).matters(), count))


def text_of(matter):
    return " ".join(statement.text for statement in matter.statements)


def test_every_scenario_declares_known_fields_and_an_opening_of_its_own():
    known_fields = set().union(*(role.fields for role in roles()))
    for scenario in ALL_SCENARIOS:
        assert scenario.lines_of_work, scenario.name
        assert scenario.lines_of_work[0] in known_fields, scenario.name
        assert len(scenario.opening) == 2, scenario.name
    assert len(BY_OPENING) == len(ALL_SCENARIOS)


@pytest.mark.parametrize("suite", SUITES)
def test_a_distractor_shares_a_name_with_the_job_only_where_it_cannot_bear_on_it(suite):
    counts = Counter()
    for scenario in SUITES[suite]:
        own, distractors = with_distractors(suite, scenario, 25)
        assert own.name in own.job.request or own.name in own.job.topic
        for distractor in distractors:
            source = BY_OPENING.get(tuple(distractor.opening))
            counts["real" if source else "side project"] += 1
            counts["twin"] += source is scenario
            assert distractor.topic != own.job.topic
            shared = {name for name in own.world.names if name in text_of(distractor).replace("*", " ").split()}
            if distractor.name == own.name:
                counts["neighbour"] += 1
                assert set(source.lines_of_work).isdisjoint(scenario.lines_of_work)
                assert shared <= {own.name}
            elif shared:
                counts["colleague"] += 1
                assert source.shares_people
                assert scenario.shares_people
                assert any(shared <= set(person.split()) for person in own.world.cast[1:])
    assert counts["real"] > 3 * counts["side project"]
    assert min(counts["twin"], counts["neighbour"]) > len(SUITES[suite]) / 5
    assert counts["colleague"]


def test_no_distractor_claims_the_day_that_the_job_rearranges():
    for seed in range(8):
        own, distractors = with_distractors("neo", calendar_packing, 150, seed)
        [day] = {check.start.date() for check in own.job.checks if hasattr(check, "start")}
        claims = [
            distractor for distractor in distractors if distractor.topic.endswith(("writing day", "parents' evening"))
        ]
        assert claims
        assert not any(f"<{day}>" in text_of(distractor) for distractor in claims)


def test_a_longer_history_keeps_the_job_and_adds_distractors():
    short, long = (task_of("neo", travel_refund, 1, 0, tokens).build() for tokens in (5000, 100_000))
    assert 100_000 <= count_tokens(transcript(long.history)) < 102_000
    assert (long.instruction, long.checks, long.world) == (short.instruction, short.checks, short.world)

    def turns_with_facts(spec):
        parts = [part for fact in spec.facts for part in (fact, *fact.needs)]
        return [(spec.history[part.session].date, spec.history[part.session].turns[part.turn]) for part in parts]

    assert turns_with_facts(short) == turns_with_facts(long)
    assert [transcript(long.history).count(fact.text) for fact in long.facts] == [1] * len(long.facts)
    city = travel_refund.instance(1, 0).job.topic.split()[1]
    for sign in (city, "Traveller: FULL NAME"):
        assert transcript(long.history).count(sign) > transcript(short.history).count(sign)
