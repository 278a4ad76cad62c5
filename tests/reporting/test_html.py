"""Tests a run's report, in a real browser."""

import io
import json
import random
import shutil

import pytest
from PIL import Image

from pytest_odyssey.core import view
from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.result import Diagnosis, Usage
from pytest_odyssey.reporting.html import packs, write_index
from tests.project import ADD_TOTAL, TOTAL_ROW
from tests.reporting import pages
from tests.reporting.pages import FEW, in_browser, reported, result, seen, step, stored

chromium, tab = pages.chromium, pages.tab
MARKUP = "</script><img src=x onerror=window.hit=1><script>window.hit=1</script><!-- $data ${1} &amp; \"'"


@pytest.fixture
def mixed(tmp_path):
    loop, blind = Diagnosis("loop", 2), Diagnosis("needed file never read", 1, "data/a.xlsx", "xlsx")
    results = [result(f"pass-{n}", steps=n, tags={"apps": 1}, usage=Usage(100, 10, 0.5)) for n in (2, 4, 6, 10)]
    results += [
        result("looper", "failed", steps=9, tags={"apps": 2}, diagnoses=(loop, blind)),
        result("blind", "failed", tags={"apps": 2}, diagnoses=(blind,)),
        result("odd", "failed", tags={"apps": 1}, checks=(CheckResult("total", "exact", False, "wanted 7"),)),
        result("outage", "error", tags={"apps": 2}, detail="503 from the server"),
        result("game", suite="arena", metrics={"gain": 2, "gain_by_step": FEW, "moves": {"part": 1, "whole": 4}}),
    ]
    gate = {"status": "fails", "findings": [{"status": "fails", "text": "It dropped."}], "comparison": None}
    return reported(tmp_path / "run", results, gate=gate)


@in_browser
def test_a_real_run_writes_a_report_that_plays_its_episode(tab, project):
    project.write("test_total.py", TOTAL_ROW)
    project.write("agent.py", f"def run(episode):\n episode.call('sum')\n {ADD_TOTAL}\n return 'Added.'")
    project.run("agent:run").assert_outcomes(passed=1)
    alone = shutil.copy(project.folder / "index.html", project.path / "sent on its own.html")
    page = tab.open(alone)
    tab.shows(".lead", "100.0%", "2.5% to 100.0%")
    page.locator("td.task a").click()
    tab.shows(".player", "Add a Total row", "What the agent saw first")
    page.keyboard.press("ArrowRight")
    tab.shows(".pane .refused", "There is no tool 'sum'")
    page.keyboard.press("ArrowRight")
    assert tab.texts(".changes td") == ["Sheet1!B4", "–", "345 (=SUM(B2:B3))"]
    page.reload()
    tab.shows(".place", "Step 2 of 2")
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    tab.shows(".pane", "Added.")
    page.keyboard.press("ArrowLeft")
    tab.shows(".place", "Step 2 of 2")
    page.go_back()
    tab.shows(".episodes", "test_total_row")


@in_browser
def test_the_overview_gives_rates_causes_breakdowns_and_metrics(tab, mixed):
    page = tab.open(mixed)
    tab.shows(".gate.failed", "The gate fails", "It dropped.")
    tab.shows(".figures", "gain2", "25.0%1 of 4")
    tab.shows(".legend", "this agent 0.25")
    page.get_by_role("button", name="neo").click()
    tab.shows(".lead", "50.0% 95% interval 15.7% to 84.3%", "4 passed, 3 failed, 1 error, on 8 tasks")
    causes = [" ".join(text.split()) for text in tab.texts(".wordy .row")]
    assert causes == ["Needed file never read xlsx 2 2", "Loop 1", "Provider failed 1", "No rule fits 1"]
    tab.shows(".row", "180%4/5", "20%0/3")
    chart = page.get_by_role("img", name="Solved by step")
    chart.hover()
    tab.shows(".legend", "Step 5episodes passed 25.0%")


@in_browser
def test_the_table_filters_and_sorts(tab, mixed):
    page = tab.open(mixed, "#suite=neo")
    assert tab.texts("td.task") == ["blind", "looper", "odd", "outage", "pass-10", "pass-2", "pass-4", "pass-6"]
    page.get_by_role("button", name="Steps").click()
    assert tab.texts("td.task")[:3] == ["pass-10", "looper", "pass-6"]
    page.get_by_role("button", name="Needed file never read").click()
    assert tab.texts("td.task") == ["looper", "blind"]
    page.locator("td.why").first.click()
    tab.shows(".player h1", "neo/looper")
    page.keyboard.press("n")
    tab.shows(".player", "neo/blind", "No trace of this episode was kept.")
    page.keyboard.press("Escape")
    page.locator(".row", has_text="0/3").click()
    assert tab.texts("td.task") == ["looper", "blind", "outage"]
    page.get_by_label("Outcome").select_option("error")
    assert tab.texts("td.task") == ["outage"]
    page.get_by_role("button", name="See them").click()
    page.get_by_label("Filter").fill("APPS=1 wanted")
    assert tab.texts("td.task") == ["odd"]
    page.get_by_label("Filter").fill("(.*")
    tab.shows(".pager", "No episode matches.")


@in_browser
def test_the_history_marks_its_facts(tab, tmp_path):
    said = ["Hello.", "The cap is $55 (net).", "No, $40 (net).", "Mail Priya.", "File it under Q3."]
    facts = [(1, "$55 (net)", True), (2, "$40 (net)", False), (3, "Priya", False), (4, "Q3", False)]
    details = {
        "history": [{"date": "2025-03-03", "turns": [{"speaker": "Ana", "text": text} for text in said]}],
        "facts": [{"text": said[n], "values": [v], "session": 0, "turn": n, "superseded": old} for n, v, old in facts],
        "context": said[3],
    }
    run = reported(tmp_path, [result("a")], [[step(1, observation=seen(said[4]))]], details=details)
    page = tab.open(run, "#task=neo/a")
    tab.shows(".chat li.superseded", said[1])
    assert tab.texts("li.needed mark") == ["$40 (net)", "Priya", "Q3"]
    assert ["not quoted" in text for text in tab.texts("li.needed")] == [True, False, False]
    page.get_by_role("button", name="Show all 5 turns").click()
    tab.shows(".chat li", "Hello.")


@in_browser
def test_the_player_draws_every_block_and_screenshots(tab, tmp_path):
    def blocks(n):
        known = [view.lamps("Bulbs", [True, n > 1, False]), view.lines("Prices", {"S0": 10 * n, "S1": "nan"})]
        known += [view.bars("Mix", {"wind": 30, "battery": -10}), view.table("Installed", {"numpy": f"1.{n}"})]
        return [*known, {"type": "hologram", "title": "New"}, {"type": "bars", "title": "Broken"}]

    trace = [step(n, view=blocks(n), observation=seen(image=f"step-{n}.png")) for n in (1, 2, 3)]
    run = reported(tmp_path / "a run #1", [result("a", "failed", steps=3, diagnoses=(Diagnosis("loop", 2),))], [trace])
    picture = io.BytesIO()
    Image.new("RGB", (64, 48)).save(picture, "PNG")
    (run / "episodes/neo/task-0/1/step-2.png").write_bytes(picture.getvalue())
    page = tab.open(run, "#task=neo/a")
    page.get_by_role("button", name="step 2").click()
    assert (tab.texts(".lamps .lit"), tab.texts(".lamps .changed")) == (["0", "1"], ["1"])
    tab.shows(".pane", "Loop", "Step 2S0 20", "numpy1.2", "hologram", "Broken")
    assert page.locator(".pane svg path").get_attribute("d").count("L") == 2
    spans = page.locator(".pane .bar").evaluate_all("bars => bars.map(bar => [bar.style.left, bar.style.width])")
    assert spans == [["25%", "75%"], ["0%", "25%"]]
    assert page.locator(".pane img").evaluate("async image => (await image.decode(), image.naturalWidth)") == 64
    page.keyboard.press("ArrowRight")
    tab.shows(".pane", "The screenshot is in the run folder, at episodes/neo/task-0/1/step-3.png")


@in_browser
def test_whatever_was_written_stays_text(tab, tmp_path, odyssey):
    text = MARKUP
    drawn = [view.changes(text, [(text, text, text)]), view.lines(text, {text: 1}), view.table(text, {text: text})]
    arguments = {text: {"onclick": text}, "__proto__": text}
    trace = [step(1, tool=text, arguments=arguments, logs=[text], view=drawn, observation=seen(f"{text}\u202e\ud83d"))]
    more = {"detail": text, "metrics": {text: FEW, "constructor": 1, "odd": text}, "tags": {text: text, "family": text}}
    wrong = {"checks": (CheckResult(text, "exact", False, text),), "diagnoses": (Diagnosis(text, 1, text, text),)}
    details = {
        "instruction": text,
        "answer": text,
        "context": text,
        "history": [{"date": text, "turns": [{"speaker": text, "text": text}]}],
        "facts": [{"text": text, "values": [text], "session": 0, "turn": 0, "superseded": False}],
    }
    results = [result(text, "failed", text, **more, **wrong), result("b", suite=text, tags={text: "toString"})]
    run = reported(tmp_path / "run", results, [trace], text, details, options={"agent_arg": {"prompt": text}})
    assert odyssey("report", run, "-o", tmp_path / "board.html")[0] == 0

    def is_inert(page):
        return page.evaluate("[window.hit, document.images.length, document.scripts.length]") == [None, 0, 2]

    page = tab.open(tmp_path / "board.html")
    assert (tab.texts(".standings a"), is_inert(page)) == ([text], True)
    page.locator(".standings a").click()
    tab.shows(".overview h1", text)
    assert (page.title(), is_inert(page)) == (f"{text} · pytest-odyssey", True)
    page.locator("td.task a").first.click()
    tab.shows(".chat mark", text)
    page.keyboard.press("ArrowRight")
    assert tab.texts(".pane pre") == [text, f"{text}\\u202e\ud83d"]
    assert (tab.texts(".changes td"), is_inert(page)) == ([text] * 3, True)


@in_browser
def test_no_page_is_wider_than_a_phone(tab, tmp_path, odyssey):
    long = "unbroken" * 40
    trace = [step(1, tool=long, arguments={long: long}, view=[view.changes(long, [(long, long, long)])])]
    failed = result(long, "failed", tags={"family": long}, diagnoses=(Diagnosis(long, 1, long),), metrics={long: FEW})
    run = reported(tmp_path / "run", [failed, result("z", tags={"family": "z"})], [trace], agent=long)
    odyssey("report", run, "-o", tmp_path / "board.html")
    for path, address, part in [
        (run, "", ".episodes"),
        (run, f"#task=neo/{long}&step=1", ".changes"),
        (tmp_path / "board.html", "", ".standings"),
    ]:
        page = tab.open(path, address, width=360)
        tab.shows(part, long)
        tab.shows("svg:visible", "step")
        assert page.evaluate("document.documentElement.scrollWidth") == 360


@in_browser
def test_a_viewer_that_runs_no_scripts_still_gets_the_pass_rates(tab, mixed):
    tab.open(mixed, java_script_enabled=False)
    assert "neo: 50.0% (15.7% to 84.3%), 4 of 8 passed" in tab.texts("li")


@in_browser
def test_a_killed_and_damaged_run_is_reported_as_it_is(tab, tmp_path):
    run = stored(tmp_path, [result("a", steps=2), result("b")], [[step(1)], [step(1)]])
    plan = [{"suite": "neo", "task": f"neo/{name}", "seed": 0, "trial": 1, "tags": {}} for name in "abcd"]
    (run / "plan.jsonl").write_text("".join(json.dumps(line) + "\n" for line in plan))
    for name in ("results.jsonl", "episodes/neo/task-0/1/trace.jsonl"):
        with (run / name).open("a") as file:
            file.write('{"format": 1, "su')
    (run / "episodes/neo/task-1/1/episode.json").write_text("[")
    write_index(run)
    tab.open(run)
    tab.shows(".overview", "cut short: 2 of 4 episodes never ran", "50.0%")
    tab.open(run, "#task=neo/a&step=99")
    tab.shows(".player", "The trace has only 1 of the 2 steps.", "The agent gave no answer.")
    tab.open(run, "#task=neo/b&step=1")
    tab.shows(".pane", "Done.")
    tab.open(reported(tmp_path / "empty", []))
    tab.shows(".overview", "This run holds no episode.")


@in_browser
def test_ten_thousand_episodes_load_a_page_and_a_pack_at_a_time(tab, tmp_path):
    draw = random.Random(1)
    results = [
        result(f"task-{n // 4}", "failed" if n % 5 == 0 else "passed", trial=1 + n % 4, tags={"family": n // 200})
        for n in range(10_000)
    ]
    traces = [[step(1, observation=seen(f"number {n} {draw.randbytes(10_000).hex()}"))] for n in range(500)]
    run = reported(tmp_path / "run", results, traces)
    assert (run / "index.html").stat().st_size < packs.IN_PAGE_CHARACTERS + 400 * len(results)
    page = tab.open(run)
    tab.shows(".overview", "8,000 passed, 2,000 failed, on 2,500 tasks", "1–50 of 10,000")
    assert (page.evaluate("document.querySelectorAll('*').length") < 2000, len(tab.requests)) == (True, 1)
    page.get_by_role("button", name="Next").click()
    tab.shows(".pager", "51–100 of 10,000")
    page.get_by_label("Filter").fill("task-99 family=1")
    page.get_by_role("link", name="task-99", exact=True).last.click()
    tab.shows(".place", "Start")
    page.keyboard.press("ArrowRight")
    tab.shows(".pane", "number 399 ")
    assert sum("/player/" in url for url in tab.requests) == 1
    tab.open(shutil.copy(run / "index.html", tmp_path / "alone.html"), "#task=neo/task-99&trial=4")
    tab.shows(".player", "open this page in its run folder")
    (run / "player/notes.js").touch()
    reported(run, results[:1])
    assert [path.name for path in (run / "player").iterdir()] == ["notes.js"]
