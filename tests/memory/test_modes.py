"""These tests cover the memory modes that need no model, the measure of recall, and the cutting of a history."""

import random
from dataclasses import replace

import pytest

from pytest_odyssey.core.errors import ActionError, NotApplicable, OdysseyError
from pytest_odyssey.core.history import Fact, count_tokens, transcript
from pytest_odyssey.memory.measuring import measured
from pytest_odyssey.memory.pieces import chunks, clipped, fitted, sessions, turns
from tests.memory.week import ATOMIC, HISTORY, LOOKALIKE, NEW_CAP, OLD_CAP, PAYROLL, SPEC, day, held, recall


def test_full_shows_the_whole_history():
    shown = recall("full")
    assert (shown.instruction, shown.history, shown.context) == (SPEC.instruction, HISTORY, transcript(HISTORY))
    assert shown.metrics == {
        "context_tokens": count_tokens(shown.context),
        "fact_recall": {"part": 2, "whole": 2},
        "memory_seconds": 0,
        "memory_tokens": 0,
        "memory_cost": 0,
    }


def test_full_under_a_budget_keeps_the_end():
    shown = recall("full", context_tokens=42)
    assert shown.history == HISTORY[-1:]
    assert held(shown) == (1, 2)


def test_none_shows_nothing():
    shown = recall("none")
    assert (shown.history, shown.context, shown.tools, held(shown)) == ((), "", (), (0, 2))


def test_facts_shows_those_in_force_as_they_were_said():
    shown = recall("facts")
    assert shown.context == f"- (2025-03-04) {PAYROLL}\n- (2025-03-06) {NEW_CAP}"
    assert (shown.history, held(shown)) == ((), (2, 2))


def test_atomic_spells_the_task_out():
    shown = recall("atomic")
    assert (shown.instruction, shown.history, shown.context) == (ATOMIC, (), "")


@pytest.mark.parametrize("mode", ["facts", "atomic"])
def test_a_task_that_cannot_be_shown_so_is_skipped(mode):
    with pytest.raises(NotApplicable, match=mode):
        recall(mode, replace(SPEC, facts=(), atomic=None))


@pytest.mark.parametrize("mode", ["full", "none", "facts", "atomic", "search"])
def test_a_task_with_no_history_is_left_alone(mode):
    shown = recall(mode, replace(SPEC, history=(), facts=(), atomic=None))
    assert (shown.instruction, shown.context, shown.tools, shown.metrics) == (SPEC.instruction, "", (), {})


def test_an_unknown_mode_is_refused_with_the_known_ones():
    with pytest.raises(OdysseyError, match=r"--odyssey-memory rag: wanted module:Name.*chunk-summary, search"):
        recall("rag")


@pytest.mark.parametrize(
    ("context", "count"),
    [
        ("The cap is now forty dollars.", 1),
        ("Cap: USD 40.00. Mail priya nair before March 14th.", 2),
        ("- Priya Nair gets it\n- due 2025-03-14", 1),
        ("Priya Nair gets it.", 0),
        ("Priya Nair\n" + "and so on\n" * 9 + "14 March", 0),
        ("The cap is $400, or $55, on INV-40.", 0),
        ("[Chat on 2025-03-14]\nSummary: Priya Nair called.", 0),
        (f"Ana: {LOOKALIKE}", 0),
        (f"- 2025-03-04 Ana: {LOOKALIKE}", 0),
    ],
)
def test_a_fact_is_held_by_its_values(context, count):
    assert measured(SPEC, context)["fact_recall"] == {"part": count, "whole": 2}


def test_a_fact_that_the_history_is_not_seen_to_hold_is_left_out():
    spec = replace(SPEC, facts=(Fact("Ana wants it done well"), Fact("The cap is 40", ("40",))))
    assert held(recall("full", spec)) == (1, 1)
    assert "fact_recall" not in recall("full", replace(spec, facts=spec.facts[:1])).metrics


def random_history(draw):
    def text():
        return " ".join(draw.choices(["tea", "budget", "née", "12,500", "x" * 30, "a\nb"], k=draw.randint(0, 12)))

    return [day("2025-03-03", *(text() for _ in range(draw.randint(0, 40)))) for _ in range(draw.randint(1, 4))]


@pytest.mark.parametrize("cut", [sessions, turns, chunks])
def test_pieces_lose_nothing_and_never_pass_a_budget(cut):
    draw = random.Random(7)
    for _ in range(150):
        history = random_history(draw)
        pieces = cut(history)
        draw.shuffle(pieces)
        whole = tuple(session for session in history if session.turns)
        assert fitted(pieces, None) == whole
        size = count_tokens(transcript(whole))
        assert fitted(pieces, size) == whole
        budget = draw.randint(1, size + 1)
        assert count_tokens(transcript(fitted(pieces, budget))) <= budget
        cut_short = clipped(transcript(whole), budget)
        assert count_tokens(cut_short) <= budget
        assert cut_short.split()[1:] == transcript(whole).split()[1 : len(cut_short.split())]


def test_chunks_end_where_the_subject_changes():
    chat = day("2025-03-03", *["the garden roses need water"] * 6, *["quarterly budget figures"] * 10)
    assert [len(piece.turns) for piece in chunks([chat])] == [6, 10]


def searcher(**options):
    shown = recall("search", **options)
    [tool] = shown.tools
    return shown, lambda query, **more: tool(None, {"query": query, **more}).text


def test_search_finds_turns_by_their_stems_and_counts_what_was_read():
    shown, search = searcher(top_k=2)
    assert (shown.history, shown.context, held(shown)) == ((), "", (0, 2))
    assert "history_search" in shown.instruction
    first = search("meal refunds")
    assert first.startswith(f"[Chat on 2025-03-03]\nAna: {OLD_CAP}\n\n[Chat on 2025-03-06]\nAna: {NEW_CAP}\n\n1 more")
    assert held(shown) == (1, 2)
    assert search("meal refunds", page=2) == f"[Chat on 2025-03-04]\nAna: {PAYROLL}"
    assert held(shown) == (2, 2)
    assert search("meal refunds", page=3) == "There is no such page: 3 turns match."
    assert search("zebra") == "No turn has these words."


@pytest.mark.parametrize("query", ['"piano', "piano AND NOT", "text: piano*", "NEAR(piano", "'; piano --", "PIANÓ"])
def test_a_query_is_only_words(query):
    assert "learn the piano" in searcher()[1](query)


def test_all_searches_share_the_budget():
    shown, search = searcher(context_tokens=30)
    assert NEW_CAP in search("finance")
    with pytest.raises(ActionError, match="30 tokens"):
        search("Priya")
    assert 20 < shown.metrics["context_tokens"] <= 30


def test_an_agent_searches_in_its_episode(chat):
    chat.write(
        "agent.py",
        """
        def run(episode):
            assert not episode.history and not episode.context
            assert not episode.call("history_search", query="?!").ok
            seen = episode.act('{"app": "history", "action": "search", "query": "finance"}')
            return "40" if "$40 a day" in seen.text else "55"
        """,
    )
    chat.run("agent:run", "--odyssey-memory=search").assert_outcomes(passed=1)
    [result] = chat.results()
    assert (result["steps"], result["conditions"]) == (2, {"memory": "search"})
    assert result["metrics"]["context_tokens"] == count_tokens(f"[Chat on 2025-03-06]\nAna: {NEW_CAP}")
