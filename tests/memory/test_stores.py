"""These tests run the four stores, with the real local embedding model and with a scripted server."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count

import pytest

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.history import count_tokens, transcript
from pytest_odyssey.memory.embedding import MINI_LM, Embedder
from pytest_odyssey.memory.hooks import STORES
from pytest_odyssey.memory.measuring import Spending
from tests.memory.week import HISTORY, NEW_CAP, OLD_CAP, PAYROLL, SPEC, day, held, recall
from tests.scripted import DROP, KEY, Fault, Raw, Reply

SERVED = {"embedder": "openai:small", "summarizer": "openai:writer"}
AT_ONCE = {"retry-after-ms": "1"}
ONE_DAY = replace(SPEC, history=HISTORY[:1], facts=())


def test_the_local_model_finds_turns_by_meaning(rag):
    spec = replace(SPEC, instruction="Ana asks:\n\nWhich musical instrument interests me?")
    assert recall("turn", spec, top_k=1).context == "[Chat on 2025-03-05]\nAna: I might learn the piano."


def test_retrieved_turns_come_in_the_order_in_which_they_were_said(rag):
    shown = recall("turn", top_k=3)
    assert shown.history == (day("2025-03-03", OLD_CAP), day("2025-03-04", PAYROLL), day("2025-03-06", NEW_CAP))
    assert (shown.context, held(shown)) == (transcript(shown.history), (2, 2))
    assert (shown.metrics["embedder"], shown.metrics["memory_cost"]) == (MINI_LM, 0)
    assert shown.metrics["memory_seconds"] > 0


@pytest.mark.parametrize("store", STORES)
def test_every_store_leaves_out_the_idle_day_and_keeps_to_a_budget(rag, store):
    shown = recall(store, top_k=3)
    assert "2025-03-05" not in shown.context
    assert NEW_CAP in shown.context
    assert shown.metrics.get("summarizer") == ("extractive" if "summary" in store else None)
    tight = recall(store, top_k=50, context_tokens=40)
    assert 0 < count_tokens(tight.context) == tight.metrics["context_tokens"] <= 40


def test_the_end_of_a_long_piece_is_embedded_too(rag):
    chatter = "Nice weather today, is it not?\n" * 120
    texts = ["a refund for the trip", chatter, chatter + f"{NEW_CAP}\n" * 15]
    query, plain, telling = Embedder(MINI_LM).embed(texts, Spending())
    assert query @ telling > query @ plain + 0.05


def test_a_model_can_come_from_a_folder(rag, cache):
    expected = recall("turn", top_k=2).context
    [file] = (cache / "models").glob("*Xenova*MiniLM-L6*/snapshots/*/tokenizer.json")
    assert recall("turn", top_k=2, embedder=str(file.parent)).context == expected


def test_extractive_summaries_keep_particulars_and_drop_chatter(model):
    shown = recall("session-summary", embedder="openai:small")
    assert all(text in shown.context for text in (OLD_CAP, NEW_CAP))
    assert not any(text in shown.context for text in ("Morning", "Will do", "stairs"))
    assert (shown.history, model.requests) == ((), [])


def test_a_model_writes_summaries_once_and_its_paraphrase_counts(model):
    model.script(lambda request: "- Meals: forty dollars daily" if NEW_CAP in str(request) else "Small talk only.")
    first = recall("session-summary", top_k=4, memory_price=(0, 2, 10), **SERVED)
    assert first.context.endswith("[Chat on 2025-03-06]\nSummary: Meals: forty dollars daily")
    assert (held(first), first.metrics["summarizer"]) == ((1, 2), "openai:writer")
    assert (first.metrics["memory_tokens"], first.metrics["memory_cost"]) == (440, pytest.approx(4 * 300e-6))
    assert all(request.keys() == {"model", "messages"} and "Settle" not in str(request) for request in model.requests)
    again = recall("session-summary", top_k=4, **SERVED)
    assert (again.context, again.metrics["memory_cost"], len(model.requests)) == (first.context, 0, 4)
    recall("session-summary", top_k=4, **SERVED | {"summarizer": "openai:other"})
    assert len(model.requests) == 8


def test_served_embeddings_are_paid_for_once(model):
    first = recall("turn", top_k=2, **SERVED)
    sent = len(model.embedded)
    assert first.metrics["memory_tokens"] == sum(len(text.split()) for text in model.embedded)
    assert first.metrics["memory_cost"] is None
    assert "Lisbon" in first.context
    assert recall("turn", top_k=2, **SERVED).context == first.context
    assert len(model.embedded) == sent == 21


def test_a_cost_that_the_server_states_is_taken(model):
    model.script(Reply("A note.", usage={"cost": 0.25}))
    assert recall("session-summary", ONE_DAY, **SERVED).metrics["memory_cost"] == 0.25


def test_a_server_is_sent_nothing_empty_or_too_long(model):
    spec = replace(SPEC, history=(day("2025-03-03", "", " ", "x" * 20_000, "half \ud83d", "word " * 5000),), facts=())
    assert recall("turn", spec, top_k=1, **SERVED).failure is None
    assert all(0 < len(text.strip()) <= 8000 for text in model.embedded)


def test_those_who_summarise_at_once_all_get_the_same(model):
    numbers = count()
    model.script(lambda request: f"Note {next(numbers)}")
    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(lambda _: recall("session-summary", **SERVED).context, range(6)))) == 1


def test_embeddings_are_asked_for_as_gemini_takes_and_gives_them(model, monkeypatch):
    answer, batches = model.answer, []

    def as_gemini(path, request):
        batches.append(len(request["input"]))
        return Raw(answer(path, request).body.replace('"index": 0, ', ""))

    monkeypatch.setattr(model, "answer", as_gemini)
    texts = [f"word{number}" for number in range(150)]
    vectors = Embedder("openai:small").embed(texts, Spending())
    assert (batches, vectors.tolist()) == ([100, 50], [model.embed(text) for text in texts])


def test_a_store_knows_the_price_of_a_known_model(model):
    spending = Spending()
    Embedder("openai:text-embedding-3-small").embed(["word " * 1000], spending)
    assert (spending.tokens, spending.cost) == (1000, pytest.approx(0.00002))


def test_a_passing_fault_is_waited_out(model):
    model.script(Fault(429, headers=AT_ONCE), Fault(500, headers=AT_ONCE), DROP, "A note.")
    assert recall("session-summary", ONE_DAY, **SERVED).context.endswith("Summary: A note.")


@pytest.mark.parametrize(
    "reply",
    [
        Fault(503, headers=AT_ONCE),
        Fault(400, "too long", "context_length_exceeded"),
        Reply(""),
        Reply(refusal="No."),
        Reply("Half a no", finish_reason="length"),
        Raw("{}"),
        Raw("<html>", content_type="text/html"),
    ],
)
def test_a_summary_that_cannot_be_had_is_no_fault_of_the_agent_and_is_not_cached(model, pauses, reply):
    model.script(reply)
    shown = recall("session-summary", **SERVED)
    assert shown.failure.reason == "provider"
    assert "--odyssey-summarizer openai:writer" in shown.failure.detail
    assert "fact_recall" not in shown.metrics
    model.script("A note.")
    assert recall("session-summary", **SERVED).context.count("A note.") == 4


@pytest.mark.parametrize("vector", [[], None, ["x"], [float("nan")]])
def test_useless_vectors_are_an_outage(model, pauses, vector):
    model.embed = lambda text: vector
    assert recall("turn", **SERVED).failure.reason == "provider"


def test_an_outage_is_an_error_and_no_agent_is_paid(chat, model):
    model.script(Fault(503, f"down, {KEY}", headers=AT_ONCE))
    models = [f"--odyssey-{option}={value}" for option, value in SERVED.items()]
    chat.run("agent:run", "--odyssey-memory=session-summary", *models)
    [result] = chat.results()
    assert (result["outcome"], result["reason"]) == ("error", "provider")
    assert "down" in result["detail"]
    assert not (chat.path / "ran").exists()
    assert not any(KEY.encode() in path.read_bytes() for path in chat.folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("fault", [Fault(401), Fault(404), Fault(429, code="insufficient_quota", headers=AT_ONCE)])
def test_a_refused_key_or_model_stops_the_run(model, fault):
    model.script(fault)
    with pytest.raises(OdysseyError, match=r"openai:writer: .*(refused the key|has no model|no credit)"):
        recall("session-summary", **SERVED)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"embedder": "text-embedding-3-large"}, "wanted openai:MODEL"),
        ({"embedder": "openai:"}, "a model's name"),
        ({"embedder": "openai:small"}, "set OPENAI_API_KEY"),
        ({"summarizer": "gpt-6-luna"}, "wanted extractive, openai:MODEL"),
    ],
)
def test_a_mistake_in_the_models_is_named(rag, monkeypatch, options, message):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    with pytest.raises(OdysseyError, match=message):
        recall("chunk-summary", **options)


def test_without_the_extra_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "fastembed", None)
    with pytest.raises(OdysseyError, match="pip install fastembed"):
        recall("turn")


def test_a_damaged_cache_is_named(model, cache):
    (cache / "memory.sqlite").write_text("not a database, but long enough to be taken for one" * 9)
    with pytest.raises(OdysseyError, match=r"memory\.sqlite cannot be used.*delete it"):
        recall("turn", **SERVED)


def test_workers_share_a_cold_cache(chat, rag):
    run = chat.run("agent:run", "--odyssey-memory=chunk-summary", "--odyssey-top-k=3", "--odyssey-trials=4", "-n2")
    run.assert_outcomes(passed=4)
    assert len({chat.details(result)["context"] for result in chat.results()}) == 1
    assert {result["metrics"]["summarizer"] for result in chat.results()} == {"extractive"}
    assert json.loads((chat.folder / "run.json").read_text())["options"]["summarizer"] == "extractive"
