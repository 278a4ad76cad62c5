"""Tests how the report shows an agent's model calls."""

from pytest_odyssey.core.models.call import ModelCall
from pytest_odyssey.core.models.ledger import Ledger
from pytest_odyssey.core.secrets import Secrets
from pytest_odyssey.reporting.html import write_index
from pytest_odyssey.runs.episodes import MODEL_CALLS, json_line
from tests.reporting.pages import chromium, in_browser, result, step, stored, tab  # noqa: F401

START = "Do it 😀.\n" * 100


@in_browser
def test_each_model_call_stands_beside_the_step_that_it_led_to(tab, tmp_path):  # noqa: F811
    ledger = Ledger(Secrets(), (2, 10))
    usage = {"prompt_tokens": 1000, "completion_tokens": 5, "cached_tokens": 900}
    for steps, (sent, said) in enumerate([(START, "<b>Looking.</b>"), (f"{START}Seen.", "Finished.")]):
        request = {"model": "m", "messages": [{"role": "system", "content": "Be brief."}, {"content": sent}]}
        response = {"choices": [{"message": {"content": said}}], "usage": usage}
        ledger.add_call(ModelCall.of(response, request), steps, 0.1)
    folder = stored(tmp_path, [result("a")], [[step(1)]])
    (folder / "episodes/neo/task-0/1" / MODEL_CALLS).write_bytes(b"".join(map(json_line, ledger.transcript)))
    write_index(folder)
    page = tab.open(folder, "#task=neo/a&trial=1&step=1")
    tab.shows(".model-call", "Model call 1", "1,000 in (900 cached)", "cost 0.00205", "<b>Looking.</b>")
    assert len(tab.texts(".model-call")) == 1
    page.keyboard.press("ArrowRight")
    page.get_by_text("Sent, after the 1 message sent before").click()
    tab.shows(".model-call details pre", "Seen.")
    assert tab.texts(".model-call details pre")[0].split() == f"- content: {START}Seen.".split()
    page.get_by_text("The whole request").click()
    tab.shows(".model-call", "Be brief.", "Finished.")
