"""Plus on YAML tasks that list their facts, with and without a model, and the review page."""

import re
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

from tests.homer.scripted_roles import CLAIMS, REFUND, material_of, write_task_file

ROOT = Path(__file__).parents[2]
FACTS = [dict(zip(("first", "then"), x, strict=True)) if isinstance(x, tuple) else x for x in REFUND.facts]


def test_the_manuals_task_is_hidden_with_no_model(odyssey, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "task_suites/mine").mkdir(parents=True)
    example = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/own-tasks.md").read_text(), re.DOTALL)[1]
    (tmp_path / "task_suites/mine/refund.yaml").write_text(example)
    status, text, _ = odyssey("generate", "plus", "--from", "task_suites/mine")
    assert (status, text.splitlines()[0]) == (0, "1 written, 0 rejected, 0 unfinished; no model")
    assert odyssey("audit", "generated_plus")[0] == 0
    shown = odyssey("show", "generated_plus/refund", "--json")[1]
    assert shown.count('"speaker"') >= 100
    assert len(set(re.findall(r'"date": "([\d-]+)"', shown))) == 5
    assert "no solver has tried it" in (tmp_path / "task_suites/generated_plus/review.html").read_text()


def test_every_part_of_a_task_file_is_carried_over(generate, odyssey, refund):
    """Its mails, events and attachments become files, which the checks must still find."""
    text = (ROOT / "tests/taskfiles/everything.yaml").read_text()
    refund.write_text(text if "\nfacts:" in text else f"{text}\nfacts: [It is for *Zanzibar*.]\n")
    run = generate("plus", refund, model=None)
    assert run.files == ["refund"], run.summary


def test_marks_are_settled_and_files_outside_data_keep_their_place(generate, refund):
    facts = ["[Pay|Settle] Lisbon on *<2025-03-14>*.", "The Lisbon books close on *<2026-01-05>*."]
    workspace = {"files": {"claims.csv": {"text": CLAIMS}, ".notes": {"text": "x"}}}
    checks = [REFUND.checks[0] | {"path": "claims.csv"}]
    run = generate(
        "plus",
        write_task_file(refund, request="Do Lisbon.", facts=facts, workspace=workspace, checks=checks),
        model=None,
    )
    task = run.task("refund")
    assert re.fullmatch(r"(Pay|Settle) Lisbon on \*14 March\*\.", task["facts"][0])
    assert task["facts"][1] == "The Lisbon books close on *5 January 2026*."
    assert set(task["workspace"]["files"]) == {"claims.csv", ".notes"}


def test_with_no_model_each_unfit_task_has_its_reason(generate, refund):
    write_task_file(refund.with_name("leaky.yaml"), facts=FACTS)
    write_task_file(refund.with_name("escapes.yaml"), workspace={"folder": ".."})
    chat = [{"date": "2025-03-03", "turns": [{"speaker": "Alice", "text": "The cap is $100."}]}]
    write_task_file(refund.with_name("chat.yaml"), history=chat)
    refund.with_name("torn.yaml").write_text("request: [")
    run = generate("plus", refund.parent, model=None)
    found = {each["task"]: (each["stage"], each["reason"]) for each in run.summary["rejected"]}
    assert (run.status, run.files) == (1, [])
    for name, stage, reason in [
        ("refund", "source", "pass --model"),
        ("leaky", "rules", 'gives away "Dana Roy"'),
        ("escapes", "source", "outside the task file's folder"),
        ("chat", "source", "neither `facts` nor `task`"),
        ("torn", "source", "this is not YAML"),
    ]:
        assert found[name][0] == stage
        assert reason in found[name][1]


def test_a_model_keeps_the_request_and_facts_that_a_task_lists(generate, roles, refund):
    write_task_file(
        refund, request=REFUND.request, task=REFUND.task, facts=FACTS, asides=["Porto is capped at $90."], max_steps=9
    )
    task = generate("plus", refund).task("refund")
    assert (task["request"], task["facts"], task["max_steps"]) == (REFUND.request, FACTS, "9")
    assert not roles.asked("writer")
    assert material_of(roles.asked("dialogue_writer")[0])["asides"] == ["Porto is capped at $90."]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_review_page_shows_each_task_and_keeps_text_as_text(generate, roles, refund):
    markup = "<img src=x> {{ 6 * 7 }}"
    roles.stories = [replace(REFUND, request=f"Settle {markup}", answer="</pre><script>")]
    write_task_file(refund.with_name("<i>odd#.yaml"), checks=[{"type": "<script>"}])
    run = generate("plus", refund.rename(refund.with_name("a #1.yaml")).parent)
    page = Page(run.out / "review.html")
    assert not {"img", "script", "i"} & {tag for tag, _ in page.tags}
    for words in (markup, REFUND.task, "<i>odd#", "files_write", "capped at $120. (later changed)", "cheats and"):
        assert words in page.text
    assert sum(attributes.get("class") == "fact" for _, attributes in page.tags) == len(REFUND.said)
    assert ("a", {"href": "./a%20%231.yaml"}) in page.tags
    assert run.summary["written"] == ["a #1"]
