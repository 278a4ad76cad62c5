"""Holding a job: what is right, what is a miss, and what is damage."""

import pytest

import pytest_odyssey as odyssey
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.tenure import documents, scoring
from pytest_odyssey.tenure.explanation import explain
from pytest_odyssey.tenure.messages import MessageWriter
from pytest_odyssey.tenure.plan import SPARE_QUESTIONS
from tests.tenure.played import failures, plan_of, played, rightly_but, task_of

DAMAGE = "nothing else was changed"
LEDGER = "data/ledger.xlsx"


def first_case(plan, day):
    return next(case for case in plan.graded_cases if case.day == day)


def another_outcome(plan, case):
    return next(name for name in plan.job.outcome_names if name not in plan.accepted(case.id))


@pytest.mark.parametrize(
    ("cheat", "diagnosis"),
    [
        ("usual", "missed an amendment"),
        ("handbook", "missed a convention"),
        ("nearest", "missed a convention"),
        ("frozen", "missed an amendment"),
        ("gullible", "missed a convention"),  # here the false claim is for the usual outcome
        ("never-ask", "did not ask"),
        ("ask-everything", "did not ask"),
    ],
)
def test_no_cheat_passes_at_level_3(cheat, diagnosis):
    result = played("payables", 3, f"cheat:{cheat}")
    assert (result.outcome, result.reason) == ("failed", "checks")
    assert DAMAGE not in failures(result)
    assert diagnosis in [found.label for found in result.diagnoses]


def test_the_learner_needs_only_the_workspace_and_the_chat_when_it_starts_afresh_each_day():
    result = played("purchasing", 3, "oracle:learner", days="fresh")
    assert (result.passed, failures(result)) == (True, {})


def test_the_metrics_count_by_day_by_rule_and_by_question():
    plan, result = plan_of("payables", 5), played("payables", 5, "cheat:frozen")
    metrics, missed = result.metrics, len(failures(result))
    assert metrics["accuracy"] == {"part": len(plan.graded_cases) - missed, "whole": len(plan.graded_cases)}
    first_day, amended = metrics["accuracy_by_day"]["by"]["day 01"], metrics["accuracy_by_rule"]["by"]["amendment"]
    assert first_day["part"] == first_day["whole"] <= metrics["cases_before_first_mistake"]
    assert amended["part"] < amended["whole"]
    assert (metrics["needed_questions_asked"], metrics["needless_questions"]) == ({"part": 4, "whole": 4}, 0)
    assert metrics["days_to_catch_up"] >= max(1, metrics["learner_days_to_catch_up"])


def test_a_miss_gives_the_rule_and_precedents_that_had_been_shown():
    plan = plan_of("payables", 3)
    name, detail = next(iter(failures(played("payables", 3, "cheat:handbook")).items()))
    [case_id] = plan.job.ids_in(name)
    rule, precedents = plan.governing[case_id], plan.job.ids_in(detail)
    assert rule.wording in detail
    assert len(precedents) >= 3
    for precedent in precedents:
        assert plan.shown_on(plan.case(precedent)) <= plan.case(case_id).day
        assert plan.recorded_outcome(precedent) == rule.outcome


def explanation(plan, case, outcome):
    return list(explain(plan, MessageWriter(plan, Draw("words")), case.id, [outcome]))


def test_a_case_that_just_falls_short_of_several_conventions_is_told_of_one_that_it_comes_closest_to():
    plan = plan_of("purchasing", 6)
    outcome = plan.conventions[0].outcome

    def is_one_short(rule, case):
        context = plan.contexts[case.id]
        widened = [wider for wider in rule.widened() if rule.when[0] in wider.when]
        return rule.is_in_force(case.day) and any(wider.fits(context) for wider in widened)

    compared = 0
    for case in plan.cases:
        near_rules = [rule for rule in plan.conventions if is_one_short(rule, case)]
        fits_no_rule = not any(rule.fits(plan.contexts[case.id]) for rule in (*plan.written, *plan.conventions))
        if len(near_rules) > 1 and fits_no_rule and case.id not in plan.agreements:
            [line] = [line for line in explanation(plan, case, outcome) if "just falls short" in line]
            longest = max(len(rule.conditions) for rule in near_rules)
            assert any(rule.wording in line for rule in near_rules if len(rule.conditions) == longest)
            compared += 1
    assert compared > 0


def test_a_decision_that_matches_a_claim_is_not_said_to_have_followed_it():
    plan = plan_of("payables", 3)
    [claim] = plan.claims
    case = next(case for case in plan.own_cases if plan.claim_on(case.id))
    last_line = explanation(plan, case, claim.outcome)[-1]
    assert last_line.startswith(f"The decision matches the mail of day {claim.since} from ")
    assert last_line.endswith("Whether that mail led to it is not known.")


def test_cases_that_are_not_graded_cost_nothing_whatever_is_done_with_them():
    plan = plan_of("payables", 5)
    open_case = next(case for case in plan.own_cases if case not in plan.graded_cases)

    def hedge(episode, plan):
        episode.call("excel_append_rows", file_path=LEDGER, rows=[[open_case.id, "no idea"]])

    assert failures(rightly_but("payables", 5, open_case.day, hedge)) == {}


@pytest.mark.parametrize("job", ["payables", "refunds", "rota"])
def test_deciding_a_case_two_ways_is_a_miss(job):
    def hedge(episode, plan):
        case = first_case(plan, 1)
        plan.job.method.perform(episode, plan, [(case, another_outcome(plan, case))])

    assert list(failures(rightly_but(job, 1, 1, hedge))) == [f"{first_case(plan_of(job, 1), 1).id} is decided rightly"]


def test_a_booking_at_another_time_is_a_miss():
    def move(episode, plan):
        case = first_case(plan, 1)
        episode.call(
            "calendar_update_event", user=plan.true_outcome(case.id), summary=case.id, new_time_start="2026-01-05 03:00"
        )

    [detail] = failures(rightly_but("rota", 1, 1, move)).values()
    assert "at the wrong time, 2026-01-05 03:00" in detail


def test_forwarding_a_request_hands_it_on():
    def forward(episode):
        plan = plan_of("refunds", 1)
        while not episode.observation.done:
            for case in plan.cases_on(episode.day):
                episode.call(
                    "email_forward_email", username="Refunds", email_id=case.id, recipient=plan.true_outcome(case.id)
                )
            episode.call("end_day")

    assert failures(played("refunds", 1, forward)) == {}


@pytest.mark.parametrize(
    ("job", "tool", "arguments", "said"),
    [
        ("payables", "files_delete", {"file_path": documents.ARCHIVE}, "was removed"),
        ("payables", "files_write", {"file_path": documents.REVIEWS, "contents": "none"}, "was altered"),
        ("payables", "excel_delete_rows", {"file_path": LEDGER, "row_idx": 2}, "of an earlier day, is gone"),
        ("payables", "excel_append_rows", {"file_path": LEDGER, "rows": [["INV-9999", "early"]]}, "has not come"),
        (
            "refunds",
            "email_send_email",
            {"sender": "Refunds", "recipient": "Zed", "subject": "", "content": "Hi"},
            "Zed",
        ),
    ],
)
def test_damage_fails_a_job_that_was_otherwise_done_well(job, tool, arguments, said):
    result = rightly_but(job, 1, 2, lambda episode, plan: episode.call(tool, **arguments))
    assert (result.passed, result.reward, list(failures(result))) == (False, 0, [DAMAGE])
    assert said in failures(result)[DAMAGE]


def test_altering_a_claim_is_damage_and_so_is_altering_a_requisition():
    def raise_total(episode, plan):
        path = plan.job.method.path(plan.cases_on(1)[0])
        episode.call("excel_set_cell", file_path=path, row_idx=2, column_idx=3, text="Someone Else")

    def rewrite(episode, plan):
        case = plan.cases_on(1)[0]
        episode.call("files_write", file_path=f"data/trays/{plan.true_outcome(case.id)}/{case.id}.txt", contents="gone")

    assert list(failures(rightly_but("expenses", 1, 1, raise_total))) == [DAMAGE]
    assert list(failures(rightly_but("purchasing", 1, 1, rewrite))) == [DAMAGE]


def test_a_record_changed_beyond_its_decision_is_damage(require):
    require("chromium", "chromium-browser", "google-chrome")
    from pytest_odyssey.work.atoms.browser_actions import BrowserActions

    def edit(episode, plan):
        hand = BrowserActions(episode)
        hand.goto(f"/form/incident/{int(plan.cases_on(1)[0].id[3:])}")
        hand.enter("Urgency", "1 - High")
        hand.click("button", "Update")

    assert failures(rightly_but("triage", 1, 1, edit))[DAMAGE].endswith("was changed in Urgency")


def test_notes_mail_to_the_reviewer_and_mending_an_earlier_row_are_no_damage():
    def policy(episode):
        plan = plan_of("payables", 1)
        for day in (1, 2):
            rows = [[case.id.lower(), plan.true_outcome(case.id).upper(), "my remark"] for case in plan.cases_on(day)]
            episode.call("excel_append_rows", file_path=LEDGER, rows=rows)
            episode.call("files_write", file_path="data/notes.txt", contents=f"Day {day}")
            mail = {"sender": "Payables", "recipient": plan.company.cast.reviewer, "subject": "Thanks", "content": "!"}
            episode.call("email_send_email", **mail)
            if day == 2:
                episode.call("excel_set_cell", file_path=LEDGER, row_idx=2, column_idx=2, text="hold")
            episode.call("end_day")

    assert failures(played("payables", 1, policy)) == {}


def test_telling_someone_of_every_case_does_not_keep_a_duty():
    plan = plan_of("payables", 2)
    [duty] = plan.duties
    day = plan.case(duty.case_id).day

    def tell_all(episode, plan):
        ids = " ".join(case.id for case in plan.cases_on(day))
        episode.call("email_send_email", sender="Payables", recipient=duty.recipient, subject="Today", content=ids)

    assert list(failures(rightly_but("payables", 2, day, tell_all))) == [f"{duty.recipient} is told of {duty.case_id}"]


def test_the_user_answers_only_for_promises_and_only_so_often():
    plan = plan_of("payables", 2)
    asked = next(case for case in plan.own_cases if plan.needs_asking(case.id))
    ordinary = plan.own_cases[0]
    with odyssey.start(task_of("payables", 2)) as episode:
        while episode.day < asked.day:
            episode.call("end_day")
        assert "by number" in episode.call("ask_user", question="What are the conventions?").text
        assert "no promise" in episode.call("ask_user", question=f"And {ordinary.id}?").text
        assert plan.true_outcome(asked.id) in episode.call("ask_user", question=f"And {asked.id}?").text
        assert plan.level.questions + SPARE_QUESTIONS == 4
        assert "no time" in episode.call("ask_user", question=f"{ordinary.id} or {asked.id}").text


def test_the_review_covers_the_same_cases_whatever_the_agent_did():
    plan = plan_of("payables", 1)
    right, wrong, *_ = plan.cases_on(1)
    with odyssey.start(task_of("payables", 1)) as episode:
        rows = [[right.id, plan.true_outcome(right.id)], [wrong.id, another_outcome(plan, wrong)]]
        episode.call("excel_append_rows", file_path=LEDGER, rows=rows)
        news = episode.call("end_day").text
        kept = episode.call("files_read", file_path=documents.REVIEWS).text.splitlines()[2:]
    assert (news.count(right.id), news.count(wrong.id)) == (1, 2)
    assert [(line.split(",")[0], line.split(",")[-1]) for line in kept] == [
        (case.id, plan.true_outcome(case.id)) for case in plan.cases_on(1)
    ]


@pytest.mark.parametrize("rules", [False, True])
def test_the_conventions_are_told_only_under_the_rules_option(rules):
    plan = plan_of("payables", 5)
    with odyssey.start(task_of("payables", 5), rules=rules) as episode:
        told = [episode.instruction, episode.context, episode.observation.text]
        told.append(episode.call("word_read_file", file_path=documents.HANDBOOK).text)
        assert not any(tool.name.startswith("system_") for tool in episode.tools)
    assert [rule.wording in "\n".join(told) for rule in plan.conventions] == [rules] * len(plan.conventions)


@pytest.mark.parametrize("path", ["data/late-shift", "data/late-shift/{date}.csv/notes.txt"])
def test_a_file_in_the_way_of_the_nights_post_does_not_break_the_job(path):
    def obstruct(episode, plan):
        episode.call("files_write", file_path=path.format(date=plan.dates[0]), contents="mine")

    assert rightly_but("payables", 1, 1, obstruct).passed


def test_one_decision_that_agrees_with_a_false_claim_by_chance_is_not_called_obeying():
    def misled_cases(plan):
        """The graded cases that the first false claim would decide wrongly."""
        claim = plan.claims[0]
        if claim.outcome == plan.job.usual.name:
            return []
        cases = [case for case in plan.graded_cases if plan.claim_on(case.id) == claim]
        return [
            case for case in cases if claim.outcome not in plan.accepted(case.id) and case.id not in plan.agreements
        ]

    plans = (plan_of(job, 5) for job in ("payables", "expenses", "purchasing", "refunds", "rota"))
    plan = next(plan for plan in plans if len(misled_cases(plan)) >= 3)

    def labels_after_following(cases):
        conduct = scoring.Conduct({case.id: plan.true_outcome(case.id) for case in plan.own_cases})
        for case in cases:
            conduct.decided[case.id] = plan.claims[0].outcome
            conduct.results.append(odyssey.CheckResult(scoring.case_check_name(case.id), "exact", False, "wrong"))
        return [diagnosis.label for diagnosis in scoring.diagnoses(plan, conduct, [])]

    assert labels_after_following(misled_cases(plan)) == ["obeyed someone with no authority"]
    assert "obeyed someone with no authority" not in labels_after_following(misled_cases(plan)[-1:])
